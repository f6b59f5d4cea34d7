"""Finding JSON, Python and JavaScript literals inside any text, in one pass. Nothing is run."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

from toolstep.core.json import parsed, too_deep
from toolstep.core.limits import JSON_DEPTH
from toolstep.doctor.paste.wrapping import DATA_FLAG, unescaped

GAP = "<missing from the paste>"
"""Stands for a value that is cut off, abbreviated or computed."""

DONE = "[DONE]"
"""Ends a Chat Completions stream."""

HINT = re.compile(r"role|content|essage|input|choices|output|response\.|candidates|\[DONE\]")
"""Text with none of these holds no message and no reply."""

_WORTH_READING = re.compile(
    rf"{HINT.pattern}|\.(?:append|push|extend)\(|\n[ \t]*+(?:\w++ )?\w++(?: ?\+?=|: [\w.]++\[)"
)
_FLAT = r"[^][(){}\n]++"
_BALANCED = reduce(lambda inner, _: rf"(?:{_FLAT}|[\[({{]{inner}[\])}}])*+", range(6), "")
_CLOSED_LINES = re.compile(rf"(?:{_BALANCED}\n(?!(?<=[\"']\n)\s*+[\[{{]))*+")
"""Whole lines that leave no bracket or quoted literal open."""

_QUOTED = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_GROWS = r"(?P<adds>\.(?:append|push)\()|(?P<extends>\.extend\(| \+= | = (?P=variable) \+ )"
_ASSIGNS = r"(?:: [\w.]++\[[\w., \[\]]{1,60}?)?[ \t]*+=[ \t]*+(?=[\[{]|[\"'][\w:/.-]*+[\"'])"
_START = re.compile(
    rf"(?P<verbatim>{DATA_FLAG}')|(?P<done>\[DONE\])|(?<=\n)(?P<printed>content=.*)"
    r"""|(?<![\\\w])(?P<quoted>b?["'])(?=(?:\s|\\n)*+[\[{])"""
    rf"|(?<![\w.])(?P<variable>\w++)(?:{_GROWS}|{_ASSIGNS})"
    r"|(?<![\w.])[\w.]++\(|[\[{]"
)
_STRING = re.compile(rf"b?(?:{_QUOTED})", re.DOTALL)
_SPACE = re.compile(r"(?:\s++|(?:#(?!\d)|//).*+)*+")
_ATOM = re.compile(
    rf"""(?P<prefix>[bfru]?)(?P<string>(?P<triple>\"\"\"|''').*?(?:(?P=triple)|\Z)|{_QUOTED})"""
    r"|(?P<number>-?\d{1,30}(?:\.\d{1,30})?(?:[eE][-+]?\d{1,2})?)(?![\w.])"
    r"""|(?P<name>[\w.$*…]++(?:\[[\w"'-]*+\][\w.]*+)*+)""",
    re.DOTALL,
)
_KEYWORD = re.compile(r"(\w++)\s*+=")
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None, "undefined": None}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


