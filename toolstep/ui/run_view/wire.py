"""One exchange in detail: the bytes, LangChain's objects, and what the doctor makes of it."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.json import parsed
from toolstep.core.steps import Capture, Exchange, Failure
from toolstep.ui.blocks import show_code, show_diff, show_json
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.state import as_buttons, bind, state_of

_LATEST_MESSAGES = 8
_SHOWN = (
    "content",
    "additional_kwargs",
    "tool_calls",
    "invalid_tool_calls",
    "tool_call_id",
    "status",
)


@dataclass
class RequestState:
    view: str = "new"


def show_request(body: str, previous: str, key: str) -> None:
    views = {
        "new": t("What is new", "新增部分"),
        "json": t("Whole", "完整"),
        "raw": t("Raw bytes", "原始字节"),
    }
    state = state_of(RequestState)
    st.segmented_control(
        t("View", "视图"),
        required=True,
        size="small",
        label_visibility="collapsed",
        **as_buttons(bind(f"{key}-view", state.view, partial(setattr, state, "view"), views)),
    )
    if state.view == "raw":
        show_code(body, None, key)
    elif state.view == "new" and previous:
        show_diff(parsed(previous), parsed(body), key)
    else:
        show_json(parsed(body), key)


def show_repair(capture: Capture, original: str, forwarded: str, key: str) -> None:
    """For a request that the proxy changed: what the app sent, beside what went out."""
    for note in capture.notes:
        st.info(plain(say(note)), icon=":material/healing:")
    if capture.original:
        st.caption(t("− what the app sent, + what was forwarded", "− 应用发出的，+ 实际转发的"))
        show_diff(parsed(original), parsed(forwarded), f"{key}-repair")


def show_response(step: Exchange | Failure, key: str) -> None:
    capture = step.capture
    if capture is None or not capture.status:
        st.caption(t("No response arrived.", "没有收到响应。"))
        return
    headers = "".join(f" · {name}: {value}" for name, value in capture.headers.items())
    st.caption(plain(f"HTTP {capture.status}{headers}"))
    body = parsed(capture.response)
    if not isinstance(body, str):
        show_json(body, key)
        return
    if isinstance(step, Exchange):
        st.caption(t("The message, put together from the stream", "由流式片段拼接出的消息"))
        show_json(step.items[0] if len(step.items) == 1 else step.items, f"{key}-message")
        st.caption(t("The stream as it arrived", "收到的原始数据流"))
    show_code(body, None, key)


def show_objects(branch: Branch, key: str) -> None:
    """The latest messages as LangChain has them."""
    from toolstep.clients.messages import langchain_messages

    printed = st.toggle("pretty_print()", key=f"{key}-pretty")
    messages = langchain_messages(branch)
    if len(messages) > _LATEST_MESSAGES and not st.toggle(
        t(f"All {len(messages)} messages", f"全部 {len(messages)} 条消息"), key=f"{key}-all"
    ):
        messages = messages[-_LATEST_MESSAGES:]
    if printed:
        show_code("\n".join(message.pretty_repr() for message in messages), None, key)
        return
    lines = []
    for message in messages:
        values = ((name, getattr(message, name, None)) for name in _SHOWN)
        fields = [f"    {name}={value!r}," for name, value in values if value or name == "content"]
        lines += [f"{type(message).__name__}(", *fields, ")"]
    show_code("\n".join(lines), "python", key)
