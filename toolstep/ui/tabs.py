"""Tabs and expanders that a page's state opens, whatever language their titles are in."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from toolstep.ui.state import bind_titled

if TYPE_CHECKING:  # Streamlit has no public names for these types, and may move them.
    from streamlit.elements.lib.mutable_expander_container import ExpanderContainer
    from streamlit.elements.lib.mutable_tab_container import TabContainer


def bound_tabs(state: object, field: str, titles: Mapping[str, str]) -> dict[str, TabContainer]:
    """Tabs by name. A field of `state` names the open one; any other value opens the first."""
    names = {title: name for name, title in titles.items()}
    shown = titles.get(getattr(state, field), next(iter(names)))

    def store(title: str) -> None:
        setattr(state, field, names[title])

    name = f"{type(state).__name__}-{field}"
    tabs = st.tabs(list(names), **bind_titled(name, shown, store, list(names), argument="default"))
    return dict(zip(titles, tabs, strict=True))


def bound_expander(state: object, field: str, title: str) -> ExpanderContainer:
    """An expander that is open while a field of `state` is true."""
    name, store = f"{type(state).__name__}-{field}", partial(setattr, state, field)
    binding = bind_titled(name, getattr(state, field), store, [title], argument="expanded")
    return st.expander(title, **binding)
