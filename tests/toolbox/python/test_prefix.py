"""A load is compared with Python itself, on generated scripts."""

import runpy
import sys
from contextlib import suppress
from types import ModuleType
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from toolstep.core.wire import ToolCall
from toolstep.toolbox.execute import execute
from toolstep.toolbox.loader import load_python

HEAD = """\
import sys, world
from world import ChatOpenAI
DATA, flag = {"row": {}}, "start"
def _put(key, value): DATA[key] = value
def _act(label): world.touch(label, flag, str(DATA))
def _set(value):
    global flag
    flag = value
def _fill(box, value): box["filled"] = value
class _Parent:
    def __init__(self): _act("made")
class _Child(_Parent): ...
class _Box:
    def keep(self, value): DATA["kept"] = value
"""
TOOL = "def look():\n    return str([flag, DATA, world.place])"
PLAIN = [
    "world.touch({n})",
    "_act({n})",
    "handle = world.touch({n})",
    "world.move({n})",
    "copied = world.copy({n})",
    "table = world.connect()\nrow = table.insert({n})",
    "world.place = {n}",
    "DATA[{n}] = 1",
    "_put({n}, flag)",
    "_set({n})",
    "flag = {n}",
    "for i in range(2): _act(i)",
    "if len(DATA) > 1: _act({n})",
    "try: 1 / 0\nexcept ZeroDivisionError: _act({n})",
    "class _C{n}:\n    value = world.touch({n})",
    "def _f{n}(value=world.touch({n})): ...",
    "ordered = sorted([{n}], key=_act)",
    "done = list(map(world.touch, [{n}]))",
    "made = _Child()",
    "most = max([{n}], key=lambda n: _put(n, 1) or 0)",
    "outside = world\nkept = outside.copy({n})",
    "@world.register\ndef _g{n}(): ...",
    "if __name__ == '__main__': _act('main')\nelse: _act({n})",
]
FAILING = [
    "import absent_package",
    "1 / 0",
    "sys.exit(1)",
    "if len(DATA) == 1: raise SystemExit",
    "assert flag == 'start'",
    "value = world.absent()",
]
TUTORIAL = [
    "llm = ChatOpenAI()\nprint(llm.invoke('hi'))",
    "reply = ChatOpenAI().invoke('hi')\nworld.touch(reply)",
    "DATA['reply'] = ChatOpenAI().invoke('hi')",
    "if ChatOpenAI().invoke('go?') == 'no': sys.exit()",
    "def _ask(): return ChatOpenAI().invoke('hi')\n_put({n}, _ask())",
    "def _pay(text): return ChatOpenAI().invoke(text)\nreplies = list(map(_pay, 'ab'))",
    "name = input()",
    "flag = input()",
    "_set(input())",
    "_fill(DATA, input())",
    "_Box().keep(input())",
    "alias = DATA\nalias['typed'] = input()",
    "row = DATA.get('row')\nrow['typed'] = input()",
    "for each in [DATA['row']]: each['typed'] = input()",
    "def _ask_in():\n    row = DATA['row']\n    row['typed'] = input()\n_ask_in()",
    "done = list(map(world.move, [input()]))",
    "world.move(input())",
    "world.copy(input())",
    "table = world.connect()\ntable.insert(input())",
    "if input() != 'y': sys.exit()",
    "answer = input()\nassert answer == 'y'",
    "def _confirm():\n    if input() != 'y': raise SystemExit\n_confirm()",
    "if input() == 'y': _act({n})",
]


def new_world():
    """A module that stands for all that is outside the script, and logs what happens to it."""
    world = ModuleType("world")
    world.log, world.paid, world.place = [], [], "here"
    world.touch = lambda *what: world.log.append((world.place, *what))
    world.copy = world.insert = world.touch
    world.connect = lambda: world
    world.move = lambda place: setattr(world, "place", place)
    world.register = lambda function: world.touch(function.__name__)
    invoke = staticmethod(lambda text: world.paid.append(text) or "no")
    world.ChatOpenAI = type("ChatOpenAI", (), {"invoke": invoke})
    return world


def in_python(path, typed):
    """The effects of importing a script, and its tool's result if the import finishes."""
    sys.modules["world"] = world = new_world()
    result = None
    with patch("builtins.input", lambda: typed), suppress(Exception, SystemExit):
        namespace = runpy.run_path(str(path))
        result = eval("str([flag, DATA, world.place])", namespace)
    return world.log, result


def scripts(kinds):
    return st.tuples(*[st.lists(st.sampled_from(kinds), max_size=4)] * 2)


@settings(max_examples=300)
@given(scripts(PLAIN) | scripts(PLAIN + FAILING + TUTORIAL) | scripts(PLAIN + TUTORIAL))
def test_the_effects_of_a_load_are_a_prefix_of_pythons(tmp_path_factory, script):
    lines = [*script[0], TOOL, *script[1]]
    code = HEAD + "\n".join(line.replace("{n}", str(n)) for n, line in enumerate(lines))
    path = tmp_path_factory.getbasetemp() / "generated.py"
    path.write_text(code, encoding="utf-8")

    sys.modules["world"] = world = new_world()
    catalog = load_python(code, "<generated>", "file")
    tool = catalog.tools.get("look")
    answer = tool and execute(tool, ToolCall("1", "look", ""), 10).content

    assert not world.paid
    assert tool or catalog.problems
    for typed in "yn":
        effects, result = in_python(path, typed)
        assert world.log == effects[: len(world.log)]
        if tool and result:
            assert answer == result
        if set(lines) <= {*PLAIN, TOOL}:
            assert (world.log, answer) == (effects, result)
    del sys.modules["world"]
