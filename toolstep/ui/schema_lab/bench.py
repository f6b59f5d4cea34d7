"""The editor, and beside it what the code turns into."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolstep.core import config
from toolstep.core.profiles import PROFILES
from toolstep.toolbox.pasted import LAB, load_pasted
from toolstep.toolbox.tool import Catalog, Tool
from toolstep.ui.blocks import show_diff, show_schema
from toolstep.ui.catalog import catalog as page_catalog
from toolstep.ui.catalog import load_again_button
from toolstep.ui.errors import errors_shown
from toolstep.ui.i18n import language, say, t
from toolstep.ui.schema_lab import parts, saving
from toolstep.ui.schema_lab.call_form import call_tool
from toolstep.ui.schema_lab.examples import EXAMPLES, in_language
from toolstep.ui.schema_lab.parts import Rules
from toolstep.ui.schema_lab.state import LabState
from toolstep.ui.schema_lab.styles import show_styles
from toolstep.ui.state import bind, bind_field
from toolstep.ui.tabs import bound_tabs

HEIGHT = 250
"""Low enough to leave the styles in first view on a laptop."""


def rules_sidebar(state: LabState) -> Rules:
    providers = {name: profile.label for name, profile in PROFILES.items() if name != "simulator"}
    with st.sidebar:
        label = t("Check against the rules of", "按哪家服务商的规则检查")
        st.selectbox(label, **bind_field(state, "provider", providers))
        about = t(
            "As bind_tools(strict=True) sends it.", "即 bind_tools(strict=True) 发送的 schema。"
        )
        st.toggle("strict", help=about, **bind_field(state, "strict"))
        st.markdown(
            t(
                "See what a Python function turns into for the model, and what is wrong with it.",
                "看看一个 Python 函数在模型眼中是什么样子，以及它哪里有问题。",
            )
        )
        if not config.shared_host():
            st.caption(t("Ctrl+Enter applies an edit.", "按 Ctrl+Enter 应用修改。"))
    return Rules(PROFILES[state.provider], config.configured_url(state.provider), state.strict)


def workbench(state: LabState, rules: Rules) -> None:
    LAB.warm()  # It imports LangChain while the editor is drawn.
    if state.code == state.kept and not state.entry:
        state.code = state.kept = in_language(state.code, language())
    left, right = st.columns(2)
    with left, st.container(gap="xsmall"):
        bar, notices = st.container(horizontal=True, gap="xsmall"), st.container()
        _editor(state)
    with bar:
        _starting_points(state)
    with right, st.spinner(t("Loading the code…", "正在加载代码…")):
        catalog = load_pasted(state.code)
    with right.container(height=HEIGHT + 46, border=True, gap="xsmall", key="lab-result"):
        name = _pick(state, catalog)
        parts.show_problems(catalog.problems)
        if catalog.problems:
            load_again_button("lab")
        for left_out in catalog.left_out:
            st.caption(say(left_out.text))
        if tool := catalog.tools.get(name):
            _inspect(tool, catalog, state.before, rules)
        elif unusable := [p.schema for p in catalog.problems if p.name == name and p.schema]:
            show_schema(rules.sent(unusable[0]), "lab-schema")
        elif not catalog.problems:
            st.info(t("Define a function, a tool or a model.", "请定义一个函数、工具或参数模型。"))
    with notices:
        _ask_to_replace(state)
        _actions(state.code, catalog, bar)
    if name:
        titles = {
            "styles": t("Five styles", "五种定义方式"),
            "call": t("Call it directly", "直接调用"),
        }
        styles, call = bound_tabs(state, "view", titles).values()
        with styles, errors_shown():
            show_styles(state, name, rules)
        with call:
            if tool:
                call_tool(tool, "lab")
            else:
                parts.show_problems(catalog.problems)


def _starting_points(state: LabState) -> None:
    codes = {f"{t('Example', '示例')} · {say(e.title)}": e.code_in(language()) for e in EXAMPLES}
    usable = {"bundled"} if config.shared_host() else {"bundled", "file", "pasted"}
    codes |= {
        n: tool.spec.source for n, tool in page_catalog().tools.items() if tool.origin in usable
    }
    label = t("Start from an example…", "从示例或现有工具开始…")
    binding = bind("lab-start", None, lambda title: state.open(codes[title]), list(codes))
    st.selectbox(label, placeholder=label, label_visibility="collapsed", **binding)


def _ask_to_replace(state: LabState) -> None:
    if state.incoming:
        with st.container(border=True, gap="xsmall"):
            question = t("Your edits are not saved. Replace them?", "你的修改尚未保存，要替换吗？")
            st.markdown(f":orange[**{question}**]")
            with st.container(horizontal=True):
                st.button(t("Discard my edits", "放弃我的修改"), on_click=state.accept)
                keep = partial(setattr, state, "incoming", None)
                st.button(t("Keep my edits", "保留我的修改"), on_click=keep)


def _editor(state: LabState) -> None:
    # No widget at all in shared mode: a browser can send a value even for a disabled one.
    if config.shared_host():
        st.code(state.code, "python", line_numbers=True, height=HEIGHT)
    else:
        binding = bind("lab-code", state.code, state.edit)
        st.text_area("Python", height=HEIGHT, label_visibility="collapsed", **binding)


def _pick(state: LabState, catalog: Catalog) -> str:
    names = parts.names_in(catalog)
    name = state.tool if state.tool in names else next(iter(names), "")
    if len(names) > 1:
        binding = bind("lab-tool", name, partial(setattr, state, "tool"), names)
        st.selectbox(t("Tool", "工具"), label_visibility="collapsed", **binding)
    return name


def _inspect(tool: Tool, catalog: Catalog, before: str, rules: Rules) -> None:
    schema = rules.sent(tool.spec.schema)
    parts.show_lint(tool, catalog, rules)
    if before and (old := _earlier(tool, load_pasted(before), catalog)):
        st.caption(t("What your edit changed", "这次修改带来的变化"))
        show_diff(rules.sent(old.spec.schema), schema, "lab-diff", context=0)
    st.caption(parts.token_cost(schema))
    show_schema(schema, "lab-schema")


def _earlier(tool: Tool, before: Catalog, now: Catalog) -> Tool | None:
    """The same tool before the edit, which may have renamed it."""
    gone = [old for name, old in before.tools.items() if name not in now.tools]
    renamed = (
        old for old in gone if old.variable == tool.variable or old.parameters == tool.parameters
    )
    return before.tools.get(tool.name) or next(renamed, None)


def _actions(code: str, catalog: Catalog, bar: DeltaGenerator) -> None:
    if config.shared_host():
        st.caption(
            t("This is a shared server, so the code is read-only.", "共享模式下代码为只读。")
        )
        return
    title = t("Use in the playground", "在演练场中使用")
    use = bar.button(title, type="primary", disabled=not catalog.tools)
    save = bar.button(t("Save", "保存"), disabled=not catalog.tools)
    if use or save:
        with errors_shown():
            saving.save_python(code, "lab", then_use=use)
    saving.show_question("lab")
    if entry := saving.entry_in_lab():
        st.caption(t("You are editing the saved ", "正在编辑已保存的 ") + saving.names_of(entry))
