"""Digests that recognise a message in a later request, although the client has rewritten it.

Clients respell arguments, swap "" for null, split text into parts and issue ids of their own.
Saved memories are keyed by these digests, so a change to one needs a new memory format.
"""

import json
import re
from array import array
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from toolstep.core.delta import same_after
from toolstep.core.json import dumps, parsed
from toolstep.core.wire import MessageView, ToolCall

_MARK = 8
"""The bytes in a mark, which is the digest of one message's role, text and calls."""
_FIRST, _LAST = 8, 56
"""How many marks are kept from each end of a long history."""
_RECENT = 32
"""How many marks at the end of two histories are compared."""
_PROMPTS = ("system", "developer")
_SORTED = json.JSONEncoder(sort_keys=True)
_RANDOM = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-z]{16,}", re.IGNORECASE)


class Fingerprint(NamedTuple):
    """One message of one caller. Its ids are those of its calls, or else of the latest calls."""

    exact: bytes
    """The whole conversation up to and including the message, without ids."""
    loose: bytes
    """The latest question, the message and its ids."""
    anchor: bytes
    """Only the ids and the message's calls or, if it has none, its text."""
    prompts: bytes
    """The system prompts before the message."""
    history: bytes
    """The marks of the other messages before it. Of a long history, only the first and last."""
    depth: int
    """How many such messages there are."""
    calls: tuple[ToolCall, ...]
    """The calls that its ids come from."""

    @property
    def has_ids(self) -> bool:
        return any(call.id for call in self.calls)

    @property
    def has_random_id(self) -> bool:
        """Whether an id is too long and varied to recur in another conversation."""
        # A tool's name in an id is not random, but a letter or two can be there by chance.
        ids = (c.id.replace(c.name, ":") if len(c.name) > 2 else c.id for c in self.calls)
        return any(len(set(run)) >= 6 for each in ids for run in _RANDOM.findall(each))

    def is_trimmed_from(self, history: bytes, depth: int) -> bool:
        """Whether leaving messages out of that history gives this one, as far as marks are kept."""
        recent = -_RECENT * _MARK
        if _RECENT <= self.depth < depth and self.history[recent:] == history[recent:]:
            return True
        remaining = iter(array("Q", history))
        return all(mark in remaining for mark in array("Q", self.history))

    def share_in(self, history: bytes) -> float:
        """The share of the recent messages that are in that history too."""
        recent, known = array("Q", self.history)[-_RECENT:], set(array("Q", history))
        return sum(mark in known for mark in recent) / max(len(recent), 1)


Digests = tuple[bytes, bytes, bytes]
"""A fingerprint's `exact`, `loose` and `anchor`, by which it is looked up."""


class _Reading(NamedTuple):
    """What is taken from one message, wherever it stands."""

    role: str = ""
    mark: bytes = b""
    calls: tuple[ToolCall, ...] = ()
    ids: bytes = b""
    asked: bytes = b""
    """Its calls in one fixed spelling or, if it has none, its mark."""


class _Point(NamedTuple):
    """A conversation up to and including one message."""

    message: _Reading = _Reading()
    calling: _Reading = _Reading()
    """The latest message that has calls."""
    chain: bytes = b""
    question: bytes = b""
    prompts: bytes = b""
    depth: int = 0


class Fingerprints:
    """The fingerprints of a request's messages, keyed by a salt and the caller's credentials."""

    def __init__(
        self,
        salt: bytes,
        credentials: Iterable[str],
        messages: list[MessageView],
        earlier: "Fingerprints | None" = None,
    ) -> None:
        """What `earlier` has worked out for the same messages is not worked out again."""
        self._key = blake2b(dumps(list(credentials)).encode(), key=salt).digest()
        self._hashes = {size: blake2b(digest_size=size, key=self._key) for size in (_MARK, 16)}
        self._views, self._points, self._marks = messages, [_Point()], bytearray()
        shared, moved = 0, {}
        if earlier and earlier._key == self._key:
            shared = self.shared_with(earlier)
            self._points = earlier._points[: shared + 1]
            self._marks = earlier._marks[: self._points[-1].depth * _MARK]
            rest = zip(earlier._views[shared:], earlier._points[shared + 1 :], strict=True)
            moved = {view[:3]: point.message for view, point in rest}
        for view in messages[shared:]:
            message = moved.get(view[:3]) or self._read(view)
            self._points.append(self._after(self._points[-1], message))
            if view.role not in _PROMPTS:
                self._marks += message.mark

    def shared_with(self, other: "Fingerprints") -> int:
        """How many messages at the start have the same fingerprints in both."""
        room = min(len(self._views), len(other._views)) if self._key == other._key else 0
        return same_after(self._views, 0, other._views, 0, room)

    def __getitem__(self, index: int) -> Fingerprint:
        return self._fingerprint(self._points[index], self._points[index + 1])

    def digests(self, index: int) -> Digests:
        """Quicker than the whole fingerprint, which most messages of a history never need."""
        return self._digests(self._points[index], self._points[index + 1])

    def of_reply(self, message: MessageView) -> Fingerprint:
        """The fingerprint that a reply will have when the app sends it back."""
        end = self._points[-1]
        return self._fingerprint(end, self._after(end, self._read(message)))

    def _read(self, view: MessageView) -> _Reading:
        spelt = sorted(map(_respelt, view.calls))
        mark = self._digest(dumps([view.role, view.text.strip(), spelt]).encode(), _MARK)
        if not view.calls:
            return _Reading(view.role, mark, asked=mark)
        ids = "\0".join(sorted([call.id for call in view.calls if call.id]))
        return _Reading(view.role, mark, view.calls, ids.encode(), dumps(spelt).encode())

    def _after(self, before: _Point, message: _Reading) -> _Point:
        _, calling, chain, question, prompts, depth = before
        role, mark, calls, _, _ = message
        if role in _PROMPTS:
            prompts = self._digest(prompts + mark)
        else:
            question, depth = mark if role == "user" else question, depth + 1
        chain = self._digest(chain + mark)
        return _Point(message, message if calls else calling, chain, question, prompts, depth)

    def _digests(self, before: _Point, after: _Point) -> Digests:
        message, ids = after.message, after.calling.ids
        loose = self._digest(before.question + message.mark + ids)
        return after.chain, loose, self._digest(message.asked + ids)

    def _fingerprint(self, before: _Point, after: _Point) -> Fingerprint:
        end = before.depth * _MARK
        first = min(end, _FIRST * _MARK)
        history = bytes(self._marks[:first] + self._marks[max(first, end - _LAST * _MARK) : end])
        digests = self._digests(before, after)
        return Fingerprint(*digests, before.prompts, history, before.depth, after.calling.calls)

    def _digest(self, data: bytes, size: int = 16) -> bytes:
        digest = self._hashes[size].copy()  # Quicker than keying a new one.
        digest.update(data)
        return digest.digest()


def _respelt(call: ToolCall) -> tuple[str, str]:
    return call.name, _SORTED.encode(_plain(parsed(call.arguments.strip() or "{}")))


def _plain(value: object) -> object:
    """Write 1.0 as 1, as JavaScript does."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
