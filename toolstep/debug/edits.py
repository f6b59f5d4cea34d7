"""The user's edits to a conversation. An app resends its own history, so each is made again."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from toolstep.core.json import Json, as_list, dumps
from toolstep.core.patch import Path
from toolstep.core.redact import MASK
from toolstep.core.wire import MessageView, WireFormat
from toolstep.debug.changes import gist

_Key = tuple[str, int]
"""What an item says, and how many items before it say the same."""
_START: _Key = ("", 0)


class Applied(NamedTuple):
    request: Json
    places: list[Path]
    """Where in it the edits are."""
    missed: bool
    """Whether an edit was left out, because its item is no longer in the history."""


@dataclass(frozen=True, slots=True)
class Edits:
    fields: Json = field(default_factory=dict)
    dropped: frozenset[str] = frozenset()
    """With `fields`, what changes outside the history."""
    replaced: dict[_Key, list[Any]] = field(default_factory=dict)
    """The items that stand in place of one of the app's."""
    added: dict[_Key, list[Any]] = field(default_factory=dict)
    """The items that follow one of the app's."""
    by_hand: bool = False
    """Whether the user wrote any of them. If not, all come from a repair."""

    @staticmethod
    def between(before: Json, after: Json, wire: WireFormat, *, by_hand: bool) -> "Edits":
        old, new = _items(before, wire), _items(after, wire)
        keys = _keys(old, wire)
        replaced, added = dict[_Key, list[Any]](), dict[_Key, list[Any]]()
        for kind, start, end, first, last in _aligned(old, new):
            items = new[first:last]
            if kind != "equal":
                replaced |= {key: items[n : n + 1] for n, key in enumerate(keys[start:end])}
                if more := items[end - start :]:
                    added[keys[end - 1] if end else _START] = more
        fields = {
            name: value
            for name, value in after.items()
            if name != wire.keys.history and (name not in before or before[name] != value)
        }
        return Edits(fields, frozenset(before.keys() - after.keys()), replaced, added, by_hand)

    def __bool__(self) -> bool:
        return bool(self.fields or self.dropped or self.replaced or self.added)

    def applied(self, request: Json, wire: WireFormat) -> Applied:
        history, items = wire.keys.history, _items(request, wire)
        edited = {k: v for k, v in (request | self.fields).items() if k not in self.dropped}
        places: list[Path] = [(name,) for name in (*self.fields, *self.dropped & request.keys())]
        if not (targets := self.replaced.keys() | self.added.keys()):
            return Applied(edited, places, missed=False)
        keys, new = _keys(items, wire), list(self.added.get(_START, ()))
        places += [(history, 0)] if new else []
        for key, item in zip(keys, items, strict=True):
            if key in targets:
                places.append((history, len(new) + (key not in self.replaced)))
            new += self.replaced.get(key, [item]) + self.added.get(key, [])
        if new != items and history not in self.dropped:
            edited[history] = new
        return Applied(edited, places, missed=not targets <= {_START, *keys})


def unmasked(edited: Any, masked: Any, real: Any) -> Any:
    """The user's edit of `masked`, with the secret from `real` wherever they left a mask."""
    if masked == real or type(edited) is not type(masked):
        return edited
    if isinstance(edited, str):
        return real if edited == masked else _unmasked_text(edited, masked, real)
    if isinstance(edited, dict):
        names = dict(zip(masked, real, strict=False))  # A name can hold a secret too.
        return {
            names.get(name, name): unmasked(value, masked.get(name), real.get(names.get(name)))
            for name, value in edited.items()
        }
    items = list(edited)
    for kind, start, end, first, last in _aligned(masked, edited):
        for old, new in enumerate(range(first, last), start):
            moved = kind != "equal" and edited[new] in masked
            if moved or old < end:
                source = masked.index(edited[new]) if moved else old
                items[new] = unmasked(edited[new], masked[source], real[source])
    return items


def _unmasked_text(edited: str, masked: str, real: str) -> str:
    """If the user added or removed a mask, it is unclear which is which, and all stay masks."""
    secrets = re.fullmatch("(.+?)".join(map(re.escape, masked.split(MASK))), real, re.DOTALL)
    pieces = edited.split(MASK)
    if not secrets or len(pieces) != len(secrets.groups()) + 1:
        return edited
    return "".join(map(str.__add__, pieces, [*secrets.groups(), ""]))


def _aligned(old: list[Any], new: list[Any]) -> Sequence[tuple[str, int, int, int, int]]:
    """The steps that turn one list into the other, as `difflib` gives them."""
    return SequenceMatcher(None, list(map(dumps, old)), list(map(dumps, new)), False).get_opcodes()


def _items(request: Json, wire: WireFormat) -> list[Any]:
    history = request.get(wire.keys.history)
    return wire.write(MessageView("user", history)) if type(history) is str else as_list(history)


def _keys(items: list[Any], wire: WireFormat) -> list[_Key]:
    """Name items by what they say, since apps respell them and move cache marks between them."""
    seen, keys = Counter[str](), []
    for item in items:
        views = wire.read([item])
        said = " ".join(gist(v) if v.text or v.calls else f"{gist(v)}{v.reasoning}" for v in views)
        keys.append((said, seen[said]))
        seen[said] += 1
    return keys
