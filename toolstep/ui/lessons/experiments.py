"""Drawing each kind of experiment, with the parts that its full page is made of."""

import streamlit as st

from toolstep.experiments.compare import Column
from toolstep.lessons.claims import definition_facts, run_facts, snippet_facts
from toolstep.lessons.lesson import (
    Comparison,
    Definition,
    DoctorPanel,
    Experiment,
    Loop,
    Snippet,
)
from toolstep.lessons.runs import start_sides
from toolstep.lessons.snippets import Output, run_snippet, source_of
from toolstep.toolbox.pasted import load_pasted
from toolstep.ui import session
from toolstep.ui.blocks import show_json
from toolstep.ui.compare.side_by_side import show_columns
from toolstep.ui.lessons.frame import Frame, show_outcome, show_text, show_waiting
from toolstep.ui.lessons.full_page import offer_full_page
from toolstep.ui.lessons.loop import show_loop
from toolstep.ui.playground.state import prepare_clients
from toolstep.ui.reproduce.fixes import show_fixes
from toolstep.ui.reproduce.trace import show_trace
from toolstep.ui.run.timeline import show_timeline
from toolstep.ui.schema_lab import parts
from toolstep.ui.stage import pane
from toolstep.ui.words import language, plain, say, t


def show_experiment(experiment: Experiment, frame: Frame) -> None:
    if isinstance(experiment, Loop):
        show_loop(experiment, frame)
    else:
        with pane(frame.key):
            show_text(experiment)
            match experiment:
                case Snippet():
                    _show_snippet(experiment, frame)
                case Definition():
                    _show_definition(experiment, frame)
                case Comparison():
                    _show_comparison(experiment, frame)
                case DoctorPanel():
                    _show_panel(experiment, frame)
    prepare_clients()


def _show_snippet(snippet: Snippet, frame: Frame) -> None:
    frame.run_button(lambda: run_snippet(snippet, frame.chosen, language()))
    offer_full_page(snippet, frame)
    if snippet.question:
        frame.show_provider()
    left, right = st.columns([11, 9])
    with left, st.container(gap="xsmall"):
        st.code(source_of(snippet, language()), line_numbers=True, wrap_lines=True)
        if given := _given(snippet):
            st.caption(given)
    outputs: list[Output] | None = frame.result
    with right, st.container(gap="xsmall"):
        if outputs is None:
            show_waiting()
            return
        for output in outputs:
            with st.container(horizontal=True, wrap=False, gap="xsmall"):
                st.caption(t(f"line {output.line}", f"第 {output.line} 行"), width=66)
                if output.raised:
                    st.error(plain(output.text))
                else:
                    st.code(output.text, None, wrap_lines=True)
        simulated = frame.simulated or not snippet.question
        show_outcome(snippet, snippet_facts(outputs), simulated=simulated)


def _given(snippet: Snippet) -> str:
    """The names that the code uses without defining them."""
    notes = []
    if snippet.question:
        mode = t("on", "开") if snippet.thinking else t("off", "关")
        notes.append(
            t(
                f"`model` is a ChatDeepSeek with thinking {mode}. ",
                f"`model` 是 ChatDeepSeek（思考模式：{mode}）。",
            )
        )
    if "sent[" in snippet.code:
        notes.append(t("`sent` holds its requests. ", "`sent` 是它发出的请求。"))
    if names := t(", ", "、").join(f"`{name}`" for name in snippet.tools):
        notes.append(t(f"From tools/: {names}.", f"{names} 来自 tools/ 目录。"))
    return "".join(notes)


def _show_definition(definition: Definition, frame: Frame) -> None:
    offer_full_page(definition, frame)
    if definition.styles:
        show_outcome(definition, definition_facts(definition))
        parts.styles(definition.code, frame.key, shown=definition.styles)
        return
    left, right = st.columns([11, 9])
    with left, st.container(gap="xsmall"):
        st.code(definition.code, wrap_lines=True)
        show_outcome(definition, definition_facts(definition))
        parts.findings(definition.code)
    with right:
        for tool in load_pasted(definition.code).tools.values():
            show_json(tool.spec.schema["function"], f"{frame.key}-{tool.name}")


def _show_comparison(comparison: Comparison, frame: Frame) -> None:
    columns: list[Column] = frame.result or []
    busy = any(column.busy for column in columns)
    frame.run_button(
        lambda: start_sides(comparison, frame.chosen, session.store(), language()), busy=busy
    )
    offer_full_page(comparison, frame)
    frame.show_provider()
    if not columns:
        with st.chat_message("user", avatar=":material/person:"):
            st.text(say(comparison.question))
        for side, card in zip(
            comparison.sides, st.columns(len(comparison.sides), border=True), strict=True
        ):
            card.markdown(f"**{plain(say(side.label))}**  \n:gray[{plain(', '.join(side.tools))}]")
        show_waiting()
        return
    if not busy:
        facts = [fact for column in columns for fact in run_facts(column.runner.run)]
        show_outcome(comparison, facts, simulated=frame.simulated)
    if comparison.view == "transcript" or busy:
        show_columns(columns, frame.key)
        if busy and not any(column.busy for column in columns):
            st.rerun()  # They ended just now, too early for the columns to notice.
        return
    for column, card in zip(columns, st.columns(len(columns), border=True), strict=True):
        with card:
            st.markdown(f"**{plain(say(column.label))}**")
            show_timeline(column.branch, f"{frame.key}-{column.reference}")


def _show_panel(panel: DoctorPanel, frame: Frame) -> None:
    """The doctor's panels start on the simulator as they are drawn, so they wait for Run."""
    if frame.result is None:
        frame.run_button(lambda: True)
        show_waiting()
    offer_full_page(panel, frame)
    if frame.result is None:
        return
    with st.container(key="outcome"):
        st.info(t("On the simulator: ", "在模拟器上：") + say(panel.outcome))
    {"reproduce": show_trace, "fixes": show_fixes}[panel.panel](frame.key)
