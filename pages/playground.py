"""Step through the tool-calling loop."""

import streamlit as st

from toolstep.core.config import APP_FOLDER
from toolstep.ui import session
from toolstep.ui.css import pane
from toolstep.ui.playground.bar import show_bar
from toolstep.ui.playground.conversation import show_conversation
from toolstep.ui.playground.inspector import show_inspector
from toolstep.ui.playground.sidebar import show_sidebar
from toolstep.ui.playground.start import show_start
from toolstep.ui.playground.state import current_run, is_replaying, load_tools
from toolstep.ui.run_view.controls import follow
from toolstep.ui.run_view.transcript import is_reading_back
from toolstep.ui.startup import prepare_clients

if "launch" in st.query_params:  # The address that `toolstep debug` opens.
    st.switch_page(APP_FOLDER / "pages" / "debug.py", query_params=st.query_params.to_dict())

runner, branch, busy = current_run()
show_bar(runner, branch, busy=busy)
load_tools()
if session.draft().client != "exact":
    prepare_clients()

if runner is None:
    show_sidebar()
    with pane("start"):
        show_start()
else:
    live = not is_replaying()
    upcoming = branch.under(session.draft()) if live else branch
    left, right = st.columns(2)
    following = not is_reading_back(branch, "chat")
    # A new key makes a new pane, which forgets that the user had scrolled away from the end.
    with left.container(key=f"following-{following}"), pane("transcript", autoscroll=following):
        show_conversation(runner, branch, upcoming, busy=busy)
        arriving = st.empty()
    with right, pane("inspector"):
        show_inspector(runner.run, upcoming, with_next=live)
    show_sidebar()  # After the panes, since a click seldom changes it.
    if busy:
        follow(runner, arriving, branch.tip)
