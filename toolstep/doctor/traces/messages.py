"""Messages as tracers write them: LangChain's, a provider's own, or OpenTelemetry's parts."""

from collections.abc import Iterator
from typing import Any

from toolstep.core.json import Json, as_list, as_object, as_text, dumps, parsed
from toolstep.core.patch import found_at
from toolstep.core.wire import CHAT, MessageView, ToolCall, WireFormat
from toolstep.core.wire.format import text_of, without
from toolstep.doctor.paste.langchain import ROLES, fields_of, items_in_blocks, wire_of_blocks

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
_KEPT = ("tool_calls", "invalid_tool_calls", "additional_kwargs", "tool_call_id")
_CALLS = ("tool_call", "tool_use", "function_call")
_RESULTS = ("tool_call_response", "tool_result")
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking")


def decoded(value: object) -> Any:
    """Tracers often store JSON as a string."""
    return parsed(value) if isinstance(value, str) and value.lstrip()[:1] in ("{", "[") else value


def first(fields: Json, *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def flattened(entry: object) -> Json:
    """A message with a role, also where it was one of LangChain's."""
    message = {"role": "user", "content": entry} if isinstance(entry, str) else as_object(entry)
    if fields := fields_of(entry):
        kept = {key: fields[key] for key in _KEPT if fields.get(key)}
        message = {"role": ROLES[fields["type"]], "content": fields["content"]}
        message |= kept
    # Only a reply's are sent. Converting a question for their sake would turn its images to text.
    return without(message, "additional_kwargs") if message.get("role") == "user" else message


def items_of(message: Json, wire: WireFormat) -> list[Json]:
    """A message in a wire format. One that is in that format already stays as it is."""
    calls = as_list(message.get("tool_calls"))
    is_reply = message.get("role") == "assistant"
    if is_reply and wire is not CHAT and wire_of_blocks([message]) is wire:
        return items_in_blocks(message, wire)
    foreign = (
        message.keys() & {"parts", "additional_kwargs", "invalid_tool_calls"}
        or as_text(message.get("role")) in _ROLES
        or not isinstance(message.get("content"), str | list | None)
        or not all(isinstance(found_at(c, CHAT.keys.call_arguments), str) for c in calls)
        or (wire is not CHAT and (calls or message.get("role") == "tool"))
    )
    return [i for view in views_of(message) for i in wire.write(view)] if foreign else [message]


def views_of(message: Json) -> Iterator[MessageView]:
    """The message, after any tool results that it holds as parts."""
    role, content = as_text(message.get("role")), first(message, "parts", "content")
    parts = [part for part in as_list(content) if "type" in as_object(part)]
    for part in (results := [part for part in parts if part["type"] in _RESULTS]):
        result = first(part, "response", "result", "content")
        yield MessageView(
            "tool", as_text(result), call_id=as_text(first(part, "tool_use_id", "id"))
        )
    said = [part for part in parts if part["type"] not in _CALLS + _RESULTS + _THOUGHTS]
    if results and not said:
        return
    extra = as_object(message.get("additional_kwargs"))
    calls = (
        as_list(message.get("tool_calls")) + as_list(message.get("invalid_tool_calls"))
        or as_list(extra.get("tool_calls"))
        or [part for part in parts if part["type"] in _CALLS]
    )
    thoughts = [_text(part) for part in parts if part["type"] in _THOUGHTS]
    held = first(extra | message, "reasoning_content", "reasoning")
    texts = (_text(part) or ("" if part["type"] == "text" else dumps(part)) for part in said)
    yield MessageView(
        _ROLES.get(role, role),
        "".join(texts) if parts or content == [] else as_text(content),
        tuple(_call(as_object(call)) for call in calls),
        held if isinstance(held, str) else "".join(thoughts) if thoughts else None,
        call_id=as_text(message.get("tool_call_id")),
    )


def _text(part: Json) -> str:
    return text_of(first(part, "text", "content", "thinking", "reasoning", "summary"))


def _call(call: Json) -> ToolCall:
    function = as_object(call.get("function")) or call
    arguments = first(function, "arguments", "args", "input")
    return ToolCall(
        as_text(first(call, "call_id", "id")),
        as_text(function.get("name")),
        "{}" if arguments is None else as_text(arguments),
    )
