"""Recorded requests and responses, matched by content, and how a request drifts from them."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import takewhile
from operator import eq
from typing import Any

from toolstep.clients.request import exact_request
from toolstep.core.json import Json, dumps
from toolstep.core.patch import Path, pointer
from toolstep.core.run import Run
from toolstep.core.steps import Exchange, Failure, Message, capture_of
from toolstep.core.wire import WireFormat
from toolstep.core.wire.format import BOOKKEEPING
from toolstep.proxy.body import read_request
from toolstep.store.launches import SavedFlow
from toolstep.store.runs import Store

_MOST_DIFFERENCES = 5
_ABSENT = object()


@dataclass(frozen=True, slots=True)
class Recorded:
    """A response and, built only when they are needed, the requests that led to it."""

    run: Run
    step: Exchange | Failure | Message

    @property
    def wire(self) -> WireFormat:
        return self.run.branch(self.step.id).setup.wire

    @property
    def sent(self) -> Json:
        """What the app sent. A typed reply has the request of the one it replaced, or a new one."""
        siblings = self.run.children(self.step.parent)
        if asked := next(filter(capture_of, [self.step, *siblings]), None):
            return read_request(self.run.original_of(asked.id))
        return exact_request(self.run.branch(self.step.parent))

    @property
    def forwarded(self) -> Json:
        return read_request(self.run.request_of(self.step.id))


def of_run(run: Run) -> list[Recorded]:
    """The responses that led to the run's cursor, oldest first."""
    steps: dict[str, Exchange | Failure | Message] = {}
    by_debugger = False
    for step in reversed(run.branch().steps):
        if isinstance(step, Message) and step.edited and step.view.role == "assistant":
            if not by_debugger:  # The debugger's are edits to a history, not replies.
                steps[step.id] = step
        elif capture := capture_of(step):
            by_debugger = capture.original is not None
            # A reply that the app reworded is on another branch, but is the next request's base.
            at = step.id
            while at and at not in steps and isinstance(s := run.steps[at], Exchange | Failure):
                steps[at], at = s, s.capture.base if s.capture else ""
    found = (steps[at] for at in run.steps if at in steps)
    return [Recorded(run, step) for step in found if not _never_answered(step)]


def of_flows(store: Store, flows: Iterable[SavedFlow]) -> list[Recorded]:
    """The responses that a launch's app got."""
    answered = [flow for flow in flows if flow.step]
    runs = {run: store.load(run) for run in {flow.run for flow in answered}}
    steps = ((runs[flow.run], runs[flow.run].steps[flow.step]) for flow in answered)
    return [Recorded(run, step) for run, step in steps if isinstance(step, Exchange | Failure)]


def _never_answered(step: Exchange | Failure | Message) -> bool:
    stopped = isinstance(step, Failure) and step.cause in ("stopped", "interrupted")
    return stopped and not ((capture := capture_of(step)) and capture.status)


class Recording:
    """Each response is served once. Requests that are alike get theirs in the recorded order."""

    def __init__(self, entries: Iterable[Recorded], ignore: Sequence[re.Pattern[str]] = ()) -> None:
        self._ignore = ignore
        self._unused = dict(enumerate(entries))
        self._waiting = defaultdict[bytes, deque[int]](deque)
        for number, entry in self._unused.items():
            self._waiting[self._key(entry.sent, entry.wire)].append(number)

    @property
    def unused(self) -> list[Recorded]:
        return list(self._unused.values())

    def take(self, request: Json, wire: WireFormat) -> Recorded | None:
        numbers = self._waiting.get(self._key(request, wire))
        return self._unused.pop(numbers.popleft()) if numbers else None

    def diff(self, request: Json, wire: WireFormat) -> str:
        """How a request differs from the closest of each run's next ones. Empty if none is left."""
        due = {entry.run.id: entry for entry in reversed(self.unused)}.values()
        sent = self._compared(request, wire)
        diffs = (list(_differences(self._compared(e.sent, e.wire), sent, ())) for e in due)
        closest = min(diffs, key=len, default=[])
        more = len(closest) - _MOST_DIFFERENCES
        return "\n".join([*closest[:_MOST_DIFFERENCES], *[f"(+{more})"] * (more > 0)])

    def _key(self, request: Json, wire: WireFormat) -> bytes:
        return blake2b(json.dumps(self._compared(request, wire), sort_keys=True).encode()).digest()

    def _compared(self, request: Json, wire: WireFormat) -> Json:
        """Without the fields that cannot change what the model says."""
        unread = (*wire.streaming(True), *BOOKKEEPING)
        kept = {name: self._blanked(v) for name, v in request.items() if name not in unread}
        return {"(format)": wire.label} | kept

    def _blanked(self, value: Any) -> Any:
        if not self._ignore:
            return value
        if isinstance(value, dict):
            return {key: self._blanked(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._blanked, value))
        for pattern in self._ignore if isinstance(value, str) else ():
            value = pattern.sub("…", value)
        return value


def _differences(old: Any, new: Any, path: Path) -> Iterator[str]:
    if isinstance(old, list) and isinstance(new, list):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key, _ABSENT), new.get(key, _ABSENT), (*path, key))
        return
    texts = ["" if value is _ABSENT else dumps(value) for value in (old, new)]
    if texts[0] != texts[1]:
        same = sum(1 for _ in takewhile(bool, map(eq, *texts)))
        pairs = zip("-+", texts, strict=True)
        lines = [f"{sign} {_around(text, same)}" for sign, text in pairs if text]
        yield "\n".join([pointer(path), *lines])


def _around(text: str, at: int) -> str:
    start = max(at - 30, 0)
    return "…" * bool(start) + text[start : start + 120] + "…" * (len(text) > start + 120)
