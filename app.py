"""Start with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

import toolstep.ui
from toolstep.ui.middleware import middleware

app = st.App(Path(toolstep.ui.__file__).with_name("shell.py"), middleware=middleware())
