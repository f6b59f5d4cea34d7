"""One model call in a trace, and the request that can be rebuilt from it."""

import re
from dataclasses import dataclass, replace
from typing import Any

from toolstep.core.json import Json, as_list, as_object, as_text, dumps, loads
from toolstep.core.labels import clipped
from toolstep.core.redact import redact
from toolstep.core.text import Text
from toolstep.core.wire import CHAT, WIRES, MessageView, ToolView, Usage, WireFormat, wire_of
from toolstep.doctor.paste import Paste, base_url_of
from toolstep.doctor.paste.langchain import wire_of_blocks
from toolstep.doctor.replies import answering
from toolstep.doctor.replies.rule import CheckedReply
from toolstep.doctor.traces.messages import decoded, first, flattened, items_of, views_of
from toolstep.doctor.traces.output import answer_in, reply_in, usage_in

# Tracers mix a request's options with their client's own, which no provider would take.
_OPTIONS = re.compile(
    r"temperature|top_[pk]|max_(completion_|output_)?tokens|(frequency|presence)_penalty|seed|n"
    r"|stop(_sequences)?|tool_choice|parallel_tool_calls|response_format|text|output_config"
    r"|reasoning(_effort)?|(enable_)?thinking|previous_response_id|stream(_options)?"
)


@dataclass(frozen=True, slots=True)
class ModelCall:
    tracer: str
    wire: WireFormat
    request: Json
    """Rebuilt from the trace, which need not show what the client really sent."""
    reply: CheckedReply | None
    error: str
    url: str
    started: str
    """In a form that sorts, or empty."""
    tokens: int
    """Of the request and the reply together, or 0 if they were not counted."""

    @property
    def model(self) -> str:
        return as_text(self.request.get("model"))

    @property
    def messages(self) -> list[MessageView]:
        return self.wire.view(self.request).messages

    @property
    def has_messages(self) -> bool:
        """Tracers can be told to record no content."""
        return any(message.text for message in self.messages)

    @property
    def paste(self) -> Paste:
        return Paste(self.request, self.url, messages_only=not self.model, api=self.wire.api)

    @property
    def label(self) -> Text:
        """One line by which to pick it: the model, the length of the request, and the outcome."""
        count = len(self.messages)
        said = self.reply.message if self.reply else MessageView("assistant")
        outcome = f"✗ {self.error}" if self.error else ", ".join(map(str, said.calls)) or said.text
        model, outcome = clipped(self.model or "?", 40), clipped(" ".join(outcome.split()), 70)
        return Text(
            f"{model} · {count} message{'s' * (count != 1)} · {outcome}",
            f"{model} · {count} 条消息 · {outcome}",
        )


def model_call(
    tracer: str,
    given: object,
    options: Json,
    output: object,
    *,
    error: str = "",
    finish_reason: str = "",
    url: str = "",
    started: object = None,
    usage: object = None,
) -> ModelCall:
    """`given` is the call's input: its messages, or an object that holds them among options."""
    given = decoded(given)
    fields = {k: v for k, v in (*options.items(), *as_object(given).items()) if v is not None}
    wire, request = _request(fields, first(fields, "messages", "input", "prompts") or given)
    request = loads(dumps(redact(request)))
    output = None if error else redact(output)
    if reply := reply_in(output, wire) or answer_in(output, wire):
        reply = replace(reply, finish_reason=reply.finish_reason or finish_reason)
        reply = answering(request, reply)
    tokens = _tokens(as_object(decoded(usage))) or _tokens(usage_in(decoded(output)))
    url, error = base_url_of(url), _brief(error)
    return ModelCall(tracer, wire, request, reply, error, url, as_text(started), tokens)


def _tokens(usage: Json) -> int:
    """The total of a tracer's or a provider's token counts, under any of their names."""
    counts = {re.sub("_?[tT]okens$", "", name): count for name, count in usage.items()}
    parts = Usage.of(first(counts, "input", "prompt"), first(counts, "output", "completion"))
    return Usage.of(counts.get("total")).total or parts.total


def _request(fields: Json, history: object) -> tuple[WireFormat, Json]:
    is_one = isinstance(history, str) or "role" in as_object(history)
    entries = [history] if is_one else as_list(history)
    if entries and isinstance(entries[0], list):  # LangChain traces a batch of one.
        entries = entries[0]
    messages, tools = [], [decoded(tool) for tool in as_list(decoded(fields.get("tools")))]
    for message in map(flattened, entries):
        if _defines_a_tool(message):
            tools.append(message["content"])
        else:
            messages.append(message)
    system = first(fields, "system", "instructions")
    if not system and messages and messages[0].get("role") == "system":
        opening = messages.pop(0)
        system = first(opening, "parts", "content")
    model = as_text(first(fields, "model", "model_name", "model_id"))
    wire = _wire(model, messages, tools, fields)
    request: Json = {"model": model} if model else {}
    prompt = "".join(view.text for view in views_of({"content": system}))
    request |= wire.conversation(prompt, (items_of(message, wire) for message in messages))
    if tools:
        request["tools"] = [_tool(as_object(tool), wire) for tool in tools]
    # Langfuse records a limit that was not set as infinity.
    options = {k: v for k, v in fields.items() if _OPTIONS.fullmatch(k) and v != "Infinity"}
    return wire, options | as_object(fields.get("extra_body")) | request


def _wire(model: str, messages: list[Json], tools: list[Any], fields: Json) -> WireFormat:
    flat_tools = any(as_object(tool).keys() >= {"type", "name", "parameters"} for tool in tools)
    has_items = any("role" not in message and "type" in message for message in messages)
    in_parts = any("parts" in message for message in messages)
    if "input" in fields or has_items or (flat_tools and not in_parts):
        return WIRES["responses"]
    if (wire := wire_of_blocks(messages)) is not CHAT:
        return wire
    if model.startswith("claude") and not CHAT.marks({"tools": tools}):  # Or else via a gateway.
        return WIRES["messages"]
    return wire_of({"messages": messages, "tools": tools}) if messages else CHAT


def _defines_a_tool(message: Json) -> bool:
    """Langfuse's LangChain handler lists each tool as a message, with no call id."""
    is_object = isinstance(message.get("content"), dict)
    return message.get("role") == "tool" and is_object and "tool_call_id" not in message


def _tool(tool: Json, wire: WireFormat) -> Json:
    fields = as_object(tool.get("function")) or tool
    schema = first(fields, "parameters", "input_schema")
    if tool.get("type", "function") != "function":
        return tool  # One of the provider's own, such as web search.
    name, description, strict = map(fields.get, ("name", "description", "strict"))
    return wire.write_tool(ToolView(name, description, decoded(schema), strict))


def _brief(error: str) -> str:
    """An error without its traceback."""
    head, *tracebacks = error.split("Traceback (most recent call last)")
    # The frames are indented. The exception follows them, and then any notes on it.
    raised = re.findall(r"\n(\S.*)", "".join(tracebacks[-1:]))
    return redact(head.strip() or "\n".join(raised))[:2000]
