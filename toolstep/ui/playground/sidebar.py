"""The settings. Each widget shows the draft setup and changes it; none changes another."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

import streamlit as st

from toolstep.core.branch import Branch
from toolstep.core.config import shared_host
from toolstep.core.labels import CLIENT_NAMES, FAULTS
from toolstep.core.setup import RECOVERY_PROMPT, Client, Fault, FaultKind
from toolstep.core.steps import Settings
from toolstep.core.text import ToolstepError
from toolstep.core.wire.view import CHOICE_MODES
from toolstep.engine.advice import forecast
from toolstep.engine.edits import question
from toolstep.ui import session
from toolstep.ui.catalog import catalog, load_again_button
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.labels import label, value_of
from toolstep.ui.playground.schemas import tool_behind
from toolstep.ui.playground.state import PlaygroundState
from toolstep.ui.provider import bind_setting, choose_format, choose_provider, choose_thinking
from toolstep.ui.state import as_buttons, bind, state_of
from toolstep.ui.tabs import bound_expander


def show_sidebar() -> None:
    with st.sidebar:
        if not shared_host():
            _report_loading()
        choose_provider()
        choose_format()
        _warn_of_client()
        choose_thinking(session.draft(), "thinking", _set_thinking)
        _choose_tool_choice()
        _warn_of_conflict()
        _choose_tools()
        state = state_of(PlaygroundState)
        more = bound_expander(state, "more_open", t("More settings", "更多设置"))
        if more.open:
            with more:
                _more_settings()
        failures = bound_expander(
            state, "failures_open", t("Failures and protection", "故障与防护")
        )
        if failures.open:
            with failures:
                _faults()
                _protection()


def _report_loading() -> None:
    loaded = catalog()
    for problem in loaded.problems[:3]:
        st.warning(plain(f"{problem.where}: {say(problem.text)}"))
    if loaded.problems:
        load_again_button("sidebar")
    for spec in session.draft().tools:
        if (tool := loaded.tools.get(spec.name)) and tool.needs:
            st.warning(plain(say(tool.needs)))
    for left_out in loaded.left_out:
        st.caption(plain(f"{Path(left_out.file).name}: {say(left_out.text)}"))


def _warn_of_client() -> None:
    try:
        session.draft().check_client()
    except ToolstepError as error:
        st.warning(plain(say(error.text)))
        fix = t("Use the exact client", "改用 exact 客户端")
        st.button(fix, on_click=session.change, kwargs={"client": "exact"}, size="small")


def _set_thinking(thinking: object) -> None:
    """An effort is sent only with the switch, so it goes when the switch does."""
    session.change(thinking=thinking, effort="" if thinking == "auto" else session.draft().effort)


def _choose_tool_choice() -> None:
    setup = session.draft()
    names = [tool.name for tool in setup.tools]
    choice = {"any": "required"}.get(setup.tool_choice or "", setup.tool_choice)
    mode = choice if choice in (*CHOICE_MODES, None) else "named"

    def set_mode(mode: str) -> None:
        session.change(tool_choice=next(iter(names), "auto") if mode == "named" else mode)

    modes = {mode: mode for mode in CHOICE_MODES} | {"named": t("named", "指定")}
    st.segmented_control(
        "tool_choice",
        required=True,
        width="stretch",
        size="small",
        **as_buttons(bind("setting-mode", mode, set_mode, modes)),
    )
    if mode != "auto" and not names:
        st.caption(t("Pick a tool: with none, this has no effect.", "未选择工具时，此项不起作用。"))
    if choice and mode == "named":
        st.selectbox(
            t("The tool to force", "强制调用的工具"),
            **bind_setting("tool_choice", [*names, choice]),
        )
    if setup.forces_a_call:
        about = t(
            "Otherwise one iteration of each turn is forced, so that the model can answer.",
            "否则每次提问只强制一轮，模型随后才能作答。",
        )
        st.toggle(label("keep_forcing"), help=about, **bind_setting("keep_forcing"))


def _warn_of_conflict() -> None:
    """Ask the doctor about a first request with these settings."""
    setup = session.draft()
    if not setup.forces_a_call:
        return
    first = Branch([Settings(setup=replace(setup, client="exact")), question("?")])
    for finding in forecast(first):
        if finding.pointer.startswith("/tool_choice"):
            st.warning(plain(say(finding.message)))
            with st.container(horizontal=True):
                if finding.rule == "forced-choice-thinking":
                    fix = t("Turn thinking off", "关闭思考模式")
                    st.button(
                        fix, on_click=session.change, kwargs={"thinking": False}, size="small"
                    )
                fix = t("Use auto", "改用 auto")
                st.button(
                    fix, on_click=session.change, kwargs={"tool_choice": "auto"}, size="small"
                )
            return


def _choose_tools() -> None:
    picked = {tool.name: tool for tool in session.draft().tools}
    specs = {name: tool.spec for name, tool in session.tools().items()} | picked

    def pick(names: list[str]) -> None:
        session.change(tools=tuple(specs[name] for name in names if name in specs))

    st.multiselect(
        label("tools"),
        placeholder=t("Search tools", "搜索工具"),
        **bind("tools", list(picked), pick, list(specs)),
    )
    kit = session.kit()
    manual = [spec for spec in kit.setup.tools if spec.manual]
    if gone := ", ".join(spec.name for spec in manual if not tool_behind(spec, kit)):
        note = t(
            f"This run offers {gone}, whose code is not here, so you type the results.",
            f"这次运行用到 {gone}，但本地没有它的代码，返回值由你填写。",
        )
        st.warning(plain(note))


def _more_settings() -> None:
    setup = session.draft()
    clients = {client: say(CLIENT_NAMES[client]) for client in get_args(Client)}
    st.selectbox(label("client"), **bind_setting("client", clients))
    if setup.profile.efforts:
        default = t("The provider's default", "服务商默认")
        efforts = {
            effort: effort or default for effort in ("", *setup.profile.efforts, setup.effort)
        }
        st.selectbox(label("effort"), disabled=not setup.thinks, **bind_setting("effort", efforts))
    st.text_area(label("system"), **bind_setting("system"))
    st.toggle(
        label("stream"), **bind("stream", bool(setup.stream), lambda on: session.change(stream=on))
    )
    st.number_input(label("max_iterations"), min_value=1, **bind_setting("max_iterations"))
    if setup.extra:
        st.caption(plain(f"{label('extra')}: {value_of(setup, 'extra')}"))
    if setup.simulated:
        about = t(
            "The hosted API often does, which hides a missing reasoning_content.",
            "线上 API 经常如此，这会掩盖 reasoning_content 缺失的问题。",
        )
        st.toggle(label("remember_ids"), help=about, **bind_setting("remember_ids"))


def _faults() -> None:
    faults = session.draft().simulation.faults
    kinds, times = [fault.kind for fault in faults], faults[0].times if faults else 1

    def inject(kinds: list[FaultKind], times: int) -> None:
        session.change(faults=tuple(Fault(kind, times) for kind in kinds))

    names = {kind: say(text) for kind, text in FAULTS.items()}
    st.multiselect(
        label("faults"),
        placeholder=t("None", "无"),
        **bind("faults", kinds, lambda chosen: inject(chosen, times), names),
    )
    if faults:
        about = t("On the first N attempts of each turn", "每次提问后的前 N 次尝试")
        st.number_input(about, min_value=1, **bind("times", times, lambda n: inject(kinds, n)))


def _protection() -> None:
    st.toggle(f"① {label('errors_to_model')}", **bind_setting("errors_to_model"))
    about = t(
        "The system prompt gains:", "在系统提示词后追加一段英文，要求出错时重试一次、不得编造："
    )
    about += f" {RECOVERY_PROMPT}"
    st.toggle(f"② {label('recovery_prompt')}", help=about, **bind_setting("recovery_prompt"))
    st.number_input(
        f"③ {label('provider_retries')}", min_value=0, **bind_setting("provider_retries")
    )
    about = t("Off by default: a tool can have side effects.", "默认关闭，因为工具可能有副作用。")
    st.number_input(
        f"③ {label('tool_retries')}", min_value=0, help=about, **bind_setting("tool_retries")
    )
    st.number_input(
        label("tool_timeout"), min_value=0.1, step=5.0, format="%g", **bind_setting("tool_timeout")
    )
