import html
import json
import textwrap
from pathlib import Path

import pytest

from tests.provider import call, reply, stream
from toolstep.core.text import ToolstepError
from toolstep.doctor.check import check
from toolstep.doctor.diagnosis import diagnose

TRACES = Path(__file__).parent / "cases" / "traces"
QUESTION = {"role": "user", "content": "Go."}
TOOLS = [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]


def rules(diagnosis):
    return [finding.rule for finding in diagnosis.findings]


@pytest.mark.parametrize(
    "name", ["langfuse-generation.json", "langsmith-llm-run.json", "openinference-otlp.json"]
)
def test_a_failed_trace_gets_only_its_own_error_placed_and_repaired(name):
    diagnosis = diagnose((TRACES / name).read_text(encoding="utf-8"))
    (finding,) = diagnosis.findings
    assert (finding.rule, finding.severity) == ("reasoning-missing", "error")
    assert finding.pointer.startswith("/messages/2")
    assert check(diagnosis.repair.request, diagnosis.profile) == []
    assert "reconstructed" in diagnosis.summary.en


def test_a_call_that_was_answered_is_never_said_to_be_refused():
    text = (TRACES / "langsmith-healthy-patched.jsonl").read_text(encoding="utf-8")
    for traced in (text, text.replace("reasoning_content", "unrecorded")):
        diagnosis = diagnose(traced)
        assert (diagnosis.findings, diagnosis.cleared) == ([], True)
        assert "accepted" in diagnosis.summary.en


def test_an_unknown_error_in_a_trace_is_reported_in_its_own_words():
    run = {"run_type": "llm", "inputs": {"messages": [QUESTION]}, "error": "Gremlins()"}
    diagnosis = diagnose(json.dumps(run))
    assert diagnosis.refused
    assert "Gremlins" in diagnosis.findings[0].wording


def test_a_reply_is_judged_by_the_request_beside_it():
    request = {"model": "gpt-4o", "messages": [QUESTION], "tools": TOOLS, "tool_choice": "required"}
    diagnosis = diagnose(f"sent {json.dumps(request)}\ngot {reply('Hello.').body}")
    assert rules(diagnosis) == ["call-missing"]
    assert "refuse" not in diagnosis.summary.en


def test_a_reply_in_the_messages_format_is_not_taken_for_a_request():
    response = {"role": "assistant", "content": [], "stop_reason": "end_turn", "model": "claude-x"}
    diagnosis = diagnose(json.dumps(response))
    assert (rules(diagnosis), diagnosis.format) == (["reply-empty"], "messages")


def test_the_last_of_some_langchain_messages_is_judged_as_a_reply():
    text = """[HumanMessage(content='Go.'),
    AIMessage(content='<tool_call>{"name": "f", "arguments": {}}</tool_call>')]"""
    assert "call-as-text" in rules(diagnose(text))


SENT = json.dumps({"model": "gpt-4o", "messages": [QUESTION], "tools": TOOLS})
TAGS = '<tool_call>{"name": "f", "arguments": {}}</tool_call>'
WRAPPINGS = {
    "har": lambda body: json.dumps(
        [{"request": {"postData": {"text": SENT}}, "response": {"content": {"text": body}}}]
    ),
    "container log": lambda body: textwrap.indent(body, "app-1  | "),
    "prefixed lines": lambda body: textwrap.indent(body, "DEBUG got "),
    "json log": lambda body: json.dumps({"level": "info", "body": body}),
    "html": lambda body: f"<pre>{html.escape(body)}</pre>",
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("sent", [reply(TAGS), stream({"content": TAGS})], ids=["whole", "stream"])
def test_a_reply_is_found_in_any_wrapping(wrapping, sent):
    assert rules(diagnose(WRAPPINGS[wrapping](sent.body))) == ["call-as-text"]


def test_of_several_streams_only_the_last_is_judged():
    calling = stream({"tool_calls": [{"index": 0} | call("f", "{}")]}).body + "data: [DONE]\n"
    assert rules(diagnose(calling + calling)) == []
    assert rules(diagnose(calling + stream({"content": ""}).body)) == ["reply-empty"]
    assert rules(diagnose(calling + reply(TAGS).body)) == ["call-as-text"]


def test_chunks_that_an_sdk_printed_are_told_apart_by_their_ids():
    def printed(id, text):
        choices = [{"delta": {"content": text}}], [{"delta": {}, "finish_reason": "stop"}], []
        return "".join(f"{ {'id': id, 'choices': each} }\n" for each in choices)

    assert rules(diagnose(printed("a", "") + printed("b", "Hello."))) == []
    assert rules(diagnose(printed("a", "Hello.") + printed("b", ""))) == ["reply-empty"]


@pytest.mark.parametrize("answer", ["It gave 404 Not Found.", "It means Insufficient Balance."])
def test_an_error_that_the_reply_talks_about_is_not_the_providers(answer):
    assert diagnose(f"sent {SENT}\ngot {reply(answer).body}").cleared


def test_an_unknown_error_after_a_good_reply_is_reported():
    assert rules(diagnose(f"{reply('Hi.').body}\nError code: 400 - Odd.")) == ["error-unknown"]


def test_a_reply_that_is_cut_off_in_the_paste_is_said_to_be():
    with pytest.raises(ToolstepError, match="cut off"):
        diagnose(reply("Hello.").body.partition("Hello")[0])


def test_a_traced_error_confirms_what_the_rules_only_suspect():
    inputs = {"model": "qwen-new", "messages": [QUESTION], "enable_thinking": False}
    error = "The value of the enable_thinking parameter is restricted to True."
    diagnosis = diagnose(json.dumps({"run_type": "llm", "inputs": inputs, "error": error}))
    assert [finding.pointer for finding in diagnosis.findings] == ["/enable_thinking"]
    assert "enable_thinking" not in diagnosis.repair.request
