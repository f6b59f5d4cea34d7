"""One clause, read with one tool in mind.

Each word is the tool's own, an argument, grammar, or left over. A word left over shows that the
clause is about something else, so the tool is not called.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from toolstep.simulator.planner import literals
from toolstep.simulator.planner.question import Question
from toolstep.simulator.planner.tools import IndexedTool, Parameter
from toolstep.simulator.planner.words import ACTIONS, COMMON, CURRENCIES, OPERATORS, terms_of

Filled = dict[tuple[str, ...], Any]
"""Arguments by the path of their parameter."""

_OPEN = {"quote": 5, "name": 4, "code": 3, "phrase": 2, "email": 2, "url": 2}
_FITS: dict[str, dict[str, int]] = {
    "string": _OPEN | {"number": 1},
    "place": _OPEN | {"code": 1},
    "text": {"quote": 6, "said": 6},
    "id": {"code": 7, "number": 5, "quote": 5, "name": 4},
    "email": {"email": 8, "name": 3, "phrase": 1},
    "url": {"url": 8, "code": 6},
    "currency": {"currency": 8, "name": 3, "phrase": 1},
    "datetime": {"date": 8, "time": 7},
} | {kind: {kind: 7} for kind in ("date", "time", "number")}
"""How well each kind of value suits each kind of parameter."""
_OPTION = 9
"""The fit of an enum's value, which nothing else may take."""
_LIKELY = 4
"""The fit at which an optional parameter takes a value, and what a cue such as "from" adds."""
_PREPOSITIONS = frozenset({"from", "to", "place"})
_ARTICLES = frozenset({"a", "an", "my", "your", "any", "some", "this", "that"})
"""Words that a common noun follows, and not a name."""
_GLUE = _ARTICLES | {"the", "is", "是", "的"}
_PRONOUNS = frozenset({"i", "we", "you", "who", "what", "to"})
"""Words that a verb follows, and not a name."""
_OBJECTS = _ARTICLES | {"the", "me", "it", "about", "in"}
"""Words that follow a verb, and not a name."""
_INVOKING = frozenset({"call", "invoke", "run", "try", "调用"})
"""Words that are only grammar before a tool's own name."""
_WEIGHTY = frozenset({*ACTIONS, *OPERATORS, "not"})
"""Words that change what is asked, so that no call may pass over them."""


class _Value(NamedTuple):
    kind: str
    """That of its token, `enum`, `currency`, `name` (capitalised words) or `phrase`."""
    value: Any
    at: range
    """The indexes of its tokens."""


