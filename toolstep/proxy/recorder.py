"""Checking, saving and logging requests on a thread, so that no client waits for it."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from toolstep.core.settings import home
from toolstep.core.steps import Failure
from toolstep.core.text import Text, ToolstepError
from toolstep.proxy.captures import Captures
from toolstep.proxy.chat import Chat
from toolstep.proxy.memory import Memory
from toolstep.proxy.passage import Passage, findings_of, step_of
from toolstep.store.runs import Store

BACKLOG_BYTES = 128 * 2**20

_NOT_CAPTURED = Text("Not captured.", "未能捕获。")
_BEHIND = Text("Saving has fallen too far behind.", "等待保存的请求过多。")


class Recorder:
    def __init__(self, log: Callable[[Text], None], backlog_bytes: int = BACKLOG_BYTES) -> None:
        self._log, self._backlog_bytes = log, backlog_bytes
        self._worker = ThreadPoolExecutor(1, "recorder")
        self._lock = threading.Lock()
        self._held = 0
        self._closing = False
        self._given_up: Text | None = None

    def submit(self, passage: Passage) -> None:
        with self._lock:
            full = self._held > self._backlog_bytes
            self._held += 0 if full else passage.size
        if full:
            self._log(passage.line(_NOT_CAPTURED + _BEHIND))
        else:
            self._worker.submit(self._record, passage, passage.size)

    def close(self) -> None:
        """Return once all that was submitted is saved."""
        self._closing = True
        self._worker.shutdown()

    @cached_property
    def _captures(self) -> Captures:
        """Opened on use, and again after a failure, so that a mended store is taken up."""
        return Captures(Store.at_home(), Memory(home() / "proxy-index.db", self._log))

    def _record(self, passage: Passage, size: int) -> None:
        remarks = []
        try:
            if chat := passage.chat:
                remarks.append(findings_of(chat))
                remarks += self._save(passage, chat)
        except Exception as error:  # Nobody awaits this thread, so the line must say it.
            remarks.append(_NOT_CAPTURED + Text(repr(error), repr(error)))
        with self._lock:
            self._held -= size
        self._log(passage.line(*remarks))

    def _save(self, passage: Passage, chat: Chat) -> list[Text]:
        step = step_of(passage, chat)
        said = step.detail[:300] if isinstance(step, Failure) and not passage.cause else ""
        remarks = [Text(f"The upstream says: {said}", f"上游的报错：{said}")] if said else []
        if self._given_up:
            return [*remarks, _NOT_CAPTURED + self._given_up]
        try:
            run = self._captures.save(chat, step)
        except ToolstepError as error:
            # A locked store makes each attempt wait, which must not hold up the exit.
            self._given_up = error.text if self._closing else None
            return [*remarks, _NOT_CAPTURED + error.text]
        return [*remarks, Text(f"run {run.id}", f"运行 {run.id}")]
