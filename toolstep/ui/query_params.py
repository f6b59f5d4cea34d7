"""The part of a page's state that is in its address too, so that a link restores it."""

import streamlit as st

from toolstep.ui.browser_tab import this_tab


def from_address(name: str) -> str | None:
    """A parameter that a link or the Back button brought. None once the page has written it."""
    value = st.query_params.get(name)
    return None if value == this_tab().address.get(name) else value


def left_address(name: str) -> bool:
    """Whether the Back button has taken away a parameter that the page wrote."""
    return name not in st.query_params and this_tab().address.get(name) is not None


def keep_in_address(**values: str | None) -> None:
    """Write parameters, or with None remove them. The Back button stops at each call's change."""
    before = st.query_params.to_dict()
    after = {name: value for name, value in (before | values).items() if value is not None}
    if after != before:
        st.query_params.from_dict(after)
    this_tab().address.update(values)
