"""The rules against outside evidence: DeepSeek's own validator, and recorded traffic."""

import base64
import json
import os
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings

from tests.doctor.conversations import request, spoiled_requests, translated, user
from toolstep.core.profiles import DEEPSEEK, PROFILES
from toolstep.core.wire import WIRES
from toolstep.doctor.check import check, refusal
from toolstep.doctor.errors import explain_error
from toolstep.doctor.infer import infer_profile
from toolstep.doctor.repair import repair

BETA = "https://api.deepseek.com/beta"  # The validator always checks strict tools.
LINES = (Path(__file__).parent / "cases" / "deepseek-validator.jsonl").read_text("utf-8")
VERDICTS = [json.loads(line) for line in LINES.splitlines()]
NO_JSON_SCHEMA = "This response_format type is unavailable now"
HOSTED_DIFFERENCES = {
    "json_schema": NO_JSON_SCHEMA,
    "json_schema+tools": NO_JSON_SCHEMA,
    "{'model': 'gpt-4o'}": "The supported API model names are deepseek-flash, deepseek-v4-pro, "
    "but you passed gpt-4o.",
}


@pytest.mark.parametrize("verdict", VERDICTS, ids=lambda verdict: verdict["name"])
def test_the_refusal_is_the_validators(verdict):
    ours = refusal(verdict["request"], BETA)
    if verdict["name"] in HOSTED_DIFFERENCES:
        assert ours == HOSTED_DIFFERENCES[verdict["name"]]
    elif verdict["accepted"]:
        assert ours is None
    elif verdict["message"].startswith("invalid request body:"):
        assert ours.startswith("Failed to deserialize the JSON body into the target type:")
        assert ours.endswith(verdict["message"].removeprefix("invalid request body"))
    else:
        assert ours == verdict["message"]


@pytest.fixture(scope="module")
def objection():
    """What the installed validator has against a request, if anything."""
    recipe = pytest.importorskip("deepseek_recipe")
    options = recipe.ConversionOptions(
        reasoning_content_behavior=recipe.ReasoningContentBehavior.Reject
    )
    for model in DEEPSEEK.prices:
        options = options.with_model_alias(model, recipe.ModelVersion.DeepseekV41Flash)

    parsers = {
        "chat": recipe.ChatCompletionRequest,
        "responses": recipe.ResponsesRequest,
        "messages": recipe.MessagesRequest,
    }

    def judge(body, api):
        try:
            parsers[api](body).convert(options)
        except (recipe.ConversionError, ValueError) as error:
            return str(error)
        return None

    return judge


@pytest.mark.parametrize("api", WIRES)
def test_errors_and_repairs_agree_with_the_validator_on_generated_requests(objection, api):
    tally = Counter()

    @settings(max_examples=int(os.environ.get("DOCTOR_EXAMPLES", 300)))
    @given(spoiled_requests(api))
    def agree(body):
        theirs = objection(body, api)
        errors = [f for f in check(body, DEEPSEEK, BETA, api) if f.severity == "error"]
        assert bool(errors) == bool(theirs), theirs
        repaired = repair(body, DEEPSEEK, BETA, api)
        tally.update(all=1, refused=bool(theirs), repaired=bool(repaired))
        if repaired:
            assert theirs
            assert objection(repaired.request, api) is None
            assert repair(repaired.request, DEEPSEEK, BETA, api) is None

    agree()
    print(dict(tally))
    assert tally["all"] / 4 < tally["refused"] < tally["all"]
    assert tally["repaired"] >= 0.95 * tally["refused"]


PATCH = {"type": "custom_tool_call", "call_id": "a", "name": "apply_patch", "input": "x"}
PATCHED = {"type": "custom_tool_call_output", "call_id": "a", "output": "Done"}


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("responses", {"tools": [{"type": "shell", "name": "a b", "parameters": []}]}),
        ("responses", {"tools": [{"type": "shell", "name": "a"}], "tool_choice": "required"}),
        ("responses", {"tools": [{"type": "namespace", "name": "a.b", "tools": []}]}),
        ("responses", {"input": [user(), PATCH, PATCHED]}),
        ("responses", {"input": [user(), PATCH | {"input": None}, PATCHED]}),
        ("responses", {"input": [user(), PATCH, PATCHED | {"output": {"a": 1}}]}),
        ("responses", {"text": {"verbosity": "terse"}}),
        ("messages", {"tool_choice": {"type": "auto", "disable_parallel_tool_use": "true"}}),
    ],
)
def test_rarer_tools_and_fields_get_the_validators_verdict(objection, api, fields):
    body = translated(request(reasoning={"effort": "none"} if "input" in fields else None), api)
    assert bool(refusal(body | fields, api=api)) == bool(objection(body | fields, api))


class CassetteLoader(yaml.CSafeLoader):
    pass


CassetteLoader.add_constructor("!binary", lambda _, node: base64.b64decode(node.value))


def exchanges(path):
    """The address, request body, status and response of each exchange, whoever recorded it."""
    for document in yaml.load_all(path.read_text("utf-8"), CassetteLoader):
        if "when" in document:
            url, reply = PROFILES[path.parent.parent.name].base_url, document["then"]
            yield url, document["when"].get("body"), reply["status"], reply
        for each in document.get("http_interactions", document.get("interactions", [])):
            sent, status = each["request"], each["response"]["status"]
            body = sent.get("parsed_body") or sent.get("body")
            if isinstance(body, dict) and "model" not in body:
                body = body.get("string") or body.get("content")
            code = status["code"] if isinstance(status, dict) else status
            yield sent["uri"], body, code, each["response"]


def recorded_verdicts(folder):
    """For each recorded 200 or 400: its file, its status, our errors, and the response."""
    for path in folder.rglob("*.y*ml"):
        for url, text, status, response in exchanges(path):
            # The conversation that overflowed the context was cut out of its recording.
            if status not in (200, 400) or not text or "MASSIVE_TEXT" in str(text):
                continue
            if "image_url_part" in path.name:
                continue  # Its model id has since passed to a model that reads images.
            body = text if isinstance(text, dict) else json.loads(text)
            findings = check(body, infer_profile(url, body["model"]), url)
            yield path.name, status, [f.rule for f in findings if f.severity == "error"], response


def test_an_error_is_reported_exactly_for_the_recorded_400s(cassettes):
    statuses = Counter()
    for name, status, errors, _ in recorded_verdicts(cassettes):
        assert bool(errors) == (status == 400), (name, errors)
        statuses[status] += 1
    assert statuses[200] > 50
    assert statuses[400] >= 3


def test_in_the_other_formats_no_recorded_200_has_an_error_and_each_400_is_explained(cassettes):
    statuses = Counter()
    for name, status, errors, response in recorded_verdicts(
        cassettes.with_name("cassettes-formats")
    ):
        assert explain_error(str(response)) if status == 400 else not errors, (name, errors)
        statuses.update({status: 1, "foreseen": bool(errors)})
    assert statuses[200] > 40
    assert (statuses[400], statuses["foreseen"]) == (7, 3)
