"""The Chat Completions format. Each message is one item."""

import time
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import uuid4

from toolstep.core.json import Json, as_list, as_object, as_text
from toolstep.core.patch import Edit, Path, found_at, insert, put
from toolstep.core.wire.format import Ending, Keys, WireFormat, event, text_of, tokens, without
from toolstep.core.wire.reader import ReplyReader, append, joined
from toolstep.core.wire.view import CHOICE_MODES, MessageView, ToolCall, ToolView, Usage

_OWN_KEYS = {"tool_calls", "tool_call_id", "function", "reasoning_content", "stream_options"}
# Streams send these in pieces. Any other string, such as an id, comes whole and may be repeated.
_PIECEWISE = frozenset(
    {"content", "reasoning_content", "reasoning", "refusal", "arguments", "text", "summary"}
)


class ChatCompletions(WireFormat):
    api = "chat"
    label = "Chat Completions"
    path = "/chat/completions"
    keys = Keys(
        history="messages",
        reasoning="reasoning_content",
        max_tokens="max_tokens",
        output_format=("response_format",),
        tool_definition=("function",),
        tool_parameters="parameters",
        choice_name=("function", "name"),
        call_id=("id",),
        call_name=("function", "name"),
        call_arguments=("function", "arguments"),
        result_id=("tool_call_id",),
    )
    cut_offs = frozenset({"length", "content_filter"})

    def marks(self, request: Json) -> int:
        entries = as_list(request.get("messages")) + as_list(request.get("tools"))
        keys = request.keys() | {key for entry in entries for key in as_object(entry)}
        return len(keys & _OWN_KEYS)

    def read(self, items: list[Any], at: Path = (), start: int = 0) -> list[MessageView]:
        return [_read(as_object(item), (*at, index)) for index, item in enumerate(items, start)]

    def split(self, request: Json) -> tuple[str, list[list[Json]]]:
        messages = [[as_object(message)] for message in as_list(request.get("messages"))]
        system = as_text(messages[0][0].get("content")) if messages else ""
        # Only a plain opening prompt is a setting. Any other stays a message, as it was sent.
        if system and messages[0] == self.write(MessageView("system", system)):
            return system, messages[1:]
        return "", messages

    def reader(self) -> ReplyReader:
        return _Reader()

    def write(self, message: MessageView) -> list[Json]:
        if message.role == "tool":
            return [self.write_result(message.call_id, message.text)]
        item: Json = {"role": message.role, "content": message.text}
        if message.reasoning is not None:
            item["reasoning_content"] = message.reasoning
        if message.calls:
            item["tool_calls"] = list(map(write_call, message.calls))
        return [item]

    def write_result(self, call_id: str, text: str) -> Json:
        return {"role": "tool", "tool_call_id": call_id, "content": text}

    def conversation(self, system: str, messages: Iterable[list[Json]]) -> Json:
        opening = self.write(MessageView("system", system)) if system else []
        return {"messages": opening + [item for items in messages for item in items]}

    def write_tool(self, tool: ToolView) -> Json:
        return {"type": "function", "function": self.definition(tool)}

    def write_choice(self, choice: str) -> str | Json:
        return choice if choice in CHOICE_MODES else self.write_tool(ToolView(choice))

    def streaming(self, on: bool) -> Json:
        return {"stream": on} | ({"stream_options": {"include_usage": True}} if on else {})

    def reworded(self, items: list[Json], text: str) -> list[Json]:
        return [items[0] | {"content": text}]

    def unsigned(self, items: list[Json]) -> list[Json]:
        # OpenRouter signs in `reasoning_details`, and Gemini in `extra_content`.
        item = without(items[0], "extra_content")
        if item.get("reasoning_details"):
            item = without(item, "reasoning_details", "reasoning", "reasoning_content")
        if calls := as_list(item.get("tool_calls")):
            item["tool_calls"] = [without(as_object(call), "extra_content") for call in calls]
        return [item]

    def put_reasoning(self, message: MessageView, text: str) -> list[Edit]:
        return [put((*message.path, "reasoning_content"), text)]

    def put_results(self, after: MessageView, results: list[Json]) -> list[Edit]:
        return [insert(("messages", after.position + 1), result) for result in results]

    def put_instruction(self, request: Json, text: str) -> list[Edit]:
        return [insert(("messages", 0), *self.write(MessageView("system", text)))]

    def response(self, model: str, message: MessageView, ending: Ending, usage: Usage) -> Json:
        (item,) = self.write(message)
        for index, call in enumerate(item.get("tool_calls", ())):
            item["tool_calls"][index] = {"index": index} | call
        counts = {
            "prompt_tokens": usage.prompt,
            "completion_tokens": usage.completion,
            "total_tokens": usage.total,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
            "prompt_cache_hit_tokens": usage.cached,
            "prompt_cache_miss_tokens": usage.prompt - usage.cached,
        }
        if message.reasoning is not None:
            counts["completion_tokens_details"] = {"reasoning_tokens": usage.reasoning}
        head = {"id": str(uuid4()), "object": "chat.completion", "created": int(time.time())}
        return head | {"model": model, "choices": _choices(ending, message=item), "usage": counts}

    def events(self, response: Json) -> Iterator[bytes]:
        """Yield the chunks in DeepSeek's order, with the usage in the one that has the finish."""
        head, (choice,) = response | {"object": "chat.completion.chunk"}, response["choices"]
        message = self.message([choice["message"]])
        thought: Json = {} if message.reasoning is None else {"reasoning_content": None}
        for delta in _deltas(message, thought):
            yield event(head | {"choices": _choices(None, delta=delta), "usage": None})
        last = _choices(choice["finish_reason"], delta={"content": ""} | thought)
        yield event(head | {"choices": last})
        yield b"data: [DONE]\n\n"


