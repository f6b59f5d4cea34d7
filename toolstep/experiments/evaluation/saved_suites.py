"""Named suites in SQLite, each with the tools that its cases were offered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection

from pydantic import TypeAdapter, ValidationError

from toolstep.core.json import dumps
from toolstep.core.redact import redact
from toolstep.core.setup import ToolSpec
from toolstep.core.text import ToolstepError
from toolstep.experiments.evaluation.case import Case
from toolstep.experiments.evaluation.plan import size_limit
from toolstep.store.database import Database

MIGRATIONS = [
    (
        """CREATE TABLE suites (
            owner TEXT NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (owner, name))""",
    ),
]


@dataclass(frozen=True, slots=True)
class SavedSuite:
    name: str
    cases: tuple[Case, ...] = ()
    tools: tuple[ToolSpec, ...] = ()


@dataclass(frozen=True, slots=True)
class SavedSuites:
    """One owner's suites."""

    database: Database
    owner: str = ""

    @staticmethod
    def at_home(owner: str = "") -> "SavedSuites":
        return SavedSuites(Database.at_home("suites.db", MIGRATIONS), owner)

    def names(self) -> list[str]:
        """Return the most recently changed first."""
        with self.database.reading() as db:
            query = "SELECT name FROM suites WHERE owner = ? ORDER BY rowid DESC"
            return [name for (name,) in db.execute(query, (self.owner,))]

    def load(self, name: str) -> SavedSuite:
        """Return the suite, which is empty if none has that name."""
        with self.database.reading() as db:
            query = "SELECT body FROM suites WHERE owner = ? AND name = ?"
            row = db.execute(query, (self.owner, name)).fetchone()
        try:
            return _SUITE.validate_json(row[0]) if row else SavedSuite(name)
        except ValidationError as error:
            raise ToolstepError(
                f"The saved suite {name} is damaged.", f"已保存的测试集 {name} 已损坏。"
            ) from error

    def add(self, name: str, case: Case, tools: Iterable[ToolSpec]) -> SavedSuite:
        """Add a case and its tools. They replace any with the same conversation or name."""
        with self.database.writing() as db:
            suite = self.load(name)
            others = (each for each in suite.cases if each.conversation != case.conversation)
            offered = {tool.name: tool for tool in (*suite.tools, *tools)}
            return self._save(db, SavedSuite(name, (*others, case), tuple(offered.values())))

    def edit(self, seen: SavedSuite, cases: Sequence[Case]) -> SavedSuite:
        """Replace the cases of `seen`, but keep the additions and removals made since."""
        with self.database.writing() as db:
            suite, known = self.load(seen.name), {*seen.cases, *cases}
            added = (case for case in suite.cases if case not in known)
            removed = set(seen.cases) - set(suite.cases)
            kept = (case for case in cases if case not in removed)
            return self._save(db, replace(suite, cases=(*kept, *added)))

    def delete(self, name: str) -> None:
        with self.database.writing() as db:
            db.execute("DELETE FROM suites WHERE owner = ? AND name = ?", (self.owner, name))

    def _save(self, db: Connection, suite: SavedSuite) -> SavedSuite:
        size_limit().check(body := dumps(redact(suite)))
        db.execute("REPLACE INTO suites VALUES (?, ?, ?)", (self.owner, suite.name, body))
        return self.load(suite.name)


_SUITE = TypeAdapter(SavedSuite)
