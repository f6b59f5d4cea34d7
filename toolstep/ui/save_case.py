"""The dialog that saves a model step as a test case. Any page that shows steps can offer it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from toolstep.core.config import APP_FOLDER
from toolstep.core.labels import clipped
from toolstep.core.run import Run
from toolstep.core.setup import ToolSpec
from toolstep.core.steps import MessageStep, Step
from toolstep.core.text import ToolstepError
from toolstep.core.wire import CHAT
from toolstep.engine.trust import resolved
from toolstep.experiments.evaluation.case import case_from, is_model_step
from toolstep.experiments.evaluation.saved_suites import SavedSuite, SavedSuites
from toolstep.experiments.evaluation.wording import history_told
from toolstep.ui import session
from toolstep.ui.errors import errors_shown, toasting
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.state import bind_field, state_of

_NO_TOOL = " "
"""An option beside the tools' names, which hold no space."""


@dataclass
class SaveCaseState:
    suite: str = ""
    tools: list[str] = field(default_factory=list)
    together: bool = False
    saved: SavedSuite | None = None


def save_case_choice(run: Run, step: Step) -> dict[str, Callable[[], None]]:
    """Return the entry for a step's menu, or nothing unless the step is the model's."""
    title = t("Save as a test case", "存为测试用例")

    def open_dialog() -> None:
        state = state_of(SaveCaseState)
        state.tools, state.together, state.saved = [], False, None
        if state.suite not in SavedSuites.at_home(session.store().owner).names():
            state.suite = ""
        st.dialog(title, width="medium", on_dismiss="rerun")(partial(_show, state, run, step))()

    return {title: open_dialog} if is_model_step(step) else {}


def _show(state: SaveCaseState, run: Run, step: Step) -> None:
    with errors_shown():
        if state.saved:
            _show_saved(state.saved)
        else:
            _ask(state, run, step)


def _ask(state: SaveCaseState, run: Run, step: Step) -> None:
    suites, tools = SavedSuites.at_home(session.store().owner), _offered(run, step)
    no_tool = t("(no tool)", "（不调用）")
    case = case_from(run, step.id, [])
    st.markdown(f"**{plain(clipped(case.question, 200))}**")
    if case.messages:
        st.caption(say(history_told(case)))
    if isinstance(step, MessageStep):
        picked = ", ".join(dict.fromkeys(call.name for call in step.view.calls)) or no_tool
        st.caption(plain(t(f"The model picked: {picked}", f"模型实际选择：{picked}")))
    st.multiselect(
        t("It should have picked", "应当选择"),
        placeholder=t("One or several", "可以选择多个"),
        select_all=False,
        **bind_field(state, "tools", {name: name for name in tools} | {_NO_TOOL: no_tool}),
    )
    picks = [[] if name == _NO_TOOL else [name] for name in state.tools]
    if len(picks) > 1 and all(picks):
        ways = {
            False: t("Any one of them is right", "任选其一即可"),
            True: t("All of them, in one reply", "一次回复中全部调用"),
        }
        st.radio(
            t("Of these", "这些工具"),
            horizontal=True,
            label_visibility="collapsed",
            **bind_field(state, "together", ways),
        )
        picks = [state.tools] if state.together else picks
    names = suites.names()
    state.suite = state.suite.strip() or next(iter(names), t("My suite", "我的测试集"))
    st.selectbox(
        t("Add it to this suite, or enter a new name", "加入测试集（输入新名称并回车即可新建）"),
        accept_new_options=True,
        **bind_field(state, "suite", dict.fromkeys([state.suite, *names]).keys()),
    )
    earlier = (tool for tool in suites.load(state.suite).tools if tool.name in tools)
    if changed := ", ".join(
        tool.name for tool in earlier if tool.schema != tools[tool.name].schema
    ):
        replaced = t(
            f"This step's definition replaces the suite's, for all its cases: {changed}.",
            f"这些工具在测试集中的定义将被这一步的定义替换，对所有用例生效：{changed}。",
        )
        st.warning(plain(replaced))

    def save() -> None:
        state.saved = suites.add(state.suite, case_from(run, step.id, picks), tools.values())

    title = t("Save the case", "保存用例")
    st.button(title, type="primary", disabled=not picks, on_click=toasting(save))


def _offered(run: Run, step: Step) -> dict[str, ToolSpec]:
    """Return the step's tools. Only one whose code is here keeps its source, to follow edits."""
    local, tools = session.tools(), {}
    for spec in run.branch(step.parent).setup.tools:
        source = "" if resolved(spec, local, run.origin).manual else spec.source
        if spec.name:
            tools[spec.name] = ToolSpec(spec.schema_for(CHAT), source)
    if not tools:
        raise ToolstepError(
            "The model was offered no tool at this step, so it had no pick to make.",
            "这一步没有向模型提供任何工具，因此没有可以测试的选择。",
        )
    return tools


def _show_saved(suite: SavedSuite) -> None:
    count = len(suite.cases)
    done = t(
        f"Saved. “{suite.name}” has {count} case{'s' * (count != 1)}.",
        f"已保存。“{suite.name}”现有 {count} 个用例。",
    )
    st.success(plain(done), icon=":material/check:")
    st.markdown(
        t(
            "In Evaluate you can try a better description, and download the suite with the "
            "command that gates on it.",
            "在“批量评测”中可以尝试更好的描述，也可以下载测试集并获取 CI 门禁命令。",
        )
    )
    with st.container(horizontal=True):
        if st.button(t("Open in Evaluate", "在批量评测中打开"), type="primary"):
            link = {"view": "evaluate", "suite": suite.name}
            st.switch_page(APP_FOLDER / "pages" / "compare.py", query_params=link)
        if st.button(t("Close", "关闭")):
            st.rerun()
