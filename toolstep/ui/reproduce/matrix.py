"""The matrix: every client, with and without thinking, under every tool_choice."""

from collections.abc import Mapping

import streamlit as st

from toolstep.core.steps import Failure
from toolstep.experiments.reasoning.plan import CHOICES, CLIENTS, MATRIX, TOOL, Plan
from toolstep.experiments.reasoning.trial import Attempt, Trial
from toolstep.ui.labels import CLIENT_NAMES, clipped
from toolstep.ui.reproduce.source import open_trial, run_plans
from toolstep.ui.reproduce.verdicts import NOT_RUN, headline, meaning
from toolstep.ui.words import plain, say, t

_WIDTHS = [1.1, *[1] * len(CHOICES)]


def show_matrix(key: str) -> None:
    batch = run_plans(MATRIX, key)
    trials = batch.trials
    for thinking in (True, False):
        with st.container(gap="xxsmall"):
            corner, *heads = st.columns(_WIDTHS, gap="xxsmall")
            corner.markdown(f"**{_thinking(thinking)}**")
            for head, choice in zip(heads, CHOICES, strict=True):
                head.markdown(f"**{_choice(choice)}**", text_alignment="center")
            for client in CLIENTS:
                name, *cells = st.columns(_WIDTHS, gap="xxsmall", vertical_alignment="center")
                name.text(say(CLIENT_NAMES[client]))
                for cell, choice in zip(cells, CHOICES, strict=True):
                    with cell:
                        trial = trials.get(Plan(client, thinking, choice))
                        _show_cell(trial, f"{key}-{client}-{thinking}-{choice}")
    _show_legend(trials)
    if batch.chosen.provider != "simulator" and trials:
        _show_comparison(trials)


def _show_cell(trial: Trial | None, key: str) -> None:
    if trial is None:
        st.button(say(NOT_RUN), key, disabled=True, width="stretch")
        return
    mark = " ≠" * (trial.setup.provider != "simulator" and bool(trial.surprises))
    if st.button(headline(trial, by_rule=True) + mark, key, meaning(trial), width="stretch"):
        open_trial(trial)


def _show_legend(trials: Mapping[Plan, Trial]) -> None:
    """A line for each kind of cell that is no plain pass."""
    kinds = {
        headline(trial, by_rule=True): meaning(trial)
        for trial in trials.values()
        if trial.verdict != "passed"
    }
    st.markdown("  \n".join(f"{kind} · {words}" for kind, words in kinds.items()))


def _show_comparison(trials: Mapping[Plan, Trial]) -> None:
    judged = [trial for trial in trials.values() if trial.verdict not in ("unknown", "no_call")]
    agreed = sum(not trial.surprises for trial in judged)
    st.markdown(
        t(
            f"**The API agrees with our rules in {agreed} of the {len(judged)} loops that reached "
            "a verdict.**",
            f"**在得出结论的 {len(judged)} 个循环中，有 {agreed} 个与我们的规则一致。**",
        )
    )
    lines = [
        f"- ≠ **{say(CLIENT_NAMES[plan.client])} · {_thinking(plan.thinking)} · "
        f"{_choice(plan.tool_choice)}** · {plain(_disagreement(attempt))}"
        for plan, trial in trials.items()
        for attempt in trial.surprises
    ]
    if lines:
        st.warning("\n".join(lines))


def _disagreement(attempt: Attempt) -> str:
    if isinstance(attempt.step, Failure):
        words = clipped(attempt.step.detail, 400)
        return t(f"Refused, though our rules allow it: {words}", f"规则允许，却被拒绝：{words}")
    rule = say(attempt.errors[0].message)
    return t(f"Accepted, though our rules refuse it: {rule}", f"规则不允许，却被接受：{rule}")


def _thinking(on: bool) -> str:
    return t("Thinking on", "思考模式开") if on else t("Thinking off", "思考模式关")


def _choice(choice: str | None) -> str:
    return {None: t("No tools", "不带工具"), TOOL: t("named tool", "指定工具")}.get(
        choice, str(choice)
    )
