import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.clients.test_cassettes import recorded
from tests.provider import call, reply, stream
from toolstep.core.wire import CHAT, WIRES, MessageView, ToolCall, ToolView, Usage
from toolstep.doctor.paste import read_paste
from toolstep.doctor.replies import check_reply, read_response
from toolstep.doctor.replies.repeats import check_repeats

CASES = Path(__file__).parent.parent / "cases" / "replies"
TAGS = '<tool_call>{"name": "f", "arguments": {}}</tool_call>'
F = ToolCall("c1", "f", "{}")


def pasted_reply(text):
    return read_paste(text).reply


def verdicts(checked):
    return [f"{finding.severity} {finding.rule}" for finding in check_reply(checked)]


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "dsml-in-content.json": ["error call-as-text"],
        "smollm3-tags.sse": ["error call-as-text"],
        "smollm3-bare-json.sse": ["error call-as-text"],
        "required-but-no-call.json": ["error call-missing"],
        "two-calls-one-index.sse": ["warning stream-index-shared"],
        "name-repeated-on-each-delta.sse": ["warning stream-name-repeated"],
        "ok-no-argument-call.sse": [],
        "same-call-for-ever.json": [],
    }.items(),
)
def test_each_reported_reply_gets_its_finding(name, expected):
    checked = pasted_reply((CASES / name).read_text(encoding="utf-8"))
    assert verdicts(checked) == expected
    if pointer := json.loads((CASES / "index.json").read_bytes())[name].get("pointer"):
        assert check_reply(checked)[0].pointer == pointer


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("wire", WIRES.values(), ids=WIRES)
@pytest.mark.parametrize(
    ("fields", "choice", "expected"),
    [
        ({"text": "Sunny."}, "auto", []),
        ({"text": "Sunny.", "reasoning": f"Maybe {TAGS} No need."}, "auto", []),
        ({"calls": (F,), "reasoning": TAGS}, "f", []),
        ({"text": TAGS}, "required", ["error call-as-text"]),
        ({"reasoning": f"I need f.\n{TAGS}"}, "auto", ["error call-as-text"]),
        ({"text": TAGS, "calls": (F,)}, "auto", ["warning call-as-text"]),
        ({"text": "Hello."}, "required", ["error call-missing"]),
        ({"calls": (F,)}, "g", ["warning call-missing"]),
        ({"text": "\n"}, "auto", ["error reply-empty"]),
        ({"reasoning": "First I"}, "auto", ["error reasoning-only"]),
        ({"text": "<think>First I"}, "auto", ["error reasoning-only", "warning reasoning-in-text"]),
        ({"text": "Easy.</think>Sunny."}, "auto", ["warning reasoning-in-text"]),
        ({"text": "It ends with </think>"}, "auto", []),
        ({"calls": (ToolCall("c1", "f", '{"a'),)}, "auto", ["error arguments-broken"]),
    ],
)
def test_the_rules_hold_in_every_format(wire, streamed, fields, choice, expected):
    response = wire.response("m", MessageView("assistant", **fields), "stop", Usage())
    body = b"".join(wire.events(response)).decode() if streamed else json.dumps(response)
    checked = replace(pasted_reply(body), tools=[ToolView("f", parameters={})], choice=choice)
    assert checked.wire is wire
    assert verdicts(checked) == expected


@pytest.mark.parametrize("finish", ["error", "network_error", "MALFORMED_FUNCTION_CALL"])
def test_a_finish_reason_that_reports_a_failure_is_one(finish):
    assert verdicts(pasted_reply(reply("It is", finish=finish).body)) == ["error reply-failed"]


def test_a_stream_with_no_finish_reason_is_whole_only_with_its_done():
    cut = stream({"content": "Sunny."}, finish=None).body
    assert verdicts(pasted_reply(cut)) == ["error reply-failed"]
    assert verdicts(pasted_reply(cut + "data: [DONE]\n")) == ["warning stream-finish-missing"]


def test_a_streamed_call_with_no_index_is_named():
    body = stream({"tool_calls": [call("f", "{}")]}).body
    assert verdicts(pasted_reply(body)) == ["warning stream-index-missing"]


def test_a_reply_is_found_in_a_log_and_in_what_the_sdk_prints():
    message = f"ChatCompletionMessage(content={TAGS!r}, role='assistant', tool_calls=None)"
    printed = f"ChatCompletion(id='1', choices=[Choice(finish_reason='stop', message={message})])"
    for text in (printed, f"DEBUG got {reply(TAGS).body} in 2 s"):
        assert verdicts(pasted_reply(text)) == ["error call-as-text"]


def test_no_recorded_reply_that_ran_to_its_end_gets_an_error(cassettes, format_cassettes):
    folders = {"chat": cassettes, "responses": format_cassettes, "messages": format_cassettes}
    replies = [
        (name, read_response(body, WIRES[api]))
        for api, folder in folders.items()
        for name, status, body in recorded(folder, WIRES[api])
        if status == 200
    ]
    good = [(name, each) for name, each in replies if not (each.error or each.cut_off)]
    assert len(good) > 90
    assert [(n, v) for n, each in good for v in verdicts(each) if v.startswith("error")] == []


def turn(*results, arguments=('{"a": 1, "b": 2}', '{"b":2,"a":1}')):
    messages = [MessageView("user", "Go.")]
    for number, result in enumerate(results):
        made = ToolCall(f"c{number}", "f", arguments[number % 2])
        messages += [MessageView("assistant", calls=(made,))]
        messages += [CHAT.message([CHAT.write_result(made.id, result)])]
    return messages


def test_only_the_same_call_with_the_same_result_in_one_turn_is_a_repeat():
    (finding,) = check_repeats(turn("x", "x", "x"))
    assert "3 times" in finding.message.en
    assert not check_repeats(turn("10%", "50%", "done"))
    assert not check_repeats(turn("x", "x", "x", arguments=("{}", '{"a": 1}')))
    assert not check_repeats(turn("x", "x") + turn("x"))
