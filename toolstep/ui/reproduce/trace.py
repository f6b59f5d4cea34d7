"""The field trace: one failing loop, with the reasoning followed through it."""

from typing import Any

import streamlit as st

from toolstep.core.wire import WIRES, Api
from toolstep.experiments.reasoning.fixes import IMPORT
from toolstep.experiments.reasoning.probes import TRACED, Probe
from toolstep.experiments.reasoning.results import Attempt, ProbeResult, ReasoningTrail
from toolstep.ui.blocks import show_diff, show_json
from toolstep.ui.i18n import say, t
from toolstep.ui.labels import label
from toolstep.ui.reproduce.source import open_result, panel_of, show_probes
from toolstep.ui.reproduce.verdicts import NOT_RUN, field_value, headline, meaning
from toolstep.ui.state import as_buttons, bind_field

_PLACES: dict[Api, tuple[str, str]] = {
    "chat": ("choices[0].message", "AIMessage.additional_kwargs"),
    "responses": ("output[0]", "AIMessage.content"),
    "messages": ("content[0]", "messages"),
}
"""Where the reasoning is in a reply, and where the client keeps it."""
_APPEND_WHOLE = 'messages.append({"role": "assistant", "content": response.content})'


def show_trace(key: str) -> None:
    """`key` names the panel, so that several pages can each hold one."""
    with st.container(horizontal=True):
        chosen = panel_of(key)
        formats = {api: wire.label for api, wire in WIRES.items()}
        _choose(t("Format to trace", "要跟踪的格式"), bind_field(chosen, "api", formats))
        key, probes = f"{key}-{chosen.api}", TRACED[chosen.api]
        names = {number: say(probe.name) for number, probe in enumerate(probes)}
        _choose(label("client"), bind_field(panel_of(key), "probe", names))
    probe = probes[panel_of(key).probe]
    result = show_probes(probes, key).get(probe)
    if result is None:
        st.caption(say(NOT_RUN))
        return
    alert = {"passed": st.success, "refused": st.error, "lucky": st.warning}
    alert.get(result.verdict, st.info)(f"{headline(result)} · {meaning(result)}")
    if trace := result.trace:
        _show_stations(trace, probe.api)
        if trace.lost_on and result.setup.profile.needs_reasoning_back:
            _show_answers(trace, probe)
    if st.button(t("Open in the playground", "在演练场中打开"), f"{key}-open"):
        open_result(result)
    if result.control:
        _show_control(result, result.control, key)


def _choose(title: str, binding: dict[str, Any]) -> None:
    st.segmented_control(title, required=True, label_visibility="collapsed", **as_buttons(binding))


def _show_stations(trace: ReasoningTrail, api: Api) -> None:
    keys, (received, kept) = WIRES[api].keys, _PLACES[api]
    keeper = t("Kept by LangChain", "存入 LangChain 消息")
    if api == "messages":
        keeper = t("Kept by the loop", "存入历史消息")
    stations = [
        (t("Received on the wire", "从网络收到"), received, trace.received),
        (keeper, kept, trace.kept),
        (t("Sent in request 2", "随第 2 个请求发出"), f"{keys.history}[{trace.index}]", trace.sent),
    ]
    lost_at = {"receipt": 2, "sending": 3, None: 0}[trace.lost_on]
    for number, column in enumerate(st.columns(3, border=True), 1):
        title, place, value = stations[number - 1]
        mark = ":red[:material/cancel:]" if value is None else ":green[:material/check_circle:]"
        lost = f" :red-badge[{t('lost here', '在这里丢失')}]" if number == lost_at else ""
        column.markdown(f"{mark} **{number}. {title}**{lost}  \n:gray[:small[`{place}`]]")
        column.text(f"{keys.reasoning}: {field_value(value, 40)}")


def _show_answers(trace: ReasoningTrail, probe: Probe) -> None:
    client, change = say(probe.name), _APPEND_WHOLE if probe.careless else IMPORT
    if trace.lost_on == "receipt":
        layer = t(
            f"{client} drops the field as it reads the reply, so your history never has it.",
            f"{client}。它在解析回复时就丢掉了该字段，历史消息里从来就没有它。",
        )
    else:
        layer = t(
            f"{client} keeps the field but leaves it out of the request, so your logs look right.",
            f"{client}。它保留了该字段，却没有写进请求，所以日志里看不出问题。",
        )
    message = f"`{WIRES[probe.api].keys.history}[{trace.index}]`"
    st.markdown(
        t(
            f"- **Which message:** {message}, the assistant's tool call, when it is sent back.\n"
            f"- **Which layer:** {layer}\n"
            "- **Why it seems random:** DeepSeek reportedly fills the field in while it remembers "
            "the call's id. The simulator can do the same.\n"
            f"- **What to change:** `{change}`",
            f"- **哪条消息**：{message}，即随工具结果一起回传的那条 assistant 消息。\n"
            f"- **哪一层**：{layer}\n"
            "- **为什么时有时无**：据报告，DeepSeek 还记得调用 id 时会自行补回该字段。"
            "模拟器也可以重现这一点。\n"
            f"- **怎么改**：`{change}`",
        )
    )


def _show_control(result: ProbeResult, control: Attempt, key: str) -> None:
    history = result.setup.wire.keys.history
    before, after = result.last.request[history], control.request[history]
    refused, resent = st.columns(2)
    with refused:
        st.markdown(t(f"**The refused request's {history}**", f"**被拒绝的请求中的 {history}**"))
        show_json(before, f"{key}-refused")
    with resent:
        status = f":{'green' if control.accepted else 'red'}[{control.status or '—'}]"
        st.markdown(
            t(f"**Sent again with the field: {status}**", f"**补回该字段后重发：{status}**")
        )
        show_diff(before, after, f"{key}-diff", context=40)
