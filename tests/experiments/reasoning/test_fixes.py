import json
import re

import httpx2
import pytest
from langchain_core.messages import HumanMessage, ToolMessage

from tests.support import ROOT
from toolstep.core.setup import Setup
from toolstep.experiments.reasoning.fixes import (
    COPIED_FILE,
    COPY,
    IMPORT,
    PASS_BACK,
    REASONER,
    REMEDIES,
    THINKING_OFF,
    drop_in_source,
)
from toolstep.experiments.reasoning.probes import QUESTION, TOOL
from toolstep.experiments.reasoning.running import start_probes
from toolstep.simulator import protocol
from toolstep.simulator.transport import SimulatorTransport
from toolstep.toolbox.sources.bundled import bundled_tools

SAMPLES = [
    pytest.param(remedy, sample, id=sample.title.en)
    for remedy in REMEDIES
    for sample in remedy.samples
]
both_ways = pytest.mark.parametrize("way", ["invoke", "stream"])


@pytest.fixture
def sent(monkeypatch, tmp_path):
    """The requests of code that builds its own HTTP client, all answered by the simulator."""
    requests, simulator = [], SimulatorTransport()

    def answer(_, request):
        assert request.url.host == "simulator.invalid"
        requests.append(json.loads(request.read()))
        return simulator.handle_request(request)

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", answer)
    monkeypatch.setenv("DEEPSEEK_API_KEY", "any")
    monkeypatch.setenv("DEEPSEEK_BASE_URL", "http://simulator.invalid/v1")
    (tmp_path / COPIED_FILE).write_text(drop_in_source(), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    return requests


def result_of(remedy, **settings):
    return start_probes([remedy.probe], Setup().changed(**settings)).finish()[0]


def loop(sample, way, result):
    names = {"__name__": __name__}
    exec(sample.code, names)
    [tool] = bundled_tools([TOOL], "en")
    model = names["model"].bind_tools([tool.spec.schema], tool_choice="auto")

    def ask(messages):
        first, *rest = model.stream(messages) if way == "stream" else [model.invoke(messages)]
        return sum(rest, first)

    question = HumanMessage(QUESTION.en)
    reply = ask([question])
    return ask([question, reply, ToolMessage(result, tool_call_id=reply.tool_calls[0]["id"])])


def comparable(request):
    """Without what differs from run to run, or between invoke and stream."""
    kept = {name: value for name, value in request.items() if not name.startswith("stream")}
    return json.loads(re.sub(r"call_00_\w+", "call", json.dumps(kept)))


@both_ways
@pytest.mark.parametrize(("remedy", "sample"), SAMPLES)
def test_the_code_to_copy_sends_what_the_run_sent(remedy, sample, way, sent):
    result = result_of(remedy)
    assert result.verdict == "passed"
    assert "25 °C" in loop(sample, way, result.last.request["messages"][2]["content"]).text
    assert list(map(comparable, sent)) == [comparable(each.request) for each in result.attempts]


@both_ways
@pytest.mark.parametrize("sample", PASS_BACK.samples, ids=lambda sample: sample.title.en)
def test_empty_reasoning_is_passed_back(sample, way, sent, monkeypatch):
    plan = protocol.plan
    monkeypatch.setattr(protocol, "plan", lambda *a, **k: plan(*a, **k)._replace(reasoning=""))
    assert "Sunny" in loop(sample, way, "Sunny").text
    assert sent[1]["messages"][1]["reasoning_content"] == ""


@pytest.mark.parametrize(("remember", "verdict"), [(False, "refused"), (True, "lucky")])
def test_deepseek_reasoner_still_omits_the_field_and_is_retired(remember, verdict):
    result = result_of(REASONER, remember_ids=remember)
    assert (result.verdict, result.trace.lost_on) == (verdict, "sending")
    assert "model-retired" in [finding.rule for finding in result.last.findings]


def test_the_import_that_the_trace_shows_works():
    names = {}
    exec(IMPORT, names)
    assert {names[name].__module__ for name in ("ChatDeepSeek", "ChatOpenAI")} == {
        "toolstep.langchain"
    }


@pytest.mark.parametrize(("remedy", "sample"), SAMPLES)
def test_a_samples_script_prints_the_answer_after_a_tool_call(remedy, sample, sent, capsys):
    exec(sample.script, {"__name__": __name__})
    assert len(sent) == 2 and "Sunny" in capsys.readouterr().out


def test_the_docs_show_the_tested_code():
    docs = (ROOT / "docs" / "reasoning-content-400.md").read_text(encoding="utf-8")
    samples = [sample for remedy in REMEDIES for sample in remedy.samples]
    (off,) = THINKING_OFF.samples
    assert [sample for sample in samples if sample.code not in docs] == [COPY, off]
    assert re.search("extra_body=.*}", off.code)[0] in docs
