"""What a tab remembers, and that a widget never overrules it."""

import sys
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner.exec_code import modified_sys_path

from tests.support import ROOT
from tests.ui.driver import Page
from toolstep.ui import browser_tab
from toolstep.ui.i18n import t
from toolstep.ui.state import bind, state_of


@dataclass
class Rows:
    clients: list[str] = field(default_factory=lambda: ["stock", "exact"])


def show_rows():
    clients = state_of(Rows).clients
    labels = {"stock": t("Stock", "原版"), "exact": t("Exact", "原样")}
    for index, client in enumerate(clients):
        with st.popover(f"Row {index}"):
            store = lambda value, index=index: clients.__setitem__(index, value)  # noqa: E731
            st.selectbox("Row's client", **bind(f"row-{index}", client, store, labels))
    st.button("Remove the first", on_click=clients.pop, args=(0,))
    st.button("Nothing")
    st.text(f"rows: {clients}")


def test_a_closed_popover_cannot_undo_a_change_or_report_a_label(monkeypatch):
    monkeypatch.setattr("toolstep.ui.playground.start.show_start", show_rows)
    page = Page()
    page.open("Row 0")
    page.escape()
    page.switch_language("zh")
    page.click("Nothing")
    assert "rows: ['stock', 'exact']" in page.text
    page.open("Row 0")
    page.escape()
    page.click("Remove the first")
    page.click("Nothing")
    assert "rows: ['exact']" in page.text


def thinks(page):
    return page.control("Thinking", "toggle").value


def test_each_tab_gets_its_own_setup_back_after_a_refresh():
    first = Page()
    first.flip("Thinking")
    second = first.second_tab()
    assert not thinks(second)
    second.choose("tool_choice", "none")
    first.refresh()
    second.refresh()
    assert (thinks(first), first.control("tool_choice").value) == (True, "auto")
    assert (thinks(second), second.control("tool_choice").value) == (False, "none")


def test_a_tabs_token_is_of_no_use_to_another_visitor():
    page = Page()
    page.flip("Thinking")
    page.cookie = "someone else"
    page.refresh()
    assert not thinks(page)


def test_a_visitors_oldest_tab_is_forgotten_first(monkeypatch):
    monkeypatch.setattr(browser_tab, "MOST_TABS_EACH", 1)
    other, page = Page(), Page()
    other.flip("Thinking")
    page.flip("Thinking")
    page.second_tab()
    page.refresh()
    other.refresh()
    assert (thinks(page), thinks(other)) == (False, True)


def test_a_link_wins_over_what_is_remembered_but_only_once():
    page = Page()
    page.flip("Thinking")
    page.ask("hi")
    page.visit("/?tools=add&tool_choice=none")
    assert not thinks(page) and page.control("Tools").value == ["add"]
    assert "Ask a question, and" in page.text
    page.choose("tool_choice", "required")
    page.refresh()
    assert page.control("tool_choice").value == "required"


def test_the_browsers_back_button_returns_to_the_run_before_new():
    page = Page()
    page.ask("hi")
    page.click("New")
    page.back()
    assert "Next: send 1 message" in page.text


def test_a_draw_leaves_the_import_path_alone():
    before = list(sys.path)
    with modified_sys_path(str(ROOT / "toolstep" / "ui" / "shell.py")):
        assert sys.path == before


def test_a_redraw_sets_no_widget_again_so_the_browser_keeps_them():
    page = Page("/?thinking=true&tool_choice=none&tools=add")
    page.redraw()
    assert page.control("Thinking").proto.default
    assert [c.label for c in page.controls if getattr(c.proto, "set_value", False)] == []
