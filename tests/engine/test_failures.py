import threading
import time
from email.utils import formatdate

import pytest

from tests.provider import Response, begin, call, error, finished, reply, stream
from tests.support import free_port, wait_until
from toolstep.core.setup import RECOVERY_PROMPT, Fault, Setup
from toolstep.core.steps import Failure, ToolResult
from toolstep.engine.actions import last_failure, status_of


def failures(branch):
    return [step for step in branch.steps if isinstance(step, Failure)]


def results(branch):
    return [step for step in branch.steps if isinstance(step, ToolResult)]


@pytest.mark.parametrize("client", ["exact", "chatopenai"])
@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(400, "bad"), "refused"),
        (error(401, "who?"), "no_key"),
        (error(402, "Insufficient Balance"), "no_balance"),
        (error(429, "slow down"), "rate_limited"),
        (Response("<html>Bad gateway</html>", 502), "server_error"),
        (Response("<html>Log in</html>"), "broken_reply"),
        (Response("", 307, {"location": "/elsewhere"}), "refused"),
        (stream({"content": "cut o"}, finish=None), "broken_reply"),
        (reply("part", finish="insufficient_system_resource"), "server_error"),
    ],
)
def test_a_failure_is_a_step_that_can_be_tried_again(provider, client, response, cause):
    provider.script = [response]
    runner, kit = begin(provider.setup(client=client))
    assert last_failure(runner.finish(kit)).cause == cause
    assert len(provider.seen) == 1, "the SDK must not retry or follow a redirect unseen"
    assert runner.finish(kit).answer == "done"
    assert provider.requests[0] == provider.requests[1]


def test_an_address_that_cannot_be_one_is_not_blamed_on_langchain():
    setup = Setup().changed(provider="custom", base_url="http://127.0.0.1111", provider_retries=0)
    failure = last_failure(finished(setup))
    assert (failure.cause, failure.detail.split(":")[0]) == ("no_connection", "InvalidURL")


def test_a_closed_port_is_no_connection():
    setup = Setup().changed(
        provider="custom", base_url=f"http://127.0.0.1:{free_port()}", provider_retries=0
    )
    assert last_failure(finished(setup)).cause == "no_connection"


@pytest.mark.parametrize("client", ["exact", "chatopenai"])
def test_a_silent_provider_times_out(provider, monkeypatch, client):
    monkeypatch.setenv("TOOLSTEP_TIMEOUT", "0.2")
    provider.script = [Response("", hold=(hold := threading.Event()))]
    assert last_failure(finished(provider.setup(client=client))).cause == "timeout"
    hold.set()


@pytest.mark.parametrize("status", [400, 401, 402])
def test_a_lasting_error_is_never_retried(provider, status):
    provider.script = [error(status, "no")]
    assert len(failures(finished(provider.setup(provider_retries=3)))) == len(provider.seen) == 1


def test_retries_back_off_and_each_attempt_is_kept(provider):
    provider.script = [error(503, "busy")] * 3
    first, second, last = failures(finished(provider.setup(provider_retries=2)))
    assert 0.5 <= first.retry_in < 1 <= second.retry_in
    assert second.started >= first.started + first.retry_in - 0.05
    assert last.retry_in is None


def test_retry_after_is_honoured(provider):
    provider.script = [error(429, "wait", **{"retry-after": "1"})]
    branch = finished(provider.setup(provider_retries=1))
    assert (failures(branch)[0].retry_in, branch.answer) == (1, "done")


@pytest.mark.parametrize("wait", ["soon", "-5", "nan", f"Mon, 01 Jan {10**20} 00:00:00 GMT"])
def test_a_retry_after_that_makes_no_sense_is_ignored(provider, wait):
    provider.script = [error(429, "wait", **{"retry-after": wait})]
    runner, kit = begin(provider.setup(provider_retries=1))
    runner.start(kit)
    wait_until(lambda: failures(runner.branch) or runner.error)
    runner.stop()
    assert 0.5 <= failures(runner.branch)[0].retry_in < 1


@pytest.mark.parametrize(
    "wait", ["3600", formatdate(time.time() + 86_400, usegmt=True)], ids=["seconds", "date"]
)
def test_a_long_retry_after_is_left_to_the_user(provider, wait):
    provider.script = [error(429, "wait", **{"retry-after": wait})]
    assert status_of(finished(provider.setup(provider_retries=5))) == "failed"


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("provider_429", "rate_limited"),
        ("provider_503", "server_error"),
        ("stream_cut", "broken_reply"),
    ],
)
def test_an_injected_provider_fault_strikes_once_and_a_retry_gets_past_it(kind, cause):
    branch = finished(Setup().changed(faults=(Fault(kind),)))
    assert [(step.cause, step.injected) for step in failures(branch)] == [(cause, True)]
    assert status_of(branch) == "answered"


@pytest.mark.parametrize("kind", ["unknown_tool", "malformed_arguments"])
def test_the_model_recovers_from_an_injected_bad_call(kind):
    branch = finished(Setup().changed(faults=(Fault(kind),)), "What's the weather in Rome?")
    assert [step.outcome for step in results(branch)] == ["error", "ok"]


@pytest.mark.parametrize("kind", ["tool_raises", "tool_hangs"])
@pytest.mark.parametrize(
    ("protection", "outcomes", "status"),
    [
        ({"errors_to_model": False}, [], "failed"),
        ({}, ["error"], "answered"),
        ({"recovery_prompt": True}, ["error", "ok"], "answered"),
        ({"tool_retries": 1}, ["ok"], "answered"),
    ],
)
def test_each_layer_of_protection_makes_its_difference(kind, protection, outcomes, status):
    setup = Setup().changed(faults=(Fault(kind),), tool_timeout=0.3, **protection)
    branch = finished(setup, "What's the weather in Rome?")
    assert ([step.outcome for step in results(branch)], status_of(branch)) == (outcomes, status)
    assert (branch.messages[0]["content"] == RECOVERY_PROMPT) == setup.protection.recovery_prompt


def test_one_failed_call_among_several_aborts_the_run(provider):
    good, bad = call("get_weather", '{"city": "Rome"}', "a"), call("nothing", "{}", "b")
    provider.script = [reply(None, good, bad)]
    branch = finished(provider.setup(errors_to_model=False))
    assert (last_failure(branch).call.id, len(provider.seen)) == ("b", 1)


def test_a_refused_key_is_told_apart_from_a_missing_one(provider):
    provider.script = [error(401, "bad key")]
    runner, kit = begin(provider.setup(), key="typed-key-0123456789")
    assert last_failure(runner.finish(kit)).cause == "unauthorized"
