import json
from dataclasses import replace

import pytest

from tests.provider import Response, begin, error, finished, reply
from toolstep.core.steps import Failure
from toolstep.engine.advice import explain_refusal

QUOTA = "You exceeded your current quota, please check your plan and billing details. "
MORE = "For more information on this error, "


def in_stream(**fields):
    body = f"data: {json.dumps({'error': fields})}\n\n"
    return Response(body, headers={"content-type": "text/event-stream"})


@pytest.mark.parametrize(
    ("response", "cause", "retried"),
    [
        (error(429, f"{QUOTA}{MORE}read the docs"), "no_balance", False),
        (error(429, f"{QUOTA}{MORE}head to: https://ai.google.dev"), "rate_limited", True),
        (error(429, "余额不足或无可用资源包,请充值。"), "no_balance", False),
        (error(429, "Your account is suspended due to insufficient balance"), "no_balance", False),
        (error(400, "Your credit balance is too low to access the API."), "no_balance", False),
        (error(400, "API key not valid. Please pass a valid API key."), "unauthorized", False),
        (error(403, "Country, region, or territory not supported"), "refused", False),
        (error(500, "tools param requires --jinja flag"), "refused", False),
        (error(502, "Thinking mode does not support this tool_choice"), "refused", False),
        (in_stream(code=400, message="Provider returned error"), "refused", False),
        (in_stream(code=502, message="Provider returned error"), "server_error", True),
        (in_stream(type="overloaded_error", message="Overloaded"), "server_error", True),
        (in_stream(message="Something broke"), "broken_reply", True),
    ],
)
def test_a_failure_is_classed_and_retried_by_what_it_says(provider, response, cause, retried):
    provider.script = [response]
    runner, kit = begin(provider.setup(provider_retries=1))
    steps = runner.finish(replace(kit, key="typed-key")).steps
    assert [step.cause for step in steps if isinstance(step, Failure)] == [cause]
    assert len(provider.seen) == 1 + retried


@pytest.mark.parametrize(
    ("response", "rule"),
    [
        (error(500, "tools param requires --jinja flag"), "jinja-off"),
        (error(400, "Odd 'messages[0].content'"), "error-unknown"),
    ],
)
def test_a_live_refusal_gets_the_doctors_advice(provider, response, rule):
    provider.script = [response]
    runner, kit = begin(provider.setup())
    failure = runner.finish(kit).steps[-1]
    assert [finding.rule for finding in explain_refusal(runner.run, failure)] == [rule]


def test_retry_after_ms_outranks_retry_after(provider):
    provider.script = [error(429, "Wait", **{"retry-after-ms": "700", "retry-after": "99"})]
    steps = finished(provider.setup(provider_retries=1)).steps
    assert [step.retry_in for step in steps if isinstance(step, Failure)] == [0.7]


@pytest.mark.parametrize(
    ("rules", "model", "settings", "sent"),
    [
        ("deepseek", "deepseek-flash", {}, {}),
        ("deepseek", "deepseek-flash", {"thinking": False}, {"thinking": {"type": "disabled"}}),
        ("openrouter", "any/model", {}, {}),
        ("qwen", "qwen-new", {}, {}),
        ("qwen", "qwen-new", {"thinking": False}, {"enable_thinking": False}),
        ("openai", "gpt-5.2", {}, {}),
        ("openai", "gpt-5.2", {"effort": "low"}, {"reasoning_effort": "low"}),
        ("openai", "gpt-5.5", {}, {"reasoning_effort": "none"}),
        ("openai", "gpt-5.5", {"tools": ()}, {}),
        ("openai", "ft:gpt-4.1:acme::1", {"thinking": False}, {}),
        ("kimi", "kimi-k2.6", {}, {}),
        ("kimi", "kimi-k2.6", {"tool_choice": "required"}, {"thinking": {"type": "disabled"}}),
        ("glm", "GLM-5.3", {"thinking": False}, {}),
    ],
)
def test_a_thinking_switch_is_sent_only_if_set_or_needed(provider, rules, model, settings, sent):
    provider.script = [reply("done")]
    runner, kit = begin(provider.setup(borrowed=rules, model=model))
    runner.finish(replace(kit, setup=kit.setup.changed(**settings)))
    switches = ("thinking", "reasoning", "reasoning_effort", "enable_thinking")
    assert {k: v for k, v in provider.requests[0].items() if k in switches} == sent
