"""Displays of a catalog's problems and findings, for the lab and the lessons."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from toolstep.core.json import Json
from toolstep.core.profiles import DEEPSEEK, Profile
from toolstep.toolbox.lint import lint
from toolstep.toolbox.pasted import load_pasted
from toolstep.toolbox.schemas import strict_schema
from toolstep.toolbox.tokens import estimate_tokens
from toolstep.toolbox.tool import Catalog, Problem, Tool
from toolstep.ui.blocks import show_findings
from toolstep.ui.i18n import plain, say, t


@dataclass(frozen=True, slots=True)
class Rules:
    """What a schema is checked against, and whether it is sent as strict."""

    profile: Profile = DEEPSEEK
    base_url: str = ""
    strict: bool = False

    def sent(self, schema: Json) -> Json:
        return strict_schema(schema) if self.strict else schema


def names_in(catalog: Catalog) -> list[str]:
    """Its tools, then the definitions that raise."""
    return list(dict.fromkeys([*catalog.tools, *(p.name for p in catalog.problems if p.name)]))


def token_cost(schema: Json) -> str:
    tokens = estimate_tokens(schema)
    return t(f"About {tokens} tokens (an estimate)", f"约 {tokens} tokens（估算）")


def show_problems(problems: Sequence[Problem], *, with_file: bool = False) -> None:
    for problem in problems[:10]:
        where = t(f"Line {problem.line}", f"第 {problem.line} 行") if problem.line else ""
        where = problem.where if with_file else where
        st.error(
            plain(" · ".join(filter(None, [where, say(problem.text)]))), icon=":material/error:"
        )


def show_lint(tool: Tool, among: Catalog, rules: Rules) -> None:
    tools = list(among.tools.values())
    if found := lint(tools, rules.profile, rules.base_url, strict=rules.strict)[tool.name]:
        show_findings(found)
    else:
        st.markdown(f":green[:material/check_circle: {t('No findings.', '没有发现问题。')}]")


def findings(code: str) -> None:
    """Show what is wrong with every definition in `code`, which is run to find out."""
    catalog = load_pasted(code)
    show_problems(catalog.problems)
    for tool in catalog.tools.values():
        if len(catalog.tools) > 1:
            st.caption(plain(tool.name))
        show_lint(tool, catalog, Rules())
