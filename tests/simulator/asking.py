"""Asking the planner questions, with tools and expected calls in a short notation."""

import ast
import json
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import yaml

from toolstep.core.wire import CHAT, MessageView
from toolstep.simulator.planner import plan

CASES = Path(__file__).parent / "cases"
TYPES = {"int": "integer", "num": "number", "bool": "boolean", "list": "array"}


def tool(name, description, parameters=None):
    """A parameter's key is `name`, `name int` or `name a|b`, with `~` after it if optional."""
    properties, required = {}, []
    for key, text in (parameters or {}).items():
        field, _, kind = key.removesuffix("~").partition(" ")
        properties[field] = {"type": TYPES.get(kind, "string"), "description": text or ""}
        if "|" in kind:
            properties[field]["enum"] = kind.split("|")
        if not key.endswith("~"):
            required.append(field)
    schema = {"type": "object", "properties": properties, "required": required}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def load(path):
    """The tools of a file of cases, and its questions with the calls that they should get."""
    cases = yaml.safe_load(path.read_text(encoding="utf-8"))
    tools = [tool(name, *rest) for name, rest in cases.get("tools", {}).items()]
    return tools, {question: written(calls) for question, calls in cases["questions"].items()}


def written(calls):
    """Read `f(a=1), g()`."""
    days = {"TODAY": str(date.today()), "TOMORROW": str(date.today() + timedelta(1))}

    def value(node):
        return days[node.id] if isinstance(node, ast.Name) else ast.literal_eval(node)

    nodes = ast.parse(f"[{calls or ''}]", mode="eval").body.elts
    return [(n.func.id, {k.arg: value(k.value) for k in n.keywords}) for n in nodes]


def made(reply):
    return [(call.name, json.loads(call.arguments)) for call in reply.calls]


def ask(question, tools, history=(), **fields):
    messages = [*history, {"role": "user", "content": question}]
    return plan(CHAT.view({"messages": messages, "tools": tools} | fields))


def play(messages, tools, run=lambda call: "ok", **fields):
    """Play a turn to its end, adding to `messages`. Returns each iteration's calls."""
    rounds = []
    while True:
        reply = plan(CHAT.view({"messages": messages, "tools": tools} | fields))
        calls = tuple(replace(call, id=f"c{n}") for n, call in enumerate(reply.calls))
        messages += CHAT.write(MessageView("assistant", reply.text, calls))
        if not calls:
            return rounds
        rounds.append(made(reply))
        assert len(rounds) < 50, "the planner is looping"
        messages += [CHAT.write_result(call.id, run(call)) for call in calls]


def last_calls(conversation, tools):
    """Play turns that ">>" separates, and return the first calls of the last."""
    messages = []
    *earlier, last = conversation.split(" >> ")
    for question in earlier:
        messages.append({"role": "user", "content": question})
        play(messages, tools)
    return made(ask(last, tools, messages))


def verdict(calls, wanted):
    """`wrong` if any call is not wanted, `abstained` if a wanted one is left out."""
    if any(call not in wanted for call in calls):
        return "wrong"
    return "right" if len(calls) == len(wanted) else "abstained"
