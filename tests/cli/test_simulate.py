import socket

import httpx2
import openai
import pytest

from tests.simulator.asking import tool
from tests.support import TOOLSTEP, free_port, serving, toolstep

QUESTION = [{"role": "user", "content": "杭州天气怎么样？"}]
OPTIONS = {"model": "deepseek-flash", "tools": [tool("weather", "查询天气", {"city": ""})]}


def simulate(*flags):
    port = free_port()
    with serving([*TOOLSTEP, "simulate", "--port", port, *flags], port):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def url():
    yield from simulate()


@pytest.fixture
def remembering():
    yield from simulate("--remember-ids")


def reply_to_result(url, *dropped):
    chat = openai.OpenAI(base_url=url, api_key="any").chat.completions
    message = chat.create(messages=QUESTION, **OPTIONS).choices[0].message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "晴"}
    messages = [*QUESTION, message.model_dump(exclude=set(dropped), exclude_none=True), result]
    return chat.create(messages=messages, **OPTIONS).choices[0].message.content


@pytest.mark.parametrize("prefix", ["", "/v1"])
def test_the_openai_sdk_completes_a_loop(url, prefix):
    assert "晴" in reply_to_result(url + prefix)
    assert openai.OpenAI(base_url=url + prefix, api_key="any").models.list().data


def test_the_openai_sdk_streams(url):
    chat = openai.OpenAI(base_url=url, api_key="any").chat.completions
    chunks = list(chat.create(messages=QUESTION, stream=True, **OPTIONS))
    calls = [call for chunk in chunks for call in chunk.choices[0].delta.tool_calls or []]
    assert "".join(call.function.arguments for call in calls) == '{"city":"杭州"}'
    assert chunks[-1].usage.total_tokens > 0


def test_dropped_reasoning_is_refused_unless_ids_are_remembered(url, remembering):
    with pytest.raises(openai.BadRequestError, match="must be passed back"):
        reply_to_result(url, "reasoning_content")
    assert "晴" in reply_to_result(remembering, "reasoning_content")


@pytest.mark.parametrize(
    "header", [{"host": "a.example"}, {"origin": "http://localhost:1"}, {"x-forwarded-for": "::1"}]
)
def test_a_foreign_request_is_refused(url, header):
    assert httpx2.get(f"{url}/models", headers=header).status_code == 403


def test_an_oversized_request_is_refused_by_naming_the_limit(url):
    response = httpx2.post(f"{url}/chat/completions", content=b" " * (20 * 2**20 + 1))
    assert response.status_code == 413
    assert "20 MB" in response.text


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        result = toolstep("simulate", "--port", port)
    assert result.returncode == 2
    assert f"Cannot listen on port {port}" in result.stderr
