"""One conversation, as each tracer records it. The shapes follow the tracers' source."""

import json
from pathlib import Path

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage

from toolstep.core.text import ToolstepError
from toolstep.core.wire import CHAT, WIRES, MessageView, ToolCall, ToolView, Usage
from toolstep.doctor.traces import read_trace

CASES = Path(__file__).parent.parent / "cases" / "traces"
SCHEMA = {"type": "object", "properties": {"a.b": {"type": "integer"}}}
TOOL = ToolView("f", "Does it.", SCHEMA)
HISTORY = [
    MessageView("user", "Go."),
    MessageView("assistant", calls=(ToolCall("c1", "f", "{}"),)),
    MessageView("tool", "42", call_id="c1"),
]
ANSWER = MessageView("assistant", "It is 42.")
MODELS = {"chat": "deepseek-flash", "responses": "gpt-5", "messages": "claude-sonnet-5"}


def request(wire=CHAT):
    body = wire.conversation("Help.", map(wire.write, HISTORY))
    return body | {"model": MODELS[wire.api], "tools": [wire.write_tool(TOOL)], "temperature": 0.5}


def response(wire=CHAT):
    return wire.response("m", ANSWER, "stop", Usage())


def dotted(prefix, value):
    if not isinstance(value, dict | list):
        return {prefix: value}
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in pairs for k, v in dotted(f"{prefix}.{key}", item).items()}


def typed(value):
    if isinstance(value, dict):
        return {
            "kvlistValue": {"values": [{"key": k, "value": typed(v)} for k, v in value.items()]}
        }
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(typed, value))}}
    return {"stringValue" if isinstance(value, str) else "doubleValue": value}


def otlp(attributes):
    span = {"spanId": "s1", "attributes": typed(attributes)["kvlistValue"]["values"]}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def text_part(text):
    return [{"type": "text", "content": text}]


CHAT_MESSAGES, CHAT_TOOLS = request()["messages"], request()["tools"]
GEN_AI = {"gen_ai.request.model": "deepseek-flash", "gen_ai.request.temperature": 0.5}
DEFINED = {"gen_ai.tool.definitions": json.dumps([{"type": "function"} | CHAT.definition(TOOL)])}
PARTS = {
    "gen_ai.operation.name": "chat",
    "gen_ai.system_instructions": text_part("Help."),
    "gen_ai.input.messages": [
        {"role": "user", "parts": text_part("Go.")},
        {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "f"}]},
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "42"}]},
    ],
    "gen_ai.output.messages": [{"role": "assistant", "parts": text_part(ANSWER.text)}],
}
FLAT_CALL = {"tool_calls": [{"tool_call": CHAT_MESSAGES[2]["tool_calls"][0]}]}
FLAT_MESSAGES = [m | FLAT_CALL if "tool_calls" in m else m for m in CHAT_MESSAGES]
OPENINFERENCE = (
    dotted("llm.input_messages", [{"message": message} for message in FLAT_MESSAGES])
    | dotted("llm.output_messages.0.message", CHAT.write(ANSWER)[0])
    | {"openinference.span.kind": "LLM", "llm.model_name": "deepseek-flash"}
    | {"llm.invocation_parameters": '{"temperature": 0.5}'}
    | {"llm.tools.0.tool.json_schema": json.dumps(CHAT_TOOLS[0])}
)
LANGFUSE = {
    "type": "GENERATION",
    "model": "deepseek-flash",
    "modelParameters": {"temperature": 0.5, "max_tokens": "Infinity"},
    "input": json.dumps({"messages": CHAT_MESSAGES, "tools": CHAT_TOOLS}),
    "output": json.dumps(CHAT.write(ANSWER)[0]),
}
LOGS = [
    {"spanId": "s1", "eventName": f"gen_ai.{m['role']}.message", "body": typed(m)}
    for m in CHAT_MESSAGES
] + [
    {
        "spanId": "s1",
        "eventName": "gen_ai.choice",
        "body": typed({"message": {"content": ANSWER.text}}),
    }
]
EXPORTS = {
    "langfuse trace": [{"id": "t", "observations": [{"type": "SPAN"}, LANGFUSE]}],
    "langfuse span": [
        otlp(
            {f"langfuse.observation.{key}": LANGFUSE[key] for key in ("type", "input", "output")}
            | {"langfuse.observation.model.name": "deepseek-flash"}
            | {"langfuse.observation.model.parameters": '{"temperature": 0.5}'}
        )
    ],
    "openinference": [otlp(OPENINFERENCE)],
    "phoenix": [{"span_kind": "LLM"} | {f"attributes.{k}": v for k, v in OPENINFERENCE.items()}],
    "genai": [otlp(GEN_AI | DEFINED | PARTS)],
    "genai console": [
        {"name": "agent", "attributes": GEN_AI | {"gen_ai.operation.name": "invoke_agent"}},
        {
            "attributes": GEN_AI
            | DEFINED
            | PARTS
            | {k: json.dumps(PARTS[k]) for k in list(PARTS)[1:]}
        },
    ],
    "genai logs": [
        otlp(GEN_AI | DEFINED),
        {"resourceLogs": [{"scopeLogs": [{"logRecords": LOGS}]}]},
    ],
    "genai numbered": [
        otlp(
            GEN_AI
            | dotted("gen_ai.prompt", CHAT_MESSAGES)
            | dotted("gen_ai.completion", CHAT.write(ANSWER))
            | dotted(
                "llm.request.functions.0",
                CHAT.definition(TOOL._replace(parameters=json.dumps(SCHEMA))),
            )
        )
    ],
}