def _read(item: Json, path: Path) -> MessageView:
    role, text = as_text(item.get("role")), text_of(item.get("content"))
    if role != "assistant":
        return MessageView(role, text, call_id=as_text(item.get("tool_call_id")), paths=(path,))
    calls = tuple(map(_read_call, as_list(item.get("tool_calls"))))
    return MessageView(
        role,
        text,
        calls,
        _reasoning(item),
        reasoning_in_place=item.get("reasoning_content") is not None,
        paths=(path,),
        call_paths=tuple([(*path, "tool_calls", index) for index in range(len(calls))]),
    )


def _reasoning(item: Json) -> str | None:
    """Return the reasoning, under either of its names, or nested as LangChain dumps it."""
    for holder in (item, as_object(item.get("additional_kwargs"))):
        for key in ("reasoning_content", "reasoning"):
            if isinstance(text := holder.get(key), str):
                return text
    return None


def _read_call(call: object) -> ToolCall:
    function = as_object(as_object(call).get("function"))
    name, arguments = as_text(function.get("name")), as_text(function.get("arguments"))
    return ToolCall(as_text(as_object(call).get("id")), name, arguments)


def write_call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function}


def _choices(finish_reason: str | None, **part: Json) -> list[Json]:
    return [{"index": 0, **part, "logprobs": None, "finish_reason": finish_reason}]


def _deltas(message: MessageView, thought: Json) -> Iterator[Json]:
    if message.reasoning is None:
        yield {"role": "assistant", "content": ""}
    else:
        yield {"role": "assistant", "content": None, "reasoning_content": ""}
        yield from ({"content": None, "reasoning_content": t} for t in tokens(message.reasoning))
    yield from ({"content": token} | thought for token in tokens(message.text))
    for index, call in enumerate(message.calls):
        yield {"tool_calls": [{"index": index} | write_call(ToolCall(call.id, call.name, ""))]}
        for token in tokens(call.arguments):
            yield {"tool_calls": [{"index": index, "function": {"arguments": token}}]}


