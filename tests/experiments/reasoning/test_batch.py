import time
from threading import Event

import pytest

from tests.provider import Response, call, error, reply
from tests.support import free_port
from toolstep.clients import drivers
from toolstep.core.setup import Setup
from toolstep.experiments.reasoning.batch import Batch
from toolstep.experiments.reasoning.plan import MATRIX, QUESTION, TRACED, Plan
from toolstep.store.runs import Store

STOCK = ("chatopenai", "chatdeepseek")


def run(plans, chosen=None, **options):
    return Batch(plans, chosen or Setup(), **options).start().wait()


def one(plan, chosen=None, **options):
    return run([plan], chosen, **options)[plan]


def calling(**fields):
    return reply(None, call("get_weather", '{"city": "Hangzhou"}'), **fields)


@pytest.fixture
def real(provider):
    """A provider that streams, as plans do, whatever whole replies its script holds."""

    def play(*script):
        for response in script:
            if response.status == 200:
                chunk = response.body.replace('"message"', '"delta"')
                chunk = chunk.replace('{"id": "c1"', '{"index": 0, "id": "c1"')
                response = Response(f"data: {chunk}\n\ndata: [DONE]\n\n")
            provider.script.append(response)
        return provider.setup()

    return play


@pytest.mark.parametrize("question", [QUESTION.en, QUESTION.zh])
def test_the_trace_shows_where_each_class_loses_the_field(question):
    trials = run(TRACED.values(), question=question)
    openai, deepseek, patched = (trials[TRACED[name]].trace for name in (*STOCK, "patched"))
    thought = patched.received
    assert "get_weather" in thought
    assert (openai.received, openai.kept, openai.sent) == (thought, None, None)
    assert (deepseek.received, deepseek.kept, deepseek.sent) == (thought, thought, None)
    assert (patched.kept, patched.sent) == (thought, thought)
    assert [openai.lost_on, deepseek.lost_on, patched.lost_on] == ["receipt", "sending", None]
    assert openai.index == 1


@pytest.mark.parametrize("client", STOCK)
def test_the_refused_request_passes_once_the_field_alone_is_put_back(client):
    trial = one(TRACED[client])
    assert (trial.verdict, trial.control.status) == ("refused", 200)
    assert trial.run.cursor == trial.last.step.id
    accepted = trial.control.request
    assert accepted["messages"][1].pop("reasoning_content") == trial.trace.received
    assert accepted == trial.last.request


def test_a_class_that_upstream_fixes_is_shown_as_fixed(monkeypatch):
    monkeypatch.setitem(drivers._CLASSES, "chatdeepseek", drivers._CLASSES["patched"])
    monkeypatch.setattr(drivers, "_model", drivers._model.__wrapped__)
    trial = one(TRACED["chatdeepseek"])
    assert (trial.verdict, trial.trace.lost_on, trial.control) == ("passed", None, None)


@pytest.mark.parametrize(("remember", "dropped"), [(False, "refused"), (True, "lucky")])
def test_the_400_needs_thinking_a_tool_call_and_a_stock_class(remember, dropped):
    trials = run(MATRIX, Setup(remember_ids=remember))
    assert len(trials) == 40
    for plan, trial in trials.items():
        expected = "passed", []
        if plan.thinking and plan.tool_choice in ("required", "get_weather"):
            expected = "refused", ["forced-choice-thinking"]
        elif plan.thinking and plan.tool_choice == "auto" and plan.client in STOCK:
            expected = dropped, ["reasoning-missing"]
        assert (trial.verdict, [fault.rule for fault in trial.last.errors]) == expected, plan
        assert bool(trial.surprises) == (trial.verdict == "lucky")
    assert Store.at_home().summaries() == []


def test_empty_reasoning_is_traced_as_present(real):
    trial = one(Plan("chatdeepseek"), real(calling(reasoning_content=""), reply("Sunny")))
    assert (trial.trace.received, trial.trace.kept, trial.trace.sent) == ("", "", None)
    assert (trial.trace.lost_on, trial.verdict) == ("sending", "lucky")


def test_a_provider_that_needs_nothing_back_passes_without_luck(real, provider):
    real(calling(reasoning_content="Hm"), reply("Sunny"))
    assert one(Plan("chatopenai"), provider.setup(borrowed="vllm")).verdict == "passed"


@pytest.mark.parametrize("status", [404, 429, 503])
def test_a_failure_that_is_no_ruling_gives_no_verdict_and_is_not_retried(real, provider, status):
    trial = one(TRACED["chatopenai"], real(calling(reasoning_content="Hm"), error(status, "No")))
    assert (trial.verdict, trial.surprises, len(provider.seen)) == ("unknown", [], 2)


def test_a_model_that_calls_no_tool_proves_nothing(real):
    assert one(Plan("chatopenai"), real(reply("Sunny"))).verdict == "no_call"


def test_a_refusal_that_the_rules_do_not_know_is_a_surprise(real):
    trial = one(Plan("exact"), real(error(400, "A new rule")))
    assert [attempt.step.detail for attempt in trial.surprises] == ["A new rule"]


def test_an_acceptance_that_the_rules_forbid_is_a_surprise(real):
    chosen = real(calling(reasoning_content="Hm"), reply("Sunny"))
    trial = one(Plan("exact", tool_choice="required"), chosen)
    assert (trial.verdict, trial.surprises) == ("passed", [trial.attempts[0]])


def test_a_model_that_never_stops_calling_gets_only_the_announced_requests(real, provider):
    batch = Batch(MATRIX, real(*[calling(reasoning_content="Hm")] * 100))
    assert not provider.seen
    batch.start().wait()
    assert len(provider.seen) == batch.most_requests == 64


def test_a_bad_key_ends_the_batch(real, provider):
    assert len(run(MATRIX, real(error(401, "Bad key")))) == len(provider.seen) == 1


def test_an_unreachable_provider_ends_the_batch_with_no_verdict():
    nowhere = Setup(provider="custom", base_url=f"http://127.0.0.1:{free_port()}")
    assert [trial.verdict for trial in run(MATRIX, nowhere).values()] == ["unknown"]


def test_stopping_keeps_what_finished_and_sends_no_more(real, provider):
    chosen, hold = real(reply("Hello")), Event()
    provider.script.append(Response("", hold=hold))
    batch = Batch(MATRIX, chosen).start()
    while batch.running and len(provider.seen) < 2:
        time.sleep(0.01)
    batch.stop()
    hold.set()
    assert (batch.running, list(batch.trials), len(provider.seen)) == (False, [MATRIX[0]], 2)


def test_a_deepseek_id_is_not_sent_to_another_provider(provider):
    plan = Plan("exact", model="deepseek-reasoner")
    assert Batch([plan], provider.setup(borrowed="openai")).most_requests == 0
