"""Sending an evaluation's trials as a batch, and saving each as it ends."""

import threading
from contextlib import suppress
from functools import partial

from toolstep.core.branch import Branch
from toolstep.core.config import shared_host
from toolstep.core.outcome import EXPLANATIONS
from toolstep.core.redact import redact
from toolstep.core.steps import Exchange, Failure, Step
from toolstep.core.text import Text, ToolstepError
from toolstep.engine.actions import CallModel
from toolstep.engine.batch import Batch, OverloadedError
from toolstep.engine.job import Job, Kit, StoppedError
from toolstep.engine.perform import perform
from toolstep.engine.review import review
from toolstep.experiments.evaluation.plan import Slot
from toolstep.experiments.evaluation.saved import Evaluation, Evaluations
from toolstep.experiments.evaluation.trial import Trial, judged

ERRORS_IN_A_ROW = 20
"""After this many, the provider is taken to be down."""

_at_work: dict[Evaluations, "Evaluator"] = {}
_starting = threading.Lock()


def most_at_once() -> int:
    return 4 if shared_host() else 128


def default_at_once() -> int:
    return min(8, most_at_once())


def evaluator_at_work(saved: Evaluations) -> "Evaluator | None":
    return _at_work.get(saved)


def start_evaluation(
    saved: Evaluations, evaluation: Evaluation, at_once: int = 1, key: str = ""
) -> "Evaluator":
    """Start sending the trials that have no score. An owner runs one evaluation at a time."""
    kit = Kit(evaluation.plan.setup, key=key)
    kit.endpoint()
    if at_once > (most := most_at_once()):
        raise ToolstepError(
            f"{at_once} requests at once are over the limit of {most}.",
            f"并发数 {at_once} 超过了上限 {most}。",
        )
    if redact(kit.setup.address) != evaluation.plan.address:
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
        evaluator = _at_work[saved] = Evaluator(saved, evaluation, kit, at_once)
    evaluator.batch.start()
    return evaluator


class Evaluator:
    """An evaluation with the batch that sends its trials."""

    def __init__(self, saved: Evaluations, evaluation: Evaluation, kit: Kit, at_once: int) -> None:
        self.evaluation, self._saved, self._kit = evaluation, saved, kit
        self._schemas = {tool.name: tool.parameters for tool in kit.setup.tools}
        self._put_back: set[Slot] = set()
        self._scored = self._errors_in_a_row = 0
        self._counting = threading.Lock()
        self.batch: Batch[Trial] = Batch(
            (partial(self._try, slot) for slot in evaluation.remaining),
            at_once=at_once,
            done=evaluation.trials.values(),
            on_end=self._release,
        )

    def _try(self, slot: Slot, batch: Batch[Trial]) -> Trial:
        plan, scored_before = self.evaluation.plan, self._scored
        branch = plan.branch_for(slot[0])
        step = self._ask(branch)
        trial = judged(slot, step, plan.cases[slot[0]], self._schemas, review(step, branch))
        # 429s while other requests succeed mean that too many are sent at once.
        crowded = trial.error == "rate_limited" and self._scored > scored_before
        if crowded and slot not in self._put_back:
            self._put_back.add(slot)
            raise OverloadedError
        self._saved.add(self.evaluation, trial, step)
        with self._counting:
            self._scored += not trial.error
            self._errors_in_a_row = in_a_row = self._errors_in_a_row + 1 if trial.error else 0
        if reason := _reason_to_stop(trial, in_a_row):
            batch.stop(ToolstepError.of(reason))
        return self.evaluation.trials[slot]

    def _ask(self, branch: Branch) -> Exchange | Failure:
        """Return the last attempt at a request. A stop ends its retries, but not a paid reply."""
        ends: list[Exchange | Failure] = []

        def cancel_between_attempts() -> None:
            if self.batch.stopping and job.reader is None:
                job.cancel.set()

        def save(step: Step) -> None:
            if isinstance(step, Failure) and (step.retry_in is not None or job.cancel.is_set()):
                cancel_between_attempts()
            elif isinstance(step, Exchange | Failure):
                ends.append(step)

        job = Job(self._kit, save)
        with self.batch.on_stop(cancel_between_attempts):
            perform(CallModel(), branch, job)
        if not ends:
            raise StoppedError
        return ends[0]

    def _release(self) -> None:
        batch = self.batch
        self.evaluation.finished = len(batch.results) == batch.total and not batch.error
        with suppress(ToolstepError):  # The trials are saved, or the batch's error says why not.
            self._saved.release(self.evaluation)
        del _at_work[self._saved]


def _reason_to_stop(trial: Trial, errors_in_a_row: int) -> Text | None:
    if trial.error in {"unauthorized", "no_key", "no_balance"}:
        return EXPLANATIONS[trial.error]
    if trial.error and errors_in_a_row >= ERRORS_IN_A_ROW:
        count = ERRORS_IN_A_ROW
        failing = Text(f"{count} trials in a row failed.", f"连续 {count} 次试验出错。")
        return failing + EXPLANATIONS[trial.error]
    return None
