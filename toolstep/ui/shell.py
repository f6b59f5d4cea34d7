"""The script that Streamlit runs around every page: navigation and language."""

from contextlib import suppress

import streamlit as st

from toolstep.core.config import APP_FOLDER, shared_host
from toolstep.core.redact import learn_secrets
from toolstep.core.text import ToolstepError, language_of
from toolstep.ui.browser_tab import remember_tab, this_tab
from toolstep.ui.css import apply_css
from toolstep.ui.errors import errors_shown
from toolstep.ui.i18n import t
from toolstep.ui.lessons.banner import show_banner
from toolstep.ui.query_params import from_address, keep_in_address
from toolstep.ui.state import as_buttons, bind_field

learn_secrets()
tab = this_tab()
tab.language = language_of(from_address("lang") or tab.language)

PAGES = {
    "playground": (t("Playground", "演练场"), "play_circle"),
    "debug": (t("Debug", "调试"), "bug_report"),
    "schema_lab": (t("Schema lab", "Schema 实验室"), "data_object"),
    "doctor": (t("Doctor", "诊断"), "stethoscope"),
    "compare": (t("Compare", "对比评测"), "compare_arrows"),
    "lessons": (t("Lessons", "课程"), "school"),
    "runs": (t("Runs", "运行记录"), "history"),
}

is_shared = False
with suppress(ToolstepError):  # The page names what is wrong with `.env`.
    is_shared = bool(shared_host())

# A Material icon here would be fetched from a CDN.
st.set_page_config("toolstep", "🛠️", layout="wide", initial_sidebar_state=300)
page = st.navigation(
    [
        st.Page(
            APP_FOLDER / "pages" / f"{name}.py",
            title=title,
            icon=f":material/{icon}:",
            visibility="hidden" if name == "debug" and is_shared else "visible",
        )
        for name, (title, icon) in PAGES.items()
    ],
    position="top",
)
remember_tab(page.url_path)
in_lessons = page.url_path == "lessons"
# A lesson's address goes on slides, and opens in other people's browsers.
named = in_lessons or tab.language != language_of(st.context.locale)
keep_in_address(lang=tab.language if named else None)
apply_css()
st.sidebar.segmented_control(
    "Language · 语言",
    required=True,
    size="small",
    label_visibility="collapsed",
    **as_buttons(bind_field(tab, "language", {"en": "English", "zh": "中文"})),
)
with errors_shown():
    if not in_lessons:
        show_banner()
    page.run()
