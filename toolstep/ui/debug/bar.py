"""The bar that stays in view: where the app stands, the controls, and what each will do."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from toolstep.core.labels import clipped
from toolstep.core.steps import Exchange, Failure
from toolstep.store.launches import Hold
from toolstep.ui.debug import whatif
from toolstep.ui.debug.state import Scene, debugger, decide
from toolstep.ui.i18n import plain, t
from toolstep.ui.run_view.controls import step_buttons
from toolstep.ui.run_view.diagram import show_diagram


def show_bar(scene: Scene) -> None:
    launch, hold, control = scene.launch, scene.hold, debugger()

    def on_hold(decision: Callable[[Hold], None]) -> Callable[[], None] | None:
        return partial(decide, hold, decision) if hold else None

    # Keyed by the hold, so that a late click finds its button gone and decides no other.
    key = hold.id if hold else "idle"
    controls, diagram = st.bottom.columns([3, 1], vertical_alignment="center")
    with controls, st.container(gap="xsmall"):
        with st.container(horizontal=True, gap="xsmall", key="once-bar"):
            can_pause = scene.running and not launch.stepping
            step_buttons(
                key,
                step=on_hold(control.step),
                run=on_hold(control.run_on),
                back=None,
                stop=partial(control.pause, launch.id) if can_pause else None,
                pauses=True,
            )
            whatif.show_what_if(scene, key)
            if launch.command:
                st.button(
                    t("Restart", "重启"),
                    icon=":material/restart_alt:",
                    disabled=not launch.live,
                    on_click=whatif.offer_restart,
                    args=(launch.id,),
                )
        st.container(key="next").markdown(f"{_status(scene)}  \n{_next(scene)}")
    with diagram:
        show_diagram(scene.branch)


def _status(scene: Scene) -> str:
    launch, hold = scene.launch, scene.hold
    if hold is None:
        if not scene.running:
            return f":gray-badge[{t('Ended', '已结束')}]"
        if launch.restart is not None:
            doing = t("The app is starting again.", "应用正在重新启动。")
        elif scene.in_flight:
            doing = t("Waiting for the model.", "等待模型回复。")
        else:
            doing = t("Waiting for the app's next request.", "等待应用的下一个请求。")
        return f":green-badge[{t('Running', '运行中')}] {doing}"
    where = {
        "request": t("Paused before the request goes out", "已暂停：请求尚未发出"),
        "reply": t("Paused before the app gets the response", "已暂停：响应尚未交给应用"),
    }
    reasons = {
        "tool": t("a tool is about to be called", "即将调用指定的工具"),
        "error": t("the request has an error", "请求中有错误"),
        "refusal": t("the provider refused", "服务商拒绝了请求"),
    }
    hit = [f":red-badge[{t('Breakpoint: ', '断点：')}{reasons[each]}]" for each in hold.reasons]
    if others := len(scene.holds) - 1:
        hit.append(f":gray-badge[{t(f'{others} more paused', f'另有 {others} 个对话暂停')}]")
    return " ".join([f":orange-badge[{where[hold.point]}]", *hit])


def _next(scene: Scene) -> str:
    launch, hold = scene.launch, scene.hold
    if hold:
        what = t(
            f"**Step** {_step(scene, hold)}. **Run** goes on to a breakpoint or the end.",
            f"**单步** {_step(scene, hold)}；**运行** 一直继续到断点或结束。",
        )
    elif not launch.live:
        what = t("run the command again in a terminal.", "在终端中重新运行命令。")
    elif not scene.running:
        what = t(
            "restart, from the start or from a step's menu. Ctrl+C in the terminal ends toolstep.",
            "从头重启，或在某一步的菜单中从那里重启。在终端按 Ctrl+C 可退出 toolstep。",
        )
    elif scene.holds:
        what = t("choose a paused conversation in the sidebar.", "在侧栏中选择一个已暂停的对话。")
    elif launch.stepping:
        what = t("it pauses at the next request or reply.", "在下一个请求或回复处暂停。")
    else:
        what = t("it runs to a breakpoint or the end.", "一直运行到断点或结束。")
    return f":primary[**{t('Next:', '下一步：')}**] {what}"


def _step(scene: Scene, hold: Hold) -> str:
    """What Step will do, as Markdown."""
    match scene.branch.steps[-1]:
        case Exchange(view=view) if hold.point == "reply" and view.calls:
            names = plain(clipped(", ".join(call.name for call in view.calls), 40))
            return t(f"lets the app run {names}", f"把对 {names} 的调用交给应用执行")
        case Exchange() if hold.point == "reply":
            return t("hands the app this answer", "把这个回答交给应用")
        case Failure() if hold.point == "reply":
            return t("hands the app this failure", "把这个错误交给应用")
    count = hold.messages
    return t(
        f"sends {count} message{'s' * (count != 1)} and holds the reply",
        f"发送 {count} 条消息，并在收到回复后暂停",
    )
