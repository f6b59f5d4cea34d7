import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.doctor.conversations import calling, request, result, user
from toolstep.core.errors import recognise
from toolstep.core.profiles.wordings import WORDINGS
from toolstep.doctor.diagnosis import diagnose
from toolstep.doctor.known_errors import FAILURES
from toolstep.doctor.rules import RULES

FOLDER = Path(__file__).parent / "cases" / "errors"
REPORTS = json.loads((FOLDER.parent / "reports.json").read_text("utf-8"))
MISSED = "mistral-common/issues/73"
SOUND = request(user(), calling("a"), result("a"))
UNKNOWN = "Error code: 400 - {'error': {'message': \"Odd 'messages[2].content' today.\"}}"


def errors(diagnosis):
    return [(f.rule, f.pointer) for f in diagnosis.findings if f.severity == "error"]


@pytest.mark.parametrize(
    ("name", "rule", "pointer", "advised"),
    [
        ("anthropic-thinking-error", "reasoning-missing", "", "thinking blocks"),
        ("responses-no-tool-output", "call-unanswered", "", "function_call_output"),
        ("qwen-curly-quotes", "call-unanswered", "", "one tool message per call"),
        ("groq-tool-use-failed", "generation-refused", "", "failed_generation"),
        ("curl-ansi-quotes", "forced-choice-thinking", "/tool_choice", "auto"),
        ("earlier-turn-with-error", "reasoning-missing", "/messages/1", "Send it back"),
    ],
)
def test_a_reported_error_gets_its_cause_and_its_advice(name, rule, pointer, advised):
    diagnosis = diagnose((FOLDER / f"{name}.txt").read_text("utf-8"))
    assert errors(diagnosis)[0] == (rule, pointer)
    assert {found for found, _ in errors(diagnosis)} == {rule}
    assert advised in diagnosis.findings[0].advice.en
    assert bool(diagnosis.repair) == bool(pointer)


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report["source"])
def test_a_public_report_gets_its_fault_named(report, request):
    if report["source"].endswith(MISSED):
        request.applymarker(pytest.mark.xfail(reason="The paste is not valid JSON", strict=True))
    [finding] = [f for f in diagnose(report["text"]).findings if f.severity == "error"]
    guessed = finding.rule == "error-unknown" and RULES[report["fault"]].message.en
    assert guessed in finding.message.en if guessed else finding.rule == report["fault"]


