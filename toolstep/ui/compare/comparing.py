"""The Compare view: choosing setups or saved runs, and starting the runs."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import streamlit as st

from toolstep.core.labels import clipped
from toolstep.core.text import Text, ToolstepError, verbatim
from toolstep.engine.job import Kit
from toolstep.experiments.compare import LETTERS, running_batch, saved_columns, start_columns
from toolstep.experiments.evaluation.wording import price_of
from toolstep.ui import session
from toolstep.ui.compare.presets import PRESETS
from toolstep.ui.compare.side_by_side import show_columns, show_setups
from toolstep.ui.compare.state import CompareState, shared_setup
from toolstep.ui.compare.variants import choose_tools, choose_variants
from toolstep.ui.errors import errors_shown, toasting
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.query_params import from_address, keep_in_address, left_address
from toolstep.ui.state import bind, bind_field


def show_comparing(state: CompareState) -> None:
    if references := from_address("runs"):
        with errors_shown():
            state.show(saved_columns(session.store(), references.split(",")))
    elif left_address("runs"):
        state.columns = []
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.caption(t("Start from", "预设"), width="content")
        for preset in PRESETS:
            title = plain(say(preset.title))
            st.button(title, size="small", on_click=state.start_from, args=(preset,))
        _choose_saved(state)
    with st.sidebar:
        choose_tools("compare-tools", state.tools, partial(setattr, state, "tools"))
    with st.container(horizontal=True, gap="xsmall"):
        kits = choose_variants(state.variants, shared_setup(session.specs_named(state.tools)))
    with errors_shown():
        _ask(state, kits)
    if not running_batch(state.columns):  # A reference changes as its run ends.
        keep_in_address(runs=",".join(column.reference for column in state.columns) or None)
    if state.columns:
        show_columns(state.columns, "compare")
    else:
        show_setups({name: kit.setup for name, kit in kits.items()})
        st.info(
            t(
                "Guess what each setup will do, then press **Run all**. The runs appear here side "
                "by side, with the first point at which they part. To change a setup, click its "
                "button above.",
                "先猜猜每组设置会怎么做，再点击“**全部运行**”。各个运行会并排显示在这里，"
                "并标出最早出现分歧的位置。要修改某组设置，请点击上方对应的按钮。",
            ),
            icon=":material/lightbulb:",
        )


def _ask(state: CompareState, kits: Mapping[Text, Kit]) -> None:
    def set_question(typed: str) -> None:
        state.question = verbatim(typed)

    question, columns = say(state.question), state.columns
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            t("Question", "问题"),
            label_visibility="collapsed",
            **bind("compare-question", question, set_question),
        )
        # A click counts only on the button that was drawn for these providers, and only once.
        drawn = [(kit.setup.provider, kit.setup.model) for kit in kits.values()]
        clicked = st.button(
            t("Run all", "全部运行"),
            f"compare-run-{drawn}-{[column.runner.run.id for column in columns]}",
            type="primary",
            icon=":material/play_arrow:",
            disabled=bool(running_batch(columns)),
        )
    if paid := [kit.setup for kit in kits.values() if not kit.setup.simulated]:
        most = sum(setup.protection.max_iterations for setup in paid)
        prices = [price_of(setup, [question] * 2) for setup in paid]
        each = t("; ", "；").join(map(say, dict.fromkeys(prices)))
        quote = t(
            f"Usually {2 * len(paid)} requests, and at most {most}. Each run: {each}.",
            f"通常发送 {2 * len(paid)} 次请求，最多 {most} 次。每个运行{each}。",
        )
        st.caption(plain(quote))
    if clicked:
        store = session.store()
        state.columns = start_columns(store, question, kits)
        for column in state.columns:  # Or they would all look alike on the Runs page.
            store.rename(column.runner.run.id, f"{say(column.label)} · {column.runner.run.title}")
        st.rerun()


def _choose_saved(state: CompareState) -> None:
    title, icon = t("Saved runs", "已保存的运行"), ":material/history:"
    key = f"saved-{id(state.columns)}"  # New columns get a new popover, which is closed.
    popover = st.popover(title, icon=icon, type="tertiary", key=key, on_change="rerun")
    if not popover.open:
        return
    options = _saved_branches()
    state.chosen = [reference for reference in state.chosen if reference in options]
    popover.multiselect(
        t("Two to four runs or branches", "选择 2 到 4 个运行或分支"),
        max_selections=len(LETTERS),
        select_all=False,
        placeholder=t("Search", "搜索"),
        width=480,
        **bind_field(state, "chosen", options),
    )
    popover.button(
        t("Compare them", "开始对比"),
        disabled=len(state.chosen) < 2,
        on_click=toasting(lambda: state.show(saved_columns(session.store(), state.chosen))),
    )


def _saved_branches() -> dict[str, str]:
    """Return a label for each branch of the latest runs, by its reference."""
    store, options = session.store(), {}
    for summary in store.summaries(limit=30):
        name = f"{clipped(summary.title, 70)} · {summary.id[:6]}"
        with suppress(ToolstepError):  # One damaged run must not hide the others.
            leaves = store.load(summary.id).leaves()
            for number, leaf in enumerate(leaves, 1):
                branch = t(f" · branch {number}", f" · 分支 {number}") if len(leaves) > 1 else ""
                options[f"{summary.id}.{leaf.id}"] = name + branch
    return options
