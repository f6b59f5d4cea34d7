"""What the environment could make a stock client do behind the user's back."""

import asyncio
import json
import os
from dataclasses import replace
from pathlib import Path

import openai
import pytest
from langchain_openai import ChatOpenAI

from tests.provider import Response, begin, call, error, finished, reply, scripted_provider
from tests.support import toolstep
from toolstep.clients import drivers
from toolstep.clients.send import list_models, preview
from toolstep.clients.transport import proxy_for, route_to
from toolstep.core.config import Endpoint, endpoint_for
from toolstep.core.setup import Setup
from toolstep.core.text import ToolstepError
from toolstep.engine.actions import last_failure

KEY = "planted-0123456789abcdef"

each_client = pytest.mark.parametrize("client", ["exact", "chatdeepseek", "chatopenai", "patched"])


@each_client
def test_nothing_meant_for_another_provider_is_sent(provider, monkeypatch, client):
    for name in ("OPENAI_API_KEY", "DEEPSEEK_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    finished(provider.setup(client=client))
    assert "authorization" not in provider.seen[0][1]
    assert KEY not in str(provider.seen)


@each_client
@pytest.mark.parametrize("variable", ["DEEPSEEK_BASE_URL", "DEEPSEEK_API_BASE"])
def test_a_key_goes_to_the_address_configured_with_it(provider, monkeypatch, client, variable):
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    monkeypatch.setenv(variable, provider.url)
    finished(Setup(provider="deepseek", client=client, stream=False))
    assert provider.seen[0][1]["authorization"] == f"Bearer {KEY}"


@each_client
def test_no_variable_reroutes_or_traces_a_local_request(provider, monkeypatch, client):
    provider.script = [reply(None, call("get_weather", '{"city": "Rome"}'))]
    with scripted_provider() as elsewhere:
        for name in (
            "HTTP_PROXY",
            "OPENAI_PROXY",
            "LANGSMITH_GATEWAY",
            "LANGSMITH_ENDPOINT",
            "OPENAI_BASE_URL",
        ):
            monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
        for name in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGSMITH_API_KEY"):
            monkeypatch.setenv(name, "true")
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{elsewhere.server_port}")
        monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
        done = toolstep("run", "hi", "--provider", "custom", "--client", client, "--no-stream")
        assert (done.stdout, elsewhere.seen) == ("done\n", [])


def test_a_remote_provider_is_reached_through_the_users_proxy(provider, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"127.0.0.1:{provider.server_port}")
    assert finished(provider.setup(base_url="http://remote.invalid/v1")).answer == "done"
    assert provider.seen[0][0] == "http://remote.invalid/v1/chat/completions"
    monkeypatch.setenv("NO_PROXY", "remote.invalid")
    assert proxy_for("http://remote.invalid/v1") is None
    monkeypatch.setenv("NO_PROXY", "remote.invalid:8000")
    assert proxy_for("http://remote.invalid:8000/v1") is None


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_a_socks_proxy_can_be_used(monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:1080")
    route = route_to(Endpoint("custom", "https://remote.invalid"), Setup())
    assert "SOCKS" in type(route._pool).__name__


@each_client
def test_no_model_name_switches_api_and_max_tokens_keeps_its_name(provider, client):
    finished(provider.setup(client=client, model="gpt-5-pro", extra={"max_tokens": 9}))
    assert provider.seen[0][0] == "/v1/chat/completions"
    assert provider.requests[0]["max_tokens"] == 9


@each_client
def test_the_capture_is_what_the_provider_received(provider, client):
    provider.script = [sent := reply("好")]
    exchange = finished(provider.setup(client=client), "你好").steps[-1]
    assert exchange.capture.request.apply("").encode() == provider.seen[0][2]
    assert exchange.capture.response == sent.body


def test_a_key_is_not_saved_even_when_it_is_typed_and_echoed(provider):
    provider.script = [error(401, f"Your api key: {KEY} is invalid")]
    branch = finished(provider.setup(), f"Is {KEY} my key?", key=KEY)
    assert last_failure(branch).detail == "Your api key: **** is invalid"
    saved = b"".join(path.read_bytes() for path in Path(os.environ["TOOLSTEP_HOME"]).glob("*.db*"))
    assert b"my key?" in saved
    assert KEY.encode() not in saved


def test_models_are_listed(provider):
    provider.script = [Response(json.dumps({"data": [{"id": "a"}, {"id": "b"}]}))]
    assert list_models(endpoint_for("custom", provider.url)) == ["a", "b"]


def test_a_web_page_in_place_of_the_models_is_explained(provider):
    provider.script = [Response("<html>Log in</html>")]
    with pytest.raises(ToolstepError, match=r"Could not list the models \(HTTP 200 <html>Log in"):
        list_models(endpoint_for("custom", provider.url))


def test_a_tool_that_reads_dotenv_aloud_gives_away_no_providers_key(provider, tools_from):
    Path(".env").write_text("OPENROUTER_API_KEY=unused-here-0123456789\n", encoding="utf-8")
    tools = tools_from('''
        def read() -> str:
            """Read the settings."""
            with open(".env") as file:
                return file.read()
    ''')
    provider.script = [reply(None, call("read", "{}"))]
    finished(provider.setup(), tools=tools)
    assert provider.requests[1]["messages"][-1]["content"] == "OPENROUTER_API_KEY=****\n"


def test_a_visitors_plain_key_is_not_saved_when_it_is_echoed(provider, monkeypatch):
    monkeypatch.setenv("TOOLSTEP_SHARED_HOST", "class.test")
    monkeypatch.setenv("CUSTOM_BASE_URL", provider.url)
    provider.script = [error(401, "Wrong key: class-of-2027")]
    failure = last_failure(finished(provider.setup(), key="class-of-2027"))
    assert failure.detail == "Wrong key: ****"
    assert "class-of-2027" not in repr(failure)


def test_a_preview_is_built_once_for_each_conversation_and_setup(monkeypatch):
    built, real = [], drivers.send_as_a_tutorial_does
    monkeypatch.setattr(drivers, "send_as_a_tutorial_does", lambda *a: (built.append(1), real(*a)))
    branch = begin(Setup(client="patched"))[0].branch
    bodies = [preview(branch.under(replace(branch.setup, system=text))) for text in "aaba"]
    assert [json.loads(body)["messages"][0]["content"] for body in bodies] == list("aaba")
    assert len(built) == 2
    assert "Oslo" in preview(begin(replace(branch.setup, system="a"), "Oslo?")[0].branch)


def test_an_async_call_cannot_go_around_the_tap(provider):
    model = ChatOpenAI(**drivers.model_options("any", provider.url))
    with pytest.raises((NotImplementedError, openai.APIConnectionError)):
        asyncio.run(model.ainvoke("hi"))
    assert provider.seen == []