@pytest.mark.parametrize(
    ("part", "rules"),
    [
        ({"text": "Hi"}, []),
        ({"functionCall": {"name": "f", "args": {}}}, []),
        ({}, ["reply-empty"]),
    ],
)
def test_a_reply_of_geminis_own_api_is_judged(part, rules):
    text = json.dumps({"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]})
    assert [finding.rule for finding in diagnose(text).findings] == rules


def test_every_wording_is_recognised_as_its_own_error_and_has_an_explanation():
    assert WORDINGS.keys() - RULES.keys() == FAILURES.keys()
    for rule, wordings in WORDINGS.items():
        for wording in wordings:
            assert rule in [error.rule for error in recognise(wording)], wording


@pytest.mark.parametrize(
    ("text", "rule", "pointer"),
    [
        ("401 Incorrect API key provided: sk-ab***cd.", "key-refused", ""),
        ('429 Too Many Requests {"error": {"type": "insufficient_quota"}}', "no-balance", ""),
        (json.dumps({"error": {"message": "余额不足或无可用资源包"}}), "no-balance", ""),
        ("HTTP/1.1 429 Too Many Requests", "rate-limited", ""),
        ("Error code: 403 - Blocked", "access-denied", ""),
        ("The model `x` does not exist or you do not have access to it.", "model-not-found", ""),
        (
            "Invalid type for 'messages.[4].content': expected",
            "request-shape",
            "/messages/4/content",
        ),
        ("Missing required parameter: 'tools[0].name'.", "request-shape", "/tools/0/name"),
        ("No tool call found for function call output with call_id c.", "result-orphan", ""),
        ("Failed to call a \nfunction. Please ad\njust your prompt.", "generation-refused", ""),
        (
            'Invalid JSON payload received. Unknown name "const" at '
            "'tools[0].function_declarations[5].parameters': Cannot find field.",
            "schema-unsupported",
            "/tools/5",
        ),
        (UNKNOWN, "error-unknown", "/messages/2/content"),
        ("400 messages.3.content.1.tool_use.x: Odd", "error-unknown", "/messages/3/content/1"),
        ('{"error": {"message": "Odd.", "param": "top_k"}}', "error-unknown", "/top_k"),
    ],
)
def test_an_error_alone_is_explained_or_said_to_be_unknown(text, rule, pointer):
    assert errors(diagnose(text)) == [(rule, pointer)]


def test_an_unknown_error_keeps_its_request_from_being_cleared():
    diagnosis = diagnose(f"{json.dumps(SOUND)}\n{UNKNOWN}")
    assert errors(diagnosis) == [("error-unknown", "/messages/2/content")]
    assert diagnosis.findings[0].wording == "Odd 'messages[2].content' today."
    assert "failed" in diagnosis.summary.en


@pytest.mark.parametrize("write", [json.dumps, repr])
@pytest.mark.parametrize("content", [UNKNOWN, '{"error": {"message": "北京?"}}', "404 Not Found"])
def test_an_error_in_a_tools_result_is_not_the_providers(write, content):
    assert diagnose(write(request(user(), calling("a"), result("a", content=content)))).cleared


@pytest.mark.parametrize(
    ("fields", "error", "pointer"),
    [
        (
            {"model": "x-ai/new", "reasoning": {"effort": "none"}},
            "Reasoning is mandatory for this endpoint and cannot be disabled",
            "/reasoning",
        ),
        (
            {"model": "qwen-new", "enable_thinking": False},
            "The value of the enable_thinking parameter is restricted to True.",
            "/enable_thinking",
        ),
        ({"user_id": "a b"}, "Invalid 'user_id': string does not match pattern.", "/user_id"),
    ],
)
def test_a_pasted_refusal_outranks_the_rules_and_is_repaired(fields, error, pointer):
    body = request(user()) | fields
    assert diagnose(json.dumps(body)).cleared
    diagnosis = diagnose(f"{json.dumps(body)}\n{error}")
    assert [at for _, at in errors(diagnosis)] == [pointer]
    assert body.keys() - diagnosis.repair.request.keys() == {pointer[1:]}


def test_claude_codes_suffix_on_a_model_is_named_and_not_called_an_error():
    body = {"model": "deepseek-v4-pro[1m]", "max_tokens": 9, "messages": [user()]}
    [finding] = diagnose(json.dumps(body), base_url="https://api.deepseek.com/anthropic").findings
    assert (finding.severity, "[1m]" in finding.message.en) == ("warning", True)


@pytest.mark.parametrize("form", ["{}", "curl x -d '{}'", "It fails:\n```json\n{}\n```"])
@pytest.mark.parametrize(("old", "new"), [("}]", "},]"), ("Hello", "Hel\nlo"), ("[", "[ // a\n")])
def test_invalid_json_is_an_error_and_the_repair_is_valid(form, old, new):
    diagnosis = diagnose(form.format(json.dumps(request(user())).replace(old, new, 1)))
    assert errors(diagnosis) == [("body-not-json", "")]
    assert diagnosis.repair.request == diagnosis.request


def test_a_python_dict_is_not_held_to_jsons_syntax_unless_curl_sends_it():
    text = json.dumps(request(user(), stream=True)).replace("true", "True")
    assert diagnose(text).cleared
    assert errors(diagnose(f"curl x -d '{text}'")) == [("body-not-json", "")]


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is the reference")
@pytest.mark.parametrize(
    "content", [r"it\'s \\\"so\\\"", r"a\\nb C:\\\\new", r"\u0021\041\x21 \xe5\x8c\x97 京", r"\'\'"]
)
def test_ansi_c_quoting_reads_as_bash_passes_it(content):
    quoted = '$\'{"model":"m","messages":[{"role":"user","content":"' + content + "\"}]}'"
    sent = subprocess.check_output(["bash"], input=f"printf %s {quoted}".encode())
    assert diagnose(f"curl x --data-raw {quoted}").request == json.loads(sent)
