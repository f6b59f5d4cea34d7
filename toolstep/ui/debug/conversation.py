"""The transcript of the app's conversation, and under it the pause or the app's end."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from toolstep.core.labels import clipped
from toolstep.core.run import Run
from toolstep.core.steps import Exchange, Failure, Step, capture_of
from toolstep.debug.child import why_no_request
from toolstep.doctor.errors import explain_error
from toolstep.store.launches import Hold
from toolstep.ui.blocks import show_code, show_findings
from toolstep.ui.debug import inspector, whatif
from toolstep.ui.debug.state import Scene, debugger, decide
from toolstep.ui.errors import toasting
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.run_view.controls import show_menu
from toolstep.ui.run_view.transcript import show_transcript
from toolstep.ui.save_case import save_case_choice

_LAST_LINES = 8
_MOST_CHANGES = 4


def show_conversation(scene: Scene) -> None:
    if run := scene.run:
        show_transcript(scene.branch, "debug", partial(_show_menu, scene, run))
        if scene.hold:
            _show_hold(scene, run, scene.hold)
    elif scene.running:
        _show_waiting(scene)
    if not scene.running:
        _show_ending(scene)


def show_introduction() -> None:
    st.subheader(t("Step through your own app", "单步调试你自己的应用"), anchor=False)
    st.markdown(
        t(
            "Start it like this, with no change to its code. It pauses here at each model call.",
            "像下面这样启动，无需修改代码。每次调用模型时，它都会在这里暂停。",
        )
    )
    st.code("toolstep debug -- python my_agent.py", "bash")
    st.markdown(
        t(
            "With `--simulate` it needs no key. An app in another language takes the base URL "
            "that this prints:",
            "加上 `--simulate` 就不需要密钥。其他语言的应用，请使用下面的命令输出的 Base URL：",
        )
    )
    st.code("toolstep proxy --pause --upstream https://api.deepseek.com", "bash")


def _show_menu(scene: Scene, run: Run, step: Step) -> None:
    choices: dict[str, Callable[[], None]] = {}
    if capture_of(step):
        choices[t("Inspect this request", "查看这次请求")] = partial(inspector.inspect, run, step)
    if scene.launch.live and scene.launch.command:
        restart = partial(whatif.offer_restart, scene.launch.id, run, step.id)
        choices[t("Restart from here", "从这里重启")] = restart
    choices |= save_case_choice(run, step)
    if choices:
        show_menu(
            ":material/more_horiz:", choices, f"menu-{step.id}", type="tertiary", size="small"
        )


def _show_hold(scene: Scene, run: Run, hold: Hold) -> None:
    last, findings = scene.branch.steps[-1], list(hold.findings)
    if hold.point == "request":
        changes = debugger().changes(run, hold)
        inspector.show_changes(changes[:_MOST_CHANGES], "held", expanded=False)
        if (more := len(changes) - _MOST_CHANGES) > 0:
            st.caption(t(f"And {more} more, under Changes.", f"另有 {more} 处，见“改动”标签页。"))
    elif isinstance(last, Failure) and last.cause == "refused":
        findings = findings or explain_error(last.detail, scene.branch.setup.profile)
    else:
        findings = []
    if findings:
        worst = min(findings, key=lambda finding: finding.severity != "error")
        color = "red" if worst.severity == "error" else "orange"
        title = f":{color}[**{t('Doctor:', '诊断：')}**] {plain(clipped(say(worst.message), 160))}"
        with st.expander(title, icon=":material/stethoscope:"):
            show_findings(findings, most=5)
    if hold.repair and not (hold.point == "reply" and isinstance(last, Exchange)):
        _offer_repair(hold)
    if hold.notes and hold.point == "request":
        st.info("\n\n".join(plain(say(note)) for note in hold.notes), icon=":material/edit_note:")
    if hold.client_left:
        left = t(
            "The app has stopped waiting. If it sends this request again, that joins this pause.",
            "应用已不再等待。如果它重发这个请求，会并入这次暂停。",
        )
        st.warning(left, icon=":material/timer_off:")


def _offer_repair(hold: Hold) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="once-repair"):
        st.button(
            t("Repair", "修复"),
            key=f"repair-{hold.id}",
            icon=":material/healing:",
            on_click=toasting(partial(decide, hold, debugger().repair)),
        )
        edits = clipped(" ".join(map(say, hold.repair)), 400)
        st.caption(t("Preview: ", "修复内容：") + plain(edits))


def _show_waiting(scene: Scene) -> None:
    st.markdown(f":shimmer[{t('Waiting for the first model call', '等待第一次模型调用')}]")
    if scene.launch.command:
        hint = t(
            "The app may still be starting, or waiting for input in its terminal. Only calls that "
            "Python makes through httpx are seen, as with the openai and anthropic SDKs.",
            "应用可能还在启动，或正在终端里等待输入。"
            "这里只能看到 Python 通过 httpx 发出的调用，例如 openai 和 anthropic SDK。",
        )
    else:
        hint = t(
            "Set your app's base URL to the one that toolstep proxy printed, and run the app.",
            "请把应用的 Base URL 设为 toolstep proxy 输出的地址，然后运行应用。",
        )
    st.caption(hint)


def _show_ending(scene: Scene) -> None:
    launch, status = scene.launch, scene.launch.status
    if status is None:
        st.info(
            t("This launch's toolstep command has ended.", "本次启动的 toolstep 命令已经结束。")
        )
    else:
        ended = t(f"The app ended with exit status {status}.", f"应用已结束，退出码为 {status}。")
        (st.error if status else st.success)(ended, icon=":material/flag:")
    if why := why_no_request(status, len(scene.titles)):
        st.markdown(plain(say(why)))
    if lines := launch.output.splitlines():
        show_code("\n".join(lines[-_LAST_LINES:] if scene.run else lines), None, "ending")
