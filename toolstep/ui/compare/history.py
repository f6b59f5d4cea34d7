"""Choosing a saved evaluation to look at, and the one to pair it with."""

import time

import streamlit as st

from toolstep.experiments.evaluation.saved import Evaluation, Evaluations
from toolstep.ui.compare.state import EvaluateState
from toolstep.ui.errors import errors_shown, toasting
from toolstep.ui.i18n import t
from toolstep.ui.provider import provider_label
from toolstep.ui.state import bind_field


def choose_saved(
    state: EvaluateState, saved: Evaluations
) -> tuple[Evaluation | None, Evaluation | None]:
    """Return the evaluation to show and its baseline."""
    evaluation = _load(saved, state.shown)
    state.shown = evaluation.id if evaluation else ""
    baseline = _load(saved, state.baseline) if state.baseline != state.shown else None
    state.baseline = baseline.id if baseline else ""
    names = {
        row.id: f"{time.strftime('%m-%d %H:%M:%S', time.localtime(row.created))} · "
        f"{provider_label(row.provider)} · {row.model} · {row.id[:4]}"
        for row in saved.listed()
    }
    if not names:
        return None, None
    names = {"": t("None", "无")} | names
    for linked in (state.shown, state.baseline):  # They may be older than those listed.
        names.setdefault(linked, linked)
    others = {id: name for id, name in names.items() if not id or id != state.shown}

    @toasting
    def delete() -> None:
        saved.delete(state.shown)
        state.shown = ""

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(t("Results of", "查看评测"), **bind_field(state, "shown", names))
        st.selectbox(t("Compared with", "对比基线"), **bind_field(state, "baseline", others))
        about = t("Delete this evaluation", "删除这次评测")
        with st.popover(":material/delete:", help=about, type="tertiary", disabled=not evaluation):
            st.button(about, f"delete-{state.shown}", on_click=delete)
    return evaluation, baseline


def _load(saved: Evaluations, evaluation_id: str) -> Evaluation | None:
    with errors_shown():
        return saved.load(evaluation_id) if evaluation_id else None
    return None
