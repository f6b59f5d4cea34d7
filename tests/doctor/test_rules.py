import json
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import given, settings

from tests.doctor.conversations import (
    calling,
    mangled_requests,
    named,
    request,
    result,
    tool,
    translated,
    user,
)
from toolstep.core.patch import patched, put
from toolstep.core.profiles import DEEPSEEK, PROFILES
from toolstep.doctor.check import check, check_tools, refusal
from toolstep.doctor.errors import explain_error
from toolstep.doctor.repair import repair
from toolstep.doctor.rules import RULES

BETA = "https://api.deepseek.com/beta"
CASES = sorted((Path(__file__).parent / "cases" / "requests").glob("*.json"))
OWN_RULES = ("deepseek", "openai", "anthropic")
OFF = {"type": "disabled"}
IMAGE = {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}
FORGOT = calling("a", reasoning_content=None)
CLOSED = {"type": "object", "properties": {"a": {"type": "string"}}, "additionalProperties": False}
MADE_UP = {"id": "a", "type": "function", "function": {"name": "a.parallel", "arguments": "{}"}}
BLANK = {"role": "assistant", "content": ""}
SCHEMA = "/tools/0/function/parameters"
NAME = "/tools/0/function/name"
PARAMETERS = ("tools", 0, "function", "parameters")
WORD = (*PARAMETERS, "properties", "word")

CALL = {"type": "function_call", "call_id": "a", "name": "look_up", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "a", "output": "Done"}
SAID = {"role": "assistant", "content": "So."}
PLAIN = {"type": "reasoning", "summary": [], "content": [{"type": "reasoning_text", "text": "Hm"}]}
STORED = {"type": "reasoning", "id": "rs_1", "summary": []}
TEXT = {"type": "text", "text": "So."}
THOUGHT = {"type": "thinking", "thinking": "Hmm."}
USE = {"type": "tool_use", "id": "a", "name": "look_up", "input": {}}
ANSWER = {"type": "tool_result", "tool_use_id": "a", "content": "Done"}
BUDGET = {"type": "enabled", "budget_tokens": 1024}


def responses(*items, model="deepseek-flash", **fields):
    return translated(request(model=model), "responses") | {"input": [user(), *items]} | fields


def messages(*contents, model="claude-haiku-4-5", **fields):
    """The contents are the assistant's and the user's in turn."""
    turns = [{"role": ("assistant", "user")[n % 2], "content": c} for n, c in enumerate(contents)]
    body = translated(request(model=model, max_tokens=2048), "messages")
    return body | {"messages": [user(), *turns]} | fields


