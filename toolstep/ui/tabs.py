"""Tabs and expanders that a page's state opens, whatever language their titles are in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import streamlit as st

from toolstep.ui.state import bind, bind_field

if TYPE_CHECKING:  # Streamlit has no public names for these types, and may move them.
    from streamlit.elements.lib.mutable_expander_container import ExpanderContainer
    from streamlit.elements.lib.mutable_tab_container import TabContainer


def bound_tabs(state: object, field: str, titles: Mapping[str, str]) -> dict[str, TabContainer]:
    """Tabs by name. A field of `state` names the open one; any other value opens the first."""
    names = {title: name for name, title in titles.items()}
    shown = titles.get(getattr(state, field), next(iter(names)))
    binding = bind(
        f"{type(state).__name__}-{field}", shown, lambda title: setattr(state, field, names[title])
    )
    tabs = st.tabs(list(names), default=binding.pop("value"), **binding)
    return dict(zip(titles, tabs, strict=True))


def bound_expander(state: object, field: str, title: str) -> ExpanderContainer:
    """An expander that is open while a field of `state` is true."""
    binding = bind_field(state, field)
    return st.expander(title, expanded=binding.pop("value"), **binding)
