"""The queue between the proxy and its scribe, so that no client waits for a capture or the log."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from toolstep.core.text import Text
from toolstep.proxy.passage import NOT_CAPTURED, Passage

BACKLOG_BYTES = 64 * 2**20

_PATIENCE = 10
"""Seconds that a failing store may hold up the exit. A locked one makes every attempt wait."""
_BEHIND = Text("Saving has fallen too far behind.", "等待保存的请求过多。")
_DIED = Text("The process that saves captures ended.", "负责保存的进程已退出。")


class Recorder:
    def __init__(self, log: Callable[[Text], None], backlog_bytes: int = BACKLOG_BYTES) -> None:
        self._log, self._backlog_bytes = log, backlog_bytes
        self._queue = ThreadPoolExecutor(1, "recorder")
        self._scribe = _start_scribe()
        self._lock = threading.Lock()
        self._held = 0
        self._failing = False
        self._deadline = float("inf")

    def submit(self, passage: Passage) -> None:
        with self._lock:
            full = self._held > self._backlog_bytes
            self._held += 0 if full else passage.size
        if full:
            self._log(passage.line(_BEHIND, NOT_CAPTURED))
        else:
            self._queue.submit(self._record, passage)

    def close(self) -> None:
        """Return once all that was submitted is saved."""
        self._deadline = time.monotonic() + _PATIENCE
        self._queue.shutdown()
        self._scribe.communicate()

    def _record(self, passage: Passage) -> None:
        try:
            self._log(passage.line(*(self._save(passage) if passage.provider else ())))
        finally:
            with self._lock:
                self._held -= passage.size

    def _save(self, passage: Passage) -> list[Text]:
        if self._failing and time.monotonic() > self._deadline:
            return [NOT_CAPTURED]
        scribe = self._scribe
        assert scribe.stdin and scribe.stdout
        try:
            pickle.dump(passage, scribe.stdin)
            scribe.stdin.flush()
            remarks: list[Text] = pickle.load(scribe.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError), scribe:
                scribe.kill()
            self._scribe, remarks = _start_scribe(), [_DIED, NOT_CAPTURED]
        self._failing = NOT_CAPTURED in remarks
        return remarks


def _start_scribe() -> subprocess.Popen[bytes]:
    """In a group of its own, so that Ctrl+C leaves it to finish. It ends when its input does."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "toolstep.proxy.scribe"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
