"""Matching tool messages to the calls that they answer, in one pass."""

from dataclasses import dataclass, field

from toolstep.core.patch import Path
from toolstep.core.wire import Api, MessageView


@dataclass(slots=True)
class CallGroup:
    """An assistant message's calls, and the tool messages directly after it."""

    reply: MessageView
    waiting: dict[str, None]
    """The ids with no result anywhere, in order."""
    last: MessageView
    """The last of those tool messages, or the reply itself if there is none."""
    following: list[MessageView] = field(default_factory=list)
    interloper: MessageView | None = None
    """The message after `last`."""
    repeated: list[MessageView] = field(default_factory=list)
    """Tool messages for a call that already has one."""
    foreign: list[MessageView] = field(default_factory=list)
    """Tool messages that stand in a result's place, with an id of no call here."""
    displaced: list[MessageView] = field(default_factory=list)
    """Its results that come only after some other message."""

    @property
    def ids(self) -> list[str]:
        return [call.id for call in self.reply.calls]

    @property
    def calls(self) -> list[tuple[Path, str]]:
        """Each call's path and id."""
        return list(zip(self.reply.call_paths, self.ids, strict=True))


@dataclass(frozen=True, slots=True)
class Pairing:
    replies: list[MessageView]
    groups: list[CallGroup]
    orphans: list[MessageView]
    """Tool messages for which no call is waiting."""


def pair(messages: list[MessageView], api: Api) -> Pairing:
    pairing = Pairing([], [], [])
    group: CallGroup | None = None
    callers: dict[str, CallGroup] = {}
    for message in _speech(messages) if api == "responses" else messages:
        if message.role == "tool":
            _place(message, group, callers.get(message.call_id), pairing.orphans, api)
            continue
        ids = dict.fromkeys(call.id for call in message.calls)
        if group and group.waiting and message.paths == message.call_paths:
            # Bare calls, which only Responses has, join those that are still waiting.
            pairing.replies[-1] = group.reply = _joined(group.reply, message)
            group.waiting |= ids
            group.last = message
        else:
            if group:
                group.interloper, group = message, None
            if message.role == "assistant":
                pairing.replies.append(message)
            if ids:
                pairing.groups.append(group := CallGroup(message, dict(ids), message))
        if group:
            callers.update(dict.fromkeys(ids, group))
    return pairing


def _speech(messages: list[MessageView]) -> list[MessageView]:
    """A Responses history without the items that have no speaker, such as a compaction."""
    kept: list[MessageView] = []
    for message in messages:
        if kept and message.role == kept[-1].role == "assistant":
            kept[-1] = _joined(kept[-1], message)
        elif message.role in ("system", "developer", "user", "assistant", "tool"):
            kept.append(message)
    return kept


def _joined(reply: MessageView, more: MessageView) -> MessageView:
    return reply._replace(
        calls=reply.calls + more.calls,
        reasoning_in_place=reply.reasoning_in_place or more.reasoning_in_place,
        paths=reply.paths + more.paths,
        call_paths=reply.call_paths + more.call_paths,
    )


def _place(
    result: MessageView,
    group: CallGroup | None,
    caller: CallGroup | None,
    orphans: list[MessageView],
    api: Api,
) -> None:
    """File a result. `group` is the one that it follows, and `caller` the one that has its id."""
    if caller and result.call_id in caller.waiting:
        del caller.waiting[result.call_id]
        if caller is not group:
            caller.displaced.append(result)
    elif caller and api != "chat":  # Chat Completions counts results before it reads their ids.
        caller.repeated.append(result)
    elif group is None or len(group.following) >= len(group.reply.calls):
        orphans.append(result)
    else:
        (group.repeated if caller is group else group.foreign).append(result)
    if group:
        group.last = result
        group.following.append(result)
