"""LangChain messages, however they were printed, as its stock clients would send them."""

import json
import re
from collections import deque
from collections.abc import Iterable

from toolstep.core.json import Json, as_list, as_object, as_text
from toolstep.core.wire import CHAT, WIRES, Api, WireFormat
from toolstep.core.wire.format import text_of, without
from toolstep.doctor.paste.literals import GAP, Call

ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
_UNSENT = ("reasoning", "tool_call")
"""The blocks of `output_version="v1"` that only repeat other fields."""
_BANNER = re.compile(r"^=++ (\w+) Message =++\s*?$", re.MULTILINE)
_PRINTED_CALL = re.compile(r"^ *+(\S++) \(.*+\s++Call ID: (\S++)", re.MULTILINE)


def fields_of(value: object) -> Json | None:
    """The fields of a message from its repr, `dumps`, `messages_to_dict` or `model_dump`."""
    fields = as_object(value)
    if isinstance(value, Call) and "role" not in value:
        kind = re.sub(r"^.*\.|message(chunk)?$", "", value.name.lower())
        fields = {"content": next(iter(value.arguments), ""), **value, "type": kind}
    elif fields.get("lc") and (path := as_list(fields.get("id"))):
        kind = str(path[-1]).lower().partition("message")[0]
        fields = as_object(fields.get("kwargs")) | {"type": kind}
    elif "data" in fields:
        fields = as_object(fields["data"]) | {"type": fields.get("type")}
    if "content" not in fields or "role" in fields:
        return None
    kind = str(fields.get("type")).lower().partition("message")[0]
    if not kind:  # str() of a message does not give its class.
        kind = "tool" if "tool_call_id" in fields else "human"
        kind = "ai" if "tool_calls" in fields or fields.get("response_metadata") else kind
    return fields | {"type": kind} if kind in ROLES else None


def request_of(body: Json, printed: dict[int, Json]) -> tuple[Json, Api]:
    """What a stock client would send, and its format. `printed` has `fields_of` each message."""
    messages, wire = list(printed.values()), wire_of_blocks(printed.values())
    named = [as_object(each.get("response_metadata")).get("model_name") for each in messages]
    model = next(filter(None, reversed(named)), None)
    request: Json = ({"model": as_text(model)} if model else {}) | without(body, "messages")
    entries = list(enumerate(body["messages"]))
    if wire is CHAT:
        history = [_as_sent(printed[n]) if n in printed else entry for n, entry in entries]
        return request | {"messages": history}, wire.api
    request |= _conversation(messages, wire)
    if len(printed) < len(entries):
        request[wire.keys.history].append(GAP)
    return request, wire.api


def wire_of_blocks(messages: Iterable[Json]) -> WireFormat:
    """The format that the replies came in. Outside Chat Completions, they keep its blocks."""
    blocks = [as_object(block) for each in messages for block in as_list(each.get("content"))]
    kinds = {as_text(block.get("type")) for block in blocks}
    if "function_call" in kinds or any("summary" in block for block in blocks):
        return WIRES["responses"]
    return WIRES["messages"] if kinds & {"tool_use", "thinking", "redacted_thinking"} else CHAT


def items_in_blocks(reply: Json, wire: WireFormat) -> list[Json]:
    """A reply's content blocks as the items of their format, without what streaming adds."""
    blocks = [without(as_object(block), "index", "partial_json") for block in reply["content"]]
    if wire.api == "responses":
        return [_output_message(each) if each.get("type") == "text" else each for each in blocks]
    # The arguments of a streamed call are whole only in `tool_calls`.
    calls = map(as_object, as_list(reply.get("tool_calls")))
    given = {as_text(call.get("id")): {"input": call["args"]} for call in calls if "args" in call}
    content = [block | given.get(as_text(block.get("id")), {}) for block in blocks]
    return [{"role": "assistant", "content": content}]


def _output_message(block: Json) -> Json:
    part: Json = {"type": "output_text", "text": block.get("text"), "annotations": []}
    kept: Json = {key: block[key] for key in ("id", "phase") if key in block}
    return {"type": "message", "role": "assistant", "content": [part], **kept}


def _conversation(messages: list[Json], wire: WireFormat) -> Json:
    """The request fields in which a client of Responses or Messages would send these messages."""
    system, history = "", []
    for fields in messages:
        if wire_of_blocks([fields]) is wire and fields["type"] == "ai":
            history.append(items_in_blocks(fields, wire))
        elif fields["type"] == "system" and wire.api == "messages":
            system += text_of(fields["content"])
        else:
            history.append(wire.write(CHAT.message([_as_sent(fields)])))
    return wire.conversation(system, history)


def _as_sent(fields: Json) -> Json:
    """The message in Chat Completions. Neither ChatOpenAI nor ChatDeepSeek sends the reasoning."""
    content = fields["content"]
    if isinstance(content, list):
        content = [block for block in content if as_object(block).get("type") not in _UNSENT]
    message = {"role": ROLES[fields["type"]], "content": content}
    calls = as_list(fields.get("tool_calls")) + as_list(fields.get("invalid_tool_calls"))
    sent = [_call_as_sent(as_object(call)) for call in calls]
    if sent := sent or as_list(as_object(fields.get("additional_kwargs")).get("tool_calls")):
        message |= {"content": content or None, "tool_calls": sent}
    if fields["type"] == "tool":
        message["tool_call_id"] = fields.get("tool_call_id", GAP)
    return message | ({GAP: GAP} if GAP in fields else {})


def _call_as_sent(call: Json) -> Json:
    args = call.get("args", GAP)
    arguments = args if isinstance(args, str) else json.dumps(args, ensure_ascii=False)
    function = {"name": call.get("name", GAP), "arguments": arguments}
    return {"type": "function", "id": call.get("id", GAP), "function": function}


def held_reasoning(printed: dict[int, Json]) -> dict[int, str]:
    """By index, the reasoning that each message holds, where it holds any."""
    extras = {n: as_object(fields.get("additional_kwargs")) for n, fields in printed.items()}
    held = {n: extra.get(CHAT.keys.reasoning) for n, extra in extras.items()}
    return {n: text for n, text in held.items() if isinstance(text, str)}


def pretty_printed(text: str) -> list[Json]:
    """What `pretty_print()` shows of messages. Their results are taken to be in call order."""
    parts = _BANNER.split(text)[1:]
    messages: list[Json] = []
    waiting: deque[str] = deque()
    for kind, body in zip(parts[::2], parts[1::2], strict=True):
        content, _, calls = body.partition("Tool Calls:")
        fields: Json = {"type": kind.lower(), "content": content.strip()}
        if found := _PRINTED_CALL.findall(calls):
            fields["tool_calls"] = [{"name": name, "id": id} for name, id in found]
            waiting = deque(id for _, id in found)
        if fields["type"] == "tool" and waiting:
            fields["tool_call_id"] = waiting.popleft()
        messages.append(fields)
    return messages