# For each rule: a provider, where the fault is, and a request with it.
FAULTY = {
    "request-shape": ("deepseek", "/messages/0/content", request(user({"a": 1}))),
    "image-input": (
        "deepseek",
        "/messages/0/content/0",
        request(user([IMAGE]), model="deepseek-v4-pro"),
    ),
    "model-unknown": ("deepseek", "/model", request(model="deepseek-v9")),
    "model-retired": ("deepseek", "/model", request(model="deepseek-chat")),
    "tool-name-empty": ("deepseek", NAME, request(tools=[tool("")])),
    "tool-name-long": ("deepseek", NAME, request(tools=[tool("a" * 129)])),
    "tool-name-unportable": ("deepseek", NAME, request(tools=[tool("a" * 65)])),
    "tool-name-pattern": ("openai", NAME, request(tools=[tool("a.b")])),
    "tool-name-duplicate": ("deepseek", "/tools/1/function/name", request(tools=[tool()] * 2)),
    "messages-empty": ("deepseek", "/messages", request(messages=[])),
    "tool-calls-empty": ("deepseek", "/messages/0/tool_calls", request(calling(content="Hi"))),
    "assistant-empty": ("deepseek", "/messages/0", request(calling(tool_calls=None))),
    "call-id-duplicate": (
        "deepseek",
        "/messages/0/tool_calls/1/id",
        request(calling("a", "a"), result("a"), result("a")),
    ),
    "result-displaced": ("kimi", "/messages/1", request(calling("a"), user(), result("a"))),
    "result-duplicate": (
        "deepseek",
        "/messages/2",
        request(calling("a", "b"), result("a"), result("a")),
    ),
    "result-wrong-id": ("deepseek", "/messages/1/tool_call_id", request(calling("a"), result("b"))),
    "call-unanswered": ("openai", "/messages/0", request(calling("a", "b"), result("a"))),
    "result-orphan": ("openai", "/messages/1", request(user(), result("a"))),
    "arguments-not-json": (
        "qwen",
        "/messages/0/tool_calls/0/function/arguments",
        request(calling("a", arguments='{"a": 1'), result("a")),
    ),
    "reasoning-missing": ("deepseek", "/messages/0", request(FORGOT, result("a"))),
    "reasoning-empty": (
        "kimi",
        "/messages/0",
        request(calling("a", reasoning_content=""), result("a")),
    ),
    "signature-missing": ("gemini", "/messages/0/tool_calls/0", request(FORGOT, result("a"))),
    "reasoning-details-missing": (
        "openrouter",
        "/messages/0",
        request(FORGOT, result("a"), model="google/gemini-3-pro"),
    ),
    "schema-invalid": (
        "deepseek",
        f"{SCHEMA}/properties/word/type",
        request(tools=[tool(word={"type": "str"})]),
    ),
    "array-without-items": (
        "openai",
        f"{SCHEMA}/properties/word",
        request(tools=[tool(word={"type": "array"})]),
    ),
    "type-beside-anyof": (
        "kimi",
        f"{SCHEMA}/properties/word",
        request(tools=[tool(word={"type": "string", "anyOf": [{"const": "a"}]})]),
    ),
    "union-at-top": (
        "openai",
        f"{SCHEMA}/anyOf",
        request(tools=[tool(parameters=CLOSED | {"anyOf": [{"required": ["a"]}]})]),
    ),
    "too-many-tools": ("openai", "/tools", request(tools=[tool(f"t{n}") for n in range(129)])),
    "parallel-without-tools": (
        "openai",
        "/parallel_tool_calls",
        request(tools=[], parallel_tool_calls=False),
    ),
    "call-id-long": (
        "openai",
        "/messages/0/tool_calls/0/id",
        request(calling("a" * 41), result("a" * 41)),
    ),
    "call-name-pattern": (
        "openai",
        "/messages/0/tool_calls/0/function/name",
        request(calling(tool_calls=[MADE_UP]), result("a")),
    ),
    "assistant-blank": ("kimi", "/messages/1", request(user(), BLANK, user())),
    "strict-schema": (
        "beta",
        f"{SCHEMA}/properties/word",
        request(tools=[tool(word={"type": "object"}, strict=True)]),
    ),
    "strict-mixed": ("beta", "/tools/1/function", request(tools=[tool(strict=True), tool("b")])),
    "strict-with-format": (
        "beta",
        "/response_format",
        request(tools=[tool(strict=True)], response_format={"type": "text"}),
    ),
    "strict-ignored": ("deepseek", "/tools/0/function/strict", request(tools=[tool(strict=True)])),
    "strict-open-object": ("openai", SCHEMA, request(tools=[tool(strict=True)])),
    "strict-optional": (
        "openai",
        f"{SCHEMA}/required",
        request(tools=[tool(parameters=CLOSED, strict=True)]),
    ),
    "choice-unknown-tool": ("deepseek", "/tool_choice", request(tool_choice=named("lost"))),
    "forced-choice-thinking": ("kimi", "/tool_choice", request(tool_choice=named("look_up"))),
    "choice-without-tools": ("openai", "/tool_choice", request(tools=None, tool_choice="auto")),
    "choice-unsupported": ("glm", "/tool_choice", request(tool_choice="required")),
    "named-choice-ignored": ("llamacpp", "/tool_choice", request(tool_choice=named("look_up"))),
    "thinking-always-on": (
        "openai",
        "/reasoning_effort",
        request(model="o3", reasoning_effort="none"),
    ),
    "tools-while-thinking": ("openai", "/reasoning_effort", request(model="gpt-5.6")),
    "value-out-of-range": ("deepseek", "/top_p", request(top_p=0)),
    "several-choices": ("deepseek", "/n", request(n=2)),
    "stop-too-long": ("deepseek", "/stop", request(stop=["x"] * 17)),
    "logprobs-off": ("deepseek", "/top_logprobs", request(top_logprobs=2)),
    "stream-options-alone": ("deepseek", "/stream_options", request(stream_options={})),
    "json-schema-format": (
        "deepseek",
        "/response_format",
        request(response_format={"type": "json_schema", "json_schema": {}}),
    ),
    "json-word-missing": (
        "deepseek",
        "/response_format",
        request(response_format={"type": "json_object"}),
    ),
    "field-ignored": ("deepseek", "/enable_thinking", request(enable_thinking=False)),
    "temperature-thinking": ("deepseek", "/temperature", request(temperature=0)),
    "key-misspelled": ("anthropic", "/toolChoice", messages(toolChoice={"type": "auto"})),
    "wrong-format": ("anthropic", "/tools/0", messages(tools=[tool()], system="Be brief.")),
    "field-foreign": ("openai", "/reasoning_effort", responses(reasoning_effort="low")),
    "call-id-reused": ("deepseek", "/input/5/call_id", responses(*[PLAIN, CALL, OUTPUT] * 2)),
    "call-id-invalid": (
        "anthropic",
        "/messages/1/content/0/id",
        messages([USE | {"id": "f.a:0"}], [ANSWER | {"tool_use_id": "f.a:0"}]),
    ),
    "history-unseen": ("openai", "/conversation", responses(conversation="conv_1")),
    "input-missing": ("deepseek", "/input", responses(input=None)),
    "custom-tool": (
        "deepseek",
        "/tools/0/type",
        responses(tools=[{"type": "custom", "name": "a"}]),
    ),
    "reasoning-late": ("deepseek", "/input/2", responses(SAID, PLAIN, CALL, OUTPUT)),
    "reasoning-unsigned": ("openai", "/input/1/content", responses(PLAIN, CALL, OUTPUT)),
    "reasoning-not-stored": ("openai", "/input/1", responses(STORED, CALL, OUTPUT, store=False)),
    "reasoning-alone": ("openai", "/input/1", responses(STORED, user())),
    "item-id-invalid": (
        "openai",
        "/input/1/id",
        responses(CALL | {"id": "a"}, OUTPUT, store=False),
    ),
    "item-without-reasoning": (
        "openai",
        "/input/1/id",
        responses(CALL | {"id": "fc_1"}, OUTPUT, model="o3"),
    ),
    "tool-type": (
        "deepseek",
        "/tools/0/type",
        messages(tools=[{"type": "custom", "name": "a", "input_schema": CLOSED}]),
    ),
    "schema-missing": ("anthropic", "/tools/0/input_schema", messages(tools=[{"name": "a"}])),
    "system-message": (
        "anthropic",
        "/messages/0",
        messages(messages=[SAID | {"role": "system"}, user()]),
    ),
    "block-misplaced": ("anthropic", "/messages/1/content/1", messages([USE, ANSWER])),
    "text-blank": (
        "anthropic",
        "/messages/1/content/0",
        messages([TEXT | {"text": ""}, USE], [ANSWER]),
    ),
    "content-empty": ("anthropic", "/messages/1/content", messages("", "Hello?")),
    "text-after-call": (
        "deepseek",
        "/messages/1/content/2",
        messages([THOUGHT, USE, TEXT], [ANSWER]),
    ),
    "results-split": (
        "deepseek",
        "/messages/3/content/0",
        messages(
            messages=[
                user(),
                SAID | {"content": [THOUGHT, USE, USE | {"id": "b"}]},
                user([ANSWER]),
                user([ANSWER | {"tool_use_id": "b"}]),
            ]
        ),
    ),
    "thinking-unsigned": ("anthropic", "/messages/1/content/0", messages([THOUGHT, USE], [ANSWER])),
    "thinking-dropped": (
        "anthropic",
        "/messages/1/content",
        messages([USE], [ANSWER], thinking=BUDGET),
    ),
    "thinking-type": (
        "anthropic",
        "/thinking/type",
        messages(model="claude-fable-5", thinking=OFF),
    ),
    "thinking-budget": ("anthropic", "/max_tokens", messages(thinking=BUDGET, max_tokens=1024)),
    "forced-choice-budget": (
        "anthropic",
        "/tool_choice",
        messages(thinking=BUDGET, tool_choice={"type": "any"}),
    ),
    "forced-choice-unsupported": (
        "anthropic",
        "/tool_choice",
        messages(model="claude-opus-5-5", tool_choice={"type": "any"}),
    ),
    "user-id-invalid": ("deepseek", "/metadata/user_id", messages(metadata={"user_id": "{}"})),
    "required-ignored": ("deepseek", "/tool_choice", messages(tool_choice={"type": "any"})),
}
BEYOND_REPAIR = {
    "messages-empty",
    "reasoning-details-missing",
    "too-many-tools",
    "input-missing",
    "custom-tool",
}
EVERY_PROFILE = [each.speaking(api) for each in PROFILES.values() for api in each.apis]