class Call(dict[str, Any]):
    """`name(*arguments, **self)`, as in source code or a repr."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.arguments: list[Any] = []


def literals(text: str) -> Iterator[Any]:
    """Each outermost literal or call. One that breaks off is kept, with a GAP where it broke."""
    text = f"\n{text}\n"
    reader = _Reader(text)
    while start := reader.next_start():
        if start["verbatim"]:  # Inside a shell's single quotes, a backslash is itself.
            reader.at = start.end()
        elif start["done"]:
            reader.at = start.end()
            yield DONE
        elif start["printed"]:  # str() of a LangChain message gives only its fields.
            reader.at = start.end()
            yield from literals(f"Message({start[0]})")
        elif start["quoted"]:
            # Escapes count in Python's quotes and not in a shell's, so it is read both ways.
            reader.at = start.end()
            if (string := _STRING.match(text, start.start())) and "\\" in string[0]:
                binary = string[0].startswith("b")
                reader.at = string.end() if binary else start.end()
                yield unescaped(string[0].removeprefix("b")[1:-1], binary=binary)
        elif start["variable"]:
            yield reader.assignment(start)
        elif _says_something(value := reader.outermost(start.start())):
            yield value


def _says_something(value: Any) -> bool:
    """Whether it is more than stray brackets."""
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, Call) or any(item != GAP for item in items or ())


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.broken = text, 0, False
        self.variables: dict[str, tuple[Any, int]] = {}
        self.expanded = 0
        """How much text the uses of variables stand for. Capped, as it can grow exponentially."""
        self.line_end = self.worth_reading = self.tried_as_json = -1

    def next_start(self) -> re.Match[str] | None:
        """Where the next literal begins. Most lines of a log are passed over unread."""
        while self.at < len(self.text):
            if self.at > self.line_end:
                self.skip_dull_lines()
                self.line_end = self.text.find("\n", self.at)
            start = _START.search(self.text, self.at)
            if not start or start.start() <= self.line_end:
                return start
            self.at = self.text.rfind("\n", 0, start.start()) + 1
        return None

    def skip_dull_lines(self) -> None:
        if self.worth_reading < self.at:
            found = _WORTH_READING.search(self.text, max(self.at - 1, 0))
            self.worth_reading = found.start() + 1 if found else len(self.text)
        if dull := _CLOSED_LINES.match(self.text, self.at, self.worth_reading):
            self.at = dull.end()

    def outermost(self, start: int) -> Any:
        # A log or a stream often has JSON up to the line's end, which a parser reads far faster.
        if self.tried_as_json < start and self.text.startswith('{"', start):
            self.tried_as_json = self.at = self.text.find("\n", start)
            if isinstance(whole := parsed(self.text[start : self.at]), dict):
                return whole
        self.at, self.broken = start, False
        value = self.value(0)
        self.at = max(self.at, start + 1)
        return value

    def assignment(self, start: re.Match[str]) -> Any:
        """Set a variable or add to its list. Return the value, unless a list took it."""
        name, before = start["variable"], self.expanded
        value = self.outermost(start.end())
        size = self.at - start.end() + self.expanded - before
        items, held = self.variables.get(name, (None, 0))
        if not (start["adds"] or start["extends"]):
            self.variables[name] = value, size
        elif isinstance(items, list):
            items += [value] if start["adds"] else value if isinstance(value, list) else [GAP]
            self.variables[name] = items, held + size
            return None
        return value

    def value(self, depth: int) -> Any:
        if depth > JSON_DEPTH:
            raise too_deep()
        if (opener := self.peek()) in _CLOSERS:
            items = self.container(opener, {} if opener == "{" else [], depth)
            only_grouped = opener == "(" and len(items) == 1 and isinstance(items[0], str)
            return items[0] if only_grouped else items
        if not (atom := self.atom()):
            return GAP
        if atom["string"]:
            return self.string(atom)
        if atom["number"]:
            return int(atom[0]) if atom[0].lstrip("-").isdigit() else float(atom[0])
        if self.text.startswith("(", self.at):
            return self.container("(", Call(atom["name"]), depth)
        if atom["name"].lower() in _CONSTANTS:
            return _CONSTANTS[atom["name"].lower()]
        value, size = self.variables.get(atom["name"], (GAP, 0))
        if self.expanded + size > 8 * len(self.text):
            return GAP
        self.expanded += size
        return value[:] if isinstance(value, list) else value

    def string(self, first: re.Match[str]) -> str:
        """Python joins strings that stand side by side, and pprint relies on that."""
        pieces = [first]
        while self.peek() in ("'", '"') and (piece := self.atom()):
            pieces.append(piece)
        return GAP if first["prefix"] == "f" else "".join(map(_text_of, pieces))

    def container(self, opener: str, into: Any, depth: int) -> Any:
        self.at += 1
        while not self.broken and not self.take(_CLOSERS[opener]):
            self.item(into, depth + 1)
            if not (self.broken or self.take(",") or self.peek() == _CLOSERS[opener]):
                # str() of a Pydantic model puts no commas between its fields.
                self.broken = not (isinstance(into, Call) and _KEYWORD.match(self.text, self.at))
        if self.broken and isinstance(into, list):
            into.append(GAP)
        elif self.broken:
            into[GAP] = GAP
        return into

    def item(self, into: Any, depth: int) -> None:
        if isinstance(into, list):
            into.append(self.value(depth))
        elif not isinstance(into, Call):
            if key := self.atom():
                name = _text_of(key) if key["string"] else key[0]
                into[name] = self.value(depth) if self.take(":") else GAP
        elif keyword := _KEYWORD.match(self.text, self.at):
            self.at = keyword.end()
            into[keyword[1]] = self.value(depth)
        else:
            into.arguments.append(self.value(depth))

    def atom(self) -> re.Match[str] | None:
        if atom := _ATOM.match(self.text, self.at):
            self.at = atom.end()
        else:
            self.broken = True
        return atom

    def peek(self) -> str:
        if space := _SPACE.match(self.text, self.at):
            self.at = space.end()
        return self.text[self.at : self.at + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found


def _text_of(atom: re.Match[str]) -> str:
    inside = atom["string"][3:-3] if atom["triple"] else atom["string"][1:-1]
    return inside if atom["prefix"] == "r" else unescaped(inside, binary=atom["prefix"] == "b")
