"""The picked tools: their Python, the schema that goes on the wire, and what the lint says."""

import streamlit as st

from toolstep.core.findings import Finding
from toolstep.core.setup import ToolSpec
from toolstep.engine.job import Kit
from toolstep.toolbox.lint import lint
from toolstep.toolbox.tokens import estimate_tokens
from toolstep.toolbox.tool import Tool
from toolstep.ui import session
from toolstep.ui.blocks import show_code, show_findings, show_json
from toolstep.ui.words import plain, t

PAGE = 4


def show_schemas(key: str, *, with_python: bool) -> None:
    kit = session.kit()
    specs = kit.setup.tools
    if not specs:
        st.caption(t("Pick a tool in the sidebar.", "请在侧边栏中选择工具。"))
        return
    loaded = [tool for spec in specs if (tool := _loaded(kit, spec))]
    findings = lint(loaded, kit.setup.profile, kit.setup.address)
    if len(specs) > PAGE:
        page = st.pagination(-(-len(specs) // PAGE), key=f"{key}-page-{len(specs)}")
        specs = specs[(page - 1) * PAGE :][:PAGE]
    for index, spec in enumerate(specs):
        place = f"{key}-{index}"
        _show_heading(spec, findings.get(spec.name, []))
        if not with_python:
            show_json(spec.schema, place)
            continue
        python, schema = st.columns(2)
        with python:
            tool = _loaded(kit, spec)
            if code := tool.definition if tool else spec.source:
                show_code(code, "python", f"{place}-python")
            else:
                st.caption(t("This tool has no Python here.", "这个工具没有本地 Python 代码。"))
        with schema:
            show_json(spec.schema, place)


def open_side_by_side() -> None:
    title = t("Python, and the schema that it becomes", "Python 代码及其生成的 schema")
    st.dialog(title, width="large")(show_schemas)("dialog", with_python=True)


def _loaded(kit: Kit, spec: ToolSpec) -> Tool | None:
    """The tool behind a spec. An imported one may only share its name."""
    tool = kit.tools.get(spec.name)
    return tool if tool and (tool.spec is spec or not spec.manual) else None


def _show_heading(spec: ToolSpec, findings: list[Finding]) -> None:
    tokens = estimate_tokens(spec.schema)
    cost = t(f"about {tokens} tokens (estimate)", f"约 {tokens} tokens（估算）")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(spec.name) or '?'}** :small[:gray[{cost}]]", width="content")
        if count := len(findings):
            worst = "error" if any(f.severity == "error" for f in findings) else "warning"
            name = t(f"{count} finding{'s' * (count > 1)}", f"{count} 个问题")
            with st.popover(name, icon=f":material/{worst}:", size="small"):
                show_findings(findings)
