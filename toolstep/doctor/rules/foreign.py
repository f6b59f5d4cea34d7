"""Rules on pieces of a request that were written for another format, or for an SDK."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any

from toolstep.core.json import Json, as_list, as_object, dumps, parsed
from toolstep.core.patch import Path, drop, found_at, put
from toolstep.core.text import Text
from toolstep.core.wire import WIRES, ToolView, WireFormat
from toolstep.doctor.rule import CheckedRequest, Violation, fix, renamed, replaced, rule, without

_SNAKE_KEYS = {
    *("tool_calls", "tool_call_id", "reasoning_content", "call_id", "tool_use_id", "input_schema"),
    *("tool_choice", "max_tokens", "max_output_tokens", "previous_response_id", "response_format"),
}
_LABELS = {"type", "role", "status", "index", "signature"}
"""Keys whose values mean something only in their own format."""
_CHAT_FIELDS = (
    "response_format",
    "n",
    "seed",
    "extra_body",
    "frequency_penalty",
    "presence_penalty",
)
_FOREIGN_FIELDS: dict[str, dict[str, Path]] = {
    "responses": {
        "messages": ("input",),
        "system": ("instructions",),
        "max_tokens": ("max_output_tokens",),
        "max_completion_tokens": ("max_output_tokens",),
        "reasoning_effort": ("reasoning", "effort"),
        **dict.fromkeys((*_CHAT_FIELDS, "thinking", "stop"), ()),
    },
    "messages": {
        "max_completion_tokens": ("max_tokens",),
        "reasoning_effort": ("output_config", "effort"),
        "stop": ("stop_sequences",),
        **dict.fromkeys((*_CHAT_FIELDS, "parallel_tool_calls", "stream_options", "user"), ()),
    },
}
"""For each format, other formats' fields, and where it keeps the same value if it has a place."""


@rule(
    Text("A key is in camelCase, so it is not read.", "键名写成了驼峰式，因此不会被读取。"),
    Text(
        "An SDK's objects were probably sent without being converted. The API's keys are in "
        "snake_case.",
        "多半是 SDK 的对象未经转换就发了出去。API 的键名使用下划线写法。",
    ),
)
def key_misspelled(request: CheckedRequest) -> Iterator[Violation]:
    tools = enumerate(map(as_object, as_list(request.body.get("tools"))))
    holders = [((), request.body), *request.items, *((("tools", n), tool) for n, tool in tools)]
    blocks = request.parts if request.wire.api == "messages" else []
    for at, holder in holders + blocks:
        for key in filterfalse(str.islower, holder):
            meant = re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower()
            if meant in _SNAKE_KEYS and meant not in holder:
                mend = renamed(meant, drop((*at, key)), put((*at, meant), holder[key]))
                detail = Text(f"{key} must be {meant}.", f"{key} 应为 {meant}。")
                yield Violation((*at, key), mend, {}, detail)


@rule(
    Text("This was written for another wire format.", "这一项是按另一种格式写的。"),
    Text(
        "Code or history was carried over from another API. Write it in the request's own format.",
        "代码或历史记录来自另一种 API。请按这个请求自身的格式来写。",
    ),
)
def wrong_format(request: CheckedRequest) -> Iterator[Violation]:
    own = request.wire
    for path, item in request.items:
        source = _format_of(item)
        if source and source is not own and _has_call(source, item) and not _has_call(own, item):
            views = source.read([item])
            written = own.conversation("", map(own.write, views))[own.keys.history]
            invents = request.profile.signs_reasoning and any(m.reasoning for m in views)
            yield _converted(request, path, source, [] if invents else written)
    for tool in request.view.tools:
        sent = found_at(request.body, tool.path[:2])
        fullest = max([own, *WIRES.values()], key=lambda wire: _fullness(wire, sent))
        if fullest is not own:
            plain = sent.get("type") in (None, "function", "custom")
            fields = zip(fullest.read_tool(sent), tool, strict=True)
            whole = ToolView._make(ours if theirs is None else theirs for theirs, ours in fields)
            written = [own.write_tool(whole)] if plain else []
            yield _converted(request, tool.path[:2], fullest, written)


def _format_of(item: Json) -> WireFormat | None:
    """The format whose calls or results an item looks like. It spares reading it in all three."""
    if item.get("tool_calls") or "tool_call_id" in item:
        return WIRES["chat"]
    if "call_id" in item or item.get("type") == "function_call":
        return WIRES["responses"]
    return WIRES["messages"] if isinstance(item.get("content"), list) else None


def _has_call(wire: WireFormat, item: Json) -> bool:
    """Whether a format finds a tool call or a tool result in an item."""
    return any(message.calls or message.call_id for message in wire.read([item]))


def _fullness(wire: WireFormat, tool: object) -> int:
    """0 if a format finds no name in a tool, 1 if it does, and 2 if it finds a schema too."""
    view = wire.read_tool(tool)
    return isinstance(view.name, str) * (1 + isinstance(view.parameters, dict))


def _converted(
    request: CheckedRequest, path: Path, source: WireFormat, written: list[Json]
) -> Violation:
    """Report a piece in the format `source`. Its fix is `written`, unless that loses a value."""
    sent, label = found_at(request.body, path), request.wire.label
    if source.api == "responses":  # There, `id` names the stored item.
        sent = sent | {"id": None}
    whole = written and set(_values(sent)) <= set(_values(written))
    mend = fix(f"Converted it to {label}.", f"已转换为 {label} 格式。", *replaced(path, written))
    detail = Text(
        f"It is in {source.label}, and the request is in {label}.",
        f"它是 {source.label} 格式，而请求是 {label} 格式。",
    )
    return Violation(path, mend if whole else None, {}, detail)


def _values(node: Any) -> Iterator[str]:
    """The values that are set in some JSON. Arguments count as the object that they spell."""
    if isinstance(node, dict):
        for key in node.keys() - _LABELS:
            spelled = key == "arguments" and isinstance(node[key], str)
            yield from _values(parsed(node[key]) if spelled else node[key])
    elif isinstance(node, list):
        for each in node:
            yield from _values(each)
    elif node:
        yield dumps(node)


@rule(
    Text("This format has no such field.", "这种格式没有这个字段。"),
    Text(
        "It belongs to another format, an SDK or a stream's events. Leave it out.",
        "它属于另一种格式、SDK 或流式事件，请不要发送。",
    ),
)
def field_foreign(request: CheckedRequest) -> Iterator[Violation]:
    for field, place in _FOREIGN_FIELDS.get(request.wire.api, {}).items():
        if field not in request.body:
            continue
        mend, value, name = without(field), request.body[field], ".".join(map(str, place))
        if place and found_at(request.body, place) is None:
            top, *inner = map(str, place)
            value = as_object(request.body.get(top)) | {inner[0]: value} if inner else value
            mend = fix(f"Moved it to {name}.", f"移到了 {name}。", *mend.edits, put((top,), value))
        detail = Text(f"Here it is {name}.", f"这里应为 {name}。") if place else None
        yield Violation((field,), mend, {"field": field}, detail)
