"""What every kind of experiment is drawn with: its words, its buttons and its claim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolstep.core.text import ToolstepError
from toolstep.engine.job import Kit
from toolstep.lessons.claims import unmet
from toolstep.lessons.lesson import Experiment
from toolstep.ui import session
from toolstep.ui.lessons.place import Place
from toolstep.ui.provider import provider_label
from toolstep.ui.run.controls import toasting
from toolstep.ui.words import language, plain, say, t


@dataclass(frozen=True, slots=True)
class Frame:
    key: str
    bar: DeltaGenerator
    """The row that stays in view at the bottom."""
    chosen: Kit
    """The provider that the user chose, with its key."""

    @staticmethod
    def at(place: Place, bar: DeltaGenerator) -> "Frame":
        setup = session.draft()
        key = f"lesson-{place.number}-{place.part}"
        return Frame(key, bar, Kit(setup, key=session.typed_key(setup)))

    @property
    def simulated(self) -> bool:
        return self.chosen.setup.provider == "simulator"

    @property
    def _slot(self) -> tuple[str, ...]:
        setup = self.chosen.setup
        return self.key, language(), setup.provider, setup.base_url, setup.model

    @property
    def result(self) -> Any:
        """What this experiment last gave in this language and on this provider, if it has run."""
        return st.session_state.get("lesson_results", {}).get(self._slot)

    def keep(self, result: object) -> None:
        st.session_state.setdefault("lesson_results", {})[self._slot] = result

    def run_button(self, run: Callable[[], object], *, busy: bool = False) -> None:
        """Keyed by the result, so that the second half of a double click finds its button gone."""
        before = self.result

        def start() -> None:
            if self.result is before:
                self.keep(run())

        self.bar.button(
            t("Run", "运行") if before is None else t("Run again", "重新运行"),
            f"run-{self.key}-{id(before)}",
            icon=":material/play_arrow:",
            type="primary",
            shortcut="Alt+A",
            disabled=busy,
            on_click=toasting(start),
        )

    def show_provider(self) -> None:
        """Say where a click will send requests, since presenter mode hides the sidebar."""
        setup = self.chosen.setup
        if self.simulated:
            about = t("No language model, no key, no network.", "不是大模型，无需密钥和网络。")
            self.bar.badge(t("Simulated", "模拟"), color="gray", help=about)
            return
        try:
            self.chosen.endpoint()
            about = t("Step and Run send real requests.", "单步和运行都会发出真实请求。")
        except ToolstepError as error:
            about = plain(say(error.text))
        name = plain(f"{provider_label(setup.provider)} · {setup.model}")
        self.bar.badge(name, icon=":material/cloud_upload:", color="orange", help=about)


def show_text(experiment: Experiment) -> None:
    told = ""
    if experiment.told:
        badge = f":orange-badge[{t('You may have read', '常见说法')}]"
        told = f"  \n{badge} {say(experiment.told)}"
    st.markdown(say(experiment.text) + told)


def show_outcome(experiment: Experiment, facts: Sequence[str], *, simulated: bool = True) -> None:
    """The claim is checked against what just happened, so the page never asserts a stale one."""
    outcome = say(experiment.outcome)
    with st.container(key="outcome"):
        if not simulated:
            lead = t(
                "A real model may differ. On the simulator: ", "真实模型可能不同。在模拟器上："
            )
            st.info(lead + outcome)
        elif unmet(experiment, facts, language()):
            lead = t("This run went otherwise. Expected: ", "这次的结果与预期不同。预期是：")
            st.warning(lead + outcome)
        else:
            st.success(outcome, icon=":material/lightbulb:")


def show_waiting() -> None:
    st.caption(t("What do you expect? Press Run to see.", "先猜猜结果，再点击“运行”。"))
