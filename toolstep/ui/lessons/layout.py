"""The style of the Lessons page: its bar on a phone, and code as large as the window allows."""

from unicodedata import east_asian_width

import streamlit as st

_PAGE = """<style>
.st-key-lesson-bar > * { flex: none !important; }
.st-key-lesson-foot, .st-key-turners { justify-content: end; }
[role="tabpanel"] [data-testid="stHtml"] img { max-width: 34rem !important; } /* The diagram. */
.st-key-outputs pre { padding-block: 0.4rem; }
.st-key-outputs pre code { font-size: 1rem; }
@media (min-width: 641px) { .st-key-snippet pre { min-height: calc(100dvh - 21rem); } }
@media (max-width: 1100px) { .st-key-lesson-foot kbd { display: none; } }
@media (max-width: 640px) {
    .st-key-lesson-foot { flex-direction: column; align-items: stretch; gap: 0.5rem; }
    .st-key-lesson-foot > * { flex: none; width: 100%; }
    [class*="st-key-pane-"], [data-testid="stLayoutWrapper"]:has(> [class*="st-key-pane-"]) {
        height: auto !important; } }
</style>"""


def apply_layout() -> None:
    st.html(_PAGE)


def fit_code(code: str) -> None:
    """Enlarge the code in the container `snippet` until it fills the width or the height."""
    lines = code.splitlines() or [""]
    longest = max(sum(1 + (east_asian_width(c) in "WF") for c in line) for line in lines)
    # A character is 0.6 em wide and a line at least 1.35 em high. The rest is margins and numbers.
    by_width = f"(100cqw - 3rem) / {0.6 * longest + 3:.1f}"
    row = f"(100dvh - 22.5rem) / {len(lines)}"
    size = f"clamp(0.8rem, min({by_width}, {row} / 1.35), 1.6rem)"
    st.html(
        "<style>.st-key-snippet { container-type: inline-size; }"
        f".st-key-snippet pre code {{ font-size: {size};"
        f"line-height: clamp(1.35em, {row}, 1.9em); }}</style>"
    )
