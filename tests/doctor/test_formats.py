"""The doctor on Responses and Messages requests, and on pieces in the wrong format."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

from tests.doctor.conversations import calling, request, result, tool, translated, user
from toolstep.clients.request import exact_request
from toolstep.core.profiles import ANTHROPIC, DEEPSEEK, OPENAI, PROFILES
from toolstep.core.text import ToolstepError
from toolstep.core.wire import WIRES
from toolstep.doctor.check import check
from toolstep.doctor.diagnosis import diagnose
from toolstep.doctor.errors import explain_error
from toolstep.doctor.paste import read_paste
from toolstep.doctor.repair import repair
from toolstep.importers.request import from_paste

FOLDER = Path(__file__).parent / "cases" / "formats"
CASES = json.loads((FOLDER / "index.json").read_text("utf-8"))
ROUND = request(user(), calling("a"), result("a"))
GEMINI = {"contents": [{"role": "user", "parts": [{"text": "Hello"}]}]}


def errors(body, profile):
    return [(f.rule, f.pointer) for f in check(body, profile) if f.severity == "error"]


@pytest.mark.parametrize("name", CASES)
def test_requests_from_bug_reports_get_their_error_and_a_repair(name):
    diagnosis = diagnose((FOLDER / name).read_text("utf-8"))
    assert diagnosis.profile.name == CASES[name]["provider"]
    found = [finding.pointer for finding in diagnosis.findings if finding.severity == "error"]
    assert found == ([CASES[name]["pointer"]] if "pointer" in CASES[name] else [])
    assert bool(diagnosis.repair) == bool(found)


@pytest.mark.parametrize("api", WIRES)
def test_the_format_is_told_from_the_body(api):
    assert check(translated(ROUND, api), DEEPSEEK) == []
    forgot = translated(request(user(), calling("a", reasoning_content=None), result("a")), api)
    [finding] = check(forgot, DEEPSEEK)
    assert WIRES[api].keys.reasoning in finding.wording
    assert WIRES[api].keys.reasoning in finding.message.en
    blank = request(user(), calling("a", reasoning_content=" "), result("a"))
    assert repair(forgot, DEEPSEEK).request == translated(blank, api)


@pytest.mark.parametrize(
    ("api", "advised"),
    [("chat", "ChatDeepSeek"), ("responses", "reasoning item"), ("messages", "thinking blocks")],
)
def test_each_error_text_gets_the_advice_for_its_own_format(api, advised):
    error = (
        f"The `{WIRES[api].keys.reasoning}` in the thinking mode must be passed back to the API."
    )
    [finding] = explain_error(error)
    assert advised in finding.advice.en


def test_the_responses_error_for_an_unanswered_call_is_explained_in_its_terms():
    [finding] = explain_error("No tool output found for tool call call_00_a1b2c3.")
    assert "function_call_output" in finding.advice.en


@pytest.mark.parametrize("source", WIRES)
@pytest.mark.parametrize("target", WIRES)
def test_tools_calls_and_results_in_the_wrong_format_are_converted(source, target):
    sound = request(
        user(), calling("a", arguments='{"word":"x"}', reasoning_content=None), result("a")
    )
    sound |= {"model": "deepseek-chat"}
    mixed = translated(sound, source)
    mixed[WIRES[target].keys.history] = mixed.pop(WIRES[source].keys.history)
    repaired = repair(mixed, DEEPSEEK, api=target)
    view, wanted = (
        WIRES[target].view(body)
        for body in (repaired.request if repaired else mixed, translated(sound, target))
    )
    assert view.messages == wanted.messages
    assert [each[:3] for each in view.tools] == [each[:3] for each in wanted.tools]


def test_a_block_that_cannot_be_converted_whole_is_left_alone():
    image = {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}
    answer = user([{"type": "tool_result", "tool_use_id": "a", "content": [image]}])
    for message in (answer, user([image])):
        body = request(user(), calling("a"), message)
        assert errors(body, DEEPSEEK)
        assert repair(body, DEEPSEEK) is None


def test_a_misspelled_key_is_renamed_before_its_result_can_be_dropped():
    reply = calling("a", content="")
    reply["toolCalls"] = reply.pop("tool_calls")
    body = request(user(), reply, result("a"))
    assert "toolCalls" in check(body, DEEPSEEK)[0].message.en
    assert repair(body, DEEPSEEK).request == request(user(), calling("a", content=""), result("a"))


@pytest.mark.parametrize("reasoning", [None, "From another provider."])
def test_a_signed_block_is_never_invented(reasoning):
    history = user(), calling("a", reasoning_content=reasoning), result("a")
    thinking = {"type": "enabled", "budget_tokens": 1024}
    body = request(*history, model="claude-haiku-4-5", max_tokens=2048, thinking=thinking)
    repaired = repair(translated(body, "messages"), ANTHROPIC).request
    assert repaired["thinking"] == {"type": "disabled"}
    assert [block["type"] for block in repaired["messages"][1]["content"]] == ["tool_use"]


@pytest.mark.parametrize("kind", [{}, {"type": None}, {"type": "item_reference"}])
def test_openai_takes_a_reference_to_a_stored_item_with_or_without_its_type(kind):
    body = {"model": "gpt-5", "input": [{"id": "msg_1", **kind}, user()]}
    assert [finding.rule for finding in check(body, OPENAI)] == ["history-unseen"]


def test_with_stored_history_it_says_what_it_cannot_see_and_drops_nothing():
    output = WIRES["responses"].write_result("a", "Done")
    body = {"model": "gpt-5", "previous_response_id": "resp_1", "input": [output, user()]}
    [finding] = check(body, OPENAI)
    assert (finding.rule, finding.pointer) == ("history-unseen", "/previous_response_id")
    assert "Too little" in diagnose(json.dumps(body)).summary.en
    body["model"] = "deepseek-flash"
    assert errors(body, DEEPSEEK) == [("result-orphan", "/input/0")]
    assert repair(body, DEEPSEEK) is None


def test_a_format_that_is_not_spoken_is_named_and_not_judged():
    diagnosis = diagnose(f"curl https://example.com -d '{json.dumps(GEMINI)}'")
    assert diagnosis.findings == check(GEMINI, PROFILES["gemini"])
    assert "Gemini" in diagnosis.format
    assert not diagnosis.refused
    assert repair(GEMINI, DEEPSEEK) is None
    with pytest.raises(ToolstepError, match="Gemini"):
        from_paste(diagnosis.paste)


@pytest.mark.parametrize(
    ("api", "url", "method"),
    [
        ("chat", "https://api.deepseek.com", "chat.completions"),
        ("responses", "https://api.deepseek.com", "responses"),
        ("messages", "https://api.deepseek.com/anthropic", "messages"),
    ],
)
def test_pastes_are_read_in_the_format_of_their_address_or_method(api, url, method):
    wire = WIRES[api]
    body = {"model": "deepseek-flash", wire.keys.history: [user()]}
    arguments = ", ".join(f"{key}={value!r}" for key, value in body.items())
    for text in (
        f"curl {url}{wire.path}?beta=true -d '{json.dumps(body)}'",
        f"Request options: { {'method': 'post', 'url': wire.path, 'json_data': body} }",
        f"client = Client(base_url={url!r})\nclient.{method}.create({arguments})",
    ):
        paste = read_paste(text)
        assert (paste.request, paste.api) == (body, api)
        setup = from_paste(paste)[0].branch().setup
        assert (setup.provider, setup.api) == ("simulator", api)


def test_output_that_code_adds_to_the_history_is_a_gap_and_no_fault():
    code = """
