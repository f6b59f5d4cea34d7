"""Finding the items of a history in a request's bytes, and editing them in place.

Nothing here builds or writes the rest of the request, so every other byte stays as it was.
"""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from toolstep.core.delta import same_after
from toolstep.core.json import dumps
from toolstep.core.patch import Edit

_decode = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode
"""Gives the value that starts at an offset, and where it ends."""
_OBJECT = re.compile(r"\s*\{")
_BETWEEN = re.compile(r"[\s,:]*")
_ARRAY = re.compile(r"\[[ \t\n\r]*")
_COMMA = re.compile(r"[ \t\n\r]*(?:(?=\])|,[ \t\n\r]*+(?!\]))")


@dataclass(slots=True)
class Layout:
    """Where each item of the history starts and ends in `data`."""

    data: bytes
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    copied: dict[int, slice] = field(default_factory=dict)
    """Rows of items that an earlier request has too: the first index here, and the row there."""
    new: list[bytes] = field(default_factory=list)
    """The other items."""

    @staticmethod
    def of(data: bytes, history: str, earlier: "Layout | None") -> "Layout":
        """Find the items of the field `history`. Raises `ValueError` if the JSON is broken."""
        text, layout = data.decode("latin-1"), Layout(data)  # One character for each byte.
        at = _after(_BETWEEN, text, _after(_OBJECT, text, 0))
        while text.startswith('"', at):
            name, at = _decode(text, at)
            at = _after(_BETWEEN, text, at)
            if name == history:
                layout = Layout(data)  # Of repeated names the last counts, as in parsers.
            if name == history and text.startswith("[", at):
                at = layout._split(text, at, earlier)
            else:
                _, at = _decode(text, at)
            at = _after(_BETWEEN, text, at)
        return layout

    def item(self, index: int) -> bytes:
        return self.data[self.starts[index] : self.ends[index]]

    def without_copies(self) -> bytes:
        """The request with only its new items."""
        if not self.copied:
            return self.data
        return self.data[: self.starts[0]] + b",".join(self.new) + self.data[self.ends[-1] :]

    def edited_items(self, edits: list[Edit]) -> list[tuple[int, bytes]]:
        """The index and new text of each item that these `put` and `insert` edits change."""
        items = []
        for index, own in sorted(_by_key(edits, 1).items()):
            text = _edited(self.item(index).decode(errors="surrogateescape"), own, 2)
            items.append((index, text.encode(errors="surrogateescape")))
        return items

    def with_items(self, items: Iterable[tuple[int, bytes]]) -> bytes:
        """The request with some items replaced. They must come in order."""
        pieces, done = list[bytes](), 0
        for index, item in items:
            pieces += (self.data[done : self.starts[index]], item)
            done = self.ends[index]
        return b"".join([*pieces, self.data[done:]])

    def _split(self, text: str, at: int, earlier: "Layout | None") -> int:
        """Record the items of the array that starts at `at`, and return where it ends."""
        at, passed, misses = _after(_ARRAY, text, at), 0, 0
        while not text.startswith("]", at):
            _, end = _decode(text, at)
            # A search reads much of the earlier request, so only miss 1, 2, 4, 8... leads to one.
            worth_it = misses.bit_count() <= 1
            if earlier and worth_it and (row := earlier._row_like(self.data, at, end, passed)):
                self.copied[len(self.starts)] = row
                shift = at - earlier.starts[row.start]
                for ours, theirs in ((self.starts, earlier.starts), (self.ends, earlier.ends)):
                    ours += [each + shift for each in theirs[row]] if shift else theirs[row]
                passed, misses = row.stop, 0
            else:
                self.new.append(self.data[at:end])
                self.starts.append(at)
                self.ends.append(end)
                misses += 1
            at = _after(_COMMA, text, self.ends[-1])
        return at + 1

    def _row_like(self, other: bytes, start: int, end: int, passed: int) -> slice | None:
        """The items after the first `passed` that `other` repeats, from `other[start:end]` on."""
        if passed == len(self.starts):
            return None
        found = self.data.find(other[start:end], self.starts[passed], self.ends[-1])
        first = bisect_left(self.starts, found)
        if self.starts[first : first + 1] != [found]:
            return None
        room = min(len(self.data) - found, len(other) - start)
        stop = bisect_left(self.ends, found + same_after(self.data, found, other, start, room))
        return slice(first, stop) if stop > first else None


def _edited(text: str, edits: list[Edit], depth: int) -> str:
    """The text of a value after edits to it or inside it. Its own path is `depth` keys long."""
    if inside := _by_key(edits, depth):
        children = _children(text, inside)
        for key in (key for key in inside if key not in children):
            name = "" if isinstance(key, int) else f"{dumps(key)}:"
            values = "".join(f",{name}{dumps(edit.value)}" for edit in inside[key])
            text = text[:-1] + values + text[-1]  # A message and its content are never empty.
        for key in sorted(inside.keys() & children, key=children.__getitem__, reverse=True):
            start, end = children[key]
            text = text[:start] + _edited(text[start:end], inside[key], depth + 1) + text[end:]
    inserted = ""
    for edit in edits:
        if len(edit.path) == depth and edit.action == "insert":
            inserted += f"{dumps(edit.value)},"
        elif len(edit.path) == depth:
            text = dumps(edit.value)
    return inserted + text


def _by_key(edits: list[Edit], depth: int) -> dict[Any, list[Edit]]:
    """Group the edits whose paths go on past `depth` keys, by their next key."""
    groups = defaultdict(list)
    for edit in edits:
        if len(edit.path) > depth:
            groups[edit.path[depth]].append(edit)
    return groups


def _children(text: str, wanted: Iterable[str | int]) -> Mapping[Any, tuple[int, int]]:
    """Where the values of an array or object start and end, by index or name."""
    spans = _spans(text)
    if text.startswith("["):
        return dict(enumerate(spans))
    # Most messages lack the wanted name, escaped or not, and so need not be read.
    if not any(str(name) in text for name in (*wanted, "\\u00")):
        return {}
    return {_decode(text, start)[0]: next(spans) for start, _ in spans}


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the items of an array lie, or by turns the names and values of an object."""
    end = 1
    while (start := _after(_BETWEEN, text, end)) < len(text) - 1:
        _, end = _decode(text, start)
        yield start, end


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    if not (match := pattern.match(text, at)):
        raise ValueError("The text is not JSON.")
    return match.end()
