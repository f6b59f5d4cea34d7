"""The playground's inspector, with the held request, what the app changed, and its output."""

import streamlit as st

from toolstep.core.json import parsed
from toolstep.core.labels import clipped
from toolstep.core.patch import pointer
from toolstep.core.run import Run
from toolstep.core.steps import Step
from toolstep.debug.changes import Change
from toolstep.store.launches import Hold
from toolstep.ui.blocks import HEAD, page_of, show_code, show_diff
from toolstep.ui.debug.sidebar import command_of
from toolstep.ui.debug.state import DebugState, Scene, debugger
from toolstep.ui.errors import errors_shown
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.playground import inspector
from toolstep.ui.run_view.timeline import show_timeline
from toolstep.ui.run_view.transcript import show_message
from toolstep.ui.run_view.wire import show_request
from toolstep.ui.runs_page.downloads import show_downloads
from toolstep.ui.state import state_of
from toolstep.ui.tabs import bound_tabs

_PAGE = 10


def inspect(run: Run, step: Step) -> None:
    inspector.inspect(run, step)
    if (state := state_of(DebugState)).tab not in {"response", "changes", "prompt"}:
        state.tab = "request"


def show_inspector(scene: Scene, run: Run) -> None:
    titles = {
        "request": t("Request", "请求"),
        "response": t("Response", "响应"),
        "changes": t("Changes", "改动"),
        "prompt": t("Prompt", "提示词"),
        "timeline": t("Timeline", "时间线"),
        "output": t("Output", "输出"),
        "share": t("Share", "分享"),
    }
    if not scene.launch.command:
        del titles["output"]
    tabs = bound_tabs(state_of(DebugState), "tab", titles)
    name, tab = next(pair for pair in tabs.items() if pair[1].open)
    with tab, errors_shown():
        if name == "timeline":
            show_timeline(scene.branch, "timeline")
        elif name == "output":
            st.caption(t("The end of what the app has printed.", "应用输出的末尾部分。"))
            show_code(scene.launch.output[-HEAD:], None, name)
        elif name == "share":
            st.caption(t("Replay this launch as a test:", "把本次启动作为测试回放："))
            target = f"-- {command_of(scene.launch)}" if scene.launch.command else "--port 8000"
            show_code(f"toolstep replay {scene.launch.id} {target}", "bash", name)
            show_downloads(run, scene.branch, "share")
        else:
            _show_exchange(scene, run, name)


def show_changes(changes: list[Change], key: str, *, expanded: bool) -> None:
    """Each change as a line that unfolds to the message before and after it."""
    for number, change in enumerate(changes):
        title = f"**{plain(_name(change))}** · {say(change.label)}"
        with st.expander(title, expanded, icon=":material/difference:"):
            for side, caption, shown in [
                ("before", t("Before", "之前"), change.before),
                ("after", t("Now", "现在"), change.after),
            ]:
                if shown:
                    st.caption(f"{caption} · {plain(shown.role)}")
                    show_message(shown, f"{key}-{number}-{side}")


def _name(change: Change) -> str:
    """The message's place in the request or, if it was dropped and has none, its first words."""
    if change.after:
        return pointer(change.after.path)
    old = change.before
    assert old
    return clipped(" ".join([f"{old.role}:", *old.text.split(), *map(str, old.calls)]), 50).strip()


def _show_exchange(scene: Scene, run: Run, tab: str) -> None:
    hold = scene.hold
    unsent = hold if hold and hold.point == "request" and tab != "response" else None
    chosen = inspector.choose_exchange(run, scene.branch, with_next=bool(unsent), held=bool(unsent))
    held = unsent if chosen == inspector.NEXT else None
    if chosen and tab == "changes":
        changes = debugger().changes(run, held or chosen)
        st.caption(
            t("What the app changed since its last request.", "应用自上一个请求以来的改动。")
            if changes
            else t("The app changed no earlier message.", "应用没有改动之前的消息。")
        )
        show_changes(page_of(changes, _PAGE, tab), tab, expanded=True)
    elif held and tab == "prompt":
        inspector.show_prompt(held.request, held.api)
    elif held:
        _show_held(run, held)
    else:
        inspector.show_exchange(run, scene.branch, tab, chosen)


def _show_held(run: Run, hold: Hold) -> None:
    st.caption(plain(f"POST {hold.url} · {len(hold.request.encode()):,} B"))
    if hold.request != hold.original:
        st.caption(t("− what the app sent, + what will go out", "− 应用发出的，+ 即将转发的"))
        show_diff(parsed(hold.original), parsed(hold.request), "held-edits")
    show_request(hold.request, run.request_of(hold.base), "request")
