"""Telling a response or a stream's event by its shape, and reading the last reply of a paste."""

from collections.abc import Iterator
from typing import Any

from toolstep.core.json import Json, as_list, as_object, as_text, dumps
from toolstep.core.patch import found_at
from toolstep.core.wire import CHAT, WIRES, MessageView, ToolCall, WireFormat
from toolstep.doctor.paste.literals import DONE, GAP
from toolstep.doctor.replies import read_response
from toolstep.doctor.replies.rule import CheckedReply

REPLY_KEYS = ("choices", "output", "content", "candidates")
"""Where each kind of response holds the model's message."""

_MESSAGES_EVENTS = ("message_start", "message_delta", "message_stop", "content_block_")


def wire_of_response(fields: Json) -> WireFormat | None:
    """The format of a whole response, if this is one."""
    if isinstance(choices := fields.get("choices"), list):
        whole = all("message" in as_object(c) and "delta" not in c for c in choices if c != GAP)
        return CHAT if whole and (choices or fields.get("object") == "chat.completion") else None
    if isinstance(fields.get("output"), list) and fields.keys() & {"status", "object"}:
        return WIRES["responses"]
    is_message = "stop_reason" in fields and isinstance(fields.get("content"), list)
    return WIRES["messages"] if is_message else None


def wire_of_event(fields: Json) -> WireFormat | None:
    """The format of a stream's event, if this is one."""
    if isinstance(choices := fields.get("choices"), list) and not wire_of_response(fields):
        # `text` marks the older Completions API.
        is_chunk = all(as_object(c) and "text" not in c for c in choices if c != GAP)
        return CHAT if is_chunk else None
    kind = str(fields.get("type"))
    if kind.startswith("response."):
        return WIRES["responses"]
    return WIRES["messages"] if kind.startswith(_MESSAGES_EVENTS) else None


def is_response(fields: Json) -> bool:
    return bool(wire_of_response(fields)) or isinstance(fields.get("candidates"), list)


def is_cut_off(piece: object) -> bool:
    """Whether it is a response or an event with a gap in it."""
    fields = as_object(piece)
    return bool(is_response(fields) or wire_of_event(fields)) and GAP in str(fields)


def last_reply(pieces: list[Any]) -> CheckedReply | None:
    """The last reply that is more than an error. `pieces` are responses, events and errors."""
    for wire, body in reversed(list(_bodies(pieces))):
        reply = read_response(body.decode(), wire)
        never_began = body.startswith(b"data:") and not reply.items
        said = reply.message
        if said.text or said.calls or reply.failed or not (reply.error or never_began):
            return reply
    return _gemini_reply(pieces)


def _bodies(pieces: list[Any]) -> Iterator[tuple[WireFormat, bytes | bytearray]]:
    """Yield each response as it came. A stream's body goes on growing after it is yielded."""
    stream, stream_id = None, None
    for piece in pieces:
        fields, text = as_object(piece), as_text(piece)
        if wire := wire_of_response(fields):
            stream = None
            if GAP not in text:
                yield wire, text.encode()
            continue
        if wire := wire_of_event(fields):
            # An SDK does not print [DONE], and a last chunk with the usage can follow the finish.
            is_another = fields.get("choices") and fields.get("id") != stream_id
            if not stream or stream.done or (stream.finished and is_another):
                stream = wire.reader()
                yield wire, stream.body
            stream_id = fields.get("id")
        if stream and not stream.done and (wire or piece == DONE or not stream.finished):
            # The reader takes a gap for an event that it cannot parse, and the reply for broken.
            stream.feed(f"data: {GAP if GAP in text else text}\n\n".encode())


def _gemini_reply(pieces: list[Any]) -> CheckedReply | None:
    """The one whole response of Gemini's own API, read as if it were Chat Completions."""
    match [each for piece in pieces for each in as_list(as_object(piece).get("candidates"))]:
        case [{"finishReason": str(reason)} as candidate] if GAP not in dumps(candidate):
            parts = list(map(as_object, as_list(found_at(candidate, ("content", "parts")))))
            text = "".join(as_text(part.get("text")) for part in parts if not part.get("thought"))
            made = (as_object(part["functionCall"]) for part in parts if part.get("functionCall"))
            calls = [ToolCall("", as_text(c.get("name")), dumps(c.get("args", {}))) for c in made]
            ending = {"MAX_TOKENS": "length"}.get(reason, reason.lower())
            message = MessageView("assistant", text, tuple(calls))
            return CheckedReply(CHAT, message, ending, body=dumps(candidate))
    return None
