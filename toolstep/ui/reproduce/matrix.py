"""The matrix: every client, with and without thinking, under every tool_choice."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolstep.core.labels import CLIENT_NAMES, clipped
from toolstep.core.steps import Failure
from toolstep.experiments.reasoning.probes import CHOICES, CLIENTS, MATRIX, TOOL, Probe
from toolstep.experiments.reasoning.results import Attempt, ProbeResult
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.reproduce.source import open_result, show_probes
from toolstep.ui.reproduce.verdicts import NOT_RUN, headline, meaning

# In a narrow window each table scrolls sideways as a whole, and the clients' names stay in view.
_STYLE = """<style>[class*="st-key-probe-table-"] { overflow-x: auto;
    > * { min-width: 52rem; }
    [data-testid="stHorizontalBlock"] { overflow: visible; }
    [data-testid="stColumn"]:first-child { position: sticky; left: 0; z-index: 1;
        align-self: stretch; margin-block: 0; backdrop-filter: blur(3rem); } }
</style>"""


def show_matrix(key: str) -> None:
    results = show_probes(MATRIX, key)
    st.html(_STYLE)
    for thinking in (True, False):
        with st.container(gap="xxsmall", key=f"probe-table-{thinking}"):
            corner, *heads = _row()
            corner.markdown(f"**{_thinking(thinking)}**")
            for head, choice in zip(heads, CHOICES, strict=True):
                head.markdown(f"**{_choice(choice)}**", text_alignment="center")
            for client in CLIENTS:
                name, *cells = _row()
                name.text(say(CLIENT_NAMES[client]))
                for cell, choice in zip(cells, CHOICES, strict=True):
                    with cell:
                        result = results.get(Probe(client, thinking, choice))
                        _show_cell(result, f"{key}-{client}-{thinking}-{choice}")
    _show_legend(results)
    if any(not result.setup.simulated for result in results.values()):
        _show_comparison(results)


def _row() -> list[DeltaGenerator]:
    widths = [1.1, *[1] * len(CHOICES)]
    return st.columns(widths, gap="xxsmall", vertical_alignment="center", wrap=False)


def _show_cell(result: ProbeResult | None, key: str) -> None:
    if result is None:
        st.button(say(NOT_RUN), key, disabled=True, width="stretch")
        return
    mark = " ≠" if result.surprises and not result.setup.simulated else ""
    if st.button(headline(result, by_rule=True) + mark, key, meaning(result), width="stretch"):
        open_result(result)


def _show_legend(results: Mapping[Probe, ProbeResult]) -> None:
    """Explain each kind of cell other than a pass."""
    kinds = {
        headline(result, by_rule=True): meaning(result)
        for result in results.values()
        if result.verdict != "passed"
    }
    st.markdown("  \n".join(f"{kind} · {words}" for kind, words in kinds.items()))


def _show_comparison(results: Mapping[Probe, ProbeResult]) -> None:
    judged = [result for result in results.values() if result.verdict not in ("unknown", "no_call")]
    agreed = sum(not result.surprises for result in judged)
    st.markdown(
        t(
            f"**The API agrees with our rules in {agreed} of the {len(judged)} loops that reached "
            "a verdict.**",
            f"**在得出结论的 {len(judged)} 个循环中，有 {agreed} 个与我们的规则一致。**",
        )
    )
    lines = [
        f"- ≠ **{say(CLIENT_NAMES[probe.client])} · {_thinking(probe.thinking)} · "
        f"{_choice(probe.tool_choice)}** · {plain(_disagreement(attempt))}"
        for probe, result in results.items()
        for attempt in result.surprises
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
    names = {None: t("No tools", "不带工具"), TOOL: t("named tool", "指定工具")}
    return names.get(choice, str(choice))
