"""What the planner can tell about a tool from its schema."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from toolstep.core.json import Json, as_list, as_object, as_text, dumps, loads
from toolstep.core.wire import ToolView
from toolstep.simulator.planner.words import COMMON, OPERATORS, Token, meanings_of, prose, terms_of

_LONGEST_DESCRIPTION = 2000
_DEEPEST_OBJECT = 2
_MOST_PARAMETERS = 100
_EXAMPLES = re.compile(
    r"(?:e\.g\.|such as|for example|\blike\b|例如|比如|(?<![\u4e00-\u9fff])如(?![果何]))"
    r"(.+?)(?:[。)）;；\n]|\.(?: |$)|$)"
)
_NO_CLOCK = terms_of(prose("zone range frame period"))
_STRING_KINDS = ("expression", "url", "email", "currency", "date", "time", "id", "place", "text")


@dataclass(frozen=True, slots=True, eq=False)
class Parameter:
    path: tuple[str, ...]
    """Its name, after those of the objects that hold it."""
    kind: str
    """`enum`, `boolean`, `number`, `string`, or a kind of string such as `date`."""
    required: bool
    many: bool
    named: frozenset[str]
    described: frozenset[str]
    options: tuple[tuple[object, frozenset[str]], ...]
    """Each value of an enum, with the terms that tell it from the others."""


@dataclass(frozen=True, slots=True)
class IndexedTool:
    """A tool's schema, as the terms that a question is matched against."""

    name: str
    schema: Json
    parameters: tuple[Parameter, ...]
    named: frozenset[str]
    words: frozenset[str]
    """The terms of its name, description and parameters."""
    telling: frozenset[str]
    """Those that can choose it, unlike "city" or "today"."""
    verbs: frozenset[str]
    """Those that open its description, such as "cancel"."""

    @property
    def is_arithmetic(self) -> bool:
        """Whether it adds, subtracts, multiplies or divides two numbers."""
        numbers = sum(parameter.kind == "number" for parameter in self.parameters)
        return numbers == 2 and not self.telling.isdisjoint(OPERATORS)

    @property
    def takes_text(self) -> bool:
        return any(parameter.kind == "text" for parameter in self.parameters)

    def is_told_by(self, token: Token) -> bool:
        return token.kind != "date" and not self.terms_in(token).isdisjoint(self.telling)

    def terms_in(self, token: Token) -> frozenset[str]:
        """Return the terms by which a token is one of its words. One character says nothing."""
        terms = token.terms & (self.named if token.kind == "filler" else self.words)
        return frozenset(term for term in terms if len(term) > 1)


def _content(text: object) -> list[Token]:
    """Return its words without its examples, which are values and not vocabulary."""
    tokens = prose(_EXAMPLES.sub(" ", as_text(text)[:_LONGEST_DESCRIPTION]))
    return [token for token in tokens if token.kind not in {"filler", "number"}]


def resolved(schema: object, root: Json) -> Json:
    """The schema with its reference followed, and its first alternative that is not null."""
    found = as_object(schema)
    branches = as_list(found.get("anyOf") or found.get("oneOf") or found.get("allOf"))
    found = next((b for b in map(as_object, branches) if b.get("type") != "null"), {}) | found
    target = root if "$ref" in found else {}
    for key in as_text(found.get("$ref")).split("/")[1:]:
        target = as_object(target.get(key))
    return target | found


def _options(schema: Json) -> tuple[tuple[object, frozenset[str]], ...]:
    branches = map(as_object, as_list(schema.get("anyOf")) or [schema])
    values = as_list(schema.get("enum")) or [each["const"] for each in branches if "const" in each]
    terms = [terms_of(prose(text)) | {text.lower()} for text in map(as_text, values)]
    shared = frozenset.intersection(*terms) if len(terms) > 1 else frozenset()
    return tuple((value, own - shared) for value, own in zip(values, terms, strict=True))


def _parameters(
    schema: Json, root: Json, path: tuple[str, ...], needed: bool
) -> Iterator[Parameter]:
    for name, raw in as_object(schema.get("properties")).items():
        field = resolved(raw, root)
        required = needed and name in as_list(schema.get("required"))
        if many := "array" in as_text(field.get("type")):
            field = field | {"type": "string"} | resolved(field.get("items"), root)
        if field.get("properties") and not many and len(path) < _DEEPEST_OBJECT:
            yield from _parameters(field, root, (*path, name), required)
            continue
        label = f"{name} {as_text(field.get('format'))}"
        named, described = terms_of(prose(label)), terms_of(_content(field.get("description")))
        options = _options(field)
        kind = "enum" if options else _kind(field, terms_of(_content(label)), described)
        yield Parameter((*path, name), kind, required, many, named, described, options)


def _kind(field: Json, named: frozenset[str], described: frozenset[str]) -> str:
    if typed := re.search("boolean|number|integer|object", as_text(field.get("type"))):
        return typed[0].replace("integer", "number")
    if named & meanings_of("datetime") or {"date", "time"} <= named:
        return "datetime"
    for terms in (named, described - {"id"}):
        kinds = (kind for kind in _STRING_KINDS if kind in terms)
        if (kind := next(kinds, "")) and not (kind == "time" and terms & _NO_CLOCK):
            return kind
    return "string"


def indexed(tool: ToolView) -> IndexedTool:
    return _indexed(tool.name, as_text(tool.description), dumps(tool.parameters))


@lru_cache(maxsize=1024)
def _indexed(name: str, description: str, parameters_json: str) -> IndexedTool:
    schema = as_object(loads(parameters_json))
    parameters = tuple(islice(_parameters(schema, schema, (), needed=True), _MOST_PARAMETERS))
    said, named = _content(f"{name} {description}"), terms_of(_content(name))
    verbs = terms_of(prose(name)[:1] + prose(description[:100])[:1])
    kinds = {parameter.kind for parameter in parameters}
    options = {term for p in parameters for _, terms in p.options for term in terms}
    telling = terms_of(token for token in said if not token.terms & COMMON)
    telling |= {term for term in OPERATORS if term in options | named or "expression" in kinds}
    # A common word is all that chooses `get_date`, and a question may spell out get_weather2.
    telling |= named if telling.isdisjoint(named) else meanings_of(name)
    telling |= named & {"search"} if "text" in kinds else set()
    words = telling.union(verbs, options, *(p.named | p.described for p in parameters))
    return IndexedTool(name, schema, parameters, named, words | terms_of(said), telling, verbs)
