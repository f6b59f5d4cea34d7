"""The suite as a table that is edited in place, loaded and saved."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from toolstep.core.labels import clipped
from toolstep.core.limits import decode
from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.experiments.evaluation.case import COLUMNS, Case
from toolstep.experiments.evaluation.gate import SUITE_FILE
from toolstep.experiments.evaluation.history import branch_of
from toolstep.experiments.evaluation.saved_suites import SavedSuites
from toolstep.experiments.evaluation.suite import (
    cases_of,
    read_suite,
    sample_suite,
    write_jsonl,
    write_suite,
)
from toolstep.experiments.evaluation.wording import ignored_told, picks_named
from toolstep.ui.compare.state import EvaluateState
from toolstep.ui.errors import show_error, toasting
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.run_view.transcript import show_transcript
from toolstep.ui.state import Rows, Upload, bind, bind_field, bind_table, bind_upload


def current_suite(state: EvaluateState) -> tuple[Case, ...]:
    return cases_of(enumerate(state.rows or (), 1))


def edit_suite(state: EvaluateState, suites: SavedSuites) -> None:
    cases: Sequence[Case] = ()
    with suppress(ToolstepError):  # The row at fault is named beside the start button.
        cases = current_suite(state)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _choose_saved(state, suites)
    _show_table(state, suites)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        load = bind_upload("suite-file", partial(_load, state))
        st.file_uploader(t("Load a CSV or JSONL file", "载入 CSV 或 JSONL 文件"), **load)
        for title, write, name in [
            (t("Save as CSV", "保存为 CSV"), write_suite, "suite.csv"),
            (t("Save as JSONL", "保存为 JSONL"), write_jsonl, SUITE_FILE),
        ]:
            data, icon = partial(write, cases), ":material/download:"
            st.download_button(title, data, name, icon=icon, on_click="ignore", disabled=not cases)
        st.button(t("Use the sample", "载入示例"), on_click=lambda: state.use_suite(sample_suite()))
    if state.problem:
        show_error(state.problem)
    elif state.ignored:
        st.warning(plain(say(ignored_told(state.ignored))))
    _show_history(state, cases)


def _choose_saved(state: EvaluateState, suites: SavedSuites) -> None:
    def choose(name: str | None) -> None:
        if name is None:
            state.use_suite(sample_suite())
        else:
            state.open_suite(suites, name)

    def delete(name: str) -> None:
        suites.delete(name)
        choose(None)

    name = state.suite.name if state.suite else None
    if names := suites.names():
        title = t("Saved suites", "已保存的测试集")
        binding = bind("suite-name", name, choose, sorted(names))
        st.selectbox(title, placeholder=title, label_visibility="collapsed", width=220, **binding)
    if name:
        about = t("Delete this suite", "删除这个测试集")
        with st.popover(":material/delete:", help=about, type="tertiary"):
            st.button(about, f"delete-suite-{name}", on_click=toasting(delete), args=(name,))
        st.caption(t("Edits to its table are saved.", "对表格的修改会自动保存。"))


def _show_table(state: EvaluateState, suites: SavedSuites) -> None:
    def store(rows: Rows) -> None:
        state.rows = rows
        try:
            cases = current_suite(state)
        except ToolstepError:
            return  # It is saved once the row that is being typed is whole.
        if state.suite:
            state.follow(suites.edit(state.suite, cases), shown=cases)

    # The table's toolbar floats over this line, where it covers no control.
    st.caption(
        t(
            "One case a row. Double-click a cell to edit it. Expected “a b” means both tools, "
            "“a or b” either, and nothing means no tool.",
            "每行一个用例，双击单元格即可修改。期望工具：“a b”表示都要调用，"
            "“a or b”表示任选其一，留空表示不调用。",
        )
    )
    about = {
        "forbidden": t("Calls to these are counted apart.", "对这些工具的调用会单独统计。"),
        "arguments": t("JSON that a call must include.", "调用中必须包含的参数（JSON）。"),
        "messages": t("The conversation so far, as JSON.", "此前的对话（JSON）。"),
    }
    rows = state.rows or [Case("").row()]
    st.data_editor(
        num_rows="dynamic",
        row_height=28,
        placeholder="",
        column_config={
            name: st.column_config.TextColumn(
                say(title), help=about.get(name), width=120 if name == "messages" else None
            )
            for name, title in COLUMNS.items()
        },
        **bind_table("suite", rows, store),
    )


def _show_history(state: EvaluateState, cases: Sequence[Case]) -> None:
    """Draw one case's conversation, which its cell holds only as JSON."""
    titles = {
        index: f"{index + 1}. {clipped(case.question, 80)}"
        for index, case in enumerate(cases)
        if case.messages
    }
    if not titles:
        return
    state.previewed = state.previewed if state.previewed in titles else max(titles)
    st.selectbox(t("History of", "查看对话历史"), **bind_field(state, "previewed", titles))
    case = cases[state.previewed]
    branch = branch_of(case.messages, Setup())
    if branch.setup.system:
        st.caption(plain(t("System prompt: ", "系统提示词：") + clipped(branch.setup.system, 300)))
    show_transcript(branch, f"case-{state.previewed}")
    expected = t("Expected next:", "接下来应当调用：")
    st.markdown(f":primary[**{expected}**] {plain(say(picks_named(case)))}")


def _load(state: EvaluateState, file: Upload) -> None:
    try:
        suite = read_suite(decode(file.data, file.name))
    except ToolstepError as error:
        state.problem = error.text
        return
    state.use_suite(suite.cases)
    state.ignored = suite.ignored
