"""Saved launches of users' apps, with their flows and holds. The proxy and the page meet here."""

import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import TypeAdapter

from toolstep.core.findings import Finding
from toolstep.core.json import Json, dumps, loads
from toolstep.core.redact import redact
from toolstep.core.steps import new_id
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import Api, ToolCall
from toolstep.store.database import Database
from toolstep.store.processes import lives_elsewhere, this_process

MOST_LAUNCHES = 200

Point = Literal["request", "reply"]
"""Before a request goes out, or before its reply reaches the app."""
Reason = Literal["tool", "error", "refusal"]
Injection = Literal["429", "500", "cut"]


@dataclass(frozen=True, slots=True)
class Breakpoints:
    tools: tuple[str, ...] = ()
    """Hold a reply that calls one of these."""
    errors: bool = True
    """Hold a request in which the doctor finds an error."""
    refusals: bool = True
    """Hold a response with an error status."""


@dataclass(frozen=True, slots=True)
class Launch:
    id: str
    started: float
    command: tuple[str, ...]
    """Empty for `toolstep proxy --pause`, which starts no app."""
    live: bool
    """Whether its toolstep process is still there to act on decisions."""
    stepping: bool
    """Whether everything is held, and not only what hits a breakpoint."""
    breakpoints: Breakpoints
    status: int | None
    """The app's exit status, once it has ended."""
    output: str
    """The end of what the app printed."""
    restart: int | None
    """While a restart is due, the number of the last flow to serve from the recording."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Hold:
    """A flow that waits for a decision. Draw it as the branch of `run` that ends at `tip`."""

    id: str = field(default_factory=new_id)
    launch: str
    run: str
    tip: str
    """The request's last message or, at a reply, the exchange or failure."""
    base: str
    """The step of the conversation's previous request, if it had one."""
    point: Point
    reasons: tuple[Reason, ...]
    """The breakpoints that it hit. With none, it is held because the launch is stepping."""
    api: Api
    url: str
    request: str
    """The body that goes or went upstream, with its secrets masked."""
    original: str
    """The body as the app sent it."""
    messages: int
    """How many `request` has."""
    notes: tuple[Text, ...]
    """Why the two bodies differ, and anything else that the user should know."""
    findings: tuple[Finding, ...]
    repair: tuple[Text, ...]
    """What the doctor's repair would change. Empty if there is no repair."""
    client_left: bool = False
    """The app has stopped waiting. If it sends the same request again, that joins this hold."""


@dataclass(frozen=True, slots=True)
class Decision:
    kind: Literal["go", "edit", "repair", "reply", "abandon"] | Injection
    request: Json = field(default_factory=dict)
    """For `edit`."""
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    """With `text`, for `reply`."""


@dataclass(frozen=True, slots=True)
class SavedFlow:
    number: int
    run: str
    step: str
    """The response that the app got. Empty if it got none."""


_BREAKPOINTS, _HOLD, _DECISION = TypeAdapter(Breakpoints), TypeAdapter(Hold), TypeAdapter(Decision)
_LAUNCH = "id, started, command, pid, born, stepping, breakpoints, status, output, restart"


