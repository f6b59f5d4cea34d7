"""Lazy tabs that a link can name in any language, as `?tab=diagnose` does."""

from collections.abc import Sequence

import streamlit as st
from streamlit.elements.lib.mutable_tab_container import TabContainer

from toolstep.ui.address import keep_in_address

_KEY = "linked-tab"


def linked_tabs(**titles: str) -> Sequence[TabContainer]:
    names = {title: name for name, title in titles.items()}

    def follow_click() -> None:
        keep_in_address("tab", names.get(st.session_state[_KEY]))

    st.session_state[_KEY] = titles.get(st.query_params.get("tab", ""), next(iter(names)))
    return st.tabs(list(names), key=_KEY, on_change=follow_click)
