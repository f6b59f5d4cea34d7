"""Changing what is held, injecting a fault, and restarting the app."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from toolstep.core.json import dumps, loads
from toolstep.core.labels import clipped
from toolstep.core.run import Run
from toolstep.core.steps import Exchange
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES, MessageView
from toolstep.proxy.body import read_request
from toolstep.store.launches import Hold, Injection
from toolstep.ui.debug.state import DebugState, Scene, debugger, decide
from toolstep.ui.errors import errors_shown
from toolstep.ui.i18n import t
from toolstep.ui.playground.whatif import editable, reply_fields
from toolstep.ui.run_view.controls import show_menu
from toolstep.ui.state import state_of


def show_what_if(scene: Scene, key: str) -> None:
    choices: dict[str, Callable[[], None]] = {}
    if hold := scene.hold:
        last, tools = scene.branch.steps[-1], [tool.name for tool in scene.branch.setup.tools]
        editors = {t("Edit the request", "修改请求"): partial(_edit_request, hold)}
        if any(step.view.role == "tool" for step in scene.branch.message_steps):
            editors[t("Edit a tool result", "修改工具结果")] = partial(_edit_result, hold)
        if hold.point == "reply" and isinstance(last, Exchange):
            editors[t("Edit the reply", "修改回复")] = partial(_reply, hold, tools, last.view)
        else:
            blank = MessageView("assistant")
            editors[t("Play the model", "扮演模型")] = partial(_reply, hold, tools, blank)
        choices = {title: partial(_open, title, body) for title, body in editors.items()}
        faults: dict[Injection, str] = {
            "429": t("Give the app a 429", "向应用返回 429"),
            "500": t("Give the app a 500", "向应用返回 500"),
            "cut": t("Cut the reply off halfway", "让回复中途断开"),
        }
        for fault, title in faults.items():
            choices[title] = partial(decide, hold, partial(debugger().inject, fault=fault))
    show_menu(t("What if", "干预"), choices, f"whatif-{key}")


def offer_restart(launch: str, run: Run | None = None, step: str = "") -> None:
    """Ask before restarting from a step or, with none, from the start."""

    def confirm() -> None:
        warning = t(
            "The command starts again, so the app's tools run again and have their effects again.",
            "命令会重新启动，应用的工具会再次执行并再次生效。",
        )
        st.warning(warning, icon=":material/warning:")
        if run:
            st.text(
                t(
                    "The model's replies up to this step come from the recording, at no cost.",
                    "到这一步为止的模型回复取自录制内容，不产生费用。",
                )
            )
        if st.button(t("Restart the app", "重启应用"), type="primary"):
            debugger().restart(launch, run, step)
            _close()

    _open(t("Restart from here", "从这里重启") if run else t("Restart", "重启"), confirm)


def _open(title: str, body: Callable[[], None]) -> None:
    state = state_of(DebugState)

    @st.dialog(title, width="medium", on_dismiss=partial(setattr, state, "dialog", None))
    def dialog() -> None:
        if state.dialog is None:  # A second click, after the first has closed it.
            st.rerun()
        # If the change is refused, the dialog stays open with what was typed.
        with errors_shown(), st.container(key="once-dialog"):
            body()

    state.dialog = dialog


def _close() -> None:
    state_of(DebugState).dialog = None
    st.rerun()


def _edit_request(hold: Hold) -> None:
    body = editable(dumps(read_request(hold.request), indent=2))
    with st.form(f"request-{hold.id}", border=False):
        text = st.text_area(t("The request's body", "请求体"), body, height=380)
        if _submitted(hold):
            if not isinstance(request := loads(text), dict):
                raise ToolstepError("A request is a JSON object.", "请求应为 JSON 对象。")
            decide(hold, partial(debugger().edit_request, request=request))
            _close()


def _edit_result(hold: Hold) -> None:
    messages = WIRES[hold.api].view(read_request(hold.request)).messages
    calls = {call.id: clipped(str(call), 60) for each in messages for call in each.calls}
    results = {each.call_id: each.text for each in messages if each.role == "tool"}
    if not results:  # The run keeps messages that the app has since left out.
        raise ToolstepError("This request holds no tool result.", "这个请求中没有工具结果。")
    call = st.selectbox(
        t("Tool call", "工具调用"),
        list(reversed(results)),
        format_func=lambda call: f"{calls.get(call, '?')} · {call}",
    )
    with st.form(f"result-{hold.id}-{call}", border=False):
        text = st.text_area(t("Its result", "返回值"), editable(results[call]), height=200)
        if _submitted(hold):
            decide(hold, partial(debugger().edit_result, call_id=call, text=text))
            _close()


def _submitted(hold: Hold) -> bool:
    """Say what an edit of the request leads to, and draw its form's button."""
    st.caption(
        t("The held response is set aside. ", "已暂停的响应将被搁置。") * (hold.point == "reply")
        + t(
            "The request stays paused, and the same edit is made in this conversation's later "
            "requests. The app's own history does not change.",
            "请求会保持暂停，这个对话之后的请求也会做同样的修改。应用自己的历史不变。",
        )
    )
    return st.form_submit_button(t("Apply the edit", "应用修改"), type="primary")


def _reply(hold: Hold, tools: list[str], start: MessageView) -> None:
    reply = reply_fields(tools, start)
    st.caption(t("Your reply is held until you step.", "你的回复会先暂停，单步后才交给应用。"))
    if st.button(t("Reply as the model", "以模型身份回复"), type="primary"):
        decide(hold, partial(debugger().reply, text=reply.text, calls=reply.calls))
        _close()