def errors(body, profile=DEEPSEEK, url="", api=None):
    return [(f.rule, f.pointer) for f in check(body, profile, url, api) if f.severity == "error"]


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_finds_its_fault_and_repairs_it_if_it_is_an_error(rule):
    provider, pointer, body = FAULTY[rule]
    profile, url = (DEEPSEEK, BETA) if provider == "beta" else (PROFILES[provider], "")
    [finding] = [f for f in check(body, profile, url) if f.rule == rule]
    assert finding.pointer == pointer
    before, repaired = deepcopy(body), repair(body, profile, url)
    assert body == before
    assert bool(repaired) == (finding.severity == "error" and rule not in BEYOND_REPAIR)
    if repaired:
        assert not errors(repaired.request, profile, url)
        assert repaired.notes[0].en.startswith(pointer)
    if finding.wording:
        assert explain_error(finding.wording, profile)


def test_profiles_name_only_rules_that_exist():
    assert {rule for profile in EVERY_PROFILE for rule in profile.rules} == set(RULES)


@pytest.mark.parametrize("profile", EVERY_PROFILE, ids=lambda p: f"{p.name}-{p.api}")
def test_a_sound_request_has_no_finding_and_an_unverified_rule_is_no_error(profile):
    reasoning = None if profile.signs_reasoning else "Hmm."
    body = request(user(), calling("a", reasoning_content=reasoning), result("a"), user())
    assert check(translated(body, profile.api) | profile.required, profile) == []
    unverified = [p for p in profile.rules.values() if p.evidence.confidence == "unverified"]
    assert all(policy.severity == "warning" for policy in unverified)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_requests_from_bug_reports_get_the_expected_finding(path):
    case = json.loads(path.read_text("utf-8"))
    profile = PROFILES[case["provider"]]
    findings = check(case["request"], profile, case.get("base_url", ""))
    severities = {f.severity for f in findings}
    if case["expect"] in ("accepted", "warning"):
        assert "error" not in severities
    if case["expect"] != "accepted":
        [found] = [f for f in findings if f.pointer == case["at"]]
        assert case["expect"] in (found.severity, "finding")
    if case["expect"] == "error":
        assert explain_error(case["reported_error"], profile)