items = [{"role": "user", "content": "Hello"}]
items += response.output
items.append({"type": "function_call_output", "call_id": "a", "output": "Done"})
client.responses.create(model="gpt-5", input=items)
"""
    assert [finding.rule for finding in diagnose(code).findings] == ["partial-paste"]


def test_a_request_for_embeddings_is_not_taken_for_responses():
    with pytest.raises(ToolstepError, match="No request"):
        read_paste('{"model": "text-embedding-3-small", "input": "Hello"}')


def test_a_gateways_claude_in_chat_completions_is_judged_as_chat_completions():
    diagnosis = diagnose(json.dumps(request(tools=[tool()], model="claude-opus-5-5")))
    assert (diagnosis.format, diagnosis.findings) == ("chat", [])


def test_what_a_stream_left_in_a_block_is_refused_by_anthropic_alone():
    history = user(), calling("a", reasoning_content=None), result("a")
    sound = translated(request(*history, model="claude-opus-4-6", max_tokens=99), "messages")
    body = deepcopy(sound)
    body["messages"][1]["content"][0] |= {"index": 1, "text": ""}
    assert [rule for rule, _ in errors(body, ANTHROPIC)] == ["request-shape"] * 2
    assert repair(body, ANTHROPIC).request == sound
    assert errors(body | {"thinking": {"type": "disabled"}}, DEEPSEEK) == []


@pytest.mark.parametrize(
    ("api", "model"), [("responses", "gpt-5.4"), ("messages", "claude-fable-5")]
)
def test_an_imported_request_is_sent_again_without_our_default_fields(api, model):
    body = translated(ROUND | {"model": model}, api)
    run, _ = from_paste(read_paste(json.dumps(body)))
    assert exact_request(run.branch()) == body


def test_an_item_that_deepseek_passes_over_does_not_part_a_call_from_its_reasoning():
    body = translated(ROUND, "responses")
    body["input"].insert(2, {"type": "compaction"})
    assert check(body, DEEPSEEK) == []
