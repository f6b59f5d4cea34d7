"""Changing a run by hand: arguments, results, the model's reply, or the raw request."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from toolstep.clients.send import preview
from toolstep.core.branch import Branch
from toolstep.core.json import dumps, parsed
from toolstep.core.profiles import PLACEHOLDER
from toolstep.core.steps import Message, Step, ToolResult
from toolstep.core.text import ToolstepError
from toolstep.core.wire import MessageView, ToolCall
from toolstep.engine import edits
from toolstep.engine.actions import CallModel, RunTools, StopAtCap, next_action
from toolstep.engine.runner import Runner
from toolstep.ui import session
from toolstep.ui.errors import errors_shown
from toolstep.ui.i18n import plain, t
from toolstep.ui.run_view.controls import GRACE, show_menu

_LONGEST_LINE = 60_000


def show_what_if(runner: Runner, branch: Branch, at: str) -> None:
    """What can be done in place of the step after `at`.

    Each choice acts there, so if another tab has gone on meanwhile, it makes a fork.
    """
    choices: dict[str, Callable[[], None]] = {}
    if branch.pending:
        call = branch.pending[0]
        if isinstance(action := next_action(branch), RunTools):
            call = action.calls[0]
            choices |= _dialog(
                t("Edit the arguments", "修改参数"), lambda: _edit_arguments(runner, call, at)
            )
        choices |= _dialog(
            t("Supply the result", "手动填写结果"),
            lambda: supply_result(runner, call, at, "dialog"),
        )
        choices[t("Deny the call", "拒绝这次调用")] = lambda: _deny(runner, call, at)
    elif isinstance(next_action(branch), CallModel | StopAtCap):
        choices[t("Play the model", "扮演模型")] = lambda: play_model(runner, branch, at)
        choices |= _dialog(
            t("Edit the raw request", "修改原始请求"), lambda: _edit_request(runner, branch, at)
        )
    show_menu(t("What if", "干预"), {} if runner.job else choices, "whatif")


def play_model(runner: Runner, branch: Branch, at: str) -> None:
    """Open the dialog in which the user writes the reply that follows the step `at`."""
    st.dialog(t("Play the model", "扮演模型"), width="medium")(_write_reply)(runner, branch, at)


def open_editor(runner: Runner, step: Message | ToolResult) -> None:
    text = editable(step.view.text)

    def edit() -> None:
        with st.form("edit", border=False):
            content = st.text_area(t("Text", "内容"), text, height=160)
            st.caption(
                t("This starts a branch. The old one stays.", "这会创建新分支，原分支保留。")
            )
            if st.form_submit_button(t("Fork here", "从这里分叉"), type="primary"):
                _done(lambda: fork(edits.rewritten(step, content)))

    def fork(sibling: Step) -> None:
        session.move_to(step.parent)
        _add(runner, sibling, step.parent)

    st.dialog(t("Edit this step", "修改这一步"), width="medium")(edit)()


def supply_result(runner: Runner, call: ToolCall, at: str, place: str) -> None:
    """`place` tells the transcript's form from the dialog's, since both can show at once."""
    key = f"{place}-result-{at}"
    with st.form(key, border=False):
        about = plain(t(f"What {call.name} returns", f"{call.name} 的返回值"))
        content = st.text_area(about, key=f"{key}-text")
        if st.form_submit_button(t("Use this result", "使用这个结果"), type="primary"):
            _done(lambda: _add(runner, edits.supplied(call, content), at))


def _deny(runner: Runner, call: ToolCall, at: str) -> None:
    _add(runner, edits.denied(call, session.kit().language), at)


def _edit_arguments(runner: Runner, call: ToolCall, at: str) -> None:
    with errors_shown(), st.form("arguments", border=False):
        arguments = st.text_area(t("Arguments, as JSON", "参数（JSON）"), editable(call.arguments))
        if st.form_submit_button(t("Run the tool", "执行工具"), type="primary"):
            _done(lambda: _start(runner, RunTools((replace(call, arguments=arguments),)), at))


def _write_reply(runner: Runner, branch: Branch, at: str) -> None:
    setup = branch.setup
    reasoning = None
    if setup.thinks and not setup.profile.signs_reasoning:
        reasoning = st.text_input(plain(setup.wire.keys.reasoning)) or PLACEHOLDER
    reply = reply_fields([tool.name for tool in setup.tools], MessageView("assistant"))
    content, calls = reply.text, [(call.name, call.arguments) for call in reply.calls]
    if st.button(t("Reply as the model", "以模型身份回复"), type="primary"):
        _done(lambda: _add(runner, edits.reply(content, calls, reasoning, setup.wire), at))


def reply_fields(tools: list[str], start: MessageView) -> MessageView:
    """Draw the fields of a reply, filled in from `start`, and return what they hold."""
    content = st.text_area(t("The reply's text", "回复内容"), editable(start.text))
    calls, count = [], len(start.calls)
    names = list(dict.fromkeys([*tools, *(call.name for call in start.calls)]))
    about = t("Tool calls", "工具调用数")
    for index in range(st.number_input(about, 0, count + 8, count, width=160)):
        call = start.calls[index] if index < count else ToolCall("", "", "{}")
        name, arguments = st.columns([1, 2])
        first = names.index(call.name) if index < count else 0
        tool = name.selectbox(
            t("Tool", "工具"), names, first, key=f"play-{index}", accept_new_options=True
        )
        text = arguments.text_input(
            t("Arguments, as JSON", "参数（JSON）"),
            editable(call.arguments),
            key=f"play-args-{index}",
        )
        calls.append(ToolCall(call.id, tool or "", text))
    return MessageView("assistant", content, tuple(calls))


def _edit_request(runner: Runner, branch: Branch, at: str) -> None:
    with errors_shown(), st.form("raw", border=False):
        about = t(
            "The request's body. It is sent as you leave it, this once.",
            "请求体。将按修改后的内容原样发送，仅此一次。",
        )
        body = st.text_area(about, editable(dumps(parsed(preview(branch)), indent=2)), height=420)
        if st.form_submit_button(t("Send", "发送"), type="primary"):
            _done(lambda: _start(runner, CallModel(body), at))


def editable(text: str) -> str:
    if any(len(line) > _LONGEST_LINE for line in text.splitlines()):
        raise ToolstepError(
            f"A line of over {_LONGEST_LINE:,} characters would hang the browser's editor. Export "
            "the run from the Share tab, and edit the file.",
            f"其中有一行超过 {_LONGEST_LINE:,} 个字符，会让浏览器的编辑框卡死。"
            "请在“分享”标签页导出后再修改。",
        )
    return text


def _dialog(title: str, body: Callable[[], None]) -> dict[str, Callable[[], None]]:
    return {title: st.dialog(title, width="medium")(body)}


def _add(runner: Runner, step: Step, parent: str) -> None:
    runner.add([step], session.kit().setup, parent)


def _start(runner: Runner, action: CallModel | RunTools, at: str) -> None:
    runner.move(at)
    runner.start(session.kit(), action=action, at=at)
    runner.wait(GRACE)


def _done(change: Callable[[], None]) -> None:
    """Close the dialog, unless the change is refused: then what was typed stays."""
    with errors_shown():
        change()
        st.rerun()