def test_every_fault_is_reported_in_the_providers_order():
    body = request(user(), FORGOT, tools=[tool("a b")], tool_choice="required", n=2)
    assert [rule for rule, _ in errors(body)] == [
        "tool-name-pattern",
        "call-unanswered",
        "reasoning-missing",
        "forced-choice-thinking",
        "several-choices",
    ]


def test_with_tool_choice_none_deepseek_overlooks_repeated_names_and_bad_schemas():
    body = request(tools=[tool(), tool(parameters={})], tool_choice="none")
    assert [finding.severity for finding in check(body, DEEPSEEK)] == ["warning", "warning"]


def test_a_server_that_remembers_an_id_lets_the_request_pass():
    body = request(user(), FORGOT, result("a"))
    assert "must be passed back" in refusal(body, restorable=lambda id: id == "b")
    assert refusal(body, restorable=lambda id: id == "a") is None


def test_a_relay_may_have_model_names_of_its_own():
    body = request(model="DeepSeek-V4")
    assert errors(body, url="https://api.deepseek.com/v1") == [("model-unknown", "/model")]
    assert errors(body, url="https://relay.example/v1") == []
    assert refusal(body, "http://127.0.0.1:8000/v1")


def test_checking_tools_alone_reports_nothing_else():
    assert [f.pointer for f in check_tools([tool("天气")], DEEPSEEK)] == [NAME]


def test_a_repair_uses_the_real_reasoning_and_says_when_it_invents():
    real = repair(request(FORGOT | {"reasoning": "Look it up."}, result("a")), DEEPSEEK)
    assert real.request["messages"][0]["reasoning_content"] == "Look it up."
    blank = repair(request(FORGOT, result("a")), DEEPSEEK)
    assert blank.request == request(FORGOT | {"reasoning_content": " "}, result("a"))
    assert "Invented" in blank.notes[0].en


