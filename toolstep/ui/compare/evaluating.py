"""The Evaluate view: editing the suite and the descriptions, and starting an evaluation."""

from contextlib import suppress
from functools import partial
from operator import setitem

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolstep.core.labels import clipped
from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.experiments.compare import redescribed
from toolstep.experiments.evaluation.case import unmentioned
from toolstep.experiments.evaluation.evaluator import (
    Evaluator,
    evaluator_at_work,
    most_at_once,
    start_evaluation,
)
from toolstep.experiments.evaluation.plan import Plan, plan_for
from toolstep.experiments.evaluation.saved import Evaluation, Evaluations
from toolstep.experiments.evaluation.saved_suites import SavedSuites
from toolstep.experiments.evaluation.suite import sample_suite
from toolstep.experiments.evaluation.wording import quote_for, unmentioned_told
from toolstep.ui import session
from toolstep.ui.compare.gate import show_gate
from toolstep.ui.compare.history import choose_saved
from toolstep.ui.compare.results import show_results
from toolstep.ui.compare.state import EvaluateState
from toolstep.ui.compare.suite_editor import current_suite, edit_suite
from toolstep.ui.compare.variants import choose_tools
from toolstep.ui.errors import errors_shown
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.labels import label
from toolstep.ui.progress import show_progress
from toolstep.ui.provider import choose_thinking
from toolstep.ui.query_params import from_address, keep_in_address
from toolstep.ui.state import as_buttons, bind, bind_field

_MOST_TRIALS = 1000


def show_evaluating(state: EvaluateState) -> None:
    owner = session.store().owner
    saved, suites = Evaluations.at_home(owner), SavedSuites.at_home(owner)
    _follow_address(state, saved)
    with errors_shown():
        _follow_suite(state, suites)
    if evaluator := evaluator_at_work(saved):
        state.evaluator, state.shown = evaluator, evaluator.evaluation.id
    suite = state.suite.name if state.suite else None
    keep_in_address(suite=suite, evaluation=state.shown or None, baseline=state.baseline or None)
    setup = state.setup()
    with st.sidebar:
        _choose_setup(state, setup)
    bar = st.container(horizontal=True, vertical_alignment="center")
    action, offered = bar.container(), None
    notes = st.container()
    panel = _show_panel(state, bar, setup, suites)
    _offer_undo(state.descriptions, setup)
    if evaluator:
        with action:
            show_progress(
                evaluator.batch, "evaluation", every=0.5, note=lambda: _error_count(evaluator)
            )
        return
    with action, errors_shown():
        setup = redescribed(setup, state.descriptions)
        plan = plan_for(setup, current_suite(state), state.trials)
        with notes:
            _show_unmentioned(state, plan)
        if state.panel == "gate":
            with panel:
                show_gate(plan)
        _offer(state, saved, offered := saved.next_for(plan), "start")
    evaluation, baseline = choose_saved(state, saved)
    if evaluation:
        if not evaluation.finished:
            _show_stopped(state.evaluator, evaluation)
            if not offered or offered.id != evaluation.id:
                _offer(state, saved, evaluation, "resume")
        show_results(state, saved, evaluation, baseline)


def _follow_address(state: EvaluateState, saved: Evaluations) -> None:
    """In a new tab, offer the linked evaluation again, with the tools as their code is now."""
    state.shown = from_address("evaluation") or state.shown
    state.baseline = from_address("baseline") or state.baseline
    if state.rows is not None:
        return
    state.use_suite(sample_suite())
    if state.shown:
        with suppress(ToolstepError):  # It is named where its results would be.
            plan = saved.load(state.shown).plan
            state.use_suite(plan.cases)
            state.trials, state.panel = min(plan.trials, _MOST_TRIALS), None
            state.tools = [tool.name for tool in plan.setup.tools]
            state.own_tools = tuple(t for t in plan.setup.tools if t.name not in session.tools())
            state.thinking, state.system = plan.setup.thinking, plan.setup.system


def _follow_suite(state: EvaluateState, suites: SavedSuites) -> None:
    """Open the linked suite, or take over the cases that were saved to the open one elsewhere."""
    if name := from_address("suite"):
        state.open_suite(suites, name)
        state.shown = st.query_params.get("evaluation", "")
        state.baseline = st.query_params.get("baseline", "")
    elif state.suite and state.suite.name in suites.names():
        state.follow(suites.load(state.suite.name), shown=state.suite.cases)
    else:
        state.suite = None


