import streamlit as st

from toolstep.ui.schema_lab.bench import rules_sidebar, workbench
from toolstep.ui.schema_lab.own_tools import own_tools
from toolstep.ui.words import t

rules = rules_sidebar()
titles = [t("Schema lab", "Schema 实验室"), t("My tools", "我的工具")]
lab, mine = st.tabs(titles, key="lab_tab", on_change="rerun")
with lab:
    workbench(rules)
with mine:
    own_tools(rules)
