"""The rules against outside evidence: DeepSeek's own validator, and recorded traffic."""

import base64
import json
import os
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings

from tests.doctor.conversations import spoiled_requests
from toolstep.core.profiles import DEEPSEEK, PROFILES
from toolstep.doctor.check import check, refusal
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

    def judge(body):
        try:
            recipe.ChatCompletionRequest(body).convert(options)
        except (recipe.ConversionError, ValueError) as error:
            return str(error)
        return None

    return judge


def test_errors_and_repairs_agree_with_the_validator_on_generated_requests(objection):
    tally = Counter()

    @settings(max_examples=int(os.environ.get("DOCTOR_EXAMPLES", 400)))
    @given(spoiled_requests())
    def agree(body):
        theirs = objection(body)
        errors = [f for f in check(body, DEEPSEEK, BETA) if f.severity == "error"]
        assert bool(errors) == bool(theirs), theirs
        repaired = repair(body, DEEPSEEK, BETA)
        tally.update(all=1, refused=bool(theirs), repaired=bool(repaired))
        if repaired:
            assert theirs
            assert objection(repaired.request) is None
            assert repair(repaired.request, DEEPSEEK, BETA) is None

    agree()
    print(dict(tally))
    assert tally["all"] / 4 < tally["refused"] < tally["all"]
    assert tally["repaired"] >= 0.95 * tally["refused"]


class CassetteLoader(yaml.CSafeLoader):
    pass


CassetteLoader.add_constructor("!binary", lambda _, node: base64.b64decode(node.value))


def exchanges(path):
    """The address, request body and status of each exchange, whichever recorder wrote it."""
    for document in yaml.load_all(path.read_text("utf-8"), CassetteLoader):
        if "when" in document:
            vendor = path.parent.parent.name
            yield (
                PROFILES[vendor].base_url,
                document["when"].get("body"),
                document["then"]["status"],
            )
        for each in document.get("http_interactions", document.get("interactions", [])):
            sent, status = each["request"], each["response"]["status"]
            body = sent.get("parsed_body") or sent.get("body")
            if isinstance(body, dict) and "messages" not in body:
                body = body.get("string") or body.get("content")
            yield sent["uri"], body, status["code"] if isinstance(status, dict) else status


def test_an_error_is_reported_exactly_for_the_recorded_400s(cassettes):
    statuses = Counter()
    for path in cassettes.rglob("*.y*ml"):
        for url, text, status in exchanges(path):
            # The conversation that overflowed the context was cut out of its recording.
            if status not in (200, 400) or not text or "MASSIVE_TEXT" in str(text):
                continue
            body = text if isinstance(text, dict) else json.loads(text)
            if "image_url_part" in path.name:
                continue  # Its model id has since passed to a model that reads images.
            profile = infer_profile(url, body["model"])
            errors = [f.rule for f in check(body, profile, url) if f.severity == "error"]
            assert bool(errors) == (status == 400), (path.name, errors)
            statuses[status] += 1
    assert statuses[200] > 50
    assert statuses[400] >= 3
