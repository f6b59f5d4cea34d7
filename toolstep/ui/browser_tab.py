"""What the server remembers of each browser tab, and how a tab gets it back after a refresh.

A refresh starts a new Streamlit session. As the old page unloads, it leaves its tab's token in a
short-lived cookie, and the new session takes over the tab that the token names.
"""

import secrets
from dataclasses import dataclass, field
from importlib.resources import files
from threading import Lock, local
from time import monotonic
from typing import Any

import streamlit as st

from toolstep.core.text import Language, language_of
from toolstep.ui.middleware import VISITOR_COOKIE

TAB_COOKIE = "toolstep_tab"
_SCRIPT = files(__package__).joinpath("browser.js").read_text("utf-8")

MOST_TABS = 256
MOST_TABS_EACH = 8
"""For one visitor. A tab that is forgotten works on, and starts afresh at its next refresh."""
IDLE_SECONDS = 12 * 3600


@dataclass(eq=False)
class BrowserTab:
    visitor: str
    language: Language
    token: str = ""
    drawn_at: float = 0.0
    page: str = ""
    address: dict[str, str | None] = field(default_factory=dict)
    """The query parameters as this page last wrote them."""
    states: dict[type, Any] = field(default_factory=dict)


_tabs: dict[tuple[str, str], BrowserTab] = {}
"""By visitor and token, the least recently drawn first."""
_lock = Lock()
_thread = local()


def this_tab() -> BrowserTab:
    # Every translated word asks, and `st.session_state` is slow. A thread serves one session.
    if not hasattr(_thread, "tab"):
        _thread.tab = _tab_of_session()
    tab: BrowserTab = _thread.tab
    return tab


def _tab_of_session() -> BrowserTab:
    tab: BrowserTab | None = st.session_state.get("browser_tab")
    if tab is None:
        cookies = st.context.cookies
        visitor = cookies.get(VISITOR_COOKIE, "")
        with _lock:
            tab = _tabs.pop((visitor, cookies.get(TAB_COOKIE, "")), None)
        tab = tab or BrowserTab(visitor, language_of(st.context.locale))
        tab.token = secrets.token_hex(16)  # Each token works once, so no two tabs share a state.
        st.session_state.browser_tab = tab
    return tab


def remember_tab(page: str) -> None:
    """Keep this tab for its next refresh, and give it our script. Call it at each draw."""
    tab = this_tab()
    if tab.page != page:
        tab.page, tab.address = page, {}
    tab.drawn_at = monotonic()
    with _lock:
        _tabs.pop((tab.visitor, tab.token), None)
        _tabs[tab.visitor, tab.token] = tab
        own = [key for key in _tabs if key[0] == tab.visitor]
        idle = [key for key, each in _tabs.items() if tab.drawn_at - each.drawn_at > IDLE_SECONDS]
        for key in {*idle, *own[:-MOST_TABS_EACH], *list(_tabs)[:-MOST_TABS]}:
            del _tabs[key]
    cookie = f"{TAB_COOKIE}={tab.token}; Path=/; Max-Age=60; SameSite=Strict"
    with st.container(key="scripts"):
        leave = f"onpagehide = () => {{ document.cookie = '{cookie}' }};"
        st.html(f"<script>{leave}\n{_SCRIPT}</script>", unsafe_allow_javascript=True)
