"""Where a message stands in a conversation, in a form that survives a client's rewriting.

Clients respell arguments, swap "" for null, split text into parts and issue ids of their own.
Saved memories are keyed by these digests, so a change to them needs a new memory format.
"""

import json
from array import array
from collections.abc import Iterable
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from toolstep.core.wire import Json, as_text, calls_of, content_of, dumps, parsed

_MARK = 8
_SORTED = json.JSONEncoder(sort_keys=True)


class Place(NamedTuple):
    exact: bytes
    """The caller, and everything said up to and including the message. No ids."""
    loose: bytes
    """The caller, the latest question, the latest call ids and the message."""
    has_ids: bool
    trail: bytearray
    """A mark for each message but system prompts. It is shared, so only `depth` marks count."""
    depth: int

    @property
    def history(self) -> bytes:
        return bytes(self.trail[: self.depth * _MARK])

    def is_within(self, history: bytes) -> bool:
        """Whether leaving messages out of that history gives this one."""
        remaining = iter(array("Q", history))
        return all(mark in remaining for mark in islice(array("Q", self.trail), self.depth))


class Conversation:
    """One caller's messages, as places. Everything is keyed by the salt and the credentials."""

    def __init__(self, salt: bytes, credentials: Iterable[str], messages: Iterable[Json]) -> None:
        self._caller = blake2b(dumps(list(credentials)).encode(), key=salt).digest()
        self._chain = self._question = self._ids = b""
        self._trail = bytearray()
        self.places: list[Place] = []
        for message in messages:
            self._add(message)

    def next_place(self, message: Json) -> Place:
        """Where a message would stand if it came next."""
        return self._place(*self._read(message))

    def _add(self, message: Json) -> None:
        mark, self._ids = self._read(message)
        self.places.append(self._place(mark, self._ids))
        self._chain = self.places[-1].exact
        if message.get("role") == "user":
            self._question = mark
        if message.get("role") not in ("system", "developer"):
            self._trail += mark

    def _read(self, message: Json) -> tuple[bytes, bytes]:
        """Its mark, and the ids of the latest calls: an answer goes by those that led to it."""
        asked, ids = [], self._ids
        if message.get("tool_calls") and (calls := calls_of(message)):
            asked = sorted((call.name, _arguments(call.arguments)) for call in calls)
            ids = "\0".join(sorted(call.id for call in calls if call.id)).encode()
        gist = dumps([as_text(message.get("role")), content_of(message).strip(), asked])
        return self._digest(gist.encode(), _MARK), ids

    def _place(self, mark: bytes, ids: bytes) -> Place:
        exact, loose = self._digest(self._chain + mark), self._digest(self._question + mark + ids)
        return Place(exact, loose, bool(ids), self._trail, len(self._trail) // _MARK)

    def _digest(self, data: bytes, size: int = 16) -> bytes:
        return blake2b(data, digest_size=size, key=self._caller).digest()


def _arguments(text: str) -> str:
    return _SORTED.encode(_plain(parsed(text.strip() or "{}")))


def _plain(value: object) -> object:
    """JavaScript writes 1.0 as 1."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
