"""Runs in columns: what differs, where they part, their totals and their transcripts."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.config import APP_FOLDER
from toolstep.core.json import as_text
from toolstep.core.labels import clipped, dollars, duration
from toolstep.core.outcome import EXPLANATIONS
from toolstep.core.setup import Setup
from toolstep.core.text import Text
from toolstep.engine.actions import StopAtCap, WaitForResult, next_action
from toolstep.experiments.compare import (
    Column,
    Move,
    Parting,
    differing_settings,
    parting_of,
    running_batch,
)
from toolstep.ui import session
from toolstep.ui.catalog import catalog
from toolstep.ui.compare.state import CompareState
from toolstep.ui.errors import show_error
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.labels import label, value_of
from toolstep.ui.progress import show_progress
from toolstep.ui.run_view.controls import show_next
from toolstep.ui.run_view.transcript import show_message, show_transcript
from toolstep.ui.state import state_of

_MAIN_SETTINGS = ("tool_choice", "thinking", "client", "tools")


def show_columns(columns: Sequence[Column], key: str) -> None:
    """Draw the runs, and keep redrawing them while any is at work. It does not block."""
    differing = differing_settings([column.branch.setup for column in columns])
    if batch := running_batch(columns):
        show_progress(batch, key, on_frame=lambda: _show(columns, differing, None, key))
        return
    parting = parting_of([column.branch for column in columns])
    st.markdown(_verdict(differing, parting))
    _show(columns, differing, parting, key)


def show_setups(setups: Mapping[Text, Setup]) -> None:
    """Draw the columns before they run, with the settings that differ in colour."""
    every = list(setups.values())
    differing = differing_settings(every)
    cards = st.columns(len(setups), border=True, gap="xsmall")
    for card, (name, setup) in zip(cards, setups.items(), strict=True):
        card.markdown(f"**{plain(say(name))}**")
        for setting in dict.fromkeys([*_MAIN_SETTINGS, *differing]):
            value = plain(_value(setup, setting, every))
            shown = f":primary[**{value}**]" if setting in differing else value
            card.markdown(f":small[:gray[{plain(label(setting))}]]  \n{shown}")


def open_in_compare(columns: Sequence[Column]) -> NoReturn:
    state_of(CompareState).show(columns)
    st.switch_page(APP_FOLDER / "pages" / "compare.py")


def _show(
    columns: Sequence[Column], differing: list[str], parting: Parting | None, key: str
) -> None:
    setups = [column.branch.setup for column in columns]
    cards = st.columns(len(columns), border=True, gap="xsmall")
    transcripts = st.columns(len(columns), gap="xsmall")
    for index, column in enumerate(columns):
        branch, own_key = column.branch, f"{key}-{index}"
        with cards[index], st.container(gap="xsmall"):
            _show_heading(column, own_key)
            own = (label(n) + t(": ", "：") + _value(branch.setup, n, setups) for n in differing)
            st.caption(plain("\n".join([*own, _totals(branch)])))
            if parting:
                move = plain(clipped(_told(parting.moves[index]), 110))
                st.markdown(f":primary[:material/call_split: {move}]")
        with transcripts[index]:
            show_transcript(branch, own_key)
            _show_state(column, branch, own_key)


def _verdict(settings: list[str], parting: Parting | None) -> str:
    names = plain(t(", ", "、").join(map(label, settings)))
    differ = t(f"Settings that differ: **{names}**. ", f"不同的设置：**{names}**。")
    if not settings:
        differ = t("The settings are the same. ", "设置完全相同。")
    if parting is None:
        return differ + t("The runs did the same throughout.", "各运行从头到尾一致。")
    if not (number := parting.iteration):
        return differ + t("The runs first part at a question.", "各运行从提问开始就不同。")
    if all(move and move.kind == "answer" for move in parting.moves):
        return differ + t("The runs first part at the answer.", "各运行到回答时才出现分歧。")
    return differ + t(
        f"The runs first part in **iteration {number}**.", f"各运行在**第 {number} 轮**出现分歧。"
    )


def _show_heading(column: Column, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap=None):
        st.markdown(f"**{plain(say(column.label))}**", width="stretch")
        about = t("Open in the playground", "在演练场中打开")
        if st.button(":material/open_in_new:", f"{key}-open", about, type="tertiary", size="small"):
            if column.tip:
                column.runner.move(column.tip)
            known, tools = catalog().tools, column.kit.tools if column.kit else {}
            own = [tool for name, tool in tools.items() if tool is not known.get(name)]
            session.open_in_playground(column.runner.run.id, lend=own)


def _value(setup: Setup, setting: str, setups: Sequence[Setup]) -> str:
    """Return a setting in words. Of the tools, name only those that differ in another setup."""
    if setting != "tools":
        return value_of(setup, setting)
    offers = [{tool.name: tool for tool in other.tools} for other in setups]
    own = []
    for tool in setup.tools:
        twins = [offer[tool.name] for offer in offers if tool.name in offer]
        if len({twin.description for twin in twins}) > 1:
            own.append(f"{tool.name} “{clipped(tool.description, 90)}”")
        elif len(twins) < len(offers) or any(twin.schema != tool.schema for twin in twins):
            own.append(tool.name)
    return clipped(", ".join(own), 240) or value_of(setup, "tools")


def _totals(branch: Branch) -> str:
    calls = sum(len(step.view.calls) for step in branch.message_steps)
    facts = [
        t(f"{calls} tool call{'s' * (calls != 1)}", f"{calls} 次工具调用"),
        f"{branch.usage.total:,} tokens",
        duration(branch.seconds),
        *([dollars(cost)] if (cost := branch.cost) else []),
    ]
    return " · ".join(facts)


def _told(move: Move | None) -> str:
    if move is None:
        return t("Ends here", "到此结束")
    if move.cause:
        return t("Fails ", "失败 ") + (move.text or f"· {say(EXPLANATIONS[move.cause])}")
    calls = ", ".join(f"{name}({as_text(arguments)})" for name, arguments in move.calls[:5])
    return {
        "question": t("Is asked: ", "提问：") + move.text,
        "calls": t("Calls ", "调用 ") + calls,
        "result": t("Gets: ", "得到：") + move.text,
        "answer": t("Answers: ", "回答：") + move.text,
    }[move.kind]


def _show_state(column: Column, branch: Branch, key: str) -> None:
    if job := column.job:
        if reader := job.reader:
            show_message(branch.setup.wire.message(reader.so_far()), f"{key}-arriving")
    elif error := column.runner.error:
        show_error(error.text)
    elif isinstance(next_action(branch), StopAtCap | WaitForResult):
        show_next(branch)
