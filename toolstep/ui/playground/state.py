"""Bringing the page's state up to date before it is drawn."""

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.settings import shared_host
from toolstep.engine.runner import Runner
from toolstep.ui import session
from toolstep.ui.address import keep_in_address
from toolstep.ui.blocks import errors_shown
from toolstep.ui.catalog import catalog
from toolstep.ui.playground.link import follow_link
from toolstep.ui.words import plain, say


def current_run() -> tuple[Runner | None, Branch, bool]:
    """The open run, if any, and the part of it to show, and whether it is at work."""
    runner = None
    with errors_shown():
        runner = session.open_runner()
    if runner is None:
        return None, Branch(), False
    if st.session_state.get("replay") not in runner.run.steps:
        st.session_state.pop("replay", None)
    keep_in_address("run", runner.run.id)
    keep_in_address("replay", st.session_state.get("replay"))
    busy = runner.job is not None  # Read first: a job that ends meanwhile then causes a redraw.
    return runner, runner.run.branch(st.session_state.get("replay")), busy


def load_tools() -> None:
    """The first call imports LangChain, so it comes after the first paint."""
    follow_link()
    if names := st.session_state.pop("pick_tools", None):
        st.session_state.pop("lent_tools", None)
        session.change(
            tools=tuple(tool.spec for name in names if (tool := session.tools().get(name)))
        )
    for problem in () if shared_host() else catalog().problems[:3]:
        st.sidebar.warning(plain(f"{problem.where}: {say(problem.text)}"))
