"""Where each provider's formats are posted, with which headers, and where models are listed."""

import json

import httpx2
import pytest

from tests.provider import begin
from toolstep.cli import main
from toolstep.clients import transport
from toolstep.clients.send import list_models
from toolstep.core.config import Endpoint
from toolstep.core.setup import Setup


@pytest.fixture
def requests(monkeypatch):
    """Takes the network's place."""
    seen = []

    def answer(request):
        seen.append(request)
        return httpx2.Response(200, json={"data": [{"id": "only"}]})

    monkeypatch.setattr(transport, "_network", lambda _: httpx2.MockTransport(answer))
    return seen


def addresses(requests, provider, base_url, api):
    setup = Setup(provider=provider, base_url=base_url, api=api).changed(provider_retries=0)
    runner, kit = begin(setup, key="the-key")
    runner.step(kit)
    assert list_models(Endpoint(provider, base_url, "the-key"), setup.profile) == ["only"]
    return [request.url.path for request in requests]


@pytest.mark.parametrize("ending", ["", "/", "/anthropic", "/anthropic/v1/"])
@pytest.mark.parametrize(
    ("api", "path"),
    [
        ("chat", "/chat/completions"),
        ("responses", "/responses"),
        ("messages", "/anthropic/v1/messages"),
    ],
)
def test_deepseeks_paths_do_not_depend_on_how_its_address_ends(requests, ending, api, path):
    base_url = f"https://api.deepseek.com{ending}"
    assert addresses(requests, "deepseek", base_url, api) == [path, "/models"]
    assert requests[0].headers["authorization"] == "Bearer the-key"


@pytest.mark.parametrize("ending", ["", "/v1"])
@pytest.mark.parametrize(
    ("provider", "host"), [("anthropic", "api.anthropic.com"), ("custom", "relay.invalid")]
)
def test_messages_has_one_v1_and_its_own_headers(requests, ending, provider, host):
    found = addresses(requests, provider, f"https://{host}{ending}", "messages")
    assert found == ["/v1/messages", "/v1/models"]
    for request in requests:
        assert request.headers["x-api-key"] == "the-key" and request.headers["anthropic-version"]
        assert ("authorization" in request.headers) == (provider == "custom")


@pytest.mark.parametrize(
    ("flags", "path", "field"),
    [
        ("anthropic", "/v1/messages", "max_tokens"),
        ("openai --model gpt-4o", "/v1/chat/completions", "messages"),
        ("openai --model gpt-6.1-sol", "/v1/responses", "store"),
        ("openai --model gpt-6.1-sol --api chat", "/v1/chat/completions", "messages"),
    ],
)
def test_the_command_takes_the_usual_format_unless_told(requests, monkeypatch, flags, path, field):
    monkeypatch.setenv(f"{flags.split()[0].upper()}_API_KEY", "the-key")
    monkeypatch.setattr("toolstep.cli.run.Kit.offering", without_retries(begin()[1].offering))
    main(["run", "Hi", "--tool", "get_weather", "--provider", *flags.split()])
    assert requests[-1].url.path == path
    assert field in json.loads(requests[-1].content)


def without_retries(offering):
    return lambda tools, setup, **rest: offering(tools, setup.changed(provider_retries=0), **rest)


def test_json_gives_the_messages_in_the_runs_format(capsys):
    assert main(["run", "Weather in Rome?", "--api", "responses", "--thinking", "--json"]) == 0
    kinds = [item.get("type") for item in json.loads(capsys.readouterr().out)["messages"]]
    assert kinds[1:4] == ["reasoning", "function_call", "function_call_output"]


def test_a_format_that_the_provider_does_not_speak_is_refused(capsys):
    assert main(["run", "Hi", "--provider", "anthropic", "--api", "responses"]) == 2
    assert "Choose from: messages" in capsys.readouterr().err
