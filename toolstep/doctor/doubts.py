"""Holding back the findings that may only reflect what is missing from a paste."""

from collections.abc import Iterator
from dataclasses import replace

from toolstep.core.findings import Finding
from toolstep.core.json import Json, as_list, dumps
from toolstep.core.text import Text
from toolstep.core.wire.format import Keys
from toolstep.doctor.paste import Paste
from toolstep.doctor.paste.literals import GAP

_GAPS = Text(
    "Parts of the request are cut off, abbreviated, computed or mistyped, so it cannot be cleared.",
    "请求中有内容被截断、省略、由代码计算或存在语法错误，因此无法断定它没有问题。",
)
_MESSAGES_ONLY = Text(
    "This has messages but no model, so the tools and the thinking switch may be missing too.",
    "这里有消息但没有 model，工具和思考模式开关可能也不在其中。",
)
_GET_THE_BODY = Text(
    "Paste the whole JSON body. toolstep proxy captures it from any app.",
    "请粘贴完整的 JSON 请求体。toolstep proxy 可以从任何应用捕获它。",
)
_HELD = Text(
    "The LangChain message holds the text, but the stock client does not send it.",
    "LangChain 消息里保存着这段文本，但原版客户端不会发送它。",
)
_SWITCHES = (GAP, "model", "thinking", "reasoning_effort", "enable_thinking", "reasoning")
_BY_POSITION = ("result-", "call-", "item-without-", "reasoning-alone")
"""Rules that judge one message by its neighbours, which a gap can hide."""


def certain(
    paste: Paste, request: Json, keys: Keys, findings: list[Finding], confirmed: set[str]
) -> Iterator[Finding]:
    """The findings, less those that may only reflect what is missing from the paste.

    The rules in `confirmed` are those of the pasted errors, which settle that doubt.
    """
    holed = set(_holes(request)) if paste.has_gaps else set()
    messages = as_list(request.get(keys.history))
    has_holes = f"/{keys.history}" in holed
    hidden = GAP in messages or not holed.isdisjoint(f"/{key}" for key in _SWITCHES)
    if paste.messages_only and keys.max_tokens not in request:
        holed.add(f"/{keys.max_tokens}")  # Messages requires it, and a bare history cannot show it.
    for finding in findings:
        unsure = hidden and finding.rule not in confirmed
        place = "/".join(finding.pointer.split("/")[:3])
        if finding.rule == "reasoning-missing":
            index = int(finding.pointer.split("/")[2])
            if index in paste.held_reasoning:
                finding = replace(finding, message=finding.message + _HELD)
            unsure = unsure or _lacks_parts(messages[index])
        elif place in holed or (has_holes and finding.rule.startswith(_BY_POSITION)):
            continue
        yield replace(finding, severity="warning") if unsure else finding


def _lacks_parts(item: Json) -> bool:
    """Whether a gap in a message could be hiding its reasoning."""
    content = item.get("content")
    return GAP in item or (GAP in as_list(content)) or (content == GAP and "tool_calls" not in item)


def _holes(request: Json) -> Iterator[str]:
    """Pointers to the fields, messages and tools that have a gap in them."""
    for key, value in request.items():
        if GAP in dumps(value):
            yield f"/{key}"
            yield from (f"/{key}/{n}" for n, v in enumerate(as_list(value)) if GAP in dumps(v))


def partial_paste(paste: Paste) -> Finding:
    lack = _GAPS if paste.has_gaps else _MESSAGES_ONLY
    return Finding("partial-paste", "warning", "", lack, _GET_THE_BODY)
