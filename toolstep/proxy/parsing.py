"""Parsing a request, and reusing what it repeats of a recent one."""

from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from toolstep.core.json import Json, as_list
from toolstep.core.text import ToolstepError
from toolstep.core.wire import MessageView, WireFormat
from toolstep.proxy.body import read_request
from toolstep.proxy.fingerprints import Fingerprints
from toolstep.proxy.layout import Layout

MOST_REQUESTS, MOST_BYTES = 16, 8 * 2**20
ITEM_BYTES = 1500
"""Roughly the memory that a parsed item takes, besides its text."""


class ParsedRequest:
    """A request's JSON and view. Requests share their items, so nothing may change one."""

    layout: Layout

    def __init__(self, data: bytes, wire: WireFormat, earlier: "ParsedRequest | None" = None):
        self.data, self.wire = data, wire
        self.carried: dict[object, Any] = earlier.carried if earlier else {}
        """Shared with the earlier request, for work on that one which can be reused in part."""
        try:
            self.layout = Layout.of(data, wire.keys.history, earlier.layout if earlier else None)
            self.body = read_request(self.layout.without_copies())
        except (ValueError, RecursionError, ToolstepError):
            self.layout, self.body = Layout(data), read_request(data)  # It names the fault.
        self.items = as_list(self.body.get(wire.keys.history))
        self.history = self._fill_from(earlier) if earlier else self._read(0)
        """The messages that the items make up."""
        self.view = wire.view(self.body, self.history)

    @property
    def size(self) -> int:
        """Roughly the bytes of memory that it takes."""
        return 4 * len(self.data) + ITEM_BYTES * len(self.items)

    def fingerprints(self, salt: bytes, credentials: Iterable[str]) -> Fingerprints:
        prints = Fingerprints(salt, credentials, self.view.messages, self.carried.get(salt))
        self.carried[salt] = prints
        return prints

    def with_items(self, part: slice) -> Json:
        """The body with only a part of its history."""
        return self.body | {self.wire.keys.history: self.items[part]} if self.items else self.body

    def count_before(self, position: int) -> int:
        """How many messages begin before the item at this position."""
        return bisect_left(self.history, position, key=attrgetter("position"))

    def _fill_from(self, earlier: "ParsedRequest") -> list[MessageView]:
        """Put the copied items back, and return the messages. Those in the same place are kept."""
        history, unread = list[MessageView](), 0
        for first, row in self.layout.copied.items():
            self.items[first:first] = earlier.items[row]
            # A message can span items, so those at a row's edges may join their new neighbours.
            start = earlier.count_before(row.start + 1) if row.start else 0
            same = earlier.history[start : earlier.count_before(row.stop)]
            if first == row.start and same:
                history += self._read(unread, same[0].position)
                unread = same[-1].position
                history += same[: earlier.count_before(unread) - start]
        return history + self._read(unread)

    def _read(self, start: int, stop: int | None = None) -> list[MessageView]:
        return self.wire.read(self.items[start:stop], (self.wire.keys.history,), start)


class RecentRequests:
    """The latest request of each of a few conversations. Use it from one thread."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        """The latest of all is kept whatever its size."""
        self._most_bytes = most_bytes
        self._requests: list[ParsedRequest] = []

    def parse(self, data: bytes, wire: WireFormat) -> ParsedRequest:
        earlier = self._likeliest(data, wire)
        request = ParsedRequest(data, wire, earlier)
        if request.layout.starts:
            others = [each for each in self._requests if each is not earlier][: MOST_REQUESTS - 1]
            while others and request.size + sum(each.size for each in others) > self._most_bytes:
                others.pop()
            self._requests = [request, *others]
        return request

    def _likeliest(self, data: bytes, wire: WireFormat) -> ParsedRequest | None:
        """The newest request whose middle item is in `data`: in its place, or else anywhere."""
        middles = []
        for request in (each for each in self._requests if each.wire is wire):
            index = len(request.items) // 2
            if data.startswith(middle := request.layout.item(index), request.layout.starts[index]):
                return request
            middles.append((request, middle))
        return next((request for request, middle in middles if middle in data), None)
