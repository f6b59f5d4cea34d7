"""The Responses format. A reply is several items: its reasoning, its text and each call."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any
from uuid import uuid4

from toolstep.core.json import Json, as_list, as_object, as_text
from toolstep.core.patch import Edit, Path, found_at, insert, put
from toolstep.core.wire.format import Ending, Keys, WireFormat, event, text_of, tokens, without
from toolstep.core.wire.reader import ReplyReader, append, joined
from toolstep.core.wire.view import (
    CHOICE_MODES,
    MessageView,
    RequestView,
    ToolCall,
    ToolView,
    Usage,
)


class Responses(WireFormat):
    api = "responses"
    label = "Responses"
    path = "/responses"
    keys = Keys(
        history="input",
        reasoning="reasoning_text",
        max_tokens="max_output_tokens",
        output_format=("text", "format"),
        tool_definition=(),
        tool_parameters="parameters",
        choice_name=("name",),
        call_id=("call_id",),
        call_name=("name",),
        call_arguments=("arguments",),
        result_id=("call_id",),
    )
    cut_offs = frozenset({"max_output_tokens", "content_filter", "incomplete"})

    def marks(self, request: Json) -> int:
        # No other format has these fields, so they outweigh any number of stray items.
        own = request.keys() & {"input", "instructions", "previous_response_id"}
        return 0 if "messages" in request else 100 * len(own)

    def read(self, items: list[Any], at: Path = (), start: int = 0) -> list[MessageView]:
        placed = [((*at, index), as_object(item)) for index, item in enumerate(items, start)]
        messages: list[MessageView] = []
        for by_model, group in groupby(placed, lambda pair: _is_the_models(pair[1])):
            run = dict(group)
            messages += [_read_reply(run)] if by_model else map(_read, run, run.values())
        return messages

    def message(self, items: list[Json]) -> MessageView:
        # A reply can hold items of kinds that we do not know, and is still one message.
        if any(map(_is_the_models, items)):
            return _read_reply({(index,): item for index, item in enumerate(items)})
        return super().message(items)

    def view(self, request: Json, history: list[MessageView] | None = None) -> RequestView:
        view = super().view(request, history)
        opening = [
            MessageView(role, text, paths=((name,),))
            for name, role in (("instructions", "system"), ("input", "user"))
            if isinstance(text := request.get(name), str)
        ]
        stored = request.get("previous_response_id") or request.get("conversation")
        continues = bool(stored) or any(m.role == "item_reference" for m in view.messages)
        return replace(view, messages=opening + view.messages, continues=continues)

    def split(self, request: Json) -> tuple[str, list[list[Json]]]:
        system, items = as_text(request.get("instructions")), request.get("input")
        if isinstance(items, str):
            return system, [self.write(MessageView("user", items))]
        messages = self.read(as_list(items))
        return system, [[as_object(found_at(items, path)) for path in m.paths] for m in messages]

    def reader(self) -> ReplyReader:
        return _Reader()

    def write(self, message: MessageView) -> list[Json]:
        if message.role == "tool":
            return [self.write_result(message.call_id, message.text)]
        items = [] if message.reasoning is None else [_write_reasoning(message.reasoning)]
        if message.text or not message.calls:
            items.append({"role": message.role, "content": message.text})
        return items + [
            {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
            for c in message.calls
        ]

    def write_result(self, call_id: str, text: str) -> Json:
        return {"type": "function_call_output", "call_id": call_id, "output": text}

    def conversation(self, system: str, messages: Iterable[list[Json]]) -> Json:
        opening = {"instructions": system} if system else {}
        return opening | {"input": [item for items in messages for item in items]}

    def write_tool(self, tool: ToolView) -> Json:
        # Without `strict`, OpenAI makes the schema strict, and optional arguments arrive filled in.
        return {"type": "function"} | self.definition(tool._replace(strict=tool.strict or False))

    def write_choice(self, choice: str) -> str | Json:
        return choice if choice in CHOICE_MODES else {"type": "function", "name": choice}

    def reworded(self, items: list[Json], text: str) -> list[Json]:
        if self.message(items).role == "tool":
            return [items[0] | {"output": text}]
        thoughts = [item for item in items if item.get("type") == "reasoning"]
        calls = [item for item in items if item not in thoughts and "role" not in item]
        return [*thoughts, {"role": self.message(items).role, "content": text}, *calls]

    def unsigned(self, items: list[Json]) -> list[Json]:
        return [
            without(item, "id", "encrypted_content")
            for item in items
            if item.get("type") != "reasoning" or item.get("content")
        ]

    def put_reasoning(self, message: MessageView, text: str) -> list[Edit]:
        return [insert(message.path, _write_reasoning(text))]

    def lacks_thoughts(self, request: Json, message: MessageView) -> bool:
        items = (as_object(found_at(request, path)) for path in message.paths)
        return not message.reasoning_in_place and not any(i.get("encrypted_content") for i in items)

    def put_thoughts(self, request: Json, message: MessageView, reply: list[Json]) -> list[Edit]:
        own = {path: as_object(found_at(request, path)) for path in message.paths}
        husks = [path for path, item in own.items() if item.get("type") == "reasoning"]
        others = [path for path in own if path not in husks]
        real = {n: item for n, item in enumerate(reply) if item.get("type") == "reasoning"}
        # OpenAI, whose reasoning has no text, refuses it unless the next item has kept its id.
        has_ids = any(own[path].get("id") for path in others)
        if not others or not (has_ids or self.message(reply).reasoning_in_place):
            return []
        edits = []
        for count, (index, item) in enumerate(real.items()):
            if count >= len(husks):
                edits.append(insert(others[min(index - count, len(others) - 1)], item))
            elif item.get("content") or item.get("encrypted_content"):
                edits.append(put(husks[count], item))
        return edits

    def put_results(self, after: MessageView, results: list[Json]) -> list[Edit]:
        return [insert(("input", int(after.paths[-1][1]) + 1), result) for result in results]

    def put_instruction(self, request: Json, text: str) -> list[Edit]:
        return [put(("instructions",), f"{as_text(request.get('instructions'))}\n{text}".lstrip())]

    def response(self, model: str, message: MessageView, ending: Ending, usage: Usage) -> Json:
        output = []
        for item in self.write(message):
            if "role" in item:
                part = {"type": "output_text", "text": message.text, "annotations": []}
                item = {"type": "message", "role": "assistant", "content": [part]}
            output.append({"id": str(uuid4()), "status": "completed"} | item)
        cut = ending == "length"
        return {
            "id": str(uuid4()),
            "object": "response",
            "created_at": int(time.time()),
            "model": model,
            "status": "incomplete" if cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "error": None,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": usage.prompt,
                "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
                "output_tokens": usage.completion,
                "output_tokens_details": {"reasoning_tokens": usage.reasoning},
                "total_tokens": usage.total,
            },
        }

    def typed_response(self, model: str, message: MessageView, replaced: list[Json]) -> Json:
        response = super().typed_response(model, message, [])
        output = [item for item in replaced if item.get("type") == "reasoning"] + response["output"]
        for index, item in enumerate(output):
            if item in response["output"] or "id" not in item:
                # OpenAI takes an item back only if its id begins as its own do.
                start = {"reasoning": "rs", "function_call": "fc"}.get(item["type"], "msg")
                output[index] = item | {"id": f"{start}_{uuid4().hex}"}
        return response | {"output": output}

    def events(self, response: Json) -> Iterator[bytes]:
        for number, (name, fields) in enumerate(_events(response)):
            kind = f"response.{name}"
            yield event({"type": kind, "sequence_number": number} | fields, kind)


def _is_the_models(item: Json) -> bool:
    kind = as_text(item.get("type"))
    return item.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def is_reference(item: Json) -> bool:
    """Whether an item only names one that the provider has stored. It may leave out its type."""
    return item.keys() - {"type"} == {"id"} and item.get("type") in (None, "item_reference")


def _read(path: Path, item: Json) -> MessageView:
    if item.get("type") in ("function_call_output", "custom_tool_call_output"):
        call_id = as_text(item.get("call_id"))
        return MessageView("tool", text_of(item.get("output")), call_id=call_id, paths=(path,))
    role = as_text(item.get("role") or item.get("type"))
    if is_reference(item):
        role = "item_reference"
    return MessageView(role, text_of(item.get("content")), paths=(path,))


def _read_reply(items: dict[Path, Json]) -> MessageView:
    calls = {
        path: ToolCall(
            *map(as_text, (i.get("call_id"), i.get("name"), i.get("arguments", i.get("input"))))
        )
        for path, i in items.items()
        if i.get("type") in ("function_call", "custom_tool_call")
    }
    thoughts = [item for item in items.values() if item.get("type") == "reasoning"]
    written = "".join(text_of(item.get("content")) for item in thoughts)
    summary = "\n\n".join(text_of([part]) for i in thoughts for part in as_list(i.get("summary")))
    return MessageView(
        "assistant",
        "".join(text_of(item.get("content")) for item in items.values() if "role" in item),
        tuple(calls.values()),
        (written or summary) if thoughts else None,
        reasoning_in_place=bool(written),
        paths=tuple(items),
        call_paths=tuple(calls),
    )


def _write_reasoning(text: str) -> Json:
    return {
        "type": "reasoning",
        "summary": [],
        "content": [{"type": "reasoning_text", "text": text}],
    }


def _events(response: Json) -> Iterator[tuple[str, Json]]:
    begun: Json = response | {"status": "in_progress", "output": [], "usage": None}
    yield from ((name, {"response": begun}) for name in ("created", "in_progress"))
    for index, item in enumerate(response["output"]):
        at = {"item_id": item["id"], "output_index": index}
        empty: Json = {"arguments": ""} if "arguments" in item else {"content": []}
        opened = item | empty | {"status": "in_progress"}
        yield "output_item.added", {"output_index": index, "item": opened}
        if "arguments" in item:
            for token in tokens(item["arguments"]):
                yield "function_call_arguments.delta", at | {"delta": token}
            done = {"name": item["name"], "arguments": item["arguments"]}
            yield "function_call_arguments.done", at | done
        for number, part in enumerate(as_list(item.get("content"))):
            here = at | {"content_index": number}
            logprobs: Json = {"logprobs": []} if part["type"] == "output_text" else {}
            yield "content_part.added", here | {"part": part | {"text": ""}}
            for token in tokens(part["text"]):
                yield f"{part['type']}.delta", here | logprobs | {"delta": token}
            yield f"{part['type']}.done", here | logprobs | {"text": part["text"]}
            yield "content_part.done", here | {"part": part}
        yield "output_item.done", {"output_index": index, "item": item}
    yield response["status"], {"response": response}


class _Reader(ReplyReader):
    """Deltas only show progress. Each finished item, and then the whole response, replaces them."""

    def __init__(self) -> None:
        super().__init__()
        self._items: dict[str, Json] = {}

    def take(self, event: Json) -> None:
        name = as_text(event.get("type")).removeprefix("response.")
        item = as_object(event.get("item"))
        # llama.cpp does not number its items.
        index = as_text(event.get("output_index", event.get("item_id", item.get("id"))))
        if not self.streamed:
            self._take_response(event)
        elif name in ("completed", "incomplete", "failed"):
            self._take_response({"status": name} | as_object(event.get("response")))
        elif name == "error" and not self.error:
            self.take_error(event)
        elif name.startswith("output_item."):
            self._items[index] = item
        elif name.endswith(".delta") and self._items:
            item = self._items.get(index) or next(reversed(self._items.values()))
            _take_delta(item, name.removesuffix(".delta"), event.get("delta"))

    def so_far(self) -> list[Json]:
        items = [_tidy(item) for item in joined(list(self._items.values())) if item]
        if self.finish_reason and not any(map(_is_the_models, items)):
            items.append({"role": "assistant", "content": ""})
        return items if any(map(_is_the_models, items)) else []

    def _take_response(self, response: Json) -> None:
        status = response.get("status")
        if error := response.get("error"):
            self.take_error(error)
        elif status in ("failed", "cancelled", "queued", "in_progress") and not self.error:
            self.error = f"The response's status is {status}."
        if output := as_list(response.get("output")):
            self._items = {str(index): as_object(item) for index, item in enumerate(output)}
        reason = found_at(response, ("incomplete_details", "reason"))
        self.finish_reason = as_text(joined(reason or status))
        usage = as_object(response.get("usage"))
        self.usage = Usage.of(
            usage.get("input_tokens"),
            usage.get("output_tokens"),
            found_at(usage, ("input_tokens_details", "cached_tokens")),
            found_at(usage, ("output_tokens_details", "reasoning_tokens")),
        )


def _tidy(item: Json) -> Json:
    """Give an item the shape that a request needs, changing nothing that was said."""
    if item.get("type") == "function_call":
        return item | {key: as_text(item.get(key)) for key in ("call_id", "arguments")}
    # A reply in another role would never count toward the cap.
    return item | {"role": "assistant"} if "role" in item or item.get("type") == "message" else item


def _take_delta(item: Json, kind: str, delta: object) -> None:
    if not isinstance(delta, str):
        return
    if kind == "function_call_arguments":
        append(item, "arguments", delta)
    elif kind.endswith("_text"):
        key = "summary" if "summary" in kind else "content"
        if not isinstance(found_at(item, (key, -1)), dict):
            item[key] = [{"type": kind.replace("reasoning_summary", "summary")}]
        append(item[key][-1], "text", delta)
