import json
from dataclasses import replace

import pytest

from tests.provider import begin
from tests.support import ROOT
from toolstep.clients.send import preview
from toolstep.core.text import ToolstepError
from toolstep.doctor.paste import read_paste
from toolstep.engine.actions import last_failure
from toolstep.engine.job import Kit
from toolstep.engine.runner import Runner
from toolstep.export.formats import FORMATS, export
from toolstep.importers import import_text
from toolstep.store.runs import Store

CASES = ROOT / "tests" / "doctor" / "cases"
REQUESTS = {
    path.stem: json.loads(path.read_bytes())["request"] for path in (CASES / "requests").iterdir()
}
VERDICTS = list(map(json.loads, (CASES / "deepseek-validator.jsonl").read_bytes().splitlines()))
FAULTY = REQUESTS["01-reasoning-missing-after-call"]
NAMED = {"type": "function", "function": {"name": "next_ferry"}}


def imported(request, url=""):
    text = json.dumps(request)
    if url:
        text = f"curl {url}/chat/completions -d '{text}'"
    store = Store.at_home()
    return Runner.open(store, import_text(store, text).run.id)


def canonical(request):
    return json.dumps(request, sort_keys=True)


@pytest.mark.parametrize("name", REQUESTS)
def test_the_next_request_is_the_imported_one(name):
    runner = imported(REQUESTS[name])
    assert canonical(json.loads(preview(runner.branch))) == canonical(REQUESTS[name])
    assert all(export(kind, runner.run, runner.branch, "zh") for kind in FORMATS)


def test_every_request_that_deepseeks_validator_judged_is_kept_as_it_is():
    for request in (verdict["request"] for verdict in VERDICTS):
        if "model" in request and "messages" in request:
            assert canonical(json.loads(preview(imported(request).branch))) == canonical(request)


@pytest.mark.parametrize(
    "fields",
    [
        {"stream": True},
        {"stream": 1},
        {"stream": False, "stream_options": {"include_usage": True}},
        {"stream": True, "stream_options": None},
        {"tool_choice": "any"},
        {"tool_choice": "next_ferry"},
        {"tool_choice": None},
        {"tool_choice": NAMED},
        {"tool_choice": {"type": "function", "function": {"name": "auto"}}},
        {"tools": None},
        {"tools": ["next_ferry", NAMED], "tool_choice": "auto"},
        {"thinking": {"type": "enabled", "budget_tokens": 9}, "reasoning_effort": "high"},
        {"thinking": {"type": "disabled"}, "reasoning_effort": "high"},
        {"model": None},
    ],
)
def test_odd_fields_are_kept(fields):
    request = FAULTY | fields
    assert canonical(json.loads(preview(imported(request).branch))) == canonical(request)


def test_known_fields_become_settings_and_a_changed_setting_wins():
    fields = {"thinking": {"type": "enabled"}, "reasoning_effort": "high", "tool_choice": NAMED}
    branch = imported(FAULTY | fields | {"stream": False, "top_p": 1}).branch
    setup = branch.setup
    assert (setup.thinking, setup.effort, setup.tool_choice) == (True, "high", "next_ferry")
    assert (setup.stream, setup.extra) == (False, {"top_p": 1})

    branch = imported(FAULTY | {"thinking": "yes", "tool_choice": "any", "stream": True}).branch
    changed = replace(branch.setup, thinking=False, tool_choice="auto", stream=False)
    plain = {"thinking": {"type": "disabled"}, "tool_choice": "auto", "stream": False}
    assert json.loads(preview(branch.under(changed))) == FAULTY | plain


@pytest.mark.parametrize("path", sorted((CASES / "pastes").glob("[0-9]*")), ids=lambda p: p.stem)
def test_whatever_the_doctor_reads_imports(path):
    text = path.read_text("utf-8")
    paste, store = read_paste(text), Store.in_memory()
    if paste.request is None:
        with pytest.raises(ToolstepError, match="no request"):
            import_text(store, text)
        return
    result = import_text(store, text)
    sent = json.loads(preview(store.load(result.run.id).branch()))
    assert sent == {"model": sent["model"]} | paste.request
    assert paste.partial == any(
        word in note.en for note in result.notes for word in ("gaps", "guess")
    )


def test_with_no_key_the_simulator_refuses_it_as_deepseek_did():
    runner = imported(FAULTY, "https://api.deepseek.com/v1")
    assert runner.branch.setup.simulated
    failure = last_failure(runner.step(Kit(runner.branch.setup)))
    assert "must be passed back" in failure.detail
    assert json.loads(runner.run.request_of(failure.id)) == FAULTY


def test_the_simulator_never_stands_in_where_its_verdict_would_mislead():
    assert imported(REQUESTS["35-kimi-reasoning-missing"]).branch.setup.provider == "kimi"
    beta = "https://api.deepseek.com/beta"
    strict = REQUESTS["22-strict-optional-property"] | {"model": "deepseek-flash"}
    assert imported(strict, beta).branch.setup.base_url == beta


def test_a_configured_key_is_used_only_at_its_own_address(provider, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "configured-key-0123456789")
    own = imported(FAULTY, "https://api.deepseek.com/v1").branch.setup
    assert (own.provider, own.base_url) == ("deepseek", "")
    runner = imported(FAULTY | {"model": "deepseek-ai/DeepSeek-V4"}, provider.url)
    runner.step(Kit(runner.branch.setup))
    [(_, headers, _)] = provider.seen
    assert "authorization" not in headers


def test_a_message_that_is_no_object_is_refused():
    with pytest.raises(ToolstepError, match="list of objects"):
        imported(FAULTY | {"messages": [*FAULTY["messages"], "hello"]})


def test_code_with_no_messages_is_refused_and_makes_no_run():
    runner, kit = begin()
    script = export("python", runner.run, runner.finish(kit), "en")
    computed = "client.chat.completions.create(model='deepseek-flash', messages=[*history])"
    store = Store.in_memory()
    for text in (script, computed, "create(model='deepseek-flash', messages=[], **options)"):
        with pytest.raises(ToolstepError, match="Import the JSON export"):
            import_text(store, text)
    assert store.summaries() == []


def test_a_request_in_an_unspoken_format_is_refused_by_name():
    with pytest.raises(ToolstepError, match="Gemini"):
        imported({"contents": [{"role": "user", "parts": [{"text": "Hello"}]}]})
