"""Compare setups side by side, and measure which tool the model picks."""

import streamlit as st

from toolstep.ui.compare.comparing import show_comparing
from toolstep.ui.compare.evaluating import show_evaluating
from toolstep.ui.compare.state import CompareState, EvaluateState
from toolstep.ui.i18n import t
from toolstep.ui.provider import choose_format, choose_provider
from toolstep.ui.query_params import from_address, keep_in_address, left_address
from toolstep.ui.state import as_buttons, bind_field, state_of

views = {"compare": t("Compare", "并排对比"), "evaluate": t("Evaluate", "批量评测")}
state = state_of(CompareState)
if (linked := from_address("view")) in views:
    state.view = linked
elif left_address("view"):
    state.view = "compare"
with st.container(horizontal=True, vertical_alignment="center"):
    st.segmented_control(
        t("View", "视图"),
        required=True,
        label_visibility="collapsed",
        **as_buttons(bind_field(state, "view", views)),
    )
    st.markdown(
        t(
            "Give several setups the same question, side by side.",
            "用同一个问题，并排对比几组设置。",
        )
        if state.view == "compare"
        else t(
            "Ask many questions many times, and see which tool the model picks. No tool runs.",
            "对一批问题反复提问，统计模型选择了哪个工具。不会执行任何工具。",
        )
    )
keep_in_address(view=None if state.view == "compare" else state.view)
with st.sidebar:
    choose_provider()
    choose_format()
if state.view == "compare":
    show_comparing(state)
else:
    show_evaluating(state_of(EvaluateState))
