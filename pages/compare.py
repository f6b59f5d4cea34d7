"""Compare setups side by side."""

import streamlit as st

from toolstep.ui.compare.side_by_side import show_columns

if columns := st.session_state.get("compared"):
    show_columns(columns, "compare")
