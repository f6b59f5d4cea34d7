import asyncio
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import yaml

from tests.simulator.asking import tool
from tests.support import ROOT
from toolstep.core.wire import CHAT, WIRES
from toolstep.simulator import protocol
from toolstep.simulator.protocol import Simulator
from toolstep.simulator.transport import SimulatorTransport

URL = "http://simulator.invalid/v1/chat/completions"
ASK = {
    "model": "deepseek-flash",
    "messages": [{"role": "user", "content": "Weather in Oslo and Rome?"}],
    "tools": [tool("weather", "The weather in a city.", {"city": ""})],
}
VALIDATOR = ROOT / "tests" / "doctor" / "cases" / "deepseek-validator.jsonl"
VERDICTS = [json.loads(line) for line in VALIDATOR.read_text(encoding="utf-8").splitlines()]
SHAPE_ERROR = "Failed to deserialize the JSON body into the target type:"


def post(body, transport=None, url=URL):
    return httpx2.Client(transport=transport or SimulatorTransport()).post(url, json=body)


def without_reasoning(response):
    """The next request, as a stock client sends it."""
    calls = response.json()["choices"][0]["message"]["tool_calls"]
    results = [{"role": "tool", "tool_call_id": call["id"], "content": "ok"} for call in calls]
    reply = {"role": "assistant", "content": "", "tool_calls": calls}
    return ASK | {"messages": [*ASK["messages"], reply, *results]}


def shape(value):
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return [shape(value[0])] if isinstance(value, list) else type(value).__name__


def chunk_shapes(stream):
    events = (json.loads(line) for line in re.findall(r"^data: (\{.*)", stream, re.M))
    return list(dict.fromkeys(json.dumps(shape(event), sort_keys=True) for event in events))


@pytest.mark.parametrize("verdict", VERDICTS, ids=lambda verdict: verdict["name"])
def test_it_agrees_with_deepseeks_validator(verdict):
    # The hosted API differs in three ways: strict tools, json_schema, and its shape errors' prefix.
    url = URL.replace("v1", "beta") if verdict["name"].startswith("strict") else URL
    response = post(verdict["request"], url=url)
    if verdict["name"].startswith("json_schema"):
        assert "response_format type is unavailable" in response.json()["error"]["message"]
    elif verdict["accepted"]:
        assert response.status_code == 200
        assert ("reasoning_content" in response.text) == verdict["thinking"]
    else:
        assert response.status_code == 400
        message = verdict["message"].replace("invalid request body:", SHAPE_ERROR)
        opening = SHAPE_ERROR if message.startswith(SHAPE_ERROR) else message[:30]
        assert response.json()["error"]["message"].startswith(opening)


def test_missing_reasoning_gets_deepseeks_400():
    transport = SimulatorTransport()
    response = post(without_reasoning(post(ASK, transport)), transport)
    error = response.json()["error"]
    assert re.fullmatch(
        r"The `reasoning_content` in the thinking mode must be passed back to the API\. "
        r"\(request_id: [0-9a-f-]{36}\)",
        error.pop("message"),
    )
    assert error == {
        "type": "invalid_request_error",
        "param": None,
        "code": "invalid_request_error",
    }
    assert response.headers["content-type"] == "application/octet-stream"


def test_remembered_ids_let_the_faulty_request_pass_until_they_are_forgotten(monkeypatch):
    monkeypatch.setattr(protocol, "REMEMBERED_IDS", 2)
    transport = SimulatorTransport(remember_ids=True)
    faulty = without_reasoning(post(ASK, transport))
    assert post(faulty, transport).status_code == 200
    assert post(faulty, SimulatorTransport(remember_ids=True)).status_code == 400
    post(ASK, transport)
    assert post(faulty, transport).status_code == 400


def test_threads_get_distinct_ids_in_deepseeks_form():
    transport = SimulatorTransport(remember_ids=True)
    with ThreadPoolExecutor(8) as pool:
        texts = "".join(pool.map(lambda _: post(ASK, transport).text, range(40)))
    assert len(set(re.findall(r'"call_0[01]_[A-Za-z0-9]{24}"', texts))) == 80


