"""Evaluations in SQLite. Each trial is saved as it ends, so that none is paid for twice."""

import time
import zlib
from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple, TypeVar

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from toolstep.clients.send import preview
from toolstep.core.delta import Delta
from toolstep.core.json import Json, dumps
from toolstep.core.redact import redact
from toolstep.core.steps import Exchange, Failure, Step, new_id
from toolstep.core.text import ToolstepError
from toolstep.experiments.evaluation.plan import Plan, Slot
from toolstep.experiments.evaluation.trial import Trial
from toolstep.store.codec import decode, encode
from toolstep.store.database import Database
from toolstep.store.processes import lives_elsewhere, this_process
from toolstep.store.redaction import redact_step
from toolstep.store.upgrade import VERSION, upgrade_setup

T = TypeVar("T")

MIGRATIONS = [
    (
        # pid and born name the process that is working on it, if any is.
        """CREATE TABLE evaluations (
            id TEXT PRIMARY KEY, owner TEXT NOT NULL, fingerprint TEXT NOT NULL,
            created REAL NOT NULL, finished INTEGER NOT NULL DEFAULT 0, pid INTEGER, born REAL,
            plan TEXT NOT NULL)""",
        "CREATE INDEX evaluations_by_plan ON evaluations (owner, fingerprint)",
        """CREATE TABLE trials (
            evaluation TEXT NOT NULL REFERENCES evaluations ON DELETE CASCADE,
            question INTEGER NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (evaluation, question, number))""",
    ),
    (
        "ALTER TABLE evaluations ADD COLUMN base_request TEXT NOT NULL DEFAULT ''",
        # The exchange or failure as compressed JSON. NULL for a trial saved in format 1.
        "ALTER TABLE trials ADD COLUMN step_version INTEGER",
        "ALTER TABLE trials ADD COLUMN step BLOB",
    ),
]


@dataclass(slots=True)
class Evaluation:
    plan: Plan
    id: str = field(default_factory=new_id)
    finished: bool = False
    trials: dict[Slot, Trial] = field(default_factory=dict)
    base_request: str = ""
    """Each trial's request is saved as a delta from this one, so the tools are saved once."""

    @property
    def remaining(self) -> list[Slot]:
        """The trials that have no score yet. An error is tried again."""
        scored = {trial.slot for trial in list(self.trials.values()) if not trial.error}
        return [slot for slot in self.plan.slots if slot not in scored]


class Listed(NamedTuple):
    id: str
    created: float
    finished: bool
    provider: str
    model: str


