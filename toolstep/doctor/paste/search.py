"""Looking through pasted text for everything that could be a request."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from toolstep.core.text import ToolstepError
from toolstep.core.wire import Json, as_list, as_object, loads
from toolstep.doctor.paste.langchain import fields_of, pretty_printed
from toolstep.doctor.paste.literals import Call, literals

_QUOTING_DEPTH = 3
_HINT = re.compile(r"role|[mM]essage|content")
_MARGIN = re.compile(r"^(?:> ?|[\w.-]++ ++\| )", re.MULTILINE)
"""What a Markdown quote or `docker compose logs` puts before each line."""
_STR_OF_MESSAGE = re.compile(r"^content=.*", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Sighting:
    body: Json
    url: str = ""
    """The address in the record around it, as in a HAR entry."""
    abridged: bool = False


def sightings(text: str) -> list[Sighting]:
    if printed := pretty_printed(text):
        return [Sighting({"messages": printed}, abridged=True), *_in_text(text, "", 0)]
    return list(_in_text(text, "", 0))


def _in_text(text: str, url: str, quoting: int) -> Iterator[Sighting]:
    if quoting > _QUOTING_DEPTH or not _HINT.search(text):
        return
    try:
        values = [loads(text)]
    except ToolstepError:
        text = _unshelled(_MARGIN.sub("", text))
        values = list(literals(_STR_OF_MESSAGE.sub(r"Message(\g<0>)", text)))
    if found := [sighting for value in values for sighting in _in_value(value, url, quoting)]:
        yield from found
    elif loose := list(filter(_is_message, values)):
        yield Sighting({"messages": loose}, url)


def _unshelled(text: str) -> str:
    """Undo the two kinds of shell quoting that are unlike a string literal's."""
    if "curl" not in text:
        return text
    if re.search(r'curl(\.exe)? \^"', text):
        return re.sub(r"\^(.)", r"\1", text, flags=re.DOTALL)
    return text.replace("'\\''", "'").replace("'\"'\"'", "'")


def _in_value(value: Any, url: str, quoting: int) -> Iterator[Sighting]:
    stack = [(value, url)]
    while stack:
        value, url = stack.pop()
        if isinstance(value, str):
            yield from _in_text(value, url, quoting + 1)
        elif isinstance(value, list):
            if any(map(_is_message, value)):
                yield Sighting({"messages": value}, url)
            else:
                stack += [(item, url) for item in reversed(value)]
        elif isinstance(value, dict) and not _is_message(value):
            if _is_request(
                body := as_object(value.get("json_data"))
            ):  # The openai SDK's debug log.
                yield Sighting(body | as_object(value.get("extra_json")), url)
            elif _is_request(value):
                yield Sighting(value, url)
            else:
                url = value["url"] if str(value.get("url")).startswith("http") else url
                # A reply has a message too, which is no part of a request.
                inner = [item for key, item in value.items() if key != "choices"]
                inner += value.arguments if isinstance(value, Call) else []
                stack += [(item, url) for item in reversed(inner)]


def _is_message(value: object) -> bool:
    return "role" in as_object(value) or fields_of(value) is not None


def _is_request(value: object) -> bool:
    body = as_object(value)
    return "messages" in body and (
        "model" in body or any(map(_is_message, as_list(body["messages"])))
    )