class Reading:
    def __init__(self, tool: IndexedTool, clause: Question) -> None:
        self.tool, self.clause, self.tokens = tool, clause, clause.tokens
        self._own = [tool.terms_in(token) for token in self.tokens]
        self._telling = [at for at, token in enumerate(self.tokens) if tool.is_told_by(token)]
        self.matched = [self.tokens[at] for at in self._telling]
        """The words that speak for this tool."""
        self.used: set[int] = set()
        """The indexes of the tokens that went into arguments."""
        self._values = [*self._literals(), *self._phrases()]
        self._chosen: dict[Parameter, _Value] = {}
        self._assign()
        filled = {parameter.path: self._argument(parameter) for parameter in tool.parameters}
        self.arguments: Filled = {path: v for path, v in filled.items() if v is not None}
        left = [at for at in range(len(self.tokens)) if not self._is_placed(at)]
        self.leftovers = [self.tokens[at] for at in left]
        self.fits = self._fits([at for at in left if self.tokens[at].kind != "date"])
        """Whether the tool accounts for the clause. A date that it cannot take is only reported."""

    @property
    def is_loose(self) -> bool:
        """Whether it takes a name with no word of the tool's, nor "in" or "to", to vouch for it."""
        names = (value for value in self._chosen.values() if value.kind in {"name", "phrase"})
        return not self.matched and any(not self._before(v) & _PREPOSITIONS for v in names)

    def _text(self, at: int) -> str:
        return self.tokens[at].text.lower() if 0 <= at < len(self.tokens) else ""

    def _span(self, at: range) -> str:
        return self.clause.span(self.tokens[at.start : at.stop])

    def _fits(self, left: list[int]) -> bool:
        acts = self.tool.verbs & ACTIONS and not self.tool.is_arithmetic
        if acts and self.matched and self.clause.mood == "question":
            return False  # "Is the door locked?" asks about an action, and does not order it.
        if not left:
            return True
        # A request with a firm value may have one word to spare: "the airport weather in Oslo".
        spare, lead = self.tokens[left[0] : left[-1] + 1], self._text(left[0] - 1)
        is_word = [token.kind for token in spare] in (["word"], ["char", "char"])
        is_verb = lead in {"", "please", *_PRONOUNS} or terms_of(spare) & _WEIGHTY
        kinds = {value.kind for value in self._chosen.values()}
        is_firm = kinds - {"phrase", "enum"} or "的" in (self._text(at + 1) for at in self.used)
        return bool(self.matched and self.clause.mood and is_firm and is_word and not is_verb)

    def _is_placed(self, at: int) -> bool:
        """Whether a token is an argument, grammar, the tool's word, or too slight to matter."""
        token = self.tokens[at]
        is_own = token.kind != "number" and token.terms & self.tool.words
        if at in self.used or is_own or token.kind in {"filler", "edge", "break", "then"}:
            return True
        if self._text(at) in _INVOKING and self._text(at + 1) == self.tool.name.lower():
            return True
        if token.kind == "char":  # A lone one is slight, unless it ends a statement.
            is_lone = all(at not in value.at for value in self._values)
            is_slight = is_lone and (at < len(self.tokens) - 2 or self.clause.mood == "question")
        else:  # The verb of "Read me the news", or the unit of "5 minutes".
            is_unit = any(p.kind == "number" and v.at.stop == at for p, v in self._chosen.items())
            is_slight = token.kind == "word" and (is_unit or (at, self._text(1)) == (0, "me"))
        return bool(is_slight or token.terms & COMMON) and not token.terms & _WEIGHTY

    def _literals(self) -> Iterator[_Value]:
        for at, token in enumerate(self.tokens):
            if (read := literals.READERS.get(token.kind)) and token.text != self.tool.name:
                yield _Value(token.kind, read(token.text), range(at, at + 1))
            yield from (_Value("currency", c, range(at, at + 1)) for c in token.terms & CURRENCIES)

    def _phrases(self) -> Iterator[_Value]:
        kinds = [self._phrase_kind(at) for at in range(len(self.tokens))] + [""]
        for at, token in enumerate(self.tokens):
            opening = kinds[at] and token.text.istitle() and not token.is_everyday
            inner = at and kinds[at - 1] == "name" and token.text in {"of", "the", "de"}
            if kinds[at + 1] == "name" and (opening or inner):  # "New York", "Isle of Man"
                kinds[at] = "name"
        for kind, run in _runs(kinds):
            if kind and len(self._span(run)) > 1:
                yield _Value(kind, self._span(run), run)

    def _phrase_kind(self, at: int) -> str:
        kind = self.tokens[at].kind
        if kind == "name" and at not in self._telling:
            return "name"
        return "phrase" if kind in {"word", "char"} and not self._own[at] else ""

    def _assign(self) -> None:
        pairs = [(fit, p, v) for p in self.tool.parameters for fit, v in self._candidates(p)]
        pairs.sort(key=lambda pair: (-pair[0], not pair[1].required, pair[2].at[0]))
        for fit, parameter, value in pairs:
            is_free = parameter not in self._chosen and self.used.isdisjoint(value.at)
            if is_free and (parameter.required or fit >= _LIKELY):
                self._chosen[parameter] = value
                self.used.update(value.at)

    def _candidates(self, parameter: Parameter) -> Iterator[tuple[float, _Value]]:
        fits = _FITS.get(parameter.kind, {})
        for value in (value for value in self._values if value.kind in fits):
            if value.kind != "phrase" or self._may_fill(parameter, value):
                yield fits[value.kind] + self._cue(parameter, value), value
        for option, terms in parameter.options:
            for is_hit, at in _runs([bool(token.terms & terms) for token in self.tokens]):
                if is_hit:  # Longer is better: "north east" is not "north".
                    yield _OPTION + len(at), _Value("enum", option, at)

    def _before(self, value: _Value) -> frozenset[str]:
        nearby = self.tokens[max(value.at[0] - 3, 0) : value.at[0]]
        return terms_of([token for token in nearby if token.text not in _GLUE][-1:])

    def _may_fill(self, parameter: Parameter, phrase: _Value) -> bool:
        """Any stray word is a phrase, so one is a value only where grammar would put a value."""
        start, stop, cues = phrase.at.start, phrase.at.stop, self._before(phrase)
        held, lead = self.tokens[start:stop], self._text(start - 1)
        is_common = lead in _ARTICLES or any(token.is_everyday for token in held)
        is_vague = all(token.terms & {*COMMON, "good"} for token in held)
        if is_vague or (is_common and parameter.kind == "place"):
            return False
        if cues & (parameter.named & _PREPOSITIONS | {"place", "for", "of", "on"}):
            return True
        # After the tool's verb comes its object, which is the text if the tool takes one.
        said = terms_of(self.tokens[at] for at in range(start) if self._own[at])
        is_object = said & {*self.tool.verbs, *ACTIONS, "search"} or cues & {"to", "text", "一下"}
        takes_it = parameter.kind == "text" if self.tool.takes_text else parameter.kind != "place"
        # A name such as get_time is no ordinary word, so whoever writes it means that tool.
        is_named = "_" in self.tool.name and any(t.text == self.tool.name for t in self.matched)
        if self._telling and start > self._telling[0] and is_object and (takes_it or is_named):
            return True
        # Otherwise it stands alone, or just before the tool's word as in "oslo weather".
        is_ahead = not self._telling or stop <= self._telling[-1]
        is_verb = lead in _PRONOUNS or self._text(stop) in _OBJECTS
        return is_ahead and not (is_common or is_verb)

    def _cue(self, parameter: Parameter, value: _Value) -> float:
        """Return what the neighbouring words add, as in "from Paris" or "3 nights"."""
        stop, is_number, before = value.at.stop, value.kind == "number", self._before(value)
        after = terms_of(self.tokens[stop : stop + 1 + is_number]) - _PREPOSITIONS
        cues = frozenset(cue for cue in before | after if is_number or len(cue) > 1)
        if is_number and "from" in before and "subtract" in terms_of(self.tokens):
            return 1  # "Subtract 3 from 10" starts with the 10.
        if cues & parameter.named:
            return _LIKELY
        if self._text(stop - 1) + self._text(stop) in {"一个", "两个"}:
            return -_LIKELY  # More often an article than an amount.
        is_marked = value.kind in _OPEN and before & _PREPOSITIONS
        return _LIKELY - 1 if cues & parameter.described else 0.5 if is_marked else 0

    def _argument(self, parameter: Parameter) -> Any:
        if parameter.kind == "boolean":
            return self._flag(parameter)
        if parameter.kind == "expression":
            return self._formula()
        if (value := self._chosen.get(parameter) or self._free_text(parameter)) is None:
            return None
        typed = value.value
        if parameter.kind == "datetime":
            found = {other.kind: other.value for other in self._values}
            day = found.get("date") or literals.read_date("today")
            typed = f"{day}T{found.get('time', '00:00')}:00"
            self.used.update(v.at[0] for v in self._values if v.kind in {"date", "time"})
        elif value.kind == "number" and parameter.kind != "number":
            typed = self._span(value.at)
        return [typed] if parameter.many else typed

    def _flag(self, parameter: Parameter) -> bool | None:
        asked, refused = terms_of(self.tokens), terms_of(self.clause.refused)
        if parameter.named & {"on", "stat"} and asked & {"on", "off"}:
            return "off" not in asked
        own = {term for term in parameter.named | parameter.described if len(term) > 1} - COMMON
        own -= {term for term in self.tool.named if term not in parameter.path[-1].lower()}
        return False if own & refused else True if own & asked else None

    def _formula(self) -> str | None:
        numbers = [value for value in self._values if value.kind == "number"]
        self.used.update(value.at[0] for value in numbers)
        if written := re.search(r"[-(]*\d[.\d ]*[-+*/^%][-+*/^%.()\d ]*[\d)]", self.clause.text):
            return written[0]
        signs = [OPERATORS[name][0] for t in self.tokens for name in t.terms & OPERATORS.keys()]
        ordered = numbers[::-1] if "from" in terms_of(self.tokens) else numbers
        is_simple = (len(signs), len(numbers)) == (1, 2)
        return f" {signs[0]} ".join(str(each.value) for each in ordered) if is_simple else None

    def _free_text(self, parameter: Parameter) -> _Value | None:
        """Take the longest stretch that neither the tool's first word nor an argument cuts."""
        is_wanted = parameter.required or parameter is self.tool.parameters[0]
        if parameter.kind != "text" or not is_wanted:
            return None
        cuts, stretches = self.used.union(self._telling[:1]), []
        for is_cut, run in _runs([at in cuts for at in range(len(self.tokens))]):
            if words := [at for at in run if not is_cut and self._is_prose(at)]:
                span = range(words[0], words[-1] + 1)
                stretches.append(_Value("phrase", self._span(span), span))
        placed = [value for value in stretches if self._may_fill(parameter, value)]
        if longest := max(placed, key=lambda value: len(value.value), default=None):
            self._chosen[parameter] = longest
            self.used.update(longest.at)
        return longest

    def _is_prose(self, at: int) -> bool:
        """Whether free text may begin or end with it, as 买牛奶 does with its verb."""
        token = self.tokens[at]
        is_verb = token.kind == "edge" and token.terms & ACTIONS and not self._own[at]
        return bool(self._phrase_kind(at) or is_verb) or token.kind == "talk"


def _runs(marks: list[Any]) -> Iterator[tuple[Any, range]]:
    for mark, group in groupby(range(len(marks)), marks.__getitem__):
        indexes = list(group)
        yield mark, range(indexes[0], indexes[-1] + 1)
