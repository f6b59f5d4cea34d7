"""OpenTelemetry's spans, in the OpenInference and GenAI conventions."""

from collections.abc import Sequence
from typing import Any

from toolstep.core.json import Json, as_list, as_object, as_text, parsed
from toolstep.core.patch import found_at
from toolstep.core.wire import CHAT
from toolstep.doctor.traces.call import ModelCall, model_call
from toolstep.doctor.traces.messages import decoded, first
from toolstep.doctor.traces.output import reply_in
from toolstep.doctor.traces.records import from_langfuse

_OPERATIONS = (None, "chat", "text_completion", "generate_content")


def from_span(span: Json, logs: Sequence[Json]) -> ModelCall | None:
    """`logs` are the log records with the span's id, where some SDKs put the messages."""
    events = [*map(as_object, as_list(span.get("events"))), *logs]
    attributes = _attributes(span)
    for event in events:
        if _name(event).endswith("operation.details"):
            attributes |= _attributes(event)
    tree = _tree(attributes)
    facts = {
        "error": _error(span, events),
        "started": first(span, "startTimeUnixNano", "start_time", "startTime"),
        "usage": found_at(tree, ("llm", "token_count")) or found_at(tree, ("gen_ai", "usage")),
    }
    if observation := as_object(found_at(tree, ("langfuse", "observation"))):
        model = as_object(observation.get("model"))
        named = {"model": model.get("name"), "model_parameters": model.get("parameters")}
        return from_langfuse(observation | named | {"start_time": facts["started"]})
    if "LLM" in (found_at(tree, ("openinference", "span", "kind")), span.get("span_kind")):
        return _openinference(tree, facts)
    gen_ai = as_object(tree.get("gen_ai"))
    if "request" in gen_ai and found_at(gen_ai, ("operation", "name")) in _OPERATIONS:
        return _gen_ai(tree, events, facts)
    return None


def _openinference(tree: Json, facts: Json) -> ModelCall:
    llm = as_object(tree.get("llm"))
    options = as_object(decoded(llm.get("invocation_parameters")))
    tools = [found_at(_tree(tool), ("tool", "json_schema")) for tool in as_list(llm.get("tools"))]
    options = {"model": llm.get("model_name"), "tools": tools} | options
    # The raw input and output, where they were kept, hold more than the flattened ones.
    given = as_object(decoded(found_at(tree, ("input", "value"))))
    if not given.keys() & {"messages", "input"}:
        given = {"messages": list(map(_message, as_list(llm.get("input_messages"))))}
    output = decoded(found_at(tree, ("output", "value")))
    flat = list(map(_message, as_list(llm.get("output_messages"))))
    if flat and (isinstance(output, str) or reply_in(output, CHAT) is None):
        output = flat
    reason = as_text(llm.get("finish_reason"))
    return model_call("OpenInference", given, options, output, finish_reason=reason, **facts)


def _message(entry: object) -> Json:
    message = as_object(_tree(entry).get("message"))
    calls = [_tree(call).get("tool_call") for call in as_list(message.get("tool_calls"))]
    parts = [_tree(part).get("message_content") for part in as_list(message.get("contents"))]
    return message | {"tool_calls": calls, "parts": parts or None}


def _gen_ai(tree: Json, events: list[Json], facts: Json) -> ModelCall:
    """Messages are in one attribute, or in older SDKs in numbered attributes or in events."""
    gen_ai = tree["gen_ai"]
    messages = as_list(decoded(found_at(gen_ai, ("input", "messages")) or gen_ai.get("prompt")))
    output = decoded(found_at(gen_ai, ("output", "messages")) or gen_ai.get("completion"))
    logged = []
    for event in events:
        body = as_object(decoded(_plain(event.get("body")))) or _attributes(event)
        match _name(event).split("."):
            case ["gen_ai", role, "message"]:
                logged.append({"role": role, "tool_call_id": body.get("id")} | body)
            case ["gen_ai", "choice"] if not output:
                output = body | as_object(decoded(body.get("message"))) | {"role": "assistant"}
    system = decoded(gen_ai.get("system_instructions"))
    functions = found_at(tree, ("llm", "request", "functions"))
    options = as_object(gen_ai["request"]) | {
        "system": system,
        "tools": found_at(gen_ai, ("tool", "definitions")) or functions,
    }
    return model_call(
        "OpenTelemetry",
        [{"parts": None} | as_object(message) for message in messages or logged],
        options,
        output,
        finish_reason=as_text(found_at(gen_ai, ("response", "finish_reasons", 0))),
        url=as_text(found_at(gen_ai, ("openai", "api_base"))),
        **facts,
    )


def _error(span: Json, events: list[Json]) -> str:
    status = as_object(span.get("status")) or span
    code = as_text(first(status, "code", "status_code"))
    if code != "2" and "ERROR" not in code:
        return ""
    raised = (_attributes(event).get("exception.message") for event in events)
    said = first(status, "message", "description", "status_message")
    return as_text(next(filter(None, raised), said)) or "ERROR"


def _name(event: Json) -> str:
    return as_text(
        first(event, "name", "eventName", "event_name") or _attributes(event).get("event.name")
    )


def _attributes(holder: Json) -> Json:
    """OTLP lists them as pairs, the SDKs print an object, and Phoenix makes each a column."""
    if isinstance(listed := holder.get("attributes"), list):
        return {as_text(p.get("key")): _plain(p.get("value")) for p in map(as_object, listed)}
    columns = (key for key in holder if key.startswith("attributes."))
    return as_object(decoded(listed)) | {k.partition(".")[2]: holder[k] for k in columns}


def _plain(value: Any) -> Any:
    """One of OTLP's typed values as plain JSON."""
    match value:
        case {"arrayValue": array}:
            return [_plain(item) for item in as_list(as_object(array).get("values"))]
        case {"kvlistValue": pairs}:
            return _attributes({"attributes": as_object(pairs).get("values")})
        case {"intValue": str(digits)}:
            return parsed(digits)
        case {"stringValue": it} | {"intValue": it} | {"doubleValue": it} | {"boolValue": it}:
            return it
    return value


def _tree(flat: object) -> Json:
    """Dotted keys as nested objects, and numbered ones as lists."""
    tree: Json = {}
    branches: dict[str, Json] = {}
    for key, value in as_object(flat).items():
        head, _, rest = key.partition(".")
        if rest:
            branches.setdefault(head, {})[rest] = value
        else:
            tree[head] = value
    for head, branch in branches.items():
        inner = _tree(branch)
        numbered = all(key.isdecimal() and len(key) < 9 for key in inner)
        tree[head] = [inner[key] for key in sorted(inner, key=int)] if numbered else inner
    return tree
