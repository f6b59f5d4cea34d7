"""Adding, listing and removing the user's own tools."""

from functools import partial
from operator import setitem

import streamlit as st

from toolstep.core import config
from toolstep.toolbox import saved
from toolstep.toolbox.saved import Saved
from toolstep.toolbox.tool import Catalog
from toolstep.ui.blocks import show_schema
from toolstep.ui.catalog import catalog
from toolstep.ui.errors import errors_shown, toasting
from toolstep.ui.i18n import say, t
from toolstep.ui.schema_lab import parts, saving
from toolstep.ui.schema_lab.call_form import call_tool
from toolstep.ui.schema_lab.state import LabState
from toolstep.ui.state import as_buttons, bind, bind_field


def own_tools(state: LabState, rules: parts.Rules) -> None:
    if config.shared_host():
        st.info(t("A shared server takes no tools from visitors.", "共享模式下不能添加工具。"))
        return
    adding, listing = st.columns(2, gap="large")
    with adding:
        _add(state)
        saving.show_question("own")
    with listing:
        entries, everything = saved.saved_tools(), catalog()
        if not entries:
            st.caption(t("Nothing is saved yet.", "还没有保存任何工具。"))
        for entry in reversed(entries):
            _entry(state, entry, everything)
        files = {str(entry.path) for entry in entries}
        others = [problem for problem in everything.problems if problem.file not in files]
        parts.show_problems(others, with_file=True)
    _inspect(state, everything, rules)


def _add(state: LabState) -> None:
    labels = {origin: say(label) for origin, label in saving.ORIGINS.items()}
    title = t("Add tools from", "添加工具")
    st.segmented_control(title, required=True, **as_buttons(bind_field(state, "adding", labels)))
    kind, text = state.adding, state.drafts.get(state.adding, "")
    binding = bind(f"own-{kind}", text, partial(setitem, state.drafts, kind))
    if kind == "pasted":
        label = t(
            "Python. All of it runs, except lines that use a model or wait for input.",
            "Python 代码。除了用到模型或等待输入的行，其余都会执行。",
        )
        st.text_area(label, height=200, **binding)
    elif kind == "json":
        label = t(
            "A request, its tools array, or one tool. You type the results in the playground.",
            "完整请求、tools 数组或单个工具。工具的结果由你在演练场中手动输入。",
        )
        st.text_area(label, height=200, **binding)
    else:
        label = t("A command to run, or a streamable HTTP URL", "启动命令，或 streamable HTTP 地址")
        st.text_input(label, placeholder="python server.py", **binding)
        label = t(
            "The command's environment variables, or the URL's headers. `${NAME}` is read from the "
            "environment or .env. A typed value is not saved.",
            "命令的环境变量，或地址的请求头。`${NAME}` 从环境变量或 .env 读取；"
            "直接输入的值不会保存。",
        )
        example = "API_TOKEN=${API_TOKEN}\nAuthorization: Bearer ${API_TOKEN}"
        st.text_area(label, placeholder=example, **bind_field(state, "server_values"))
    if st.button(t("Add", "添加"), type="primary"):
        with errors_shown(), st.spinner(t("Loading…", "正在加载…")):
            if kind == "pasted":
                saving.save_python(text, "own")
            elif kind == "json":
                saving.save_or_ask(lambda: saved.add_json(text), "own")
            else:
                saving.save_or_ask(lambda: _add_server(state, text), "own")


def _add_server(state: LabState, target: str) -> Saved:
    entry = saved.add_mcp(target, state.server_values)
    state.server_values = ""  # Or its token would also go to the next server that is added.
    return entry


def _entry(state: LabState, entry: Saved, everything: Catalog) -> None:
    key, tools = entry.path.name, entry.catalog.tools
    hidden = any(everything.tools.get(name) is not tool for name, tool in tools.items())
    # Without its keys, the next entry would inherit this one's open popover and its second click.
    with st.container(border=True, key=f"entry-{key}"):
        st.markdown(f"{saving.badge(entry)} {saving.names_of(entry)}")
        if entry.server:
            st.text(entry.server.target)
        with st.container(horizontal=True):
            label = t("Use in the playground", "在演练场中使用")
            if hidden:
                label = t("Use this one instead", "改用这一个")
            use = st.button(label, key=f"use-{key}", disabled=not tools)
            if entry.origin == "pasted":
                st.button(
                    t("Load into the lab", "载入实验室"),
                    key=f"edit-{key}",
                    on_click=state.open,
                    args=(entry.text, entry),
                )
            with st.popover(t("Remove", "删除"), key=f"ask-remove-{key}"):
                label = t("Remove for good", "确认删除")
                st.button(
                    label, key=f"remove-{key}", on_click=toasting(saved.remove), args=(entry,)
                )
        parts.show_problems([p for p in everything.problems if p.file == str(entry.path)])
        if use:
            with errors_shown():
                names = saving.usable_names(entry)
                if hidden:
                    saved.prefer(entry)
                saving.use_in_playground(names)


def _inspect(state: LabState, everything: Catalog, rules: parts.Rules) -> None:
    own = Catalog({n: tool for n, tool in everything.tools.items() if tool.origin != "bundled"})
    if not own.tools:
        return
    label = t("Inspect or call one of your tools", "查看或调用你的某个工具")
    name = state.inspected = state.inspected if state.inspected in own.tools else None
    binding = bind_field(state, "inspected", list(own.tools))
    st.selectbox(label, placeholder=t("Search…", "搜索…"), **binding)
    if name:
        tool, schema = own.tools[name], rules.sent(own.tools[name].spec.schema)
        parts.show_lint(tool, own, rules)
        call_tool(tool, "own")
        st.caption(parts.token_cost(schema))
        show_schema(schema, "own-schema")
