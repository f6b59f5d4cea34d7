"""An evaluation at work: a few threads that take trials from one queue."""

import threading
from collections import deque
from contextlib import suppress

from toolstep.core.branch import Branch
from toolstep.core.outcome import EXPLANATIONS
from toolstep.core.settings import shared_host
from toolstep.core.steps import Exchange, Failure, Settings, Step
from toolstep.core.text import Text, ToolstepError
from toolstep.engine.actions import CallModel
from toolstep.engine.edits import question
from toolstep.engine.job import Job, Kit
from toolstep.engine.perform import perform
from toolstep.experiments.evaluation.plan import Slot, address_of
from toolstep.experiments.evaluation.saved import Evaluation, Evaluations
from toolstep.experiments.evaluation.trial import Trial, judged
from toolstep.toolbox.execute import explain

CONCURRENCY = 8
ERRORS_IN_A_ROW = 20
"""After this many, the provider is taken to be down."""

_at_work: dict[Evaluations, "Batch"] = {}
_starting = threading.Lock()


def most_at_once() -> int:
    return 4 if shared_host() else 128


def batch_at_work(saved: Evaluations) -> "Batch | None":
    return _at_work.get(saved)


def start_batch(
    saved: Evaluations, evaluation: Evaluation, concurrency: int = CONCURRENCY, key: str = ""
) -> "Batch":
    """Send the trials that have no score. An owner has one batch at a time."""
    plan = evaluation.plan
    kit = Kit(plan.setup, key=key)
    kit.endpoint()
    if address_of(plan.setup) != plan.address:
        raise ToolstepError(
            "The provider's address has changed since this evaluation began. Start a new one.",
            "评测开始后服务商的地址发生了变化，请新建一次评测。",
        )
    with _starting:
        if saved in _at_work:
            raise ToolstepError(
                "An evaluation is running. Wait for it, or stop it.",
                "已有评测在运行，请等待它结束或先停止。",
            )
        saved.claim(evaluation)
        batch = _at_work[saved] = Batch(saved, evaluation, kit, min(concurrency, most_at_once()))
    batch._begin()
    return batch


class Batch:
    def __init__(self, saved: Evaluations, evaluation: Evaluation, kit: Kit, workers: int) -> None:
        self.evaluation = evaluation
        self.stopping = False
        self.halted: Text | None = None
        """Why it stopped by itself."""
        self._saved, self._kit = saved, kit
        self._queue = deque(evaluation.remaining)
        self._workers = max(min(workers, len(self._queue)), 1)
        self._jobs: dict[Slot, Job] = {}
        self._put_back: set[Slot] = set()
        self._scored = self._errors_in_a_row = 0
        self._lock = threading.RLock()
        self._ended = threading.Event()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it ended within the time."""
        return self._ended.wait(seconds)

    def stop(self, reason: Text | None = None) -> None:
        """Send nothing more. Replies on their way are paid for, so they are awaited and saved."""
        with self._lock:
            self.stopping, self.halted = True, self.halted or reason
            for job in self._jobs.values():
                if job.reader is None:
                    job.cancel.set()

    def _begin(self) -> None:
        for _ in range(self._workers):
            threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        try:
            while (slot := self._take()) is not None:
                scored_before = self._scored
                trial = self._ask(slot)
                if trial and self._makes_room(trial, others_got_in=self._scored > scored_before):
                    return
                if trial:
                    self._record(trial)
        except Exception as error:  # Whatever it is, the other workers must not go on paying.
            crash = Text(explain(error), explain(error))
            self.stop(error.text if isinstance(error, ToolstepError) else crash)
            self._leave()

    def _take(self) -> Slot | None:
        with self._lock:
            if self._queue and not self.stopping:
                return self._queue.popleft()
            self._leave()
            return None

    def _ask(self, slot: Slot) -> Trial | None:
        """Nothing, if a stop came between attempts."""
        setup, case = self._kit.setup, self.evaluation.plan.cases[slot[0]]
        ends: list[Exchange | Failure] = []

        def save(step: Step) -> None:
            if isinstance(step, Failure) and (step.retry_in is not None or job.cancel.is_set()):
                if self.stopping:
                    job.cancel.set()
            elif isinstance(step, Exchange | Failure):
                ends.append(step)

        with self._lock:
            if self.stopping:
                return None
            job = self._jobs[slot] = Job(self._kit, save)
        perform(CallModel(), Branch([Settings(setup=setup), question(case.question)]), job)
        with self._lock:
            del self._jobs[slot]
        return judged(slot, ends[0], case, setup) if ends else None

    def _makes_room(self, trial: Trial, *, others_got_in: bool) -> bool:
        """A worker that is refused while others are served is one too many, and bows out."""
        with self._lock:
            crowded = trial.error == "rate_limited" and others_got_in and self._workers > 1
            if not crowded or trial.slot in self._put_back:
                return False
            self._put_back.add(trial.slot)
            self._queue.append(trial.slot)
            self._leave()
            return True

    def _record(self, trial: Trial) -> None:
        with self._lock:
            self._saved.add(self.evaluation, trial)
            self._scored += not trial.error
            self._errors_in_a_row = self._errors_in_a_row + 1 if trial.error else 0
            if trial.error in {"unauthorized", "no_balance"}:
                self.stop(EXPLANATIONS[trial.error])
            elif trial.error and self._errors_in_a_row >= ERRORS_IN_A_ROW:
                count = ERRORS_IN_A_ROW
                failing = Text(f"{count} trials in a row failed.", f"连续 {count} 次试验出错。")
                self.stop(failing + EXPLANATIONS[trial.error])

    def _leave(self) -> None:
        with self._lock:
            self._workers -= 1
            if self._workers:
                return
            evaluation = self.evaluation
            whole = len(evaluation.trials) == evaluation.plan.requests
            evaluation.finished = whole and not self.halted
            with suppress(ToolstepError):  # The trials are saved, or `halted` says why not.
                self._saved.release(evaluation)
            del _at_work[self._saved]
            self._ended.set()
