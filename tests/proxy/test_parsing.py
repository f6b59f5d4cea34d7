"""Reusing the work on earlier requests never changes a result."""

import json
import random

import pytest

from toolstep.core.profiles import DEEPSEEK
from toolstep.core.text import ToolstepError
from toolstep.core.wire import CHAT, WIRES, MessageView, ToolCall, ToolView, Usage
from toolstep.proxy import parsing
from toolstep.proxy.body import read_request
from toolstep.proxy.caller import Caller
from toolstep.proxy.flow import Flow
from toolstep.proxy.memory import Memory
from toolstep.proxy.parsing import ParsedRequest, RecentRequests
from toolstep.proxy.reasoning import ReasoningRepair

WORDS = ["tea", "茶", '"}],', "\\", "é", "😀", ""]


def flow_of(request, *credentials):
    flow = Flow("POST", "", request.wire.path, Caller(credentials))
    flow.capture(request, DEEPSEEK.speaking(request.wire.api))
    return flow


class App:
    """A conversation that mostly grows, and now and then rewrites its past."""

    def __init__(self, wire, rng):
        self.wire, self.rng, self.messages, self.system = wire, rng, [], "Be brief."
        self.key, self.model, self.tools = "sk-alice-0123", "deepseek-flash", True
        self.style = rng.choice([{}, {"indent": 1}, {"ensure_ascii": False}])
        self.say("user")

    def say(self, role):
        self.messages.append(self.wire.write(MessageView(role, self.rng.choice(WORDS))))

    def body(self):
        head = {"model": self.model, "metadata": {"input": []}}
        request = head | self.wire.conversation(self.system, self.messages)
        tools = [self.wire.write_tool(ToolView("look"))] if self.tools else []
        return json.dumps(request | {"tools": tools}, **self.style).encode()

    def reply(self):
        rng = self.rng
        ids = [rng.choice(["call_0", rng.randbytes(12).hex()]) for _ in range(rng.randrange(3))]
        calls = tuple(ToolCall(id, "look", '{"n": 1}') for id in ids)
        return MessageView("assistant", rng.choice(WORDS), calls, f"思考 {rng.random()}")

    def take(self, reply):
        rng, write = self.rng, self.wire.write
        self.messages.append(write(reply._replace(reasoning=rng.choice([None, None, None, "own"]))))
        for call in reply.calls:
            if rng.random() < 0.9:
                self.messages.append(write(MessageView("tool", "5", call_id=call.id)))
        if not reply.calls and rng.random() < 0.8:
            self.say("user")

    def meddle(self):
        rng, messages = self.rng, self.messages
        at = rng.randrange(len(messages))
        match rng.randrange(30):
            case 0 | 1:
                self.system = f"It is {rng.random()}."
            case 2:
                del messages[: min(at, 3)]
            case 3 | 4:
                del messages[at + 1 :]
            case 5 if at:
                del messages[at]
            case 6:
                messages.insert(at, rng.choice(messages))
            case 7:
                messages[at] = [item | {"n": rng.choice([1, 1.0, True])} for item in messages[at]]
            case 8:
                messages.insert(at, [{"type": "compaction"}])
            case 9:
                self.model = rng.choice(["deepseek-flash", "deepseek-v4-pro"])
            case 10:
                self.key = rng.choice(["sk-alice-0123", "sk-bob-45678"])
            case 11:
                self.tools = not self.tools


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("wire", WIRES.values(), ids=WIRES)
def test_a_request_is_read_and_repaired_as_if_it_were_the_first(wire, seed):
    rng, recent = random.Random(seed), RecentRequests()
    memory = Memory(None, pytest.fail, most_bytes=[2**20, 60_000][seed % 2])
    apps, repaired = [App(wire, rng), App(wire, rng)], 0
    for _ in range(80):
        app = rng.choice(apps)
        body = app.body()
        flow = flow_of(request := recent.parse(body, wire), app.key)
        assert json.dumps(request.body) == json.dumps(read_request(body))
        assert request.view == wire.view(read_request(body))

        repair = ReasoningRepair(memory, flow)
        fresh = ReasoningRepair(memory, flow_of(ParsedRequest(body, wire), app.key))
        result = repair.restored()
        assert result == fresh.restored()
        repaired += result[0] != body

        response = wire.response(app.model, reply := app.reply(), "stop", Usage())
        flow.response.feed(json.dumps(response).encode())
        flow.response.finish()
        repair.remember()
        if rng.random() < 0.9:
            app.take(reply)
        app.meddle()
    assert repaired > 20


def test_a_damaged_copy_of_a_request_reads_or_fails_as_it_would_alone():
    rng = random.Random(0)
    body = (
        b'{"a":{"b":[1]}, "messages": [7, {"role":"user"}, "x", [], 7, {"b":"\\ud83d"}, 0 ], "z":1}'
    )

    def outcome(read, *arguments):
        try:
            return read(*arguments)
        except ToolstepError as error:
            return error.text

    for _ in range(3000):
        at = rng.randrange(len(body))
        piece = rng.choice([b"", b'"messages":[2],', *(bytes([c]) for c in b',[]{}"7: \xa0\x0c')])
        damaged = body[:at] + piece + body[at + rng.randrange(3) :]
        (recent := RecentRequests()).parse(body, CHAT)
        request = outcome(recent.parse, damaged, CHAT)
        assert getattr(request, "body", request) == outcome(read_request, damaged)


def chat(numbers, prompt="Be brief."):
    messages = [{"role": "user", "content": f"Question {n}"} for n in numbers]
    return json.dumps({"messages": [{"role": "system", "content": prompt}, *messages]}).encode()


@pytest.mark.parametrize("later", [chat(range(102)), chat(range(5, 102)), chat(range(102), "Noon")])
def test_only_new_items_are_parsed_after_growth_a_sliding_window_or_a_new_prompt(later):
    recent = RecentRequests()
    earlier = recent.parse(chat(range(100)), CHAT)
    recent.parse(chat(range(500, 600)), CHAT)
    parsed = set(map(id, recent.parse(later, CHAT).items)) - set(map(id, earlier.items))
    assert len(parsed) <= 5


def test_a_secret_is_found_in_new_items_and_in_old_ones_that_another_caller_sent():
    recent, key = RecentRequests(), "Zk3vQ8mXw1LpR7tY"

    def is_clean(body, *credentials):
        flow = flow_of(recent.parse(body, CHAT), *credentials)
        flow.search_for_secrets()
        return flow.clean

    assert is_clean(chat(range(9)), key)
    assert is_clean(chat(range(10)), key)
    assert not is_clean(chat([*range(10), key, 11]), key)
    assert not is_clean(chat([*range(10), key, 11, 12]), key)
    assert is_clean(chat([*range(10), key, 11, 12]))
    assert not is_clean(chat([*range(10), key, 11, 12, 13]), key)


@pytest.mark.parametrize(("requests", "size"), [(2, 2**20), (16, 40_000)])
def test_the_oldest_conversation_is_forgotten_at_a_limit(monkeypatch, requests, size):
    monkeypatch.setattr(parsing, "MOST_REQUESTS", requests)
    recent, bodies = RecentRequests(size), [chat(range(n, n + 9)) for n in (10, 20, 30)]
    first, _, last = (recent.parse(body, CHAT) for body in bodies)
    assert recent.parse(bodies[2], CHAT).items[1] is last.items[1]
    assert recent.parse(bodies[0], CHAT).items[1] is not first.items[1]