def _show_unmentioned(state: EvaluateState, plan: Plan) -> None:
    """Name the tools that are on offer only because they were before this suite was loaded."""
    own = {tool.name for tool in state.own_tools}
    extra = unmentioned((name for name in state.tools if name not in own), plan.cases)
    if not extra:
        return
    kept = [name for name in state.tools if name not in extra]
    with st.container(horizontal=True, vertical_alignment="center"):
        told = plain(clipped(say(unmentioned_told(extra)), 400))
        st.markdown(f":orange[{told}]", width="stretch")
        if kept:
            title = t("Stop offering them", "不再提供这些工具")
            st.button(title, size="small", on_click=setattr, args=(state, "tools", kept))


def _choose_setup(state: EvaluateState, setup: Setup) -> None:
    left, right = st.columns(2)
    trials = t("Trials each", "每题试验次数")
    left.number_input(trials, 1, _MOST_TRIALS, **bind_field(state, "trials"))
    right.number_input(t("At once", "并发数"), 1, most_at_once(), **bind_field(state, "at_once"))
    choose_thinking(setup, "evaluate-thinking", partial(setattr, state, "thinking"))
    choose_tools("evaluate-tools", state.tools, partial(setattr, state, "tools"), state.available())
    st.text_area(label("system"), **bind_field(state, "system"))


def _show_panel(
    state: EvaluateState, bar: DeltaGenerator, setup: Setup, suites: SavedSuites
) -> DeltaGenerator:
    """Show the chosen editor, and return its container. The gate's panel waits for the plan."""
    titles = {
        "suite": t("Suite", "测试集"),
        "descriptions": t("Edit a description", "修改描述"),
        "gate": t("Gate in CI", "CI 门禁"),
    }
    binding = as_buttons(bind_field(state, "panel", titles))
    bar.pills(t("Inputs", "输入"), label_visibility="collapsed", **binding)
    with (panel := st.container()):
        if state.panel == "suite":
            edit_suite(state, suites)
        elif state.panel == "descriptions" and setup.tools:
            _edit_description(state, setup)
    return panel


def _edit_description(state: EvaluateState, setup: Setup) -> None:
    edits, written = state.descriptions, {tool.name: tool.description for tool in setup.tools}
    name = state.described = state.described if state.described in written else setup.tools[0].name
    left, right = st.columns([1, 2])
    left.selectbox(t("Tool", "工具"), **bind_field(state, "described", list(written)))
    right.text_area(
        t("The description to try. Your code is not changed.", "要尝试的描述（不会改动你的代码）"),
        **bind(
            f"description-{name}", edits.get(name, written[name]), partial(setitem, edits, name)
        ),
    )


def _offer_undo(edits: dict[str, str], setup: Setup) -> None:
    """Name the edited descriptions even while their editor is closed, since they still apply."""
    edited = (tool for tool in setup.tools if edits.get(tool.name) not in (None, tool.description))
    if names := ", ".join(tool.name for tool in edited):
        undo = t("Undo edits to ", "撤销修改：") + names
        st.button(plain(undo), icon=":material/undo:", type="tertiary", on_click=edits.clear)


def _offer(state: EvaluateState, saved: Evaluations, evaluation: Evaluation, key: str) -> None:
    """Draw Start or Resume with its price. What was on show becomes the baseline."""
    setup, shown = evaluation.plan.setup, state.shown
    resumes = len(evaluation.remaining) < evaluation.plan.requests or evaluation.id == shown
    # A click counts only once, and if it costs money, only beside the count that it will send.
    count = "" if setup.simulated else len(evaluation.remaining)
    key = f"{key}-{count}-{setup.provider}-{setup.model}-{shown}"
    with st.container(horizontal=True, vertical_alignment="center"):
        title = t("Resume", "继续评测") if resumes else t("Start", "开始评测")
        clicked = st.button(title, key, type="primary", icon=":material/play_arrow:")
        st.markdown(plain(say(quote_for(evaluation))))
    if clicked:
        typed_key = session.typed_key(setup)
        state.evaluator = start_evaluation(saved, evaluation, state.at_once, typed_key)
        state.shown, state.panel, state.cell = evaluation.id, None, None
        if shown != evaluation.id:
            state.baseline = shown
        st.rerun()


def _error_count(evaluator: Evaluator) -> str:
    errors = sum(trial.error is not None for trial in evaluator.batch.results)
    return t(f", {errors} errors", f"，{errors} 次出错")


def _show_stopped(last: Evaluator | None, evaluation: Evaluation) -> None:
    error = last.batch.error if last and last.evaluation.id == evaluation.id else None
    done, planned = len(evaluation.trials), evaluation.plan.requests
    stopped = t(f"Stopped at {done:,} of {planned:,}. ", f"已在 {done:,} / {planned:,} 处停止。")
    st.warning(stopped + (plain(say(error.text)) if error else ""), icon=":material/pause:")
