"""The reply in a traced call's output, however the tracer or the client has wrapped it."""

from dataclasses import replace

from toolstep.core.json import Json, as_list, as_object, as_text, dumps
from toolstep.core.patch import found_at
from toolstep.core.wire import MessageView, WireFormat
from toolstep.doctor.paste.langchain import fields_of
from toolstep.doctor.paste.replies import wire_of_response
from toolstep.doctor.replies import read_response
from toolstep.doctor.replies.rule import CheckedReply
from toolstep.doctor.traces.messages import decoded, first, flattened, views_of


def reply_in(output: object, wire: WireFormat) -> CheckedReply | None:
    """The model's message, if the output holds one. `wire` is the format of its request."""
    fields = as_object(output := decoded(output))
    if native := wire_of_response(fields):
        reply = read_response(dumps(fields), native)
        return reply if native is wire else replace(reply, wire=wire, items=())
    if generation := _generation(fields):
        inner = reply_in(first(generation, "message", "text"), wire)
        reason = as_text(found_at(generation, ("generation_info", "finish_reason")))
        return inner and replace(inner, finish_reason=inner.finish_reason or reason)
    entries = as_list(output) or [output]
    if found_at(entries, (0, "type")) in ("message", "function_call", "reasoning"):
        return reply_in({"object": "response", "output": entries}, wire)
    if isinstance(output, str):
        return CheckedReply(wire, MessageView("assistant", output))
    if (entry := flattened(entries[0])).keys() & {"content", "parts", "tool_calls", "role"}:
        about = as_object(as_object(fields_of(entries[0])).get("response_metadata")) | entry
        *_, message = views_of(entry | {"role": "assistant"})
        return CheckedReply(wire, message, as_text(first(about, "finish_reason", "stop_reason")))
    wrapped = first(fields, "output", "message") or found_at(fields, ("messages", -1))
    return reply_in(wrapped, wire) if wrapped else None


def answer_in(output: object, wire: WireFormat) -> CheckedReply | None:
    """An output that is no message, such as structured output, as the text of a reply."""
    is_empty = not output or (isinstance(output, dict) and not any(output.values()))
    if is_empty or "generations" in as_object(output):
        return None
    return CheckedReply(wire, MessageView("assistant", as_text(output)))


def usage_in(output: object) -> Json:
    """The token counts that a response or a LangChain message carries."""
    fields = as_object(output)
    message = as_object(fields_of(_generation(fields).get("message")))
    return as_object(first(fields | message, "usage_metadata", "usage"))


def _generation(output: Json) -> Json:
    """The first result in what a LangChain model returns, which may be a batch."""
    results = as_list(output.get("generations"))
    return as_object(found_at(results, (0, 0)) or found_at(results, (0,)))
