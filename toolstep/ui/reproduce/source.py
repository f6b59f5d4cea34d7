"""Running probes from a page: on the simulator at once, or on a real provider after a click."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NoReturn

import streamlit as st

from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.core.wire import Api
from toolstep.engine.batch import Batch
from toolstep.engine.job import Kit
from toolstep.experiments.reasoning.probes import TOOL, Probe
from toolstep.experiments.reasoning.results import ProbeResult
from toolstep.experiments.reasoning.running import most_requests, start_probes
from toolstep.toolbox.sources.bundled import bundled_tools
from toolstep.ui import session
from toolstep.ui.i18n import language, plain, say, t
from toolstep.ui.labels import label
from toolstep.ui.progress import show_progress
from toolstep.ui.provider import provider_label
from toolstep.ui.state import bind_field, state_of


@dataclass
class Panel:
    """The choices and results of one panel: the trace, the matrix or the fixes."""

    api: Api = "chat"
    probe: int = 0
    sample: str = ""
    remember: bool = False
    simulated: dict[tuple[bool, str], Batch[ProbeResult]] = field(default_factory=dict)
    """By `remember` and the language."""
    real: tuple[str, Batch[ProbeResult]] | None = None
    """The provider's name, and the probes that were sent to it."""


@dataclass
class ReproduceState:
    panels: defaultdict[str, Panel] = field(default_factory=lambda: defaultdict(Panel))


def panel_of(key: str) -> Panel:
    return state_of(ReproduceState).panels[key]


def show_probes(probes: Sequence[Probe], key: str) -> dict[Probe, ProbeResult]:
    """Draw the controls that run the probes, and return the results so far."""
    panel = panel_of(key)
    if panel.real:
        results = _show_real(probes, key, *panel.real)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            _simulator_controls(panel)
            _offer_real(probes, panel)
        results = _simulated(probes, panel)
    return {result.probe: result for result in results}


def _show_real(
    probes: Sequence[Probe], key: str, name: str, batch: Batch[ProbeResult]
) -> list[ProbeResult]:
    if batch.running:
        drawn = list(batch.results)

        def redraw_if_more() -> None:
            if len(batch.results) != len(drawn):
                st.rerun()

        show_progress(batch, key, note=lambda: f" · {name}", on_frame=redraw_if_more)
        return drawn
    with st.container(horizontal=True, vertical_alignment="center"):
        done, total = len(batch.results), batch.total
        count = t(f"{done} of {total} loops run", f"已运行 {done}/{total} 个循环")
        st.markdown(f":blue-badge[{name}] {count}")
        back = t("Back to the simulator", "回到模拟器")
        st.button(back, on_click=setattr, args=(panel_of(key), "real", None))
        _offer_real(probes, panel_of(key))
    return list(batch.finish())


def open_result(result: ProbeResult) -> NoReturn:
    """Save the probe's run among the user's own, unless it is there, and go to it."""
    store = session.store()
    if not store.summaries(result.run.id):
        store.create(result.run)
    session.open_in_playground(result.run.id, lend=bundled_tools([TOOL], language()))


def _simulator_controls(panel: Panel) -> None:
    st.badge(t("Simulated", "模拟"), color="gray")
    about = t(
        "The hosted API is reported to restore the reasoning from call ids that it issued.",
        "据报告，线上 API 会根据它签发过的调用 id 自行补回思考内容。",
    )
    st.toggle(label("remember_ids"), help=about, **bind_field(panel, "remember"))
    again = t("Run again", "重新运行")
    st.button(again, icon=":material/replay:", type="tertiary", on_click=panel.simulated.clear)


def _simulated(probes: Sequence[Probe], panel: Panel) -> list[ProbeResult]:
    asked = panel.remember, language()
    if asked not in panel.simulated:
        setup = Setup().changed(remember_ids=panel.remember)
        panel.simulated[asked] = start_probes(probes, setup, language=language())
    with st.spinner(t("Running the real LangChain clients…", "正在运行真实的 LangChain 客户端…")):
        return panel.simulated[asked].finish()


def _offer_real(probes: Sequence[Probe], panel: Panel) -> None:
    chosen = session.draft()
    if chosen.simulated:
        return
    typed_key, problem = session.typed_key(chosen), None
    try:
        Kit(chosen.changed(client="exact"), key=typed_key).endpoint()
    except ToolstepError as error:
        problem = plain(say(error.text))
    name = plain(" · ".join(filter(None, [provider_label(chosen.provider), chosen.model])))
    count, before = most_requests(probes, chosen), panel.real

    def start() -> None:
        if panel.real is before:  # A double click pays once.
            panel.real = name, start_probes(probes, chosen, typed_key, language())

    st.button(
        t(f"Send up to {count} requests to {name}", f"向 {name} 发送最多 {count} 个请求"),
        help=problem,
        icon=":material/cloud_upload:",
        disabled=bool(problem) or not count,
        on_click=start,
    )
