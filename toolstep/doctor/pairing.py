"""Matching tool messages to the calls that they answer, in one pass."""

from dataclasses import dataclass, field

from toolstep.core.wire import Json, as_list, as_object


@dataclass(slots=True)
class Batch:
    """An assistant message's calls, and the tool messages directly after it."""

    index: int
    ids: list[str]
    waiting: dict[str, None]
    """The ids with no result anywhere, in order."""
    end: int
    """The index after its last tool message."""
    repeated: list[int] = field(default_factory=list)
    """Tool messages for a call that already has one."""
    foreign: list[int] = field(default_factory=list)
    """Tool messages that stand in a result's place, with an id of no call here."""
    displaced: list[int] = field(default_factory=list)
    """Its results that come only after some other message."""


@dataclass(frozen=True, slots=True)
class Pairing:
    batches: list[Batch]
    orphans: list[int]
    """Tool messages for which no call is waiting."""


def pair(messages: list[Json]) -> Pairing:
    pairing = Pairing([], [])
    batch: Batch | None = None
    callers: dict[str, Batch] = {}
    for index, message in enumerate(messages):
        role = message.get("role")
        if role != "tool":
            batch = _batch(index, message) if role == "assistant" else None
            if batch:
                pairing.batches.append(batch)
                callers.update(dict.fromkeys(batch.ids, batch))
            continue
        call_id = str(message.get("tool_call_id"))
        caller = callers.get(call_id)
        answers = caller is not None and call_id in caller.waiting
        if caller and answers:
            del caller.waiting[call_id]
            if caller is not batch:
                caller.displaced.append(index)
        elif batch is None or index - batch.index > len(batch.ids):
            pairing.orphans.append(index)
        else:
            (batch.repeated if caller is batch else batch.foreign).append(index)
        if batch:
            batch.end = index + 1
    return pairing


def _batch(index: int, message: Json) -> Batch | None:
    ids = [str(as_object(call).get("id")) for call in as_list(message.get("tool_calls"))]
    return Batch(index, ids, dict.fromkeys(ids), index + 1) if ids else None
