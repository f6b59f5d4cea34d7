"""Checking and saving flows on a thread, in the pauses between requests."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property

from toolstep.core.config import home
from toolstep.core.redact import learn_secrets
from toolstep.core.steps import Failure
from toolstep.core.text import Text, ToolstepError, verbatim
from toolstep.doctor.check import findings_in
from toolstep.doctor.replies import answering, check_reply, read_response
from toolstep.doctor.replies.repeats import check_repeats
from toolstep.proxy.captures import Captures
from toolstep.proxy.flow import NOT_CAPTURED, Flow
from toolstep.proxy.memory import Memory
from toolstep.store.runs import Store

BACKLOG_BYTES = 64 * 2**20

_PAUSE = 0.01
"""Seconds in which no request begins or ends that count as a pause."""
_LONGEST_WAIT = 2
"""Seconds that a flow waits for a pause. After that it is saved all the same."""
_PATIENCE = 10
"""Seconds that a failing store may hold up the exit. A locked one makes every attempt wait."""
_BEHIND = Text("Saving has fallen too far behind.", "等待保存的请求过多。")


class CaptureWorker:
    """Every flow that is submitted gets one line in the log, whether it is saved or not."""

    def __init__(self, log: Callable[[Text], None], backlog_bytes: int = BACKLOG_BYTES) -> None:
        self._log, self._backlog_bytes = log, backlog_bytes
        self._queue = ThreadPoolExecutor(1, "captures")
        self._lock = threading.Lock()
        self._held = 0
        self._failing = False
        self._deadline = float("inf")
        self._urgent, self._busy_until = 0, 0.0
        learn_secrets()

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Start no saving during the block or just after it, when it would compete for the GIL."""
        self._urgent += 1
        try:
            yield
        finally:
            self._busy_until = time.monotonic() + _PAUSE
            self._urgent -= 1

    def submit(self, flow: Flow) -> None:
        self._busy_until = time.monotonic() + _PAUSE
        with self._lock:
            full = self._held > self._backlog_bytes
            self._held += 0 if full else flow.size
        if full:
            self._log(flow.line(_BEHIND, NOT_CAPTURED))
        else:
            self._queue.submit(self._record, flow, time.monotonic() + _LONGEST_WAIT)

    def close(self) -> None:
        """Return once all that was submitted is saved."""
        self._deadline = time.monotonic() + _PATIENCE
        self._queue.shutdown()

    @cached_property  # A failure is not cached, so a store that is mended later is used.
    def _captures(self) -> Captures:
        return Captures(Store.at_home(), Memory(home() / "proxy-index.db", self._log), self._log)

    def _record(self, flow: Flow, due: float) -> None:
        remarks: list[Text] = []
        if flow.captured and self._failing and time.monotonic() > self._deadline:
            remarks.append(NOT_CAPTURED)
        elif flow.captured:
            try:
                self._save(flow, due, remarks)
            except Exception as error:  # The pool would swallow it, and the log not mention it.
                why = error.text if isinstance(error, ToolstepError) else verbatim(repr(error))
                remarks += [why, NOT_CAPTURED]
            self._failing = NOT_CAPTURED in remarks
        with self._lock:
            self._held -= flow.size
        self._log(flow.line(*remarks))

    def _save(self, flow: Flow, due: float, remarks: list[Text]) -> None:
        """Check and save a flow, and add to the remarks for its line in the log."""
        self._wait_for_pause(due)
        remarks.append(_findings(flow))
        self._wait_for_pause(due)
        # A repair adds only what the request holds already, or what was masked when remembered.
        flow.search_for_secrets()
        step = flow.step()
        if isinstance(step, Failure) and not flow.cause and (said := step.detail[:300]):
            remarks.append(Text(f"The upstream says: {said}", f"上游的报错：{said}"))
        run = self._captures.save(flow, step)
        remarks.append(Text(f"run {run.id}", f"运行 {run.id}"))

    def _wait_for_pause(self, due: float) -> None:
        while (now := time.monotonic()) < due and self._held < self._backlog_bytes / 4:
            if not self._urgent and now >= self._busy_until:
                return
            time.sleep(_PAUSE)


def _findings(flow: Flow) -> Text:
    """The faults in what the app sent and in the reply, with the last place of each."""
    sent, request = flow.request, flow.checked()
    turn = sent.history[sent.count_before(request.turn_start) :]
    findings = [*findings_in(request), *check_repeats(turn)]
    if flow.status == 200 and not flow.cause:
        reply = read_response(flow.response.body.decode(errors="replace"), flow.wire)
        findings += check_reply(answering(sent.with_items(slice(0)), reply))
    last = {(finding.severity, finding.rule): finding.pointer or "/" for finding in findings}
    en = [f"{severity} {rule} {at}" for (severity, rule), at in sorted(last.items())]
    zh = [line.replace("error ", "错误 ", 1).replace("warning ", "警告 ", 1) for line in en]
    return Text(", ".join(en) or "no findings", "，".join(zh) or "未发现问题")
