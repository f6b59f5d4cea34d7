"""Sharing one run between threads, tabs and processes while its loop works in the background."""

import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from toolstep.core.branch import Branch
from toolstep.core.from_request import run_from
from toolstep.core.redact import redact
from toolstep.core.run import Run
from toolstep.core.setup import Setup
from toolstep.core.steps import Cause, Failure, Settings, Step
from toolstep.core.text import Language, ToolstepError
from toolstep.engine import edits
from toolstep.engine.actions import CallModel, RunTools, Work, next_action
from toolstep.engine.job import Job, Kit, StoppedError
from toolstep.engine.loop import run_loop
from toolstep.engine.navigation import step_before
from toolstep.store.runs import Store

_runners: WeakValueDictionary[tuple[Store, str], "Runner"] = WeakValueDictionary()
_opening = threading.Lock()


class Runner:
    """Steps one run and saves it. Get it from `new` or `open`, so that all tabs share it."""

    def __init__(self, store: Store, run: Run) -> None:
        self.store = store
        self.run = run
        self.job: Job | None = None
        self.error: ToolstepError | None = None
        """Why the last job could not go on, such as a full disk."""
        self._changed = threading.Condition()
        _runners[store, run.id] = self

    @staticmethod
    def new(store: Store, question: str, setup: Setup) -> "Runner":
        asked = edits.question(question, setup.wire)
        return Runner(store, store.create(run_from([asked], setup, "user", asked.started)))

    @staticmethod
    def open(store: Store, run_id: str) -> "Runner":
        """The run as it is saved now. Work that a dead process left is marked interrupted."""
        with _opening:
            runner = _runners.get((store, run_id)) or Runner(store, store.load(run_id))
        with runner._changed:
            # Another process may have moved the cursor, and work in flight is saved at ours.
            if runner.job is None:
                store.sync(runner.run)
                if (calls := store.abandoned(runner.run)) is not None:
                    runner._cut_short(calls, "interrupted")
        return runner

    @property
    def branch(self) -> Branch:
        return self.run.branch()

    def ask(
        self, question: str, setup: Setup, parent: str | None = None, language: Language = "en"
    ) -> None:
        """Start a turn. Calls left unanswered are denied, since providers refuse a gap."""
        asked = edits.question(question, setup.wire)
        with self._changed:
            self.stop()
            denials = [edits.denied(call, language) for call in self.run.branch(parent).pending]
            self.add([*denials, asked], setup, parent)

    def add(self, steps: Sequence[Step], setup: Setup, parent: str | None = None) -> None:
        """Save steps that the user wrote, by default at the cursor. Elsewhere, that is a fork."""
        with self._changed:
            self.stop()
            branch = self.run.branch(parent)
            same = branch.steps and branch.has(setup)
            settings = [] if same else [Settings(setup=setup)]
            if settings or steps:
                self.store.append(self.run, *settings, *steps, parent=parent)

    def move(self, cursor: str) -> None:
        with self._changed:
            self.stop()
            self.store.move(self.run, cursor)

    def back(self) -> None:
        """Move the cursor back by one step. The step stays in the run."""
        if before := step_before(self.branch):
            self.move(before)

    def start(
        self,
        kit: Kit,
        *,
        to_the_end: bool = False,
        at: str | None = None,
        action: Work | None = None,
    ) -> None:
        """Begin `action`, or the next one, unless a job is running or the cursor has left `at`."""
        if job := self._new_job(kit, at):
            threading.Thread(target=self._work, args=(job, to_the_end, action), daemon=True).start()

    def step(self, kit: Kit, action: Work | None = None) -> Branch:
        """Perform one model call or one tool call, and wait for it."""
        return self._work_here(kit, False, action)

    def finish(self, kit: Kit) -> Branch:
        """Go on until there is an answer, a failure or a need for the user, and wait for that."""
        return self._work_here(kit, True, None)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work ended within the time."""
        with self._changed:
            return self._changed.wait_for(lambda: self.job is None, seconds)

    def stop(self) -> None:
        """End the work now. Its thread may linger, but nothing more of it is saved."""
        with self._changed:
            if job := self.job:
                self._end(job)
                if job.action:
                    self._cut_short(_call_ids(job.action), "stopped")

    def _new_job(self, kit: Kit, at: str | None) -> Job | None:
        with self._changed:
            if self.job or at not in (None, self.run.cursor):
                return None
            self.add([], kit.setup)
            self.error = None
            job = self.job = Job(kit, save=lambda step: self._save(job, step))
            return job

    def _work_here(self, kit: Kit, to_the_end: bool, action: Work | None) -> Branch:
        if job := self._new_job(kit, None):
            self._work(job, to_the_end, action)
        self.wait()
        if self.error:
            raise self.error
        return self.branch

    def _work(self, job: Job, to_the_end: bool, action: Work | None) -> None:
        try:
            with suppress(StoppedError):
                run_loop(self.run, job, partial(self._claim, job), action, to_the_end=to_the_end)
        except ToolstepError as error:
            self._abort(job, error)
        except Exception as error:
            self._abort(job, _unexpected(error))
        finally:
            self._end(job)

    @contextmanager
    def _claim(self, job: Job, action: Work) -> Iterator[Branch]:
        with self._changed:
            if job.cancel.is_set():
                raise StoppedError
            self.store.claim(self.run, _call_ids(action))
            job.action, branch = action, self.branch
        yield branch
        with self._changed:
            if not job.cancel.is_set():  # Whoever cancels a job releases its claim.
                job.action = None
                self.store.release(self.run)

    def _save(self, job: Job, step: Step) -> None:
        with self._changed:
            try:
                if not job.cancel.is_set():
                    self.store.append(self.run, step)
            except ToolstepError as error:
                self._abort(job, error)

    def _abort(self, job: Job, error: ToolstepError) -> None:
        with self._changed, suppress(ToolstepError):
            if not job.cancel.is_set():
                self.error, claimed = error, job.action
                self._end(job)
                if isinstance(claimed, RunTools):  # They may have had their effect.
                    self._cut_short(_call_ids(claimed), "stopped")
                elif claimed:
                    self.store.release(self.run)

    def _end(self, job: Job) -> None:
        with self._changed:
            job.cancel.set()
            if self.job is job:
                self.job = None
                self._changed.notify_all()

    def _cut_short(self, call_ids: list[str], cause: Cause) -> None:
        """Save a failure for each claimed action that did not finish, and release the claim."""
        branch = self.branch
        steps = [Failure(cause=cause, call=call) for call in branch.pending if call.id in call_ids]
        if not call_ids and isinstance(next_action(branch), CallModel):
            steps = [Failure(cause=cause)]
        if steps:
            self.store.append(self.run, *steps)
        self.store.release(self.run)


def _unexpected(error: Exception) -> ToolstepError:
    where = traceback.extract_tb(error.__traceback__)[-1]
    fault = f"{redact(repr(error)):.500}, {Path(where.filename).name}:{where.lineno}"
    return ToolstepError(
        f"toolstep hit a bug of its own ({fault}). Finished steps are saved. Please report it.",
        f"toolstep 自身出错了（{fault}）。已完成的步骤均已保存，请反馈这个问题。",
    )


def _call_ids(action: Work) -> list[str]:
    return [call.id for call in action.calls] if isinstance(action, RunTools) else []
