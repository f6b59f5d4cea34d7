"""What the proxy stores of one conversation, against its length and the app's habits."""

import random
from collections.abc import Callable, Iterator

from benchmarks.report import report
from benchmarks.store import kilobytes
from toolstep.core.json import Json, dumps
from toolstep.core.profiles import DEEPSEEK
from toolstep.core.wire import CHAT, ToolCall
from toolstep.core.wire.chat import write_call
from toolstep.export.archive import to_json
from toolstep.importers import import_text
from toolstep.proxy.caller import Caller
from toolstep.proxy.captures import Captures
from toolstep.proxy.flow import Flow
from toolstep.proxy.memory import Memory
from toolstep.proxy.parsing import RecentRequests
from toolstep.proxy.reasoning import ReasoningRepair
from toolstep.store.runs import Store

Habit = Callable[[list[Json]], list[Json]]
"""Given the whole conversation without its reasoning, the messages that an app sends."""


def _clock(messages: list[Json]) -> list[Json]:
    prompt = f"The time is {len(messages) * 7919}. {messages[0]['content']}"
    return [messages[0] | {"content": prompt}, *messages[1:]]


def _window(messages: list[Json]) -> list[Json]:
    questions = [n for n, message in enumerate(messages) if message["role"] == "user"]
    return [messages[0], *messages[questions[-8:][0] :]]


def _cleared(messages: list[Json]) -> list[Json]:
    old = [m | {"content": "[cleared]"} if m["role"] == "tool" else m for m in messages[:-6]]
    return old + messages[-6:]


def _reworded(messages: list[Json]) -> list[Json]:
    return [
        m | {"content": f"Bot: {m['content']}"} if m["role"] == "assistant" else m for m in messages
    ]


HABITS: dict[str, Habit] = {
    "drops reasoning": lambda messages: messages,
    "has a clock": _clock,
    "slides a window": _window,
    "has a clock and a window": lambda messages: _window(_clock(messages)),
    "clears old results": _cleared,
    "adds a reminder": lambda messages: [*messages, {"role": "user", "content": "Be brief."}],
    "rewords replies": _reworded,
}


def converse(store: Store, habit: Habit, turns: int, random_ids: bool) -> Iterator[list[Flow]]:
    """Repair and capture each turn's two requests, as the proxy does, with no network."""
    rng = random.Random(0)
    vocabulary = [rng.randbytes(rng.randint(1, 4)).hex() for _ in range(2000)]
    recent = RecentRequests()
    memory, captures = Memory(None, print), Captures(store, Memory(None, print), print)

    def words(count: int) -> str:
        return " ".join(rng.choices(vocabulary, k=count))

    def ask(reply: Json) -> Flow:
        request = {"model": "deepseek-flash", "messages": habit(messages), "tools": tools}
        body = dumps(request).encode()
        flow = Flow("POST", DEEPSEEK.base_url, "/chat/completions", Caller(()), status=200)
        flow.capture(recent.parse(body, CHAT), DEEPSEEK)
        repair = ReasoningRepair(memory, flow)
        repair.restore()
        choice = {"message": reply | {"reasoning_content": words(80)}, "finish_reason": "stop"}
        flow.response.feed(dumps({"choices": [choice]}).encode())
        flow.response.finish()
        repair.remember()
        captures.save(flow, flow.step())
        messages.append(reply)
        return flow

    functions = [{"name": f"tool_{n}", "description": words(100)} for n in range(30)]
    tools = [{"type": "function", "function": function} for function in functions]
    messages: list[Json] = [{"role": "system", "content": words(1000)}]
    for _ in range(turns):
        call_id = f"call_{rng.randbytes(12).hex() if random_ids else 0}"
        call = ToolCall(call_id, "tool_0", dumps({"query": words(3)}))
        messages.append({"role": "user", "content": words(20)})
        first = ask({"role": "assistant", "content": "", "tool_calls": [write_call(call)]})
        messages.append({"role": "tool", "tool_call_id": call_id, "content": words(80)})
        yield [first, ask({"role": "assistant", "content": words(40)})]


def main() -> None:
    for name in list(HABITS)[:4]:  # The tests cover the others, at a smaller size.
        store, habit, sizes = Store.in_memory(), HABITS[name], {}
        for turn, _ in enumerate(converse(store, habit, 300, random_ids=True), 1):
            if turn in (25, 100, 300):
                export = to_json(store.load(store.summaries()[0].id))
                import_text(Store.in_memory(), export)
                sizes[turn] = kilobytes(store)
                exported = len(export.encode()) / 1000
                print(f"{turn} turns: {sizes[turn]:,.0f} kB stored, {exported:,.0f} kB exported")
        what = f"Stored per turn at 300 turns, for an app that {name}"
        report(what, sizes[300] / 300, sizes[25] / 25, "at 25", at_most=1.1, unit="kB")


if __name__ == "__main__":
    main()
