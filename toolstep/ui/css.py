"""The few things that a theme cannot say: window-high panes, code colours, presenter mode."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolstep.ui.i18n import t
from toolstep.ui.query_params import from_address, keep_in_address
from toolstep.ui.state import state_of

_LAYOUT = """
[class*="st-key-pane-"], [data-testid="stLayoutWrapper"]:has(> [class*="st-key-pane-"]) {
    height: calc(100dvh - 13.2rem - var(--banner, 0rem)) !important; flex-basis: auto !important; }
.st-key-pane-run, [data-testid="stLayoutWrapper"]:has(> .st-key-pane-run) {
    height: calc(100dvh - 8rem) !important; }
[data-testid="stMainBlockContainer"], [data-testid="stBottomBlockContainer"] {
    padding-inline: 2rem; }
[data-testid="stBottomBlockContainer"] { padding-block: 0.5rem 1rem; }
[data-testid="stChatMessage"] { padding-block: 0.4rem; }
[data-testid="stChatMessage"] details [data-testid="stText"] {
    border-left: 3px solid #8886; padding-left: 0.7rem; margin-bottom: 0.3rem; opacity: 0.75; }
[data-testid="stChatMessage"] details [data-testid="stText"] * { font-size: 0.88rem; }
.token.comment, .token.punctuation, .token.unchanged {
    color: light-dark(#636c76, #9aa5a3) !important; }
[class*="st-key-setting-mode"] button { padding-inline: 0.4rem; }
.token.inserted, .token.string { color: light-dark(#15803d, #4ade80) !important; }
.token.property { color: light-dark(#1d4ed8, #7dd3fc) !important; }
[role="tab"][aria-selected="true"] p, [data-testid="stButtonGroup"] [data-selected] p {
    color: light-dark(#0f766e, #2dd4bf); }
[data-testid="stCaptionContainer"] { opacity: 0.75; }
[data-testid="stTextArea"] textarea { font-family: "Source Code Pro", monospace; }
[data-testid="stChatMessage"] [data-testid="stVerticalBlock"] { gap: 0.5rem; }
[data-testid="stStatusWidget"] { margin-right: 2.5rem; }
[data-testid="stStatusWidget"] button { display: none; } /* It stops the drawing, not the run. */
[data-testid="stChatMessage"] { container-type: inline-size; }
@container (max-width: 24rem) { [data-testid^="stChatMessageAvatar"] { display: none; } }
[data-testid="stLayoutWrapper"]:has(> .st-key-scripts) { display: none; }
[data-testid="stSidebarHeader"]::before { content: "toolstep"; font-size: 1.5rem; font-weight: 700;
    color: light-dark(#0f766e, #2dd4bf); }
.st-key-pane-start { gap: 0.8rem; }
[class*="st-key-tool-code-"] > div { flex: 1 1 25rem !important; min-width: 0 !important; }
[class*="st-key-tool-code-"] > div:last-child { flex-basis: 30rem !important; }
[class*="st-key-tool-code-"] pre { padding: 0.55rem 0.7rem; line-height: 1.1; }
[class*="st-key-tool-code-"] pre code { font-size: 0.8rem; line-height: 1.35; }
[data-testid="stChatMessage"] pre { padding-block: 0.55rem; }
/* A step's menu lies over the end of the line that follows it, which saves a row for each step. */
[class*="st-key-menu-"] { align-self: end; height: 0; margin-bottom: -0.5rem; z-index: 1;
    top: 0.15rem; }
.st-key-pane-transcript .stChatMessage :is(.stMarkdown, .stText) { padding-right: 1.6rem; }
.st-key-pane-inspector [role="tablist"] { flex-wrap: wrap; gap: 0 0.9rem; }
[class*="st-key-PlaygroundState-tab"] [role="tabpanel"] { padding: 0; } /* It is empty. */
.st-key-lab-result pre, .st-key-lab-result .stAlertContainer { padding: 0.4rem 0.7rem; }
.st-key-lab-result .stAlertContainer p { margin-bottom: 0.1rem; font-size: 0.9rem; }
.st-key-lab-result .stAlertContainer p:last-child { margin-bottom: 1rem; }
/* The bar keeps to two rows at any width, since the panes' height counts on that. */
.st-key-loop-bar { container: bar / inline-size; }
.st-key-loop-controls > div { flex: none !important; }
@container bar (max-width: 60rem) { kbd { display: none !important; } }
@container bar (max-width: 48rem) { [data-testid="stColumn"]:last-child { display: none; } }
@container bar (max-width: 34rem) { .st-key-loop-controls button { padding-inline: 0.5rem; }
    .st-key-loop-controls span:has(> [data-testid="stIconMaterial"]) { display: none; } }
@media (max-width: 640px) {
    [data-testid="stMainBlockContainer"], [data-testid="stBottomBlockContainer"] {
        padding-inline: 0.8rem; } }
[class*="st-key-partial-"] [data-testid="stCode"] button { display: none; }
button[data-copy] { padding: 0.1rem 0.6rem; border: 1px solid #8886; border-radius: 0.5rem;
    background: none; color: inherit; font-size: 0.88rem; }
button.copied::after { content: " ✓"; }
.st-key-presenter { position: fixed; top: 0.65rem; right: 4rem; z-index: 999999; }
"""
_PRESENTER = """
html { font-size: clamp(18px, 1.25vw, 26px) !important; }
[data-testid="stMainMenu"], button kbd, body:not(:has(.st-key-banner)) :is([class*="st-key-menu-"],
[data-testid="stSidebar"], [data-testid="stExpandSidebarButton"]) { display: none !important; }
"""
# Streamlit's own words cannot be translated, only covered.
_CHINESE = """
[data-testid="stFileUploaderDropzoneInstructions"], [data-testid="InputInstructions"] {
    display: none; }
[data-testid="stFileUploaderDropzone"] button p { font-size: 0; }
[data-testid="stFileUploaderDropzone"] button p::after { content: "选择文件"; font-size: 0.9rem; }
"""


@dataclass
class Presenter:
    on: bool = False


def pane(name: str, *, autoscroll: bool = False) -> DeltaGenerator:
    """A region that scrolls by itself, so that the controls and its neighbour stay in view."""
    return st.container(height=540, border=False, key=f"pane-{name}", autoscroll=autoscroll)


def apply_css() -> None:
    state = state_of(Presenter)
    presenting = state.on = state.on or from_address("present") == "1"
    keep_in_address(present="1" if presenting else None)
    st.html(f"<style>{_LAYOUT}{_PRESENTER * presenting}{t('', _CHINESE)}</style>")
    st.button(
        ":material/close_fullscreen:" if presenting else ":material/co_present:",
        help=t("Leave presenter mode", "退出演示模式")
        if presenting
        else t("Presenter mode", "演示模式"),
        key="presenter",
        type="tertiary",
        on_click=setattr,
        args=(state, "on", not presenting),
    )
