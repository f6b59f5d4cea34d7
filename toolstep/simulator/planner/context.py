"""Reading a question in the light of earlier ones: follow-ups, "there", and a value asked for."""

import re
from dataclasses import replace

from toolstep.core.json import parsed
from toolstep.simulator.planner.choice import Intent, intents_of, is_alike, runs_of
from toolstep.simulator.planner.phrasing import Result
from toolstep.simulator.planner.question import COMPARISON, FOLLOW_UP, Question, read_question
from toolstep.simulator.planner.tools import IndexedTool
from toolstep.simulator.planner.words import Token, operations

_THEM = re.compile(r"(?i)\b(?:about (?:it|them)|its|their)\b|它|他们")


def intents_after(
    step: Question, tools: list[IndexedTool], past: list[Result], unanswered: str
) -> list[Intent]:
    """`past` are the latest results, and `unanswered` the last question if it got no call."""
    if past and isinstance(number := parsed(past[-1].text), int | float):
        continued = read_question(f"{number} {step.text.lower()}")  # "Multiply that by 2"
        step = continued if operations(continued.tokens) and not operations(step.tokens) else step
    intents = intents_of(step, tools, [r.fields for r in past] if _THEM.search(step.text) else ())
    if not intents or any(intent.missing for intent in intents):
        waiting = [i for i in intents_of(read_question(unanswered), tools) if i.missing]
        intents = _clarified(step, waiting) or intents or _followed(step, tools, past)
    return [_recalled(intent, step, past) for intent in intents]


def _values(step: Question, tool: IndexedTool) -> Intent | None:
    """Read a message that is nothing but arguments for the tool."""
    runs = (run for run in runs_of(step, tool) if len(run.readings) == len(step.clauses()))
    return next((run for run in runs if run.calls[0] and not step.refused), None)


def _mentioned(intent: Intent, step: Question, tokens: list[Token]) -> Intent:
    """Take what is missing from words that ask for nothing, such as "I'm in Rome"."""
    mention = Intent.of(intent.tool, replace(step, tokens=tokens))
    return intent if mention.readings[0].is_loose else intent.completed(mention.calls)


def _clarified(step: Question, waiting: list[Intent]) -> list[Intent]:
    """Complete the last question, if this message is only the value that it lacked."""
    for intent in waiting:
        if given := _values(step, replace(intent.tool, parameters=(*intent.missing,))):
            return [replace(intent.completed(given.calls), readings=given.readings)]
        if not (step.clauses() or (told := _mentioned(intent, step, step.remarks)).missing):
            return [told]
    return []


def _followed(step: Question, tools: list[IndexedTool], past: list[Result]) -> list[Intent]:
    """Repeat the last call with what is new, for "And Rome?"."""
    if not past or not FOLLOW_UP.search(step.text):
        return []
    name, kept = past[-1].call.name, past[-1].fields
    # Another tool of the same subject may take what is new, as a forecast takes "tomorrow".
    subject = next((tool.named for tool in tools if tool.name == name), frozenset())
    related = (tool for tool in tools if subject and subject <= tool.named)
    for tool in sorted(related, key=lambda tool: tool.name != name):
        old = {p.path: kept[p.path] for p in tool.parameters if p.path in kept}
        if (new := _values(step, tool)) and is_alike(old, new.calls[0]):
            return [replace(new, calls=[old | call for call in new.calls])]
    return []


def _recalled(intent: Intent, step: Question, past: list[Result]) -> Intent:
    """Fill in "the time there" from the rest of the message, or else from the last calls."""
    if COMPARISON.search(step.text):  # "Which is colder?" is about results that are in.
        return intent
    earlier = [token for token in step.tokens if token.start < intent.readings[0].tokens[0].start]
    intent = _mentioned(intent, step, step.remarks or earlier)
    return intent.completed(r.fields for r in past if r.call.name != intent.tool.name)
