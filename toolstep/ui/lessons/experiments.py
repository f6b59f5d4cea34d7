"""Drawing each kind of experiment, with the parts that its full page is made of."""

from functools import partial

import streamlit as st

from toolstep.lessons.claims import definition_facts, snippet_facts
from toolstep.lessons.lesson import (
    Comparison,
    Definition,
    DoctorPanel,
    Experiment,
    Loop,
    Snippet,
)
from toolstep.lessons.snippets import Output, source_of, start_snippet, to_guess
from toolstep.toolbox.pasted import load_pasted
from toolstep.toolbox.sources.bundled import bundled_tools
from toolstep.ui.blocks import show_schema
from toolstep.ui.css import pane
from toolstep.ui.errors import show_error
from toolstep.ui.i18n import language, plain, t
from toolstep.ui.lessons.comparison import show_comparison
from toolstep.ui.lessons.frame import Frame, show_outcome, show_text
from toolstep.ui.lessons.full_page import offer_full_page
from toolstep.ui.lessons.layout import fit_code
from toolstep.ui.lessons.loop import show_loop
from toolstep.ui.progress import show_progress
from toolstep.ui.reproduce.fixes import show_fixes
from toolstep.ui.reproduce.trace import show_trace
from toolstep.ui.run_view.controls import GRACE
from toolstep.ui.schema_lab import parts
from toolstep.ui.startup import prepare_clients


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
                    show_comparison(experiment, frame)
                case DoctorPanel():
                    _show_panel(experiment, frame)
    prepare_clients()


def _show_snippet(snippet: Snippet, frame: Frame) -> None:
    fit_code(source := source_of(snippet, language()))
    left, right = st.columns([3, 2])
    with left, st.container(gap="xsmall", key="snippet"):
        st.code(source, line_numbers=True, wrap_lines=True)
        if given := _given(snippet):
            st.caption(given)
    with right, st.container(gap="xsmall", border=True, height="stretch", key="outputs"):
        start = partial(start_snippet, snippet, frame.chosen, language())
        batch = frame.on_run(start, lambda batch: batch.running)
        offer_full_page(snippet, frame)
        if snippet.question:
            frame.show_provider()
        if batch is None:
            _show_questions(snippet)
        elif not batch.wait(GRACE):
            show_progress(batch, frame.key)
        elif batch.error:
            show_error(batch.error.text)
        elif batch.results:
            for output in (outputs := batch.results[0]):
                _show_output(output)
            checked = frame.simulated or not snippet.question
            show_outcome(snippet, snippet_facts(outputs) if checked else None)
        else:
            st.caption(t("Stopped.", "已停止。"))


def _show_questions(snippet: Snippet) -> None:
    """What there is to guess, and the tools that the code relies on."""
    for number, line in to_guess(source_of(snippet, language())).items():
        _show_output(Output(number, f"{line}\n→ ?"))
    if tools := bundled_tools(snippet.tools, language()):
        st.code("\n\n".join(tool.definition for tool in tools), wrap_lines=True)


def _show_output(output: Output) -> None:
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        line = str(output.line).rjust(2, "\N{FIGURE SPACE}")
        st.caption(t(f"line {line}", f"第 {line} 行"), width="content")
        if output.raised:
            st.error(plain(output.text))
        else:
            st.code(output.text, None, wrap_lines=True)


def _given(snippet: Snippet) -> str:
    """The names that the code uses without defining them."""
    notes = []
    if snippet.question:
        mode = t("on", "开") if snippet.thinking else t("not turned on", "未开启")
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
    left, right = st.columns([11, 9])
    with left, st.container(gap="xsmall"):
        st.code(definition.code, wrap_lines=True)
        show_outcome(definition, definition_facts(definition))
        parts.findings(definition.code)
    with right:
        for tool in load_pasted(definition.code).tools.values():
            show_schema(tool.spec.schema["function"], f"{frame.key}-{tool.name}")


def _show_panel(panel: DoctorPanel, frame: Frame) -> None:
    """The doctor's panels start on the simulator as they are drawn, so they wait for Run."""
    started = frame.result or frame.on_run(lambda: True, lambda _: False)
    offer_full_page(panel, frame)
    if started:
        show_outcome(panel, None)  # The panel has its own switches, and its own verdicts.
        {"reproduce": show_trace, "fixes": show_fixes}[panel.panel](frame.key)