def assert_holds_everything(call, wire):
    assert call.wire is wire
    assert call.request == request(wire)
    assert (call.reply.message.text, call.error) == (ANSWER.text, "")


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_whole_request_and_the_reply(name):
    (call,) = read_trace("\n".join(json.dumps(each, indent=2) for each in EXPORTS[name])).calls
    assert_holds_everything(call, CHAT)


@pytest.mark.parametrize("wire", WIRES.values(), ids=WIRES)
def test_a_traced_sdk_call_keeps_its_wire_format(wire):
    run = {"run_type": "llm", "inputs": request(wire), "outputs": response(wire)}
    raw = {"input.value": json.dumps(request(wire)), "output.value": json.dumps(response(wire))}
    for export in (
        {"run_type": "chain", "child_runs": [run]},
        otlp(raw | {"openinference.span.kind": "LLM"}),
    ):
        assert_holds_everything(read_trace(json.dumps(export)).call, wire)


@pytest.mark.parametrize(
    "name", ["langfuse-generation.json", "langsmith-llm-run.json", "openinference-otlp.json"]
)
def test_a_failed_langchain_call_is_picked_and_read_whole(name):
    call = read_trace((CASES / name).read_text(encoding="utf-8")).call
    view = call.wire.view(call.request)
    assert [m.role for m in view.messages] == ["system", "user", "assistant", "tool"]
    assert view.messages[2].calls[0].parsed() == {"order_id": "A1"}
    assert view.messages[2].reasoning.startswith("The question says")
    assert (call.model, [tool.name for tool in view.tools]) == ("deepseek-flash", ["order_status"])
    assert "must be passed back" in call.error
    assert "Traceback" not in call.error
    assert call.reply is None


def test_any_call_can_be_picked_by_its_number():
    text = (CASES / "langsmith-healthy-patched.jsonl").read_text(encoding="utf-8")
    assert read_trace(text).call.reply.message.text.endswith("A1: shipped")
    assert read_trace(text, 1).call.reply.message.calls[0].name == "order_status"
    with pytest.raises(ToolstepError, match="no model call 3"):
        read_trace(text, 3)
    with pytest.raises(ToolstepError, match="Not valid JSON"):
        read_trace(text[:-50])


def test_a_request_that_quotes_a_trace_is_no_trace():
    quoting = {"model": "m", "messages": [{"role": "user", "content": json.dumps(LANGFUSE)}]}
    assert read_trace(json.dumps(quoting)) is None
    assert read_trace(json.dumps(request() | {"metadata": {"type": "generation"}})) is None


def langsmith(**fields):
    return json.dumps({"run_type": "llm", "inputs": request(), "outputs": response()} | fields)


@pytest.mark.parametrize(
    "text",
    [
        langsmith(total_tokens=1030),
        langsmith(outputs=CHAT.response("m", ANSWER, "stop", Usage(1000, 30))),
        json.dumps(LANGFUSE | {"usageDetails": {"input": 900, "output": 30, "total": 1030}}),
        json.dumps(otlp(OPENINFERENCE | dotted("llm.token_count", {"prompt": 1030}))),
        json.dumps(
            otlp(GEN_AI | dotted("gen_ai.usage", {"input_tokens": 1000, "output_tokens": 30}))
        ),
    ],
    ids=["langsmith", "response", "langfuse", "openinference", "genai"],
)
def test_the_tokens_of_a_call_are_given(text):
    assert "1,030 tokens" in read_trace(text).heading.en


@pytest.mark.parametrize("output", ['{"city": "Paris"}', {"city": "Paris"}, "[1, 2]"])
def test_structured_output_is_the_reply(output):
    text = read_trace(json.dumps(LANGFUSE | {"output": output})).call.reply.message.text
    assert json.loads(text) in ({"city": "Paris"}, [1, 2])


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_any_line_ending_parts_the_records(ending):
    assert len(read_trace(f"> {langsmith()}{ending}" * 2).calls) == 2


def test_a_broken_line_does_not_hide_the_calls_after_it():
    with pytest.raises(ToolstepError, match="line 2"):
        read_trace("\n".join([langsmith(), '{"oops": }', langsmith(error="Odd")]))


def test_a_trace_that_is_nested_too_deeply_is_refused_by_name():
    with pytest.raises(ToolstepError, match="200 levels"):
        read_trace(langsmith(outputs={"content": json.loads("[" * 300 + "]" * 300)}))


def test_an_error_is_read_from_a_traceback_that_ends_in_a_note():
    error = "Traceback (most recent call last):\n  File a\nBadRequestError: No.\nDuring task x"
    assert read_trace(langsmith(error=error)).call.error == "BadRequestError: No.\nDuring task x"


def test_claude_behind_a_gateway_stays_in_chat_completions():
    inputs = request() | {"model": "claude-sonnet-5", "tool_choice": "auto"}
    assert read_trace(langsmith(inputs=inputs)).call.request == inputs


def test_langchain_messages_keep_their_images_and_signatures():
    image = [{"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}]
    signed = [{"type": "thinking", "thinking": "A cat.", "signature": "abc"}]
    extra = {"additional_kwargs": {"seen": True}}
    history = [dumpd(HumanMessage(image, **extra)), dumpd(AIMessage(signed, **extra))]
    call = read_trace(langsmith(inputs={"messages": [history]})).call
    assert [message["content"] for message in call.request["messages"]] == [image, signed]