@dataclass(frozen=True, slots=True)
class Evaluations:
    """One owner's evaluations."""

    database: Database
    owner: str = ""

    @staticmethod
    def at_home(owner: str = "") -> "Evaluations":
        return Evaluations(Database.at_home("evaluations.db", MIGRATIONS), owner)

    def next_for(self, plan: Plan) -> Evaluation:
        """Return the latest evaluation of this plan if it was interrupted, or else a new one."""
        with self.database.reading() as db:
            # Format 1 has no base request, and its fingerprints are of a setup in the old form.
            rows = db.execute(
                "SELECT id, finished, pid, born FROM evaluations WHERE owner = ? AND "
                "(fingerprint = ? OR (base_request = '' AND NOT finished)) ORDER BY rowid DESC",
                (self.owner, plan.fingerprint),
            ).fetchall()
        for evaluation_id, finished, *worker in rows:
            if finished or lives_elsewhere(*worker):
                break
            if (saved := self.load(evaluation_id)).plan == plan:
                return saved if saved.remaining else Evaluation(plan)
        return Evaluation(plan)

    def claim(self, evaluation: Evaluation) -> None:
        """Record that this process works on it, forget its errors, and load its saved scores."""
        plan = evaluation.plan
        with self.database.writing() as db:
            db.execute(
                "INSERT OR IGNORE INTO evaluations (id, owner, fingerprint, created, plan) "
                "VALUES (?, ?, ?, ?, ?)",
                (evaluation.id, self.owner, plan.fingerprint, time.time(), dumps(redact(plan))),
            )
            where = (evaluation.id,)
            query = "SELECT finished, pid, born FROM evaluations WHERE id = ?"
            finished, *worker = db.execute(query, where).fetchone()
            if finished or lives_elsewhere(*worker):
                raise ToolstepError(
                    "This evaluation was continued somewhere else. Look at it again.",
                    "这次评测已在别处继续，请重新查看。",
                )
            db.execute(
                "UPDATE evaluations SET pid = ?, born = ?, "
                "base_request = coalesce(nullif(base_request, ''), ?) WHERE id = ?",
                (*this_process(), redact(preview(plan.branch_for(0))), *where),
            )
            db.execute(
                "DELETE FROM trials WHERE evaluation = ? AND json_extract(body, '$.error') NOTNULL",
                where,
            )
            saved = self.load(evaluation.id)
        evaluation.trials, evaluation.base_request = saved.trials, saved.base_request

    def add(self, evaluation: Evaluation, trial: Trial, step: Exchange | Failure) -> None:
        """Save a trial with the step that it was judged on."""
        body = dumps(redact(trial))
        kept = _rebased(redact_step(step), "", evaluation.base_request)
        row = (evaluation.id, *trial.slot, body, VERSION, zlib.compress(encode(kept).encode()))
        with self.database.writing() as db:
            db.execute("INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?)", row)
        evaluation.trials[trial.slot] = _decoded(_TRIAL, body)

    def step_of(self, evaluation: Evaluation, slot: Slot) -> Step | None:
        """Return a trial's exchange or failure with its whole request, if it was saved with one."""
        with self.database.reading() as db:
            row = db.execute(
                "SELECT step, step_version FROM trials "
                "WHERE evaluation = ? AND question = ? AND number = ? AND step NOTNULL",
                (evaluation.id, *slot),
            ).fetchone()
        if row is None:
            return None
        step = decode(zlib.decompress(row[0]).decode(), version=row[1])
        return _rebased(step, evaluation.base_request, "")

    def release(self, evaluation: Evaluation) -> None:
        with self.database.writing() as db:
            db.execute(
                "UPDATE evaluations SET finished = ?, pid = NULL, born = NULL WHERE id = ?",
                (evaluation.finished, evaluation.id),
            )

    def load(self, evaluation_id: str) -> Evaluation:
        with self.database.reading() as db:
            row = db.execute(
                "SELECT plan, finished, base_request FROM evaluations WHERE id = ? AND owner = ?",
                (evaluation_id, self.owner),
            ).fetchone()
            if row is None:
                raise ToolstepError(
                    f"There is no evaluation {evaluation_id}.", f"找不到评测 {evaluation_id}。"
                )
            query = "SELECT body FROM trials WHERE evaluation = ? ORDER BY question, number"
            bodies = db.execute(query, (evaluation_id,)).fetchall()
        trials = (_decoded(_TRIAL, body) for (body,) in bodies)
        by_slot = {trial.slot: trial for trial in trials}
        return Evaluation(_decoded(_PLAN, row[0]), evaluation_id, bool(row[1]), by_slot, row[2])

    def listed(self, limit: int = 50) -> list[Listed]:
        """Return the newest evaluations first. A `limit` of -1 returns all."""
        with self.database.reading() as db:
            rows = db.execute(
                "SELECT id, created, finished, json_extract(plan, '$.setup.provider'), "
                "json_extract(plan, '$.setup.model') FROM evaluations "
                "WHERE owner = ? ORDER BY rowid DESC LIMIT ?",
                (self.owner, limit),
            )
            return [Listed(*row) for row in rows]

    def delete(self, evaluation_id: str) -> None:
        with self.database.writing() as db:
            db.execute(
                "DELETE FROM evaluations WHERE id = ? AND owner = ?", (evaluation_id, self.owner)
            )


def _upgraded(plan: Json) -> Json:
    upgrade_setup(plan.get("setup", {}))
    return plan


_PLAN: TypeAdapter[Plan] = TypeAdapter(Annotated[Plan, BeforeValidator(_upgraded)])
_TRIAL = TypeAdapter(Trial)


def _rebased(step: Step, old_base: str, new_base: str) -> Step:
    """Return `step` with its request as a delta from another text."""
    if not isinstance(step, Exchange | Failure) or (capture := step.capture) is None:
        return step
    request = capture.request.verified(capture.request.apply(old_base))
    return replace(step, capture=replace(capture, request=Delta.between(new_base, request)))


def _decoded(adapter: TypeAdapter[T], text: str) -> T:
    try:
        return adapter.validate_json(text)
    except ValidationError as error:
        raise ToolstepError(
            "A saved evaluation is damaged. Start a fresh one.",
            "已保存的评测数据已损坏，请重新开始。",
        ) from error
