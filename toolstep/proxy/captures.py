"""Saving flows as runs, one run for each conversation."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from toolstep.core.from_request import messages_from, run_from, setup_from, steps_after
from toolstep.core.patch import patched, put
from toolstep.core.run import Run
from toolstep.core.setup import Setup
from toolstep.core.steps import Exchange, Failure, Message, Step
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import WIRES, MessageView
from toolstep.proxy.fingerprints import Fingerprint, Fingerprints
from toolstep.proxy.flow import Flow
from toolstep.proxy.memory import Memory
from toolstep.proxy.parsing import RecentRequests
from toolstep.store.runs import Store, Summary

MOST_BYTES = 200 * 2**20
LIVE_SECONDS = 3600
"""How long after its last request a conversation is safe from pruning."""

_RUNS_IN_MEMORY, _STEPS_IN_MEMORY, _REQUEST_BYTES_IN_MEMORY = 32, 2500, 2 * 2**20
_ANSWERED = " answered"
"""Ends an index entry that is filed under a request's last message, not under its reply."""


@dataclass(slots=True)
class Place:
    """Where in a saved run a request goes on."""

    prints: Fingerprints
    run: Run | None = None
    """None for a new conversation, until its messages are saved."""
    parent: str = ""
    base: str = ""
    """The step of the conversation's previous request."""
    new: int = 0
    """How many of its messages, counted from the end, are not in the run."""


