"""Which launch and conversation to show, and the launch's breakpoints."""

import shlex
import time
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from toolstep.core.labels import clipped
from toolstep.store.launches import Launch
from toolstep.ui.debug.state import DebugState, Scene, debugger
from toolstep.ui.i18n import plain, t
from toolstep.ui.state import bind, bind_field, state_of

_MOST_LISTED = 8


def command_of(launch: Launch) -> str:
    return shlex.join(launch.command) or "toolstep proxy --pause"


def show_sidebar(scene: Scene) -> None:
    with st.sidebar:
        launches = {
            each.id: f"{'●' if each.live else '○'} "
            f"{time.strftime('%m-%d %H:%M:%S', time.localtime(each.started))} · "
            f"{clipped(command_of(each), 60)}"
            for each in debugger().launches()
        }
        st.selectbox(
            t("Launch", "启动记录"), **bind_field(state_of(DebugState), "launch", launches)
        )
        st.code(command_of(scene.launch), None, wrap_lines=True)
        _show_conversations(scene)
        _show_breakpoints(scene)


def _show_conversations(scene: Scene) -> None:
    if scene.run is None:
        return
    listed = len(scene.titles) <= _MOST_LISTED
    labels = {}
    for number, (run, title) in enumerate(scene.titles.items(), 1):
        label, held = f"{number} · {clipped(title, 48)}", t("paused", "已暂停")
        mark = f" :orange-badge[{held}]" if listed else f" ({held})"
        labels[run] = (plain(label) if listed else label) + mark * (run in scene.holds)
    pick = partial(setattr, state_of(DebugState), "picked")
    title, binding = t("Conversations", "对话"), bind("conversation", scene.run.id, pick, labels)
    if listed:
        st.radio(title, **binding)
    else:
        st.selectbox(title, **binding)


def _show_breakpoints(scene: Scene) -> None:
    launch, control = scene.launch, debugger()

    def bound(name: str, value: object, options: list[str] | None = None) -> dict[str, Any]:
        def store(new: Any) -> None:
            # Read again, or a change that another tab made would be undone.
            saved = control.launch(launch.id).breakpoints
            control.set_breakpoints(launch.id, replace(saved, **{name: new}))

        return bind(f"break-{name}", value, store, options) | {"disabled": not launch.live}

    chosen = launch.breakpoints
    offered = [tool.name for tool in scene.branch.setup.tools]
    st.markdown(f"**{t('Breakpoints', '断点')}**")
    st.checkbox(t("A request has an error", "请求中有错误"), **bound("errors", chosen.errors))
    st.checkbox(t("The provider refuses", "服务商拒绝请求"), **bound("refusals", chosen.refusals))
    st.multiselect(
        t("A tool is about to be called", "即将调用某个工具"),
        placeholder=t("Choose or type a name", "选择或输入工具名"),
        accept_new_options=True,
        **bound("tools", list(chosen.tools), [*offered, *chosen.tools]),
    )
