"""Carrying an experiment to the page where all of it can be changed."""

from typing import NoReturn

import streamlit as st

from toolstep.core.settings import APP_FOLDER
from toolstep.engine.job import Kit
from toolstep.engine.runner import Runner
from toolstep.lessons.lesson import (
    Comparison,
    Definition,
    DoctorPanel,
    Experiment,
    Loop,
    Snippet,
)
from toolstep.lessons.runs import kit_for, start_sides, tools_named
from toolstep.lessons.snippets import kit_of
from toolstep.ui import session
from toolstep.ui.compare.side_by_side import open_in_compare
from toolstep.ui.lessons.frame import Frame
from toolstep.ui.words import language, say, t


def offer_full_page(experiment: Experiment, frame: Frame) -> None:
    result = frame.result
    match experiment:
        case Loop():
            if _button(frame, t("Playground", "演练场")):
                kit = kit_for(experiment, frame.chosen, experiment.code)
                _open_run(result, say(experiment.question), kit)
        case Snippet(question=question) if question:
            if _button(frame, t("Playground", "演练场")):
                _open_run(None, say(question), kit_of(experiment, frame.chosen))
        case Snippet(tools=(name, *_)):
            if _button(frame, t("Schema lab", "Schema 实验室")):
                _open_lab(tools_named([name])[0].spec.source)
        case Snippet() | Definition():
            if _button(frame, t("Schema lab", "Schema 实验室")):
                _open_lab(experiment.code)
        case Comparison():
            # Opening starts the runs, and only a click on Run may start paid ones.
            if _button(frame, t("Compare", "对比评测"), disabled=not (result or frame.simulated)):
                store = session.store()
                open_in_compare(result or start_sides(experiment, frame.chosen, store, language()))
        case DoctorPanel():
            if _button(frame, t("Doctor", "诊断")):
                page = APP_FOLDER / "pages" / "doctor.py"
                st.switch_page(page, query_params={"tab": experiment.panel})


def _button(frame: Frame, page: str, *, disabled: bool = False) -> bool:
    return frame.bar.button(
        page,
        "full-page",
        help=t("Open this experiment in its full page", "在完整页面中打开这个实验"),
        icon=":material/open_in_new:",
        type="tertiary",
        disabled=disabled,
    )


def _open_run(runner: Runner | None, question: str, kit: Kit) -> NoReturn:
    runner = runner or Runner.new(session.store(), question, kit.setup)
    session.open_in_playground(runner.run.id, lend=kit.tools.values())


def _open_lab(code: str) -> NoReturn:
    st.session_state.lab_code = code
    st.switch_page(APP_FOLDER / "pages" / "schema_lab.py")
