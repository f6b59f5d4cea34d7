"""Arguments and typed answers as JSON that fits its schema, with stand-ins where it must."""

from dataclasses import replace

from toolstep.core.json import Json, as_list, as_object, as_text, dumps
from toolstep.core.text import Language, Text
from toolstep.core.wire import ToolCall
from toolstep.simulator.planner.choice import COLON, Intent, closest
from toolstep.simulator.planner.literals import read_date
from toolstep.simulator.planner.phrasing import Result
from toolstep.simulator.planner.question import Question
from toolstep.simulator.planner.reading import Filled, Reading
from toolstep.simulator.planner.tools import IndexedTool, resolved
from toolstep.simulator.planner.words import prose, terms_of, tokenize

_DEEPEST = 5


def arguments_of(intent: Intent, language: Language) -> list[Json]:
    """Return each call's arguments. Those that a forced call lacks are guessed."""
    guesses = {"date": read_date("today"), "place": Text("Beijing", "北京")[language]}
    guessed = {p.path: guesses[p.kind] for p in intent.missing if p.kind in guesses}
    text = intent.readings[0].clause.text.strip()
    return [_built(intent.tool.schema, call | guessed, text)[0] for call in intent.calls]


def typed(
    outputs: list[IndexedTool], source: str, results: list[Result], answer: str
) -> tuple[ToolCall, list[str]]:
    """Return an answer as a call, from the last result or else `source`, and its unknown fields."""
    text = COLON.sub(" ", results[-1].text[:2000] if results else source)
    question = Question(text, tokenize(text), [], [])
    intent = closest(question, outputs)
    filled, parameters = intent.calls[0], intent.tool.parameters
    if results:
        name, fields = results[-1].call.name, results[-1].fields
        # Most of a result's words are labels, and its number belongs to a field on its subject.
        subject = terms_of(prose(f"{name} result answer {text}"))
        fit = (p for p in parameters if p.options or (p.kind == "number" and p.named & subject))
        filled = Reading(replace(intent.tool, parameters=tuple(fit)), question).arguments
        filled |= {p.path: fields[p.path[-1:]] for p in parameters if p.path[-1:] in fields}
    value, unknown = _built(intent.tool.schema, filled, answer if results else "unknown")
    return ToolCall("", intent.tool.name, dumps(value)), unknown


def _built(schema: Json, filled: Filled, text: str) -> tuple[Json, list[str]]:
    """Return the object, and the required fields that hold null or another valid stand-in."""
    unknown: list[str] = []

    def build(raw: object, path: tuple[str, ...]) -> object:
        field = resolved(raw, schema)
        kind, options = as_text(field.get("type")), as_list(field.get("enum"))
        if path in filled:
            return filled[path]
        if (not path or "properties" in field) and len(path) < _DEEPEST:
            given = {key[len(path)] for key in filled if key[: len(path)] == path != key}
            names = given.union(map(as_text, as_list(field.get("required"))))
            properties = as_object(field.get("properties")).items()
            return {name: build(each, (*path, name)) for name, each in properties if name in names}
        unknown.append(".".join(path))
        if "null" in kind or {"type": "null"} in as_list(field.get("anyOf")):
            return None
        if options or "const" in field:
            return field.get("const", *options[:1])
        if "array" in kind:
            needed = field.get("minItems") and len(path) < _DEEPEST
            return [build(field.get("items"), (*path, "0"))] if needed else []
        if "integer" in kind or "number" in kind:
            edges = {name: n for name, n in field.items() if isinstance(n, int | float)}
            low = edges.get("minimum", edges.get("exclusiveMinimum", 0))
            high = edges.get("maximum", edges.get("exclusiveMaximum", 2 * abs(low) + 2))
            middle = (low + high) / 2 if "number" in kind else (low + high + 1) // 2
            return 1 if low < 1 < high else middle
        day, plain = read_date("today"), {"boolean": False, "object": {}}
        formats = {"date": day, "date-time": f"{day}T00:00:00Z", "time": "00:00:00"}
        return plain.get(kind, formats.get(as_text(field.get("format")), text))

    return as_object(build(schema, ())), unknown