def _usage(counts: Json) -> Usage:
    usage = Usage.of(
        counts.get("prompt_tokens"),
        counts.get("completion_tokens"),
        counts.get("prompt_cache_hit_tokens")
        or found_at(counts, ("prompt_tokens_details", "cached_tokens")),
        found_at(counts, ("completion_tokens_details", "reasoning_tokens")),
    )
    # Gemini counts its thinking in the total alone.
    unlisted = (
        max(Usage.of(counts.get("total_tokens")).total - usage.total, 0) if usage.prompt else 0
    )
    return Usage(
        usage.prompt, usage.completion + unlisted, usage.cached, usage.reasoning or unlisted
    )


class _Reader(ReplyReader):
    """Keeps every field of each choice's message. The first choice is the reply."""

    ends_at_done = True

    def __init__(self) -> None:
        super().__init__()
        self._messages: dict[int, Json] = {}
        self._finished: set[int] = set()

    def take(self, event: Json) -> None:
        choice: Json = {}
        for index, choice in enumerate(map(as_object, as_list(event.get("choices")))):
            if error := choice.get("error"):
                self.take_error(error)
            if self.streamed:
                index = choice["index"] if isinstance(choice.get("index"), int) else index
                _merge(self._messages.setdefault(index, {}), as_object(choice.get("delta")))
            else:
                self._messages[index] = as_object(choice.get("message"))
            if reason := choice.get("finish_reason"):
                self._finished.add(index)
                self.finish_reason = self.finish_reason if index else as_text(joined(reason))
        if usage := as_object(event.get("usage") or choice.get("usage")):
            self.usage = _usage(usage)

    def so_far(self) -> list[Json]:
        message = self._messages.get(0, {})
        return [_tidy(joined(message))] if message or self.finish_reason else []

    def choices(self) -> list[list[Json]]:
        return [[_tidy(joined(message))] for message in self._messages.values() if message]

    @property
    def finished_choices(self) -> int:
        return len(self._finished)

    @property
    def finished(self) -> bool:
        return 0 < len(self._finished) == len(self._messages)


def _merge(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        if key in _PIECEWISE and isinstance(value, str):
            append(whole, key, value)
        elif value is None:
            continue
        elif key == "arguments" and value:  # An object comes whole, and its keys are the tool's.
            whole[key] = value
        elif key == "name" and isinstance(value, str):  # Some servers repeat it, others split it.
            held = as_text(joined(whole.get(key)))
            whole[key] = value if value.startswith(held) else held + value
        elif isinstance(value, dict):
            whole[key] = as_object(whole.get(key))
            _merge(whole[key], value)
        elif key in {"tool_calls", "reasoning_details"} and isinstance(value, list):
            whole[key] = as_list(whole.get(key))
            for part in map(as_object, value):
                _merge(_continued(whole[key], part), part)
        elif key == "content" and isinstance(value, list):  # Mistral sends some text as parts.
            append(whole, key, "".join(as_text(as_object(part).get("text")) for part in value))
        elif not whole.get(key):
            whole[key] = value


def _continued(items: list[Json], part: Json) -> Json:
    """The call or reasoning block that `part` continues, or a new one."""
    index = part.get("index")
    item = next((item for item in reversed(items) if index in (None, item.get("index"))), None)
    if item is None or _starts_another(part, item):
        items.append(item := {})
    return item


def _starts_another(part: Json, item: Json) -> bool:
    """Some providers give every call the same index, or none, so the id or a name must tell."""
    if part.get("index") is None and not part.get("id") and found_at(part, ("function", "name")):
        return True
    return any(part.get(key) and item.get(key) and part[key] != item[key] for key in ("id", "type"))


def _tidy(message: Json) -> Json:
    """Give the message the shape that a request needs, changing nothing that was said."""
    message = {"role": None, "content": None} | message
    # Relays send null or "". A reply in another role would never count toward the cap.
    message["role"] = "assistant"
    calls = [call for call in as_list(message.pop("tool_calls", None)) if isinstance(call, dict)]
    for call in calls:
        call.setdefault("type", "function")
        call["id"] = as_text(call.get("id"))
        function = call["function"] = as_object(call.get("function"))
        function["arguments"] = as_text(function.get("arguments"))
    if calls:
        message["tool_calls"] = calls
    elif message["content"] is None:
        message["content"] = ""
    return message
