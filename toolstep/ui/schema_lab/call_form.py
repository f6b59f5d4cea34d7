"""Calling a tool with no model, from a form built from its schema or from raw JSON."""

from collections.abc import Callable
from functools import partial
from operator import setitem
from typing import Any

import streamlit as st

from toolstep.core.json import Json, as_list, as_text, dumps, loads
from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.core.wire import CHAT, ToolCall
from toolstep.toolbox.execute import Outcome, execute
from toolstep.toolbox.schemas import sample, without_null
from toolstep.toolbox.tool import Tool, properties_of
from toolstep.ui.blocks import show_code, show_json
from toolstep.ui.i18n import language, plain, t
from toolstep.ui.schema_lab.state import CallForm, LabState, Place
from toolstep.ui.state import bind, state_of

CALL_ID = "call_direct"


def call_tool(tool: Tool, place: Place) -> None:
    if tool.runner is None:
        st.info(
            t(
                "This tool has no code. In the playground, you type its result.",
                "这个工具没有代码，在演练场中由你手动输入结果。",
            )
        )
        return
    form = state_of(LabState).forms.setdefault(place, CallForm())
    if form.parameters != tool.parameters:
        form.parameters, form.typed = tool.parameters, {}
        form.json = dumps(sample(tool.parameters | {"type": "object"}), indent=2)
    asking, answer = st.columns(2)
    with asking:
        raw = bind(f"{place}-raw", form.raw, partial(setattr, form, "raw"))
        st.toggle(t("Raw JSON", "直接写 JSON"), **raw)
        if form.raw:
            json = bind(f"{place}-json", form.json, partial(setattr, form, "json"))
            st.text_area(t("Arguments", "参数"), height=160, **json)
        arguments = form.json if form.raw else _fields(tool, form.typed, place)
        title, icon = t("Call", "调用"), ":material/play_arrow:"
        if st.button(title, f"{place}-call", type="primary", icon=icon):
            call = ToolCall(CALL_ID, tool.name, arguments)
            timeout = Setup().protection.tool_timeout
            form.called = tool, execute(tool, call, timeout, language=language())
    if form.called and form.called[0] is tool:
        with answer:
            _show(form.called[1], place)


def _fields(tool: Tool, typed: dict[str, str], place: Place) -> str:
    """Draw a field for each parameter, and return the arguments as JSON text."""
    required, given = as_list(tool.parameters.get("required")), {}
    for name, schema in properties_of(tool.parameters).items():
        text = typed.get(name, "")
        binder = partial(bind, f"{place}-field-{name}", text, partial(setitem, typed, name))
        is_string = _field(plain(name + " *" * (name in required)), schema, binder)
        if text:
            given[name] = text if _is_json(text) and not is_string else dumps(text)
    if not properties_of(tool.parameters):
        st.caption(t("It takes no arguments.", "这个工具没有参数。"))
    return "{" + ",".join(f"{dumps(name)}:{text}" for name, text in given.items()) + "}"


def _field(label: str, schema: Json, binder: Callable[..., dict[str, Any]]) -> bool:
    """Draw it, and return whether what it holds is a string as it stands, and not JSON."""
    about = plain(as_text(schema.get("description"))) or None
    hint = as_text(schema.get("default"))
    kinds = without_null(schema)
    only = kinds[0] if len(kinds) == 1 else {}
    kind = only.get("type")
    if options := as_list(only.get("enum")) or ([True, False] if kind == "boolean" else []):
        labels = {dumps(option): as_text(option) for option in options}
        st.selectbox(label, help=about, **binder({"": t("(left out)", "（不填）")} | labels))
        return False
    hint = hint or ("" if kind == "string" else dumps(sample(schema)))
    st.text_input(label, help=about, placeholder=hint, **binder())
    return bool(kind == "string")


def _is_json(text: str) -> bool:
    try:
        loads(text)
    except ToolstepError:
        return False
    return True


def _show(outcome: Outcome, key: str) -> None:
    if outcome.bad_call:
        st.error(
            t(
                "The arguments were refused, and the tool did not run.",
                "参数未通过校验，工具没有执行。",
            )
        )
    elif not outcome.ok:
        st.error(t("The tool failed.", "工具执行失败。"))
    elif outcome.returned:
        st.caption(t("Return value", "返回值"))
        show_code(outcome.returned, "python", f"{key}-returned")
    st.caption(t("The tool message on the wire", "实际发送的工具消息"))
    show_json(CHAT.write_result(CALL_ID, outcome.content), f"{key}-wire")
    if outcome.parts is not None:
        st.caption(
            t(
                "LangChain's ToolMessage keeps this result as a list, and ChatDeepSeek sends "
                "Chinese in a list as escapes. Return a string to avoid that.",
                "LangChain 的 ToolMessage 会把这个结果保留为列表，ChatDeepSeek 发送时会把其中的中文"
                "变成转义序列。返回字符串即可避免。",
            )
        )
