"""Remembering the reasoning in replies, and putting it back where an app has dropped it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile
from operator import attrgetter, is_
from typing import Any, NamedTuple

from toolstep.core.json import Json, dumps, loads
from toolstep.core.patch import Edit, Path, pointer
from toolstep.core.profiles import PLACEHOLDER, Profile
from toolstep.core.text import Text
from toolstep.core.wire import CHAT, MessageView
from toolstep.doctor.check import violations
from toolstep.doctor.rules.reasoning import reasoning_missing
from toolstep.proxy.fingerprints import Fingerprint, Fingerprints
from toolstep.proxy.flow import Flow
from toolstep.proxy.memory import Memory, Revision

_NUMBER = attrgetter("number")


class _Reply(NamedTuple):
    """What was done about one reply in a request's history."""

    number: int
    """Its index among the view's messages."""
    opens: bool
    """Whether the rules take it as a reply of its own, and not as more of the one before."""
    digests: tuple[bytes, ...]
    """Those under which its reasoning was looked up, if it lacked any."""
    items: Sequence[tuple[int, bytes]] = ()
    """The index and repaired text of each item that changed."""
    blank: bool = False


@dataclass(frozen=True, slots=True)
class _Repaired:
    """A request's repairs with all that they depend on, so that the next request can keep some."""

    settings: object
    items: list[Any]
    prints: Fingerprints
    question: int
    """The index of the user's last message."""
    revision: Revision
    replies: list[_Reply]


