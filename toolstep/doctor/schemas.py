"""Reading a tool's JSON Schema: its parts, and what makes it invalid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pydantic_core import from_json

from toolstep.core.json import Json, as_list, as_object, dumps
from toolstep.core.patch import Path

if TYPE_CHECKING:
    from jsonschema import ValidationError

_ONE = {"items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"}
_LISTED = {"anyOf", "oneOf", "allOf", "prefixItems"}
_NAMED = {"properties", "patternProperties", "$defs", "definitions"}
# Regex syntax that JSON Schema has and Python lacks. Each key replaces what its pattern matches.
_FOREIGN_SYNTAX = {"x": r"\\[pP]\{[^{}]*\}|\\u\{\w+\}|\\k<\w+>", "(": r"\(\?<(\w+>|[=!])"}


@dataclass(frozen=True, slots=True)
class SchemaFlaw:
    path: Path
    problem: str
    """In the words of DeepSeek's validator."""


def subschemas(schema: object, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    """A schema and every schema inside it."""
    stack = [(path, schema)]
    while stack:
        path, node = stack.pop()
        if not isinstance(node, dict):
            continue
        yield path, node
        for key, value in reversed(node.items()):
            if key in _ONE:
                stack.append(((*path, key), value))
            elif key in _LISTED:
                stack += [((*path, key, n), v) for n, v in enumerate(as_list(value))][::-1]
            elif key in _NAMED:
                stack += [((*path, key, k), v) for k, v in as_object(value).items()][::-1]


def flaws(schema: object) -> tuple[SchemaFlaw, ...]:
    """Why `schema` cannot be a tool's parameters."""
    return _flaws(dumps(schema))


@lru_cache(maxsize=1024)
def _flaws(text: str) -> tuple[SchemaFlaw, ...]:
    schema = from_json(text)
    found = {flaw.path: flaw for flaw in (*_against_metaschema(schema), *_unusable(schema))}
    if (kind := as_object(schema).get("type")) != "object" and ("type",) not in found:
        wanted = "schema must be a JSON Schema of 'type: \"object\"'"
        found.setdefault((), SchemaFlaw((), f"{wanted}, got 'type: {dumps(kind)}'."))
    return tuple(found.values())


def _against_metaschema(schema: Any) -> Iterator[SchemaFlaw]:
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for

    draft = as_object(schema).get("$schema")
    if isinstance(draft, str) and "json-schema.org" not in draft:
        yield SchemaFlaw(("$schema",), f"Unknown meta-schema: '{draft}'.")
    try:
        validator = validator_for({"$schema": str(draft)}, Draft202012Validator)
        errors = validator(validator.META_SCHEMA).iter_errors(schema)
        # jsonschema walks properties as a set, whose order differs from one process to the next.
        for error in sorted(errors, key=lambda error: error.json_path):
            yield SchemaFlaw(tuple(error.path), f"{dumps(error.instance)} {_breach(error)}")
    except (RecursionError, ValueError):
        return  # Too deep or too odd to judge, which is no proof of a fault.


def _breach(error: "ValidationError") -> str:
    expected = error.validator_value
    match str(error.validator):
        case "type" if isinstance(expected, list):
            return "is not of types " + ", ".join(map(dumps, sorted(expected)))
        case "type":
            return f"is not of type {dumps(expected)}"
        case "anyOf":
            return "is not valid under any of the schemas listed in the 'anyOf' keyword"
        case "minimum":
            return f"is less than the minimum of {expected}"
        case "minItems":
            return f"has less than {expected} item"
        case "uniqueItems":
            return "has non-unique elements"
        case keyword:
            return f"breaks the '{keyword}' rule of JSON Schema"


def _unusable(schema: object) -> Iterator[SchemaFlaw]:
    """Patterns that do not compile and references that lead nowhere, in the parts that are used."""
    pending: list[tuple[Path, object]] = [((), schema)]
    seen: set[Path] = set()
    while pending:
        start, part = pending.pop()
        for path, node in subschemas(part, start):
            if path in seen or path[len(start) :][:1] in (("$defs",), ("definitions",)):
                continue
            seen.add(path)
            if isinstance(pattern := node.get("pattern"), str) and not _compiles(pattern):
                yield SchemaFlaw((*path, "pattern"), f'{dumps(pattern)} is not a "regex"')
            ref = node.get("$ref")
            if not isinstance(ref, str) or "$id" in as_object(schema):
                continue
            if not ref.startswith("#"):
                yield SchemaFlaw((*path, "$ref"), f"Resource '{ref}' is not present in a registry")
            elif ref.startswith("#/"):
                if (target := _resolve(schema, ref)) is None:
                    yield SchemaFlaw((*path, "$ref"), f"Pointer '{ref[1:]}' does not exist")
                elif target[0] not in seen:
                    pending.append(target)


def _resolve(node: Any, ref: str) -> tuple[Path, object] | None:
    path: Path = ()
    for token in unquote(ref).split("/")[1:]:
        name = token.replace("~1", "/").replace("~0", "~")
        try:
            key = int(name) if isinstance(node, list) else name
            node, path = node[key], (*path, key)
        except (LookupError, TypeError, ValueError):
            return None
    return path, node


def _compiles(pattern: str) -> bool:
    for stand_in, syntax in _FOREIGN_SYNTAX.items():
        pattern = re.sub(syntax, stand_in, pattern)
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError):
        return False
    return True