class Captures:
    def __init__(
        self, store: Store, index: Memory, log: Callable[[Text], None], most_bytes: int = MOST_BYTES
    ) -> None:
        """`index` remembers in which run and step each reply, and each failure, was saved."""
        self._store, self._index, self._log, self._most_bytes = store, index, log, most_bytes
        self._recent: dict[str, Run] = {}
        # Identical conversations at once each go on from a step that no other has taken.
        self._taken: deque[str] = deque(maxlen=512)
        self._room = 0
        self._forwarded = RecentRequests(_REQUEST_BYTES_IN_MEMORY)

    def save(self, flow: Flow, outcome: Exchange | Failure) -> Run:
        run = self.add_request(place := self.locate(flow), flow)
        self.add_outcome(place, flow, outcome)
        return run

    def locate(self, flow: Flow) -> Place:
        """Find the failed request that this retries, or else the latest reply that it repeats.

        If the app reworded the last reply, or took another choice, find the request before it.
        """
        messages = flow.request.view.messages
        prints = flow.request.fingerprints(self._index.salt, flow.caller.credentials)
        replies = [n for n, message in enumerate(messages) if message.role == "assistant"]
        before_reply = replies[-1] - 1 if replies and replies[-1] - 1 not in replies else -1
        ends = sorted({*replies, before_reply, len(messages) - 1} - {-1}, reverse=True)
        for batch in (ends[:4], ends[4:]):  # The place is nearly always among the first.
            known = self._index.known({n: prints.digests(n) for n in batch})
            for index in filter(known.__contains__, batch):
                reworded = index == before_reply
                if not (found := self._step_filed_under(prints[index], answered=reworded)):
                    continue
                run, step = found
                # A request that failed is resumed by its retry, and by no later lookalike.
                if reworded or index in replies or not run.children(step.id):
                    self._taken.append(step.id)
                    parent = step.parent if reworded else step.id
                    return Place(prints, run, parent, step.id, len(messages) - index - 1)
        return Place(prints)

    def add_request(self, place: Place, flow: Flow) -> Run:
        """Save the request's new messages, and move `place` to the last of them."""
        request = self._forwarded.parse(flow.masked(flow.forwarded).encode(), flow.wire)
        setup = setup_from(request.with_items(slice(1)), flow.profile, flow.base_url)
        if run := place.run:
            # One message more, or a system message in first place would be read as the prompt.
            start = next((each.position for each in request.history[-place.new - 1 :]), 0)
            added = messages_from(request.with_items(slice(start, None)), flow.wire, last=place.new)
            if isinstance(last := run.steps[place.parent], Exchange):
                echo = flow.request.view.messages[-place.new - 1]
                added = list(_paired(echo, last.view, added))
            self.add_messages(place, added, setup, flow.started)
        else:
            messages = messages_from(request.body, flow.wire)
            run = self._store.create(run_from(messages, setup, "proxy", flow.started))
            place.run, place.parent = run, run.cursor
        self._keep_in_memory(run)
        return run

    def add_messages(
        self, place: Place, added: list[Message], setup: Setup, started: float
    ) -> None:
        """Save messages at a place in a run, and move the place to the last of them."""
        run = place.run
        assert run
        if steps := steps_after(run.branch(place.parent), added, setup, started):
            self._store.append(run, *steps, parent=place.parent, keep=False)
            place.parent = run.cursor

    def add_outcome(self, place: Place, flow: Flow, outcome: Exchange | Failure) -> None:
        """Save what came of the request, so that the app's next one is known to follow it."""
        run, sent, prints = place.run, flow.request.view.messages, place.prints
        assert run and outcome.capture
        outcome = replace(outcome, capture=replace(outcome.capture, base=place.base))
        self._store.append(run, outcome, parent=place.parent, keep=False)
        entry = f"{run.id} {outcome.id}"
        ends = [prints[len(sent) - 1]] if any(m.role != "system" for m in sent) else []
        if isinstance(outcome, Exchange):
            answered = [(end, entry + _ANSWERED) for end in ends]
            # Not `outcome.view`, which may be masked or have fresh ids.
            reply = prints.of_reply(flow.wire.message(flow.response.finish().items))
            self._index.remember([(reply, entry), *answered])
        else:
            self._index.remember([(end, entry) for end in ends])
        self._make_room(2 * flow.size)

    def _step_filed_under(self, message: Fingerprint, *, answered: bool) -> tuple[Run, Step] | None:
        found = self._index.nearest(message)
        entries = [each.split()[:2] for each in found if each.endswith(_ANSWERED) == answered]
        if entries:
            run_id, step_id = next((e for e in entries if e[1] not in self._taken), entries[0])
            with suppress(ToolstepError, KeyError):  # The run was deleted or pruned.
                self._store.sync(run := self._recent.pop(run_id, None) or Run(id=run_id))
                return run, run.steps[step_id]
        return None

    def _keep_in_memory(self, run: Run) -> None:
        others = self._recent
        others.pop(run.id, None)
        while (
            len(others) >= _RUNS_IN_MEMORY
            or sum(len(each.steps) for each in others.values()) > _STEPS_IN_MEMORY
        ):
            del others[next(iter(others))]
        others[run.id] = run

    def _make_room(self, used: int) -> None:
        """Prune a twentieth of the limit at a time, since pruning reads every capture's size."""
        self._room -= used
        if self._room < 0:
            self._room = self._most_bytes // 20
            live_since = time.time() - LIVE_SECONDS
            if pruned := self._store.prune(self._most_bytes - self._room, live_since):
                self._log(_pruning_note(pruned, self._most_bytes))


def _pruning_note(pruned: list[Summary], most_bytes: int) -> Text:
    ids = ", ".join(run.id for run in pruned[:20]) + (", …" if len(pruned) > 20 else "")
    limit = f"{most_bytes / 2**20:g} MB"
    latest = time.strftime("%Y-%m-%d %H:%M", time.localtime(pruned[-1].updated))
    return Text(
        f"To stay within {limit}, deleted {len(pruned)} of the captures, idle since {latest} "
        f"or longer: {ids}.",
        f"为了不超过 {limit}，已删除 {len(pruned)} 条自 {latest} 起未再更新的捕获记录：{ids}。",
    )


def _paired(echo: MessageView, reply: MessageView, steps: list[Message]) -> Iterator[Message]:
    """If the app gave a reply's calls new ids, give their results the ids of the saved reply."""
    theirs, ours = ([call.id for call in message.calls] for message in (echo, reply))
    unanswered = list(zip(theirs, ours, strict=False)) if set(theirs) != set(ours) else []
    for step in steps:
        result = step.view
        if result.role == "tool" and (pairs := [p for p in unanswered if p[0] == result.call_id]):
            unanswered.remove(pairs[0])
            edit = put((*result.path, *WIRES[step.api].keys.result_id), pairs[0][1])
            step = replace(step, items=patched(step.items, [edit]))
        yield step
