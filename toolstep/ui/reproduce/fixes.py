"""The fixes side by side, each with what its run sent, and the code to copy."""

import streamlit as st

from toolstep.core.steps import Exchange
from toolstep.experiments.reasoning.fixes import FIXES, PASS_BACK, Fix
from toolstep.experiments.reasoning.trial import Trial
from toolstep.ui.folds import named_tabs
from toolstep.ui.reproduce.source import open_trial, run_plans
from toolstep.ui.reproduce.verdicts import NOT_RUN, field_value, headline, meaning
from toolstep.ui.words import plain, say, t


def show_fixes(key: str) -> None:
    """`key` prefixes every widget, so that several pages can hold one."""
    trials = run_plans([fix.plan for fix in FIXES], key).trials
    for number, column in enumerate(st.columns(len(FIXES), border=True)):
        with column:
            _show_fix(FIXES[number], trials.get(FIXES[number].plan), f"{key}-open-{number}")
    snippets = [snippet for fix in FIXES for snippet in fix.snippets]
    titles = {snippet.title.en: plain(say(snippet.title)) for snippet in snippets}
    for tab, snippet in zip(named_tabs(f"{key}-code", titles).values(), snippets, strict=True):
        tab.code(snippet.code, "python")


def _show_fix(fix: Fix, trial: Trial | None, key: str) -> None:
    with st.container(gap="xsmall", height="stretch"):
        st.markdown(f"**{plain(say(fix.title))}**")
        verdict = headline(trial) if trial else say(NOT_RUN)
        advice = f" :blue-badge[{t('recommended', '推荐')}]" * (fix is PASS_BACK)
        st.markdown(verdict + advice, help=meaning(trial) if trial else None)
        st.markdown(f":small[{plain(say(fix.cost))}]")
        if trial and trial.trace:
            st.caption(_measured(trial, trial.trace.sent))
    if trial and st.button(t("Open in the playground", "在演练场中打开"), key, type="tertiary"):
        open_trial(trial)


def _measured(trial: Trial, sent: str | None) -> str:
    lines = [f"reasoning_content: {field_value(sent, 24)}"]
    if isinstance(step := trial.last.step, Exchange):
        tokens = step.usage.prompt
        lines.append(t(f"{tokens} input tokens in request 2", f"第 2 个请求输入 {tokens} tokens"))
    return plain("\n".join(lines))