class ReasoningRepair:
    """For one flow: `restore` before its request goes out, and `remember` its whole reply."""

    def __init__(self, memory: Memory, flow: Flow) -> None:
        self._memory, self._flow, self._request = memory, flow, flow.checked()
        # Chat Completions entries hold text. The others hold a reply's items, under other keys.
        self._as_text = flow.wire is CHAT
        scope = flow.caller.credentials + (() if self._as_text else (flow.wire.api,))
        self._prints = flow.request.fingerprints(memory.salt, scope)
        self._remembered: list[tuple[Fingerprint, str | None]] = []

    def restore(self) -> None:
        self._flow.forwarded, self._flow.notes = self.restored()

    def restored(self) -> tuple[bytes, tuple[Text, ...]]:
        """The body with real reasoning wherever it is read, and a blank only where it must be."""
        parsed = self._flow.request
        replies = self._replies() if _may_think(self._flow.profile, parsed.body) else []
        if not (changed := [reply for reply in replies if reply.items]):
            return parsed.data, ()
        restored, blanked = list[Path](), list[Path]()
        for reply in changed:
            (blanked if reply.blank else restored).append(parsed.view.messages[reply.number].path)
        body = parsed.layout.with_items(item for reply in changed for item in reply.items)
        return body, _notes(parsed.wire.keys.reasoning, restored, blanked)

    def remember(self) -> None:
        replies = [(self._flow.wire.message(each), each) for each in self._flow.response.choices()]
        texts = [(self._prints.of_reply(view), self._kept(view, items)) for view, items in replies]
        if texts != self._remembered:
            self._remembered = texts
            self._memory.remember(texts, self._request.model)

    def _replies(self) -> list[_Reply]:
        """Repair the replies, keeping those repairs of the last request that still hold."""
        request, parsed, messages = self._request, self._flow.request, self._request.view.messages
        earlier: _Repaired | None = parsed.carried.get("repaired")
        revision, news = self._memory.changed_since(earlier.revision if earlier else None)
        tools = bool(request.tools), bool(request.named_tools)
        settings = self._memory, request.profile, request.model, request.thinks, tools
        questions = (n for n in reversed(range(len(messages))) if messages[n].role == "user")
        question, start, replies = next(questions, 0), 0, []
        if earlier and news is not None and earlier.settings == settings:
            start = self._first_in_doubt(earlier, question, news)
            replies = earlier.replies[: bisect_left(earlier.replies, start, key=_NUMBER)]
        replies += self._repair_from(start, question)
        repaired = _Repaired(settings, parsed.items, self._prints, question, revision, replies)
        parsed.carried["repaired"] = repaired
        return replies

    def _first_in_doubt(self, earlier: _Repaired, question: int, news: set[bytes]) -> int:
        """The index of the first message whose earlier repair may no longer hold."""
        parsed, replies = self._flow.request, earlier.replies
        # Two requests share an item only if its bytes are the same. A message can span items.
        same_items = sum(takewhile(bool, map(is_, parsed.items, earlier.items)))
        retyped = len(parsed.history) - parsed.count_before(same_items) + 1
        same = min(self._prints.shared_with(earlier.prints), len(parsed.view.messages) - retyped)
        if not news.isdisjoint(chain.from_iterable(map(attrgetter("digests"), replies))):
            same = min(same, next(r.number for r in replies if not news.isdisjoint(r.digests)))
        # Only the latest turn must have its reasoning, so a new question changes the last turn.
        if same <= question or question != earlier.question:
            return max(min(same, question, earlier.question), 0)
        # What follows a reply can join it, and so decide whether it joins the one before.
        kept = reversed(replies[: bisect_left(replies, same, key=_NUMBER)])
        openers = (reply.number for reply in kept if reply.opens)
        return max(next(islice(openers, 1, None), 0), question)

    def _repair_from(self, start: int, question: int) -> Iterator[_Reply]:
        parsed, wire, view = self._flow.request, self._flow.wire, self._request.view
        latest = replace(view, messages=view.messages[max(start, question) :])
        turn = replace(self._request, viewed=latest)
        needed = {each.path for each in violations(reasoning_missing, turn)}
        openers = {reply.path for reply in turn.replies}
        replies = {
            n: m for n, m in enumerate(view.messages[start:], start) if m.role == "assistant"
        }
        lacking = {
            index: self._prints.digests(index)
            for index, message in replies.items()
            if (view.tools or message.calls) and wire.lacks_thoughts(parsed.body, message)
        }
        known = self._memory.known(lacking)
        for index, message in replies.items():
            opens, digests = message.path in openers, lacking.get(index, ())
            must = bool(digests) and message.path in needed
            if must or index in known:
                saved = self._prints[index] if index in known else None
                edits, blank = self._edits(message, saved, must=must)
                yield _Reply(index, opens, digests, parsed.layout.edited_items(edits), blank)
            else:
                yield _Reply(index, opens, digests)

    def _edits(
        self, message: MessageView, saved: Fingerprint | None, *, must: bool
    ) -> tuple[list[Edit], bool]:
        """The edits that give a message its reasoning, and whether that is only a blank."""
        signed = self._request.profile.signs_reasoning
        # A signature can cover all that came before it, and is then refused in another history.
        exact = signed and not must
        text = saved and self._memory.recall(saved, self._request.model, same_history=exact)
        real = self._put(message, text) if text is not None and (text or must) else []
        if real or signed or not must:
            return real, False
        own = message.reasoning
        return self._flow.wire.put_reasoning(message, own or PLACEHOLDER), not own

    def _put(self, message: MessageView, saved: str) -> list[Edit]:
        if self._as_text:
            return self._flow.wire.put_reasoning(message, saved)
        return self._flow.wire.put_thoughts(self._request.body, message, loads(saved))

    def _kept(self, reply: MessageView, items: list[Json]) -> str | None:
        """What to remember of a reply, with its secrets masked."""
        profile, hide = self._request.profile, self._flow.caller.hide
        if not self._as_text:
            masked = hide(whole := dumps(items))
            return None if profile.signs_reasoning and masked != whole else masked
        # Reasoning that came under another name goes only to a provider that demands it.
        text = reply.reasoning if reply.reasoning_in_place or profile.needs_reasoning_back else None
        return text and hide(text)


def _notes(name: str, restored: list[Path], blanked: list[Path]) -> tuple[Text, ...]:
    notes = []
    if at := pointers(restored):
        notes.append(Text(f"Restored the real {name} at {at}.", f"在 {at} 补回真实的 {name}。"))
    if at := pointers(blanked):
        notes.append(
            Text(
                f"Put a blank placeholder at {at}: the proxy does not know its {name}.",
                f"在 {at} 填入空白占位符：代理不知道它的 {name}。",
            )
        )
    return tuple(notes)


def _may_think(profile: Profile, request: Json) -> bool:
    """An unknown model that gave reasoning is taken to think, unless it was told not to."""
    if profile.needs_reasoning_back:
        return profile.thinks(request)
    return not profile.switched_off(request)


def pointers(paths: list[Path]) -> str:
    """Name only the last few, since a long conversation needs the same repair in every request."""
    shown = ", ".join(map(pointer, paths[-4:]))
    return f"{shown} (+{len(paths) - 4})" if len(paths) > 4 else shown
