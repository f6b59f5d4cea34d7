"""What an app changed in its history from one request to the next."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from toolstep.core.delta import same_after
from toolstep.core.json import parsed
from toolstep.core.run import Run
from toolstep.core.steps import Exchange
from toolstep.core.text import Text
from toolstep.core.wire import MessageView, WireFormat
from toolstep.proxy.body import read_request

Kind = Literal["dropped", "inserted", "rewritten", "reasoning"]

_LABELS: dict[Kind, Text] = {
    "dropped": Text("The app left this message out.", "应用删去了这条消息。"),
    "inserted": Text("The app inserted this message.", "应用插入了这条消息。"),
    "rewritten": Text("The app rewrote this message.", "应用改写了这条消息。"),
    "reasoning": Text("The app dropped this reply's reasoning.", "应用丢掉了这条回复的思考内容。"),
}


@dataclass(frozen=True, slots=True)
class Change:
    kind: Kind
    before: MessageView | None
    """As the previous request or its reply had it. None if it was inserted."""
    after: MessageView | None
    """With its path in the new request. None if it was dropped."""

    @property
    def label(self) -> Text:
        return _LABELS[self.kind]


def gist(message: MessageView) -> str:
    """What a message says, whatever its spelling, and without its reasoning."""
    calls = [(call.id, call.name, parsed(call.arguments or "{}")) for call in message.calls]
    return json.dumps([message.role, message.text.strip(), calls, message.call_id], sort_keys=True)


def changes_since(run: Run, base: str, request: str, wire: WireFormat) -> list[Change]:
    """Compare a request with that of step `base` and its reply. New messages are no change."""
    if not base:
        return []
    bodies = run.original_of(base), request
    before, after = (wire.view(read_request(body)).messages for body in bodies)
    if isinstance(step := run.steps[base], Exchange):
        before.append(step.view)
    same = same_after(before, 0, after, 0, min(len(before), len(after)))
    return list(_changes(before[same:], after[same:]))


def _changes(before: list[MessageView], after: list[MessageView]) -> Iterator[Change]:
    matcher = SequenceMatcher(None, list(map(gist, before)), list(map(gist, after)), False)
    for _, start, end, first, last in matcher.get_opcodes():
        unpaired = after[first:last]
        for old in before[start:end]:
            at = next((n for n, new in enumerate(unpaired) if new.role == old.role), None)
            if at is None:
                yield Change("dropped", old, None)
                continue
            new = unpaired.pop(at)
            if gist(new) != gist(old):
                yield Change("rewritten", old, new)
            if old.reasoning and not new.reasoning:
                yield Change("reasoning", old, new)
        if end < len(before):
            yield from (Change("inserted", None, new) for new in unpaired)