def test_a_reply_has_the_shape_of_a_recorded_one(cassettes):
    recorded = json.loads((cassettes / "vercel-ai" / "deepseek-tool-call.json").read_bytes())
    assert shape(post(ASK).json()) == shape(recorded)


@pytest.mark.parametrize(
    ("name", "thinking"),
    [
        ("streaming_reasoner_parallel_tool_turn_leads_with_reasoning", "enabled"),
        ("streaming_non_thinking_tool_turn_has_no_reasoning_block", "disabled"),
    ],
)
def test_a_stream_has_the_chunks_of_a_recorded_one(cassettes, name, thinking):
    path = cassettes / "rig" / "deepseek" / "reasoning_block_order" / f"{name}.yaml"
    recorded = next(yaml.safe_load_all(path.read_bytes()))["then"]["body"]
    stream = post(ASK | {"stream": True, "thinking": {"type": thinking}}).text
    assert chunk_shapes(stream) == chunk_shapes(recorded)
    assert stream.endswith("data: [DONE]\n\n")


@pytest.mark.parametrize("stream", [False, True])
def test_max_tokens_cuts_the_arguments_off(stream):
    request = ASK | {"stream": stream, "thinking": {"type": "disabled"}}
    whole = CHAT.read_reply(post(request).content)
    exact = CHAT.read_reply(post(request | {"max_tokens": whole.usage.completion}).content)
    cut = CHAT.read_reply(post(request | {"max_tokens": 3}).content)
    assert (exact.finish_reason, cut.finish_reason) == ("tool_calls", "length")
    assert [call["function"]["arguments"] for call in cut.items[0]["tool_calls"]] == ['{"city']
    assert cut.usage.completion == 3


@pytest.mark.parametrize("prefix", ["", "/v1", "/beta"])
def test_it_lists_models_under_any_prefix(prefix):
    listing = httpx2.Client(transport=SimulatorTransport()).get(f"http://a.invalid{prefix}/models")
    assert listing.json()["data"][0] == {
        "id": "deepseek-flash",
        "object": "model",
        "owned_by": "deepseek",
    }


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b"[" * 9999, b'{"messages": 1}'])
def test_an_unreadable_body_gets_a_400_in_json(body):
    response = httpx2.Client(transport=SimulatorTransport()).post(URL, content=body)
    assert (response.status_code, response.headers["content-type"]) == (400, "application/json")


def test_another_path_gets_a_404():
    assert post(ASK, url="http://a.invalid/v1/embeddings").status_code == 404


def test_pauses_in_a_paced_stream_add_up_to_at_most_a_second(monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    post(ASK | {"stream": True}, SimulatorTransport(pace=0.1))
    assert 0.5 < sum(pauses) <= 1


def test_an_async_client_streams_the_same_reply():
    async def stream():
        client = httpx2.AsyncClient(transport=SimulatorTransport(pace=0.001))
        return await client.post(URL, json=ASK | {"stream": True})

    streamed, whole = (
        CHAT.read_reply(asyncio.run(stream()).content),
        CHAT.read_reply(post(ASK).content),
    )
    assert streamed.items[0]["reasoning_content"] == whole.items[0]["reasoning_content"]
    assert streamed.usage == whole.usage


@pytest.mark.parametrize(
    ("api", "tool"),
    [
        ("responses", {"type": "web_search"}),
        ("messages", {"type": "web_search_20250305", "name": "web_search"}),
    ],
)
def test_a_built_in_tool_is_accepted_and_never_called(api, tool):
    wire, question = WIRES[api], {"role": "user", "content": "Search the web for pandas"}
    body = {"model": "deepseek-flash", wire.keys.history: [question], "tools": [tool]}
    response = Simulator().respond("POST", wire.path, json.dumps(body).encode())
    assert response.status == 200
    message = wire.message(wire.read_reply(b"".join(response.chunks)).items)
    assert message.text
    assert not message.calls
