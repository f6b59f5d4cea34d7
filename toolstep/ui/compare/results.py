"""An evaluation's scores, its confusion heat map, and the trials behind each cell."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NoReturn

import streamlit as st

from toolstep.core.from_request import run_from
from toolstep.core.json import Json
from toolstep.core.labels import clipped
from toolstep.core.setup import Setup
from toolstep.core.wire import MessageView
from toolstep.engine.runner import Runner
from toolstep.experiments.compare import redescribed
from toolstep.experiments.evaluation import wording
from toolstep.experiments.evaluation.baseline import paired
from toolstep.experiments.evaluation.case import Tools
from toolstep.experiments.evaluation.patch import description_diff
from toolstep.experiments.evaluation.saved import Evaluation, Evaluations
from toolstep.experiments.evaluation.scores import Cell, Scores, scores_of
from toolstep.experiments.evaluation.trial import Trial
from toolstep.ui import session
from toolstep.ui.blocks import page_of, show_code, show_findings
from toolstep.ui.compare.state import EvaluateState
from toolstep.ui.errors import show_error
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.run_view.transcript import show_message
from toolstep.ui.state import bind

_PAGE = 5
_MOVED = 8
_RIGHT, _WRONG = "15, 118, 110", "220, 38, 38"


def show_results(
    state: EvaluateState, saved: Evaluations, evaluation: Evaluation, baseline: Evaluation | None
) -> None:
    scores = scores_of(evaluation)
    if evaluation.plan.setup.simulated:
        st.markdown(f":orange[:material/science: {say(wording.SIMULATED)}]")
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for title, value, tally in wording.figures_of(evaluation, scores):
            st.metric(say(title) + (f" ({tally})" if tally else ""), value, width="content")
    if wording.expects_too_much(scores):
        st.caption(plain(say(wording.ALL_OR_ANY)))
    for line in wording.errors_told(scores):
        show_error(line)
    show_findings(wording.findings_told(scores))
    if baseline:
        _show_change(baseline, evaluation, scores)
    if scores.confusion:
        left, right = st.columns([3, 2], gap="medium")
        with left:
            clicked = _show_heat_map(scores, evaluation.id)
        if clicked != state.clicked:
            state.cell = state.clicked = clicked
        with right:
            _show_cell(state, saved, evaluation, scores)


def _show_change(baseline: Evaluation, evaluation: Evaluation, scores: Scores) -> None:
    change = paired(scores_of(baseline), scores)
    with st.container(border=True, gap="xsmall"):
        lines = wording.baseline_told(baseline, evaluation)
        st.markdown("\n- ".join(plain(say(line)) for line in lines))
        st.markdown(f"**{plain(say(wording.change_told(change)))}**")
        if moved := wording.moves_told(change):
            with st.container(height=200 if len(moved) > _MOVED else "content", border=False):
                st.text("\n".join(moved))
        if diff := description_diff(baseline.plan.setup, evaluation.plan.setup, session.tools()):
            show_code(diff, "diff", "description-diff")


def _name(tools: Tools) -> str:
    return say(wording.tools_named(tools))


def _show_heat_map(scores: Scores, key: str) -> Cell | None:
    """Draw expected against picked tools, and return the cell that was clicked."""
    cells = list(scores.confusion)
    rows = sorted({expected for expected, _ in cells})
    columns = rows + sorted({picked for _, picked in cells} - set(rows))
    totals: Counter[Tools] = Counter()
    for (expected, _), trials in scores.confusion.items():
        totals[expected] += len(trials)

    def point(cell: Cell) -> Json:
        (expected, picked), trials = cell, scores.confusion[cell]
        strength = 0.35 + 0.65 * len(trials) / totals[expected]
        return {
            "value": [columns.index(picked), rows.index(expected), len(trials)],
            "itemStyle": {"color": f"rgba({_RIGHT if expected == picked else _WRONG}, {strength})"},
        }

    def axis(names: Sequence[Tools], **labels: object) -> Json:
        shown = {"interval": 0, "width": 170, "overflow": "truncate"} | labels
        lines = {"splitLine": {"show": True, "interval": 0}}
        return {"type": "category", "data": list(map(_name, names)), "axisLabel": shown} | lines

    st.caption(
        t(
            "Rows: expected. Columns: picked. Click a cell.",
            "行：期望；列：实际选择。可点击单元格。",
        )
    )
    chart = st.echarts_chart(
        {
            "animation": False,
            "grid": {"top": 4, "bottom": 4, "left": 4, "right": 40},
            "xAxis": axis(columns, rotate=30) | {"position": "top"},
            "yAxis": axis(rows) | {"inverse": True},
            "visualMap": {"show": False, "inRange": {"opacity": 1}},
            "tooltip": {"show": False},
            "series": {
                "type": "heatmap",
                "data": list(map(point, cells)),
                "label": {"show": True, "color": "white"},
                "selectedMode": "single",
                "select": {"itemStyle": {"borderColor": "#f59e0b", "borderWidth": 3}},
            },
        },
        height=130 + 24 * len(rows),
        key=f"heat-map-{key}-{len(cells)}",
        on_select="rerun",
        renderer="svg",
        alt=t("Tools expected against tools picked", "期望工具与实际选择的对照"),
    )
    chosen = [index for group in chart.selection.selected for index in group["data_indices"]]
    return cells[chosen[0]] if chosen else None


def _show_cell(
    state: EvaluateState, saved: Evaluations, evaluation: Evaluation, scores: Scores
) -> None:
    def mistakes(cell: Cell) -> int:
        return sum(not trial.correct for trial in scores.confusion[cell])

    cells = sorted(scores.confusion, key=mistakes, reverse=True)
    names = {(a, b): f"{_name(a)} → {_name(b)} ({len(scores.confusion[a, b])})" for a, b in cells}
    cell = state.cell if state.cell and state.cell in names else cells[0]
    title = t("Trials: expected → picked", "试验明细：期望 → 实际选择")
    st.selectbox(title, **bind("cell", cell, partial(setattr, state, "cell"), names))
    trials = sorted(scores.confusion[cell], key=lambda trial: (trial.correct, trial.slot[1]))
    for trial in page_of(trials, _PAGE, f"{evaluation.id}-{names[cell]}"):
        with st.container(border=True, gap="xsmall"):
            _show_trial(evaluation, trial)
            title = t("Open in the playground", "在演练场中打开")
            key = f"open-{evaluation.id}-{trial.slot}"
            if st.button(title, key, icon=":material/open_in_new:", type="tertiary", size="small"):
                _open_trial(saved, evaluation, trial)


def _show_trial(evaluation: Evaluation, trial: Trial) -> None:
    case, key = evaluation.plan.cases[trial.slot[0]], f"trial-{trial.slot}"
    mark = ":green[:material/check:]" if trial.correct else ":red[:material/close:]"
    st.markdown(f"{mark} **{plain(clipped(case.question, 200))}** :gray[#{trial.slot[1] + 1}]")
    if case.messages:
        st.caption(say(wording.history_told(case)))
    if case.alternatives:
        st.caption(plain(t("Expected: ", "期望：") + say(wording.picks_named(case))))
    show_message(MessageView("assistant", trial.content, trial.calls, trial.reasoning or None), key)
    notes = [*trial.faults, *(say(f.message) for f in trial.findings if not trial.calls)]
    if trial.calls and trial.picked in case.picks and not trial.correct:
        notes.append(t("Expected arguments: ", "期望参数：") + case.row()["arguments"])
    if called := sorted(set(case.forbidden) & set(trial.picked)):
        notes.append(t("Forbidden: ", "禁用的工具：") + ", ".join(called))
    for text in notes:
        st.markdown(f":red[{plain(clipped(text, 400))}]")


def _open_trial(saved: Evaluations, evaluation: Evaluation, trial: Trial) -> NoReturn:
    """Save the trial as a new run that is paused after its reply, and go there."""
    branch = evaluation.plan.branch_for(trial.slot[0])
    setup, asked = _with_code(branch.setup), [s for s in branch.steps if s.kind == "message"]
    session.store().create(run := run_from(asked, setup, "user", time.time()))
    runner = Runner.open(session.store(), run.id)
    if step := saved.step_of(evaluation, trial.slot):
        runner.add([step], setup)
    else:
        st.toast(
            t(
                "This trial was saved without its exchange. Step asks its question again.",
                "这次试验没有保存请求和回复。点击“单步”会重新提问。",
            ),
            duration="long",
        )
    session.open_in_playground(runner.run.id)


def _with_code(setup: Setup) -> Setup:
    """Give the plan's bare schemas the code of the tools that differ only in description."""
    descriptions = {tool.name: tool.description for tool in setup.tools}
    here = redescribed(replace(setup, tools=session.specs_named(descriptions)), descriptions).tools
    tools = (next((own for own in here if own.schema == tool.schema), tool) for tool in setup.tools)
    return replace(setup, tools=tuple(tools))
