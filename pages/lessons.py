"""Learn tool calling from live experiments."""

import streamlit as st

from toolstep.ui.lessons.experiments import show_experiment
from toolstep.ui.lessons.frame import Frame
from toolstep.ui.lessons.place import current_place, show_contents, show_turners
from toolstep.ui.lessons.recap import show_recap
from toolstep.ui.provider import choose_provider

place = current_place()
show_contents(place)
with st.bottom, st.container(horizontal=True, vertical_alignment="center", wrap=False):
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    show_turners(place)
with st.sidebar:
    choose_provider()

frame = Frame.at(place, bar)
if experiment := place.experiment:
    show_experiment(experiment, frame)
else:
    show_recap(place.lesson, frame)
