"""Filling a tool's parameters from the words of a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from toolstep.simulator.planner import literals
from toolstep.simulator.planner.tools import DESCRIPTION, Parameter, Tool
from toolstep.simulator.planner.words import COMMON, CURRENCIES, OPERATORS, Token, terms_of

Filled = dict[tuple[str, ...], Any]
"""Arguments by the path of their parameter."""

_OPEN = {"quote": 5, "name": 4, "code": 3, "phrase": 2, "email": 2, "url": 2, "echo": 0.5}
_FITS: dict[str, dict[str, float]] = {
    "string": _OPEN | {"said": 1, "number": 1, "date": 0.6},
    "place": _OPEN | {"code": 1},
    "text": {"quote": 6, "said": 6},
    "id": _OPEN | {"code": 7, "number": 5, "phrase": 1},
    "email": {"email": 8, "name": 3, "phrase": 1},
    "url": {"url": 8, "code": 6},
    "currency": {"currency": 8, "name": 3, "phrase": 1},
    "date": {"date": 8},
    "time": {"time": 8, "date": 1},
    "datetime": {"date": 8, "time": 7},
    "number": {"number": 7},
}
"""How well each kind of value suits each kind of parameter."""
_CERTAIN = 6
"""The fit at which a value is worth passing to an optional parameter."""
_CUE = 4
_ROLES = frozenset({"from", "to", "most", "least"})


@dataclass(frozen=True, slots=True)
class Value:
    kind: str
    value: Any
    at: range
    """Its tokens."""


def _literal(token: Token) -> tuple[str, Any] | None:
    match token.kind:
        case "quote":
            return "quote", token.text[1:-1]
        case "said":
            return "said", re.sub(r"^(?:saying|that says|内容.)?[:：]?", "", token.text).strip(
                ' \n"“”'
            )
        case "number":
            return "number", literals.read_number(token.text)
        case "date":
            return "date", literals.read_date(token.text)
        case "time":
            return "time", literals.read_time(token.text)
        case "code" | "email" | "url":
            return token.kind, token.text
    return next((("currency", code) for code in token.terms & CURRENCIES), None)


class Filler:
    """Assigns the best-fitting values first. Each token is used once."""

    def __init__(self, tool: Tool, text: str, tokens: list[Token]) -> None:
        self.tool, self.text, self.tokens = tool, text, tokens
        self.used: set[int] = set()
        self.chosen: dict[tuple[str, ...], Value] = {}

    def calls(self) -> list[Filled]:
        """The arguments of one call, or of several for "Paris and Rome"."""
        parameters = self.tool.parameters
        exact = [Value(*found, range(at, at + 1)) for at, found in self._literals()]
        self._assign([p for p in parameters if p.kind not in {"string", "place"}], exact, _CERTAIN)
        values = exact + list(self._phrases())
        self._assign(list(parameters), values, 0)
        first: Filled = {}
        for parameter in parameters:
            if parameter.path in self.chosen:
                first[parameter.path] = self._typed(parameter, self.chosen[parameter.path])
            elif (value := self._inferred(parameter)) is not None:
                first[parameter.path] = value
        return self._repeated(first, values)

    def _literals(self) -> Iterator[tuple[int, tuple[str, Any]]]:
        return ((at, found) for at, token in enumerate(self.tokens) if (found := _literal(token)))

    def _span(self, at: range) -> str:
        return self.text[self.tokens[at[0]].start : self.tokens[at[-1]].end]

    def _role(self, at: int) -> str:
        """`name` or `phrase` for a token that could be a value, `echo` if the schema has it too."""
        token = self.tokens[at]
        if at in self.used or token.kind not in {"word", "name", "char", "code", "number"}:
            return ""
        if token.kind == "number":
            return "name" if at and token.text.isdigit() and self._role(at - 1) == "name" else ""
        terms = (term for term in token.terms if len(term) > 1)
        weight = max((self.tool.weights.get(term, 0) for term in terms), default=0)
        if token.kind == "code" or (token.kind == "name" and weight < DESCRIPTION):
            return "name"
        if weight >= DESCRIPTION:
            return "echo" if token.kind == "name" else ""
        if weight:
            labels = any(token.terms & parameter.named for parameter in self.tool.parameters)
            return "" if labels else "echo"
        return "phrase"

    def _phrases(self) -> Iterator[Value]:
        roles = [self._role(at) for at in range(len(self.tokens))]
        for at, (token, following) in enumerate(pairwise(self.tokens)):
            if roles[at + 1] == "name" and token.text.istitle() and roles[at] == "phrase":
                roles[at] = "name"  # "New York", at the start of a sentence
            elif at and roles[at - 1] == "name" and token.text in {"of", "the", "de"}:
                roles[at] = "name" * (roles[at + 1] == "name" or following.text == "the")
        for role, group in groupby(range(len(roles)), roles.__getitem__):
            run = list(group)
            at = range(run[0], run[-1] + 1)
            held = self.tokens[run[0] : run[-1] + 1]
            vague = role != "name" and all(token.terms & COMMON for token in held)
            if role and not vague and [token.kind for token in held] != ["code"]:
                yield Value("echo" if len(self._span(at)) == 1 else role, self._span(at), at)

    def _candidates(self, parameter: Parameter, values: list[Value]) -> list[tuple[float, Value]]:
        fits = _FITS.get(parameter.kind, {})
        found = [(fits[value.kind], value) for value in values if value.kind in fits]
        for option, terms in parameter.options:
            for hit, group in groupby(enumerate(self.tokens), lambda t: bool(t[1].terms & terms)):
                if hit:
                    run = dict(group)
                    share = len(terms_of(run.values()) & terms) / len(terms)
                    doubt = all(token.kind in {"filler", "edge"} for token in run.values())
                    value = Value("option", option, range(min(run), max(run) + 1))
                    found.append((7.5 + share + len(run) / 4 - doubt, value))
        return [(fit + self._cue(parameter, value), value) for fit, value in found]

    def _cue(self, parameter: Parameter, value: Value) -> float:
        """What the neighbouring words, as in "from Paris" or "3 nights", say for this parameter."""
        before = [t for t in self.tokens[: value.at[0]][-3:] if not re.fullmatch(_GLUE, t.text)]
        after = self.tokens[value.at[-1] + 1 :][: 2 if value.kind == "number" else 1]
        cues = terms_of(before[-1:]) | (terms_of(after) - {"from", "to", "place", "person", "text"})
        cues -= {"today", "calculate"}
        role = (parameter.named & _ROLES) or (parameter.described & _ROLES)
        if role and terms_of(before[-1:]) & _ROLES - role:
            return -1
        if str(value.value).lower() in map(str.lower, parameter.examples):
            return _CUE
        if value.kind == "number" and "from" in cues and "subtract" in terms_of(self.tokens):
            return 1  # "Subtract 3 from 10" starts with the 10.
        if cues & parameter.named:
            return _CUE
        # "一个" is more often an article than a number.
        article = self._span(value.at) == "一"
        return (_CUE - 1) * bool(cues & parameter.described) - article / 2

    def _assign(self, parameters: list[Parameter], values: list[Value], least: float) -> None:
        pairs = [(fit, p, value) for p in parameters for fit, value in self._candidates(p, values)]
        pairs.sort(key=lambda pair: (-pair[0] - pair[1].required / 4, pair[2].at[0]))
        for fit, parameter, value in pairs:
            open_ended = not any(other.required for other in self.tool.parameters)
            enough = least if parameter.required else 4 if open_ended else max(least, 5)
            free = parameter.path not in self.chosen and self.used.isdisjoint(value.at)
            if free and fit >= enough:
                self.chosen[parameter.path] = value
                self.used.update(value.at)

    def _typed(self, parameter: Parameter, value: Value) -> Any:
        if parameter.kind == "datetime":
            found = {kind: text for _, (kind, text) in self._literals()}
            day = found.get("date") or literals.read_date("today")
            return f"{day}T{found.get('time', '00:00')}:00"
        as_written = value.kind == "number" and parameter.kind != "number"
        typed = self._span(value.at) if as_written else value.value
        return [typed] if parameter.many else typed

    def _inferred(self, parameter: Parameter) -> Any:
        """A value that no single token holds: a flag, a formula, or free text."""
        if parameter.kind == "boolean":
            return self._flag(parameter)
        if parameter.kind == "expression":
            signs = (
                next((OPERATORS[term] for term in token.terms if term in OPERATORS), "")
                if token.kind != "number"
                else str(literals.read_number(token.text))
                for token in self.tokens
            )
            written = re.search(r"[-(\d][-+*/^%.()\d ]*[-+*/^%][-+*/^%.()\d ]*[\d)]", self.text)
            return written[0] if written else " ".join(filter(None, signs)) or None
        first = parameter is self.tool.parameters[0]
        if parameter.kind == "text" and (parameter.required or first):
            text = self._free_text()
            return [text] if text and parameter.many else text
        return None

    def _flag(self, parameter: Parameter) -> bool | None:
        own = parameter.named | parameter.described
        asked = terms_of(self.tokens)
        if parameter.named & {"on", "stat"} and asked & {"on", "off"}:
            return "off" not in asked
        for at, token in enumerate(self.tokens):
            shared = {term for term in token.terms & own if len(term) > 1} - COMMON
            in_name = any(term in parameter.path[-1].lower() for term in shared)
            if token.kind != "filler" and (in_name or (shared and not shared & self.tool.named)):
                return not terms_of(self.tokens[:at][-3:]) & {"not", "off"}
        return not asked & {"not", "off"} if parameter.required else None

    def _free_text(self) -> str | None:
        """The longest stretch that no other argument interrupts, without the words around it."""
        stretches = []
        for taken, group in groupby(range(len(self.tokens)), self.used.__contains__):
            content = [at for at in group if self._role(at) in {"name", "phrase"}]
            if content and not taken:
                stretches.append(range(content[0], content[-1] + 1))
        if not stretches:
            return None
        longest = max(stretches, key=lambda at: len(self._span(at)))
        self.used.update(longest)
        return self._span(longest)

    def _repeated(self, first: Filled, values: list[Value]) -> list[Filled]:
        """A value listed beside one that was used asks for the same call again."""
        calls = {0: first}
        clause = [0]
        for token in self.tokens:
            clause.append(clause[-1] + (token.kind == "break"))
        spare = [
            (fit, parameter, value)
            for parameter in self.tool.parameters
            if (peer := self.chosen.get(parameter.path))
            for fit, value in self._candidates(parameter, values)
            if clause[value.at[0]] != clause[peer.at[0]] and self._parallel(peer, value)
        ]
        spare.sort(key=lambda s: (s[2].at[0], -s[0]))
        for _, parameter, value in spare:
            if self.used.isdisjoint(value.at):
                typed = self._typed(parameter, value)
                if parameter.many:
                    first[parameter.path] += typed
                elif parameter.path not in (call := calls.setdefault(clause[value.at[0]] + 1, {})):
                    call[parameter.path] = typed
                else:
                    continue
                self.used.update(value.at)
        return [first | call for call in calls.values()]

    def _parallel(self, one: Value, other: Value) -> bool:
        if {one.kind, other.kind} - {"name", "phrase"} or one.kind == other.kind == "name":
            return one.kind == other.kind != "echo"
        # Any stray word is a phrase, so one counts only in a list or in a clause like the first.
        low, high = sorted((one.at, other.at), key=min)
        between = self.tokens[low[-1] + 1 : high[0]]
        joiners = [token.text for token in between if token.kind == "break"]
        listed = joiners[-1] not in ",，.。?？!！" or self.tokens[high[-1] + 1].text in {
            "and",
            "和",
        }
        tail = terms_of(self.tokens[high[-1] + 1 :])
        return listed or bool(terms_of(between) & tail & self.tool.named) or "呢" in tail


_GLUE = "the|a|an|my|of|is|是|的|为"
