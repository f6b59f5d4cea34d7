"""An experiment that is several runs: a line for each step, so that all fit on a projector."""

from collections.abc import Iterator
from functools import partial

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.labels import clipped
from toolstep.core.outcome import EXPLANATIONS, explanation
from toolstep.core.steps import Exchange, Failure, ToolResult
from toolstep.engine.actions import last_failure
from toolstep.experiments.compare import finish_columns, running_batch
from toolstep.lessons.claims import run_facts
from toolstep.lessons.lesson import Comparison
from toolstep.lessons.runs import is_providers_fault, start_sides
from toolstep.ui import session
from toolstep.ui.compare.side_by_side import show_columns
from toolstep.ui.errors import show_error
from toolstep.ui.i18n import language, plain, say, t
from toolstep.ui.lessons.frame import Frame, show_outcome
from toolstep.ui.lessons.full_page import offer_full_page
from toolstep.ui.lessons.position import LessonsState
from toolstep.ui.progress import show_progress
from toolstep.ui.run_view.timeline import show_timeline
from toolstep.ui.run_view.transcript import MODEL_AVATAR
from toolstep.ui.state import state_of
from toolstep.ui.tabs import bound_expander

_WIDTH = 150


def show_comparison(comparison: Comparison, frame: Frame) -> None:
    st.markdown(f":material/person: **{plain(say(comparison.question))}**")
    cards = st.columns(len(comparison.sides), border=True, gap="xsmall")
    for side, card in zip(comparison.sides, cards, strict=True):
        tools = plain(", ".join(side.tools)) or t("no tools", "没有工具")
        card.markdown(f"**{plain(say(side.label))}** :gray[:small[{tools}]]")
    start = partial(start_sides, comparison, frame.chosen, session.store(), language())
    columns = frame.on_run(start, running_batch)
    offer_full_page(comparison, frame)
    frame.show_provider()
    if columns is None:
        return
    if batch := running_batch(columns):
        show_progress(batch, frame.key)
        return
    longest = max(branch.seconds for branch in finish_columns(columns))
    for column, card in zip(columns, cards, strict=True):
        with card:
            if comparison.view == "timeline":
                show_timeline(column.branch, f"{frame.key}-{column.reference}", scale=longest)
            else:
                st.markdown("\n\n".join(_lines(column.branch)))
    facts = [fact for column in columns for fact in run_facts(column.runner.run, column.tip)]
    failures = filter(None, (last_failure(column.branch) for column in columns))
    if failure := next(filter(is_providers_fault, failures), None):
        show_error(explanation(failure))
    else:
        show_outcome(comparison, facts if frame.simulated else None)
    whole = bound_expander(state_of(LessonsState), "whole", t("Runs in full", "完整过程"))
    if whole.open:
        with whole:
            show_columns(columns, frame.key)


def _lines(branch: Branch) -> Iterator[str]:
    for step in branch.turn:
        if isinstance(step, Exchange):
            calls = ", ".join(f"{call.name}({call.arguments})" for call in step.view.calls)
            said = plain(clipped(calls or step.view.text, _WIDTH))
            yield f"{MODEL_AVATAR} :primary[{said}]" if calls else f"{MODEL_AVATAR} {said}"
        elif isinstance(step, ToolResult):
            yield f":material/build: :gray[{plain(clipped(step.content, _WIDTH))}]"
        elif isinstance(step, Failure):
            status = f"HTTP {step.capture.status} " if step.capture and step.capture.status else ""
            detail = step.detail.partition(" (request_id:")[0] or say(EXPLANATIONS[step.cause])
            yield f":red[:material/error: {plain(clipped(status + detail, _WIDTH))}]"
