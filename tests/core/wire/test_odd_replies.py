"""Real replies with values replaced at random, in every format."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolstep.core.delta import Delta
from toolstep.core.json import dumps, loads
from toolstep.core.outcome import outcome_of
from toolstep.core.patch import patched
from toolstep.core.steps import Capture, Exchange
from toolstep.core.wire import CHAT, WIRES, MessageView, ToolCall, Usage

REPLY = MessageView("assistant", "好", (ToolCall("a", "f", '{"x":1}'),) * 2, "hm")
WORDS = ["", "user", "message", "reasoning", "tool_use", "tool_result", "error", "\ud83d"]
ODD = st.sampled_from([None, True, -1, 1.5, [], [[]], [None], {}, {"type": {}}, *WORDS])


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def documents(wire, streamed):
    response = wire.response("m", REPLY, "tool_calls", Usage(1, 1))
    lines = b"".join(wire.events(response)).splitlines()
    return [loads(x[5:]) for x in lines if x.startswith(b"data: {")] if streamed else [response]


def read(wire, events, streamed):
    body = "".join(f"data: {json.dumps(e)}\n\n" if streamed else json.dumps(e) for e in events)
    capture = Capture(url="", request=Delta.whole(""), status=200)
    return outcome_of(capture, wire.read_reply(body.encode()), wire)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("wire", WIRES.values(), ids=WIRES)
@given(data=st.data())
def test_an_odd_reply_fails_or_is_an_assistant_message_that_can_be_used(wire, streamed, data):
    events = documents(wire, streamed)
    for _ in range(data.draw(st.integers(1, 8))):
        found = list(places(events))
        holder, key = found[data.draw(st.integers(0, len(found) - 1))]
        holder[key] = json.loads(json.dumps(data.draw(ODD)))
    step = read(wire, events, streamed)
    if isinstance(step, Exchange):
        ids = [call.id for call in step.view.calls]
        assert step.view.role == "assistant"
        assert all(ids) and len(set(ids)) == len(ids)
        assert loads(dumps(step.items)) == step.items
        assert wire.message(wire.unsigned(step.items)).calls == step.view.calls
        assert wire.message(wire.reworded(step.items, "new")).text == "new"
        assert patched(step.items, wire.put_reasoning(step.view, " "))


@pytest.mark.parametrize("wire", WIRES.values(), ids=WIRES)
def test_a_stream_that_ends_before_its_finish_reason_is_a_failure(wire):
    events = documents(wire, streamed=True)
    assert read(wire, events, True).view[:2] == REPLY[:2]
    for end in range(len(events) - 1):
        assert read(wire, events[:end], True).cause == "broken_reply"


@pytest.mark.parametrize("status", ["failed", "in_progress", "cancelled"])
def test_a_response_that_did_not_finish_is_a_failure(status):
    (response,) = documents(WIRES["responses"], streamed=False)
    assert status in read(WIRES["responses"], [response | {"status": status}], False).detail


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("size", [1, 10_000])
def test_an_events_json_may_span_several_data_lines(newline, size):
    chunk = {"choices": [{"delta": {"content": "Sunny."}, "finish_reason": "stop"}]}
    lines = [f"data: {line}" for line in json.dumps(chunk, indent=1).splitlines()]
    body, reader = newline.join([*lines, "", "data: [DONE]", "", ""]).encode(), CHAT.reader()
    for start in range(0, len(body), size):
        reader.feed(body[start : start + size])
    reply = reader.finish()
    assert (reply.complete, reply.items[0]["content"]) == (True, "Sunny.")
