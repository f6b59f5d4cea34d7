"""Setting a field of some messages in a request's text, and leaving every other byte alone."""

import json
import re
from collections.abc import Iterator, Mapping

from toolstep.core.wire import dumps

_skip = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode
_TOKEN = re.compile(r"[^\s,:]")


def with_field(body: str, name: str, values: Mapping[int, str]) -> str:
    """`body` is valid JSON, and `values` go to the non-empty objects at these `messages`."""
    messages, _ = _members(body, 0)["messages"]
    pieces, copied = [], 0
    for index, (start, end) in enumerate(_spans(body, messages)):
        if index in values:
            new = dumps(values[index])
            # The search spares most messages a second reading. A name can also be escaped.
            could_hold = name in body[start:end] or "\\u00" in body[start:end]
            if could_hold and (held := _members(body, start).get(name)):
                pieces += [body[copied : held[0]], new]
                copied = held[1]
            else:
                pieces += [body[copied : end - 1], f',"{name}":{new}']
                copied = end - 1
    return "".join([*pieces, body[copied:]])


def _members(body: str, start: int) -> dict[str, tuple[int, int]]:
    """Where each value of an object lies. Of repeated names the last counts, as in parsers."""
    spans = _spans(body, start)
    return {_skip(body, name)[0]: next(spans) for name, _ in spans}


def _spans(body: str, start: int) -> Iterator[tuple[int, int]]:
    """Where the items of an array lie, or by turns the names and values of an object."""
    end = next(_TOKEN.finditer(body, start)).end()
    while (token := _TOKEN.search(body, end)) and token[0] not in "]}":
        _, end = _skip(body, token.start())
        yield token.start(), end