def test_a_renamed_tool_is_renamed_in_its_calls_and_in_tool_choice():
    def using(name):
        history = (calling("a", name=name), result("a"))
        return request(*history, tools=[tool(name)], tool_choice=named(name), thinking=OFF)

    assert repair(using("files.read"), DEEPSEEK).request == using("files_read")


def test_displaced_results_are_moved_and_none_is_lost():
    a, b, c = result("a", "A"), result("b", "B"), result("c", "C")
    body = request(calling("a", "b"), user(), calling("c"), a, c, b)
    assert repair(body, DEEPSEEK).request == request(
        calling("a", "b"), a, b, user(), calling("c"), c
    )


ROUND = user(), calling("a"), result("a")
CALLS = calling("a")["tool_calls"]


@pytest.mark.parametrize(
    ("sound", "path", "sent"),
    [
        (request(), ("tools",), json.dumps([tool()])),
        (request(), ("tools",), tool()),
        (request(*ROUND), ("messages", 1, "tool_calls"), json.dumps(CALLS)),
        (request(*ROUND), ("messages", 1, "tool_calls"), CALLS[0]),
        (request(user([TEXT])), ("messages", 0, "content"), TEXT),
        (request(stream=True), ("stream",), "True"),
        (request(max_tokens=100), ("max_tokens",), "100"),
        (request(thinking=OFF), ("thinking",), OFF | {"budget_tokens": -1}),
        (request(tools=[tool(parameters=CLOSED)]), PARAMETERS, json.dumps(CLOSED)),
        (request(tools=[tool(word={"type": ["string", "null"]})]), WORD, {"type": ["str", "null"]}),
        (request(tools=[tool(word={"items": {"type": "string"}})]), WORD, {"items": "str"}),
        (messages(system=[TEXT]), ("system",), TEXT),
        (messages(stop_sequences=["x"]), ("stop_sequences",), "x"),
        (messages(), ("max_tokens",), "2048"),
        (responses(instructions='{"tone":"dry"}'), ("instructions",), {"tone": "dry"}),
    ],
)
def test_a_value_in_the_wrong_form_is_converted_and_not_dropped(sound, path, sent):
    assert repair(patched(sound, [put(path, sent)]), DEEPSEEK).request == sound


def test_a_name_is_not_made_out_of_some_other_value():
    assert repair(request(tools=[tool({"en": "look_up"})]), DEEPSEEK) is None


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        (responses(PLAIN, CALL, SAID, OUTPUT), "/input/3"),
        (messages([THOUGHT, USE, TEXT], [ANSWER]), "/messages/1/content/2"),
    ],
)
def test_text_after_a_call_is_moved_before_it_in_either_format(body, pointer):
    assert errors(body) == [("text-after-call", pointer)]
    assert len(repair(body, DEEPSEEK).notes) == 1


def test_the_flaws_of_a_schema_come_in_a_fixed_order():
    schema = {"type": "object", "properties": {name: {"type": "str"} for name in "abcdefgh"}}
    pointers = [pointer for _, pointer in errors(request(tools=[tool(parameters=schema)]))]
    assert pointers == [f"{SCHEMA}/properties/{name}/type" for name in "abcdefgh"]


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("openai", {"prompt": {"id": "pmpt_1"}, "input": "Hello"}),
        (
            "openai",
            responses(
                tools=[{"type": "function", "name": "a"}, {"type": "mcp", "server_label": "dice"}],
                tool_choice={"type": "mcp", "server_label": "dice", "name": "roll"},
            ),
        ),
        ("anthropic", messages(tools=[{"type": None, "name": "a", "input_schema": CLOSED}])),
    ],
)
def test_what_the_providers_own_sdk_allows_has_no_error(provider, body):
    assert errors(body, PROFILES[provider]) == []


@settings(max_examples=150)
@given(mangled_requests())
def test_no_json_makes_a_check_or_a_repair_raise(body):
    for profile in (p for p in EVERY_PROFILE if p.api == "chat" or p.name in OWN_RULES):
        found = errors(body, profile, BETA, profile.api)
        if repaired := repair(body, profile, BETA, profile.api):
            assert found
            assert not errors(repaired.request, profile, BETA, profile.api)


@pytest.mark.parametrize("model", ["deepseek-v4-flash", "deepseek-v4-flash-vision-exp"])
def test_the_old_names_of_flash_are_served_by_a_model_that_reads_images(model):
    assert errors(request(user([IMAGE]), model=model)) == []