@dataclass(frozen=True, slots=True)
class Launches:
    database: Database

    def create(self, command: list[str], stepping: bool, breakpoints: Breakpoints) -> str:
        """Save a launch that this process serves, and return its id. The oldest are forgotten."""
        launch, shown = new_id(), dumps(redact(command))
        self._change(
            f"INSERT INTO launches ({_LAUNCH}) VALUES (?, ?, ?, ?, ?, ?, ?, NULL, '', NULL)",
            *(launch, time.time(), shown, *this_process(), stepping, dumps(breakpoints)),
        )
        for old in self.all()[MOST_LAUNCHES:]:
            if not old.live:
                self._change("DELETE FROM launches WHERE id = ?", old.id)
        return launch

    def all(self) -> list[Launch]:
        return list(map(_launch, self._rows(f"SELECT {_LAUNCH} FROM launches ORDER BY rowid DESC")))

    def get(self, launch: str) -> Launch:
        for row in self._rows(f"SELECT {_LAUNCH} FROM launches WHERE id = ?", launch):
            return _launch(row)
        raise ToolstepError(f"There is no launch {launch}.", f"找不到启动记录 {launch}。")

    def update(self, launch: str, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._change(f"UPDATE launches SET {assignments} WHERE id = ?", *columns.values(), launch)

    def begin_again(self, launch: str) -> None:
        """Forget the flows, but not their runs, and hold the next request that goes out."""
        self._change("DELETE FROM flows WHERE launch = ?", launch)
        self.update(launch, stepping=True, status=None, output="", restart=None)

    def add_flow(self, launch: str, run: str) -> int:
        query = "INSERT INTO flows (launch, run) VALUES (?, ?)"
        with self.database.writing() as db:
            return db.execute(query, (launch, run)).lastrowid or 0

    def answer_flow(self, number: int, step: str) -> None:
        self._change("UPDATE flows SET step = ? WHERE number = ?", step, number)

    def flows(self, launch: str) -> list[SavedFlow]:
        query = "SELECT number, run, step FROM flows WHERE launch = ? ORDER BY number"
        return [SavedFlow(*row) for row in self._rows(query, launch)]

    def hold(self, hold: Hold) -> bool:
        """Save a hold, unless it hit no breakpoint and the launch has stopped stepping."""
        return self._change(
            """INSERT INTO holds (id, launch, run, at_breakpoint, body)
            SELECT ?, id, ?, ?, ? FROM launches WHERE id = ? AND (stepping OR ?)""",
            *(hold.id, hold.run, bool(hold.reasons), dumps(hold), hold.launch, bool(hold.reasons)),
        )

    def holds(self, launch: str) -> list[Hold]:
        """Those that wait for a decision, oldest first."""
        query = "SELECT body, client_left FROM holds WHERE launch = ? AND decision IS NULL"
        rows = self._rows(f"{query} ORDER BY rowid", launch)
        return [replace(_HOLD.validate_json(body), client_left=bool(left)) for body, left in rows]

    def mark_client(self, hold: str, left: bool) -> None:
        self._change("UPDATE holds SET client_left = ? WHERE id = ?", left, hold)

    def decide(self, hold: Hold, decision: Decision, stepping: bool) -> bool:
        """Save the first decision on a hold. Ending the stepping frees the holds that it caused."""
        settle = "UPDATE holds SET decision = ? WHERE decision IS NULL AND "
        with self.database.writing() as db:
            if not db.execute(settle + "id = ?", (dumps(decision), hold.id)).rowcount:
                return False
            db.execute("UPDATE launches SET stepping = ? WHERE id = ?", (stepping, hold.launch))
            if not stepping:
                others = "launch = ? AND NOT at_breakpoint"
                db.execute(settle + others, (dumps(Decision("go")), hold.launch))
        return True

    def decision(self, hold: str) -> Decision | None:
        """None while it waits. A hold whose run was deleted is abandoned."""
        for (text,) in self._rows("SELECT decision FROM holds WHERE id = ?", hold):
            return _DECISION.validate_json(text) if text else None
        return Decision("abandon")

    def close(self, hold: str) -> None:
        """Forget a hold once it has been acted on or abandoned."""
        self._change("DELETE FROM holds WHERE id = ?", hold)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self.database.reading() as db:
            return db.execute(query, values).fetchall()

    def _change(self, statement: str, *values: object) -> bool:
        with self.database.writing() as db:
            return db.execute(statement, values).rowcount > 0


def _launch(row: Any) -> Launch:
    launch, started, command, pid, born, stepping, breakpoints, *ending = row
    live = (pid, born) == this_process() or lives_elsewhere(pid, born)
    chosen = _BREAKPOINTS.validate_json(breakpoints)
    return Launch(launch, started, tuple(loads(command)), live, bool(stepping), chosen, *ending)
