"""What every kind of experiment is drawn with: its words, its buttons and its claim."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolstep.core.text import Text, ToolstepError
from toolstep.engine.job import Kit
from toolstep.lessons.claims import unmet
from toolstep.lessons.lesson import Experiment
from toolstep.ui import session
from toolstep.ui.errors import errors_shown
from toolstep.ui.lessons.place import Place
from toolstep.ui.provider import provider_label
from toolstep.ui.words import language, plain, say, t

T = TypeVar("T")

_DOUBT = Text("Is that so?", "真是这样吗？")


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

    def on_run(
        self, work: Callable[[], T], busy: Callable[[T], bool] = lambda _: False
    ) -> T | None:
        """Offer Run, and return what `work` gave at the last click. It runs on its own thread."""
        before: Future[T] | None = self.result
        given = None
        if before is None:
            st.caption(t("What do you expect? Press Run to see.", "先猜猜结果，再点击“运行”。"))
        else:
            with errors_shown(), st.spinner(t("Running…", "正在运行…")):
                given = before.result()

        def start() -> None:
            if self.result is before and not (given and busy(given)):  # A double click pays once.
                self.keep(ThreadPoolExecutor(1).submit(work))

        self.bar.button(
            t("Run again", "重新运行") if before else t("Run", "运行"),
            f"run-{self.key}-{id(before)}",
            icon=":material/play_arrow:",
            type="primary",
            shortcut="Alt+A",
            on_click=start,
        )
        return given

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
        badge = f":orange-badge[{t('You may have been told', '有的教程说')}]"
        told = f"  \n{badge} {say(experiment.told + _DOUBT)}"
    st.markdown(say(experiment.text) + told)


def show_outcome(experiment: Experiment, facts: Sequence[str] | None) -> None:
    """The claim, checked against what just happened. Without `facts` it is only quoted."""
    outcome = say(experiment.outcome)
    with st.container(key="outcome"):
        if facts is None:
            st.info(t("On the simulator: ", "在模拟器上：") + outcome)
        elif unmet(experiment, facts, language()):
            lead = t("This run went otherwise. Expected: ", "这次的结果与预期不同。预期是：")
            st.warning(lead + outcome)
        else:
            st.success(outcome, icon=":material/lightbulb:")
