"""The reader's position in the course, which the address keeps, and the ways to move."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from toolstep.lessons.lesson import Experiment, Lesson, course
from toolstep.ui.i18n import language, say, t
from toolstep.ui.query_params import from_address, keep_in_address
from toolstep.ui.state import as_buttons, bind, state_of


@dataclass(frozen=True, slots=True)
class Position:
    number: int
    part: int
    """An experiment's number, or one more than the last for the recap."""

    @property
    def lesson(self) -> Lesson:
        return course(language())[self.number - 1]

    @property
    def experiment(self) -> Experiment | None:
        experiments = self.lesson.experiments
        return experiments[self.part - 1] if self.part <= len(experiments) else None


@dataclass
class LessonsState:
    position: Position = Position(1, 1)
    results: dict[tuple[str, ...], Any] = field(default_factory=dict)
    """What each experiment last gave, in each language and on each provider."""
    view: str = ""
    """The open tab of a loop. Empty means the one that the experiment chooses."""
    whole: bool = False
    """Whether a comparison shows its runs in full."""
    exercising: bool = False
    """Whether the reader left for this lesson's exercise, which the other pages then show."""

    def go(self, position: Position) -> None:
        self.position, self.view, self.whole = position, "", False


def _positions() -> list[Position]:
    return [
        Position(number, part)
        for number, lesson in enumerate(course(language()), 1)
        for part in range(1, len(lesson.experiments) + 2)
    ]


def current_position() -> Position:
    """A link to a part that is not there leads to the start of its lesson, or of the course."""
    known = {(str(position.number), str(position.part)): position for position in _positions()}
    state = state_of(LessonsState)
    if from_address("lesson") or from_address("part"):
        number, part = st.query_params.get("lesson", ""), st.query_params.get("part", "")
        state.go(known.get((number, part)) or known.get((number, "1")) or Position(1, 1))
    keep_in_address(lesson=str(state.position.number), part=str(state.position.part))
    return state.position


def show_contents(position: Position) -> None:
    lessons = {
        number: f"{number}. {say(each.title)}" for number, each in enumerate(course(language()), 1)
    }
    titles = [say(experiment.title) for experiment in position.lesson.experiments]
    parts = dict(enumerate([*titles, t("Recap", "小结")], 1))
    number, go = position.number, state_of(LessonsState).go
    left, right = st.columns([3, 7], vertical_alignment="center")
    left.selectbox(
        t("Lesson", "课程"),
        label_visibility="collapsed",
        **bind("lesson-number", number, lambda to: go(Position(to, 1)), lessons),
    )
    binding = bind("lesson-part", position.part, lambda to: go(Position(number, to)), parts)
    right.segmented_control(
        t("Experiment", "实验"),
        required=True,
        size="small",
        label_visibility="collapsed",
        **as_buttons(binding),
    )


def show_turners(position: Position) -> None:
    """Draw Previous and Next, on the keys that a presentation remote sends."""
    positions = _positions()
    here = positions.index(position)
    turners = [
        ("previous", t("Previous", "上一页"), "PageUp", here - 1),
        ("next", t("Next", "下一页"), "PageDown", here + 1),
    ]
    with st.container(horizontal=True, gap="xsmall", width="content", wrap=False, key="turners"):
        for name, text, shortcut, index in turners:
            st.button(
                text,
                f"{name}-page",
                icon=f":material/chevron_{'right' if index > here else 'left'}:",
                shortcut=shortcut,
                disabled=not 0 <= index < len(positions),
                on_click=lambda index=index: state_of(LessonsState).go(positions[index]),
            )
