"""State that lives in the page's address, so that a refresh or a link keeps it."""

import streamlit as st


def keep_in_address(name: str, value: str | None) -> None:
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value
