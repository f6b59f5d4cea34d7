"""Choosing tools: each run of clauses goes to the tool that accounts for it best."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from toolstep.core.wire import ToolView
from toolstep.simulator.planner.question import Question, read_question, steps_of
from toolstep.simulator.planner.reading import Filled, Reading
from toolstep.simulator.planner.tools import IndexedTool, Parameter, indexed
from toolstep.simulator.planner.words import COMMON, terms_of

COLON = re.compile(r"：|:(?![\d/])")
_FINALISTS = 8
_MOST_INTENTS = 10
_STOPS = frozenset("，。？！；.?!;\n")
"""Breaks that part sentences, and not the items of a list."""


@dataclass(frozen=True, slots=True)
class Intent:
    """The calls to one tool that some clauses ask for."""

    tool: IndexedTool
    readings: list[Reading]
    calls: list[Filled]

    @staticmethod
    def of(tool: IndexedTool, clause: Question) -> "Intent":
        reading = Reading(tool, clause)
        return Intent(tool, [reading], [reading.arguments])

    @property
    def missing(self) -> list[Parameter]:
        return [p for p in self.tool.parameters if p.required and p.path not in self.calls[0]]

    @property
    def rank(self) -> tuple[float, ...]:
        """Prefer the first that is named, then the most clauses, words and arguments."""
        matched = [t for r in self.readings for t in r.matched if "search" not in t.terms]
        said = sum(3 if token.terms & self.tool.named - COMMON else 1 for token in matched)
        left = sum(len(reading.leftovers) for reading in self.readings)
        start = next((r.tokens[0].start for r in self.readings if r.matched), math.inf)
        worth = said + len(self.calls[0]) - left - 2 * bool(self.missing)
        return -start, len(self.readings), worth, -len(self.tool.named)

    def completed(self, others: Iterable[Filled]) -> "Intent":
        """Take what is missing from other calls, with one call for each value that they have."""
        paths = [parameter.path for parameter in self.missing]
        found = [{path: call[path] for path in paths} for call in others if call.keys() >= {*paths}]
        calls = [call | more for more in found for call in self.calls]
        return replace(self, calls=calls) if paths and calls else self

    def extended(self, clause: Question) -> "Intent | None":
        """Read on, if the next clause gives further arguments or asks for another call."""
        last, parameters = self.calls[-1], self.tool.parameters
        unfilled = replace(self.tool, parameters=tuple(p for p in parameters if p.path not in last))
        if not (reading := Reading(unfilled, clause)).fits or not reading.arguments:
            reading = Reading(self.tool, clause)
        if not (reading.fits and self._leads_to(reading) and is_alike(last, reading.arguments)):
            return None
        new, lists = reading.arguments, {}
        for p in (p for p in parameters if p.path in last.keys() & new):
            if p.many:
                lists[p.path] = last[p.path] + new[p.path]
            elif p.kind == "text" and reading.is_loose and clause.tokens[0].kind != "name":
                before = self.readings[-1].tokens[-2:][0]  # "Salt and pepper" is one text.
                gap = clause.text[before.end : clause.tokens[0].start]
                lists[p.path] = last[p.path] + gap + new[p.path]
        calls = [new | call | lists for call in self.calls]
        again = [] if last | new | lists in calls else [last | new | lists]
        return Intent(self.tool, [*self.readings, reading], calls + again)

    def _leads_to(self, reading: Reading) -> bool:
        """A name that nothing vouches for must be an item of a list, as in "Paris and Rome"."""
        previous, first = self.readings[-1], reading.tokens[0]
        opens = 0 in reading.used or (first.text == "the" and 1 in reading.used)
        *words, joint = previous.tokens
        is_listed = opens and len(words) - 1 in previous.used and joint.text not in _STOPS
        if len(self.readings) == 1 and previous.is_loose:
            return is_listed or not (reading.matched or reading.arguments)
        return not reading.is_loose or is_listed or (opens and first.kind == "name")


def is_alike(old: Filled, new: Filled) -> bool:
    """Someone who wrote "Oslo" means no city by "and lunch"."""
    return not any(str(old.get(k, "")).istitle() and str(v).islower() for k, v in new.items())


def tools_for(question: str, tools: Iterable[ToolView]) -> list[str]:
    """Return the names of the tools that the planner would use for a question."""
    offered = list(map(indexed, tools))
    found = (i.tool.name for step in steps_of(question) for i in intents_of(step, offered))
    return list(dict.fromkeys(found))


def closest(question: Question, tools: list[IndexedTool]) -> Intent:
    """Return the tool that ranks first, however little suggests it."""
    return max((Intent.of(t, question) for t in _finalists(question, tools)), key=lambda i: i.rank)


def intents_of(
    question: Question, tools: list[IndexedTool], beside: Sequence[Filled] = ()
) -> list[Intent]:
    """Return what the question asks for, in order. Calls `beside` it can supply arguments."""
    found: list[Intent] = []
    rest, known = question, list(beside)
    while len(found) < _MOST_INTENTS:
        runs = (run for tool in _finalists(rest, tools) for run in runs_of(rest, tool))
        named = (run.completed(known) for run in runs if any(r.matched for r in run.readings))
        if not (best := max(named, key=lambda intent: intent.rank, default=None)):
            break
        found.append(best)
        known, end = best.calls, best.readings[-1].tokens[-1].start
        rest = replace(rest, tokens=[token for token in rest.tokens if token.start > end])
    if COLON.search(question.text) and not any(each.tool.takes_text for each in found):
        # The colon introduced no quotation.
        plain = (read_question(COLON.sub(mark, question.text)) for mark in " ,")
        return next(filter(None, (intents_of(each, tools) for each in plain)), [])
    # In "the weather and time in Paris", the last clause names the place for both.
    return [each.completed(known) for each in found]


def runs_of(question: Question, tool: IndexedTool) -> Iterator[Intent]:
    """Yield an intent for each run of clauses that the tool accounts for."""
    run = None
    for clause in question.clauses():
        if run and (longer := run.extended(clause)):
            run = longer
            continue
        if run:
            yield run
        run = fresh if (fresh := Intent.of(tool, clause)).readings[0].fits else None
    if run:
        yield run


def _finalists(question: Question, tools: list[IndexedTool]) -> list[IndexedTool]:
    said = terms_of(question.tokens)
    return sorted(tools, key=lambda t: -len(said & t.telling))[:_FINALISTS]
