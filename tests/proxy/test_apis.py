"""Responses and Messages through the proxy."""

import json

import pytest

from tests.provider import Response
from tests.proxy.running import RANDOM_ID, captured, proxy_to, user
from toolstep.core.profiles import OPENAI
from toolstep.core.wire import WIRES, MessageView, ToolCall, ToolView
from toolstep.proxy.upstream import Upstream

WEATHER = ToolView("weather", "Get the weather in a city.", {"type": "object", "properties": {}})
CALL = ToolCall(RANDOM_ID, "weather", "{}")
SIGNED = [
    {"type": "thinking", "thinking": "", "signature": "c2lnbmVk"},
    {"type": "redacted_thinking", "data": "c2VjcmV0"},
]


def ask(app, api, *messages, model="deepseek-flash", **fields):
    wire, question = WIRES[api], [user("What is the weather?")]
    request = {"model": model, "tools": [wire.write_tool(WEATHER)]} | fields
    return app.post(wire.path, json=request | wire.conversation("", [question, *messages]))


def round_without_reasoning(api, call=CALL):
    views = MessageView("assistant", calls=(call,)), MessageView("tool", "sunny", call_id=call.id)
    return [WIRES[api].write(view) for view in views]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", ["responses", "messages"])
def test_real_reasoning_is_restored_and_the_conversation_is_one_run(api, stream):
    wire = WIRES[api]
    with proxy_to("simulator") as app:
        reply = wire.read_reply(ask(app, api, stream=stream).content).items
        said = wire.message(reply)
        dropped = wire.write(said._replace(reasoning=None))
        result = wire.write(MessageView("tool", "sunny", call_id=said.calls[0].id))
        assert ask(app, api, dropped, result, stream=stream).status_code == 200
    (run,) = captured()
    assert [step.kind for step in run.branch().steps][2:] == ["exchange", "message", "exchange"]
    assert (run.branch().setup.provider, run.branch().setup.wire) == ("simulator", wire)
    forwarded = json.loads(run.request_of(run.cursor))[wire.keys.history][1]
    assert forwarded == reply[0]


def test_signed_blocks_go_back_whole_and_none_is_invented(provider):
    reply, result = round_without_reasoning("messages")
    real = reply[0] | {"content": SIGNED + reply[0]["content"]}
    unsigned = reply[0] | {"content": [{"type": "thinking", "thinking": ""}, *reply[0]["content"]]}
    provider.script = [Response(json.dumps(real | {"stop_reason": "tool_use"}))]
    claude = {"model": "claude-opus-5", "thinking": {"type": "adaptive"}, "max_tokens": 99}
    unknown = round_without_reasoning("messages", ToolCall("other", "weather", '{"a":1}'))
    with proxy_to(provider.url) as app:
        for messages in ([], [reply, result], [[unsigned], result], unknown):
            ask(app, "messages", *messages, **claude)
    assert [request["messages"][1] for request in provider.requests[1:]] == [
        real,
        real,
        *unknown[0],
    ]


def test_encrypted_reasoning_goes_back_only_before_an_item_that_kept_its_id(provider):
    (call,), result = round_without_reasoning("responses")
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VjcmV0"}
    output = [thought, call | {"id": "fc_1"}]
    provider.script = [Response(json.dumps({"status": "completed", "output": output}))]
    with proxy_to(provider.url) as app:
        for messages in ([], [output[1:], result], [[call], result]):
            ask(app, "responses", *messages, model="gpt-5")
    assert [request["input"][1:-1] for request in provider.requests[1:]] == [output, [call]]


@pytest.mark.parametrize(
    ("upstream", "path", "expected"),
    [
        ("https://api.deepseek.com/anthropic", "/v1/messages", "/anthropic/v1/messages"),
        ("https://api.deepseek.com", "/v1/messages", "/anthropic/v1/messages"),
        ("https://api.deepseek.com/v1", "/anthropic/v1/messages", "/anthropic/v1/messages"),
        ("https://api.deepseek.com", "/v1/responses", "/responses"),
        ("https://api.anthropic.com", "/v1/v1/messages", "/v1/messages"),
        ("https://relay.example/v1", "/v1/messages/count_tokens", "/v1/messages/count_tokens"),
        ("https://relay.example/anthropic", "/anthropic/v1/messages", "/anthropic/v1/messages"),
        ("https://relay.example/a/v1/messages", "/v1/messages", "/a/v1/messages"),
        ("https://relay.example/v1/responses", "/responses", "/v1/responses"),
    ],
)
def test_a_path_is_right_under_any_upstream(upstream, path, expected):
    host = "/".join(upstream.split("/")[:3])
    assert "".join(Upstream.at(upstream).route(path, False)) == host + expected


def test_a_named_providers_rules_apply_in_front_of_the_simulator_too():
    assert Upstream.at("simulator", OPENAI).profile("deepseek-flash", "chat") == OPENAI
