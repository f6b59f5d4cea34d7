"""Saved runs, and the claims that keep an action from being performed twice."""

import sqlite3
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from toolstep.core.json import as_list, dumps, loads
from toolstep.core.redact import learn_secrets, redact
from toolstep.core.run import Origin, Run
from toolstep.core.steps import Exchange, Failure, Settings, Step
from toolstep.core.text import ToolstepError
from toolstep.store.codec import decode, encode
from toolstep.store.database import Database
from toolstep.store.processes import lives_elsewhere, this_process
from toolstep.store.redaction import fitted_without_secrets, redact_run
from toolstep.store.upgrade import VERSION

_WORDS_1 = (
    "lower(coalesce(json_extract(body, '$.message.content'), json_extract(body, '$.content')))"
)

MIGRATIONS = [
    (
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY, owner TEXT NOT NULL, title TEXT NOT NULL, origin TEXT NOT NULL,
            cursor TEXT NOT NULL, created REAL NOT NULL, updated REAL NOT NULL,
            steps INTEGER NOT NULL DEFAULT 0, size INTEGER NOT NULL DEFAULT 0,
            kept INTEGER NOT NULL)""",
        "CREATE INDEX runs_by_age ON runs (owner, created)",
        """CREATE TABLE steps (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, id TEXT NOT NULL,
            body TEXT NOT NULL)""",
        "CREATE INDEX steps_by_run ON steps (run)",
        f"CREATE INDEX steps_by_words ON steps (run, {_WORDS_1})",
        """CREATE TABLE claims (
            run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
            pid INTEGER NOT NULL, born REAL NOT NULL, calls TEXT NOT NULL) WITHOUT ROWID""",
    ),
    (
        # A step is upgraded when it is read.
        "ALTER TABLE steps ADD version INTEGER NOT NULL DEFAULT 1",
        # A search reads only this table, and not the far larger responses in `steps`.
        "CREATE TABLE words (run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, text TEXT)",
        "CREATE INDEX words_by_run ON words (run)",
        f"""INSERT INTO words SELECT run, lower(printf('%s %s %s %s', {_WORDS_1},
            json_extract(body, '$.call.name'), json_extract(body, '$.detail'),
            (SELECT group_concat(json_extract(value, '$.function.name'), ' ')
                FROM json_each(body, '$.message.tool_calls') WHERE type = 'object')))
            FROM steps WHERE json_valid(body)""",
        "DROP INDEX steps_by_words",
        """CREATE TABLE launches (
            id TEXT PRIMARY KEY, started REAL NOT NULL, command TEXT NOT NULL,
            pid INTEGER, born REAL NOT NULL, stepping INTEGER NOT NULL, breakpoints TEXT NOT NULL,
            status INTEGER, output TEXT NOT NULL, restart INTEGER)""",
        """CREATE TABLE flows (
            number INTEGER PRIMARY KEY, launch TEXT NOT NULL REFERENCES launches ON DELETE CASCADE,
            run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, step TEXT NOT NULL DEFAULT '')""",
        "CREATE INDEX flows_by_launch ON flows (launch)",
        "CREATE INDEX flows_by_run ON flows (run)",
        """CREATE TABLE holds (
            id TEXT PRIMARY KEY, launch TEXT NOT NULL REFERENCES launches ON DELETE CASCADE,
            run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, at_breakpoint INTEGER NOT NULL,
            body TEXT NOT NULL, client_left INTEGER NOT NULL DEFAULT 0, decision TEXT)""",
        "CREATE INDEX holds_by_launch ON holds (launch)",
    ),
]


@dataclass(frozen=True, slots=True)
class Summary:
    id: str
    title: str
    origin: Origin
    created: float
    updated: float
    steps: int


@dataclass(frozen=True, slots=True)
class Store:
    """One owner's runs. The owner is a visitor in shared mode, and otherwise empty."""

    database: Database
    owner: str = ""

    @staticmethod
    def at_home(owner: str = "") -> "Store":
        return Store(Database.at_home("runs.db", MIGRATIONS), owner)

    @staticmethod
    def in_memory() -> "Store":
        return Store(Database(None, MIGRATIONS))

    def create(self, run: Run) -> Run:
        """Save a new run with its steps. Return it as saved, with its secrets masked."""
        run = redact_run(run)
        now, kept = time.time(), run.origin != "proxy"
        with self.database.writing() as db:
            db.execute(
                "INSERT INTO runs (id, owner, title, origin, cursor, created, updated, kept) "
                "VALUES (?, ?, ?, ?, '', ?, ?, ?)",
                (run.id, self.owner, run.title, run.origin, now, now, kept),
            )
            self._write(db, run, run.steps.values(), run.cursor, kept)
        return run

    def append(self, run: Run, *steps: Step, parent: str | None = None, keep: bool = True) -> None:
        """Save a chain of steps under `parent`, by default the cursor, and move the cursor to it.

        `keep` makes the run the user's own, which pruning never touches.
        """
        tip = run.cursor if parent is None else parent
        if not all(isinstance(step, Exchange) for step in steps):
            learn_secrets()  # Users' code may have run, and loaded more of them.
        with self.database.writing() as db:
            chain: list[Step] = []
            for step in steps:
                # `run` gets the steps only once they are saved, so each is fitted to `tip`.
                fitted = fitted_without_secrets(run, step, tip)
                chain.append(replace(fitted, parent=chain[-1].id) if chain else fitted)
            self._write(db, run, chain, chain[-1].id, keep)
        for step in chain:
            run.add(step)
        run.cursor = chain[-1].id

    def move(self, run: Run, cursor: str) -> None:
        with self.database.writing() as db:
            db.execute("UPDATE runs SET cursor = ? WHERE id = ?", (cursor, run.id))
        run.cursor = cursor

    def load(self, run_id: str) -> Run:
        run = Run(id=run_id)
        self.sync(run)
        return run

    def sync(self, run: Run) -> None:
        """Bring `run` up to date with what any process has saved."""
        with self.database.reading() as db:
            row = db.execute(
                "SELECT title, origin, cursor FROM runs WHERE id = ? AND owner = ?",
                (run.id, self.owner),
            ).fetchone()
            if row is None:
                raise _no_such_run(run.id)
            for number, step_id, body, version in db.execute(
                "SELECT number, id, body, version FROM steps WHERE run = ? AND number > ? "
                "ORDER BY number",
                (run.id, run.synced),
            ).fetchall():
                if step_id not in run.steps:
                    run.add(decode(body, run.steps, version))
                run.synced = number
            run.title, run.origin, run.cursor = row

    def summaries(self, search: str = "", *, limit: int = -1, offset: int = 0) -> list[Summary]:
        """Newest first. `search` looks in ids, titles, messages, tool calls and errors."""
        with self.database.reading() as db:
            rows = db.execute(
                """SELECT id, title, origin, created, updated, steps FROM runs
                WHERE owner = :owner AND (:text = ''
                    OR instr(lower(id || ' ' || title), lower(:text))
                    OR EXISTS (SELECT 1 FROM words
                        WHERE run = runs.id AND instr(text, lower(:text))))
                ORDER BY created DESC, rowid DESC LIMIT :limit OFFSET :offset""",
                {"owner": self.owner, "text": search.strip(), "limit": limit, "offset": offset},
            )
            return [Summary(*row) for row in rows]

    def is_taken(self, run_id: str) -> bool:
        """Whether any owner has a run with this id."""
        with self.database.reading() as db:
            return bool(db.execute("SELECT 1 FROM runs WHERE id = ?", (run_id,)).fetchone())

    def rename(self, run_id: str, title: str) -> None:
        self._change("UPDATE runs SET title = ?, kept = 1", run_id, redact(title))

    def delete(self, run_id: str) -> None:
        self._change("DELETE FROM runs", run_id)

    def prune(self, most_bytes: int, live_since: float) -> list[Summary]:
        """Delete the stalest idle captures, down to a size, and return them.

        A run that is the user's own, in use, or updated after `live_since` is neither deleted nor
        counted. One that is too big by itself goes alone, and does not push the others out.
        """
        with self.database.writing() as db:
            rows = db.execute(
                """SELECT id, title, origin, created, updated, steps FROM (
                    SELECT *, sum(size * (size <= :most))
                        OVER (ORDER BY updated DESC, rowid DESC) AS held
                    FROM runs
                    WHERE NOT kept AND updated <= :live AND id NOT IN (SELECT run FROM claims))
                WHERE held > :most OR size > :most ORDER BY updated""",
                {"most": most_bytes, "live": live_since},
            ).fetchall()
            db.executemany("DELETE FROM runs WHERE id = ?", (row[:1] for row in rows))
        return [Summary(*row) for row in rows]

    def claim(self, run: Run, calls: Iterable[str]) -> None:
        """Record that this process starts these tool calls, or with none, a model call."""
        with self.database.writing() as db:
            row = db.execute(
                "SELECT cursor, pid, born FROM runs LEFT JOIN claims ON run = id WHERE id = ?",
                (run.id,),
            ).fetchone()
            if row is None:
                raise _no_such_run(run.id)
            cursor, pid, born = row
            if cursor != run.cursor or lives_elsewhere(pid, born):
                raise ToolstepError(
                    "Another process is working on this run. Try again in a moment.",
                    "另一个进程正在操作这条运行记录，请稍后再试。",
                )
            db.execute(
                "REPLACE INTO claims VALUES (?, ?, ?, ?)",
                (run.id, *this_process(), dumps(list(calls))),
            )

    def release(self, run: Run) -> None:
        with self.database.reading() as db:  # One statement is a transaction of its own.
            db.execute("DELETE FROM claims WHERE run = ?", (run.id,))

    def abandoned(self, run: Run) -> list[str] | None:
        """The calls in a claim whose process has died, or None if there is no such claim."""
        with self.database.reading() as db:
            row = db.execute(
                "SELECT pid, born, calls FROM claims WHERE run = ?", (run.id,)
            ).fetchone()
        if row is None or row[:2] == this_process() or lives_elsewhere(*row[:2]):
            return None
        return as_list(loads(row[2]))

    def _write(
        self, db: sqlite3.Connection, run: Run, steps: Collection[Step], cursor: str, keep: bool
    ) -> None:
        rows = [(run.id, step.id, VERSION, encode(step, run.steps)) for step in steps]
        words = [(run.id, _words(step)) for step in steps]
        size = sum(len(text.encode()) for *_, text in rows) + sum(len(t.encode()) for _, t in words)
        if not db.execute(
            "UPDATE runs SET cursor = ?, updated = ?, steps = steps + ?, size = size + ?, "
            "kept = kept OR ? WHERE id = ?",
            (cursor, time.time(), len(rows), size, keep, run.id),
        ).rowcount:
            raise _no_such_run(run.id)
        db.executemany("INSERT INTO steps (run, id, version, body) VALUES (?, ?, ?, ?)", rows)
        db.executemany("INSERT INTO words VALUES (?, lower(?))", words)

    def _change(self, statement: str, run_id: str, *values: str) -> None:
        with self.database.writing() as db:
            where = " WHERE id = ? AND owner = ?"
            if not db.execute(statement + where, (*values, run_id, self.owner)).rowcount:
                raise _no_such_run(run_id)


def _words(step: Step) -> str:
    """The text of a step that a search looks in."""
    if isinstance(step, Settings):
        return ""
    if isinstance(step, Failure):
        return f"{step.call.name if step.call else ''} {step.summary}"
    return " ".join([step.view.text, *map(str, step.view.calls)])


def _no_such_run(run_id: str) -> ToolstepError:
    return ToolstepError(
        f"There is no run {run_id}. It may have been deleted.",
        f"找不到运行记录 {run_id}，它可能已被删除。",
    )
