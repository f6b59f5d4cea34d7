"""Looking through pasted text, in one pass, for everything that could be a request or a reply."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from toolstep.core.json import Json, as_list, as_object, loads
from toolstep.core.text import ToolstepError
from toolstep.doctor.paste.langchain import fields_of, pretty_printed
from toolstep.doctor.paste.literals import DONE, HINT, Call, literals
from toolstep.doctor.paste.replies import REPLY_KEYS, is_response, wire_of_event
from toolstep.doctor.paste.wrapping import DATA_FLAG, requoted, unwrapped

_QUOTING_DEPTH = 3
_MEANT_AS_JSON = re.compile(
    rf"""(?:\A|```json|(?P<shell>{DATA_FLAG}'|<<\W{{0,3}}\w++\W?\n))\s*+(?=\{{\s*+")"""
)
_PYTHON_CONSTANT = re.compile(r'": (?:True|False|None)\b')


@dataclass(frozen=True, slots=True)
class Sighting:
    """Something that looks like a request."""

    body: Json
    url: str = ""
    """The address or the path in the record around it, as in a HAR entry or an SDK's log."""
    abridged: bool = False


Found = Sighting | Json | str
"""A request, or else a piece of a reply: a response, a stream's event, an error or DONE."""


def search(text: str) -> tuple[list[Sighting], list[Json | str]]:
    """Return the requests in `text` and the pieces of its replies, each in order."""
    found = list(_in_text(text, "", 0))
    if not any(isinstance(each, Sighting) for each in found):
        found = list(_in_text(requoted(text), "", 0)) or found
    requests = _joined(each for each in found if isinstance(each, Sighting))
    if printed := pretty_printed(text):
        requests.insert(0, Sighting({"messages": printed}, abridged=True))
    return requests, [each for each in found if not isinstance(each, Sighting)]


def syntax_fault(text: str) -> str:
    """What is wrong with a request that is written as JSON, which `literals` reads all the same."""
    if not (text.lstrip().startswith("{") or "curl" in text or "```json" in text):
        return ""
    _, *parts = _MEANT_AS_JSON.split(unwrapped(text))
    for shell, body in zip(parts[::2], parts[1::2], strict=True):
        try:
            if _is_request(json.JSONDecoder().raw_decode(body)[0]):
                break
        except json.JSONDecodeError as error:
            if _is_request(next(literals(body), None)):
                is_python = not shell and _PYTHON_CONSTANT.search(body)
                fault = f"{error.msg}: line {error.lineno}, column {error.colno}"
                return "" if is_python else fault
    return ""


def _in_text(text: str, url: str, quoting: int) -> Iterator[Found]:
    if quoting > _QUOTING_DEPTH or not HINT.search(text):
        return
    try:
        values: Iterable[Any] = [loads(text)]
    except ToolstepError:
        values = literals(unwrapped(text))
    found: list[Found] = []
    loose = []
    for value in values:
        if _is_message(value):
            loose.append(value)
        else:
            found += _in_value(value, url, quoting)
    yield from found
    if loose and not any(isinstance(each, Sighting) for each in found):
        yield Sighting({"messages": loose}, url)


def _in_value(value: Any, url: str, quoting: int) -> Iterator[Found]:
    """Search a value, but not inside a conversation or a reply, which can quote anything."""
    if value == DONE or wire_of_event(as_object(value)):
        yield value
    elif isinstance(value, str):
        yield from _in_text(value, url, quoting + 1)
    elif isinstance(value, list) and any(map(_is_message, value)):
        yield Sighting({"messages": value}, url)
    elif isinstance(value, list):
        for item in value:
            yield from _in_value(item, url, quoting)
    elif isinstance(value, dict) and not _is_message(value):
        if (answers := is_response(value)) or value.get("error"):
            yield value
        if _is_request(body := as_object(value.get("json_data"))):  # The openai SDK's debug log.
            yield Sighting(body | as_object(value.get("extra_json")), str(value.get("url")))
        elif _is_request(value):
            yield Sighting(value, url)
        else:
            url = value["url"] if str(value.get("url")).startswith("http") else url
            skipped = REPLY_KEYS if answers else ("choices",)
            inner = [item for key, item in value.items() if key not in skipped]
            for item in inner + (value.arguments if isinstance(value, Call) else []):
                yield from _in_value(item, url, quoting)


def _joined(found: Iterable[Sighting]) -> list[Sighting]:
    """An agent's stream prints only the new messages of each step, which continue the last."""
    joined: list[Sighting] = []
    for sighting in found:
        first = fields_of(next(iter(as_list(sighting.body.get("messages"))), None))
        continues = first and first["type"] in {"ai", "tool"} and len(sighting.body) == 1
        if continues and joined and joined[-1].body.keys() == {"messages"}:
            joined[-1].body["messages"] += sighting.body["messages"]
        else:
            joined.append(sighting)
    return joined


def _is_message(value: object) -> bool:
    fields = as_object(value)
    return ("role" in fields or fields_of(value) is not None) and not is_response(fields)


def _is_request(value: object) -> bool:
    body = as_object(value)
    if "contents" in body and (isinstance(value, Call) or "parts" in str(body["contents"])):
        return "model" in body or not isinstance(value, Call)
    # A request for embeddings has a model and an input too.
    named = "model" in body and "embed" not in f"{body['model']}{getattr(value, 'name', '')}"
    if "messages" in body:
        return named or any(map(_is_message, as_list(body["messages"])))
    return named and "input" in body and not isinstance(body["input"], dict)
