"""Texts remembered by their place in a conversation, in a file of bounded size."""

import secrets
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolstep.core.text import Text, ToolstepError
from toolstep.proxy.places import Place
from toolstep.store.database import Database

MOST_BYTES = 50 * 2**20
MIGRATIONS = [
    (
        "CREATE TABLE salt (value BLOB NOT NULL)",
        "INSERT INTO salt VALUES (randomblob(32))",
        """CREATE TABLE entries (
            number INTEGER PRIMARY KEY, exact BLOB NOT NULL, loose BLOB NOT NULL,
            history BLOB NOT NULL, text TEXT)""",
        "CREATE INDEX entries_by_exact ON entries (exact)",
        "CREATE INDEX entries_by_loose ON entries (loose, exact)",
    ),
]

_FORGET_OLDEST = "DELETE FROM entries WHERE number = (SELECT min(number) FROM entries)"
_BATCH = 500
_CROWD = 128
"""With this many candidates, ids tell no conversation from another."""


class Memory:
    """It never raises. What the file cannot take is kept in RAM, until the proxy stops."""

    def __init__(
        self, path: Path, warn: Callable[[Text], None], most_bytes: int = MOST_BYTES
    ) -> None:
        self._warn, self._most_bytes = warn, most_bytes
        self._databases: list[Database] = []
        self._spare = Database(None, MIGRATIONS)
        self.salt = secrets.token_bytes(32)
        try:
            file = Database(path, MIGRATIONS)
            with file.reading() as db:
                db.execute("PRAGMA busy_timeout = 100")  # A request is waiting.
                (self.salt,) = db.execute("SELECT value FROM salt").fetchone()
            self._databases.append(file)
        except ToolstepError as error:
            self._fall_back(error)

    def remember(self, place: Place, text: str | None) -> None:
        """None records that there was no text, so that a lookalike's is not taken for it."""
        try:
            self._insert(self._databases[-1], place, text)
        except ToolstepError as error:
            self._fall_back(error)
            self._insert(self._spare, place, text)

    def recall(self, place: Place, most: int = 1) -> list[str | None]:
        """The texts of the best matches, newest first. In doubt, there is none."""
        same = (place.loose, place.exact)
        rows = (
            self._select("loose = ? AND exact = ?", same, most)
            or self._rewritten(place)
            or self._select("exact = ?", (place.exact,), most)
        )
        return [row[0] for row in rows]

    def familiar(self, places: dict[int, Place]) -> dict[int, Place]:
        """Those worth a `recall`. One query rules out a long history that was never seen."""
        known = set()
        for column in ("exact", "loose"):
            keys = [getattr(place, column) for place in places.values()]
            for start in range(0, len(keys), _BATCH):
                batch = keys[start : start + _BATCH]
                query = f"""WITH asked(key) AS (VALUES {",".join(["(?)"] * len(batch))})
                    SELECT key FROM asked
                    WHERE EXISTS (SELECT 1 FROM entries WHERE {column} = key)"""
                known |= {key for (key,) in self._rows(query, batch)}
        return {n: place for n, place in places.items() if {place.exact, place.loose} & known}

    def _rewritten(self, place: Place) -> list[Any]:
        """After a new system prompt or a trimmed history, the ids must single one text out."""
        if not place.has_ids:
            return []
        rows = self._select("loose = ?", (place.loose,), _CROWD, "text, history")
        fitting = {(text,) for text, history in rows if place.is_within(history)}
        return list(fitting) if len(fitting) == 1 and len(rows) < _CROWD else []

    def _select(
        self, where: str, keys: tuple[bytes, ...], most: int, columns: str = "text"
    ) -> list[Any]:
        query = f"SELECT {columns} FROM entries WHERE {where} ORDER BY number DESC LIMIT {most}"
        return self._rows(query, keys)

    def _rows(self, query: str, keys: Sequence[bytes]) -> list[Any]:
        rows = []
        for database in self._databases:
            with suppress(ToolstepError), database.reading() as db:  # The next write reports it.
                rows += db.execute(query, keys).fetchall()
        return rows

    def _insert(self, database: Database, place: Place, text: str | None) -> None:
        with database.writing() as db:
            db.execute(
                "INSERT INTO entries (exact, loose, history, text) VALUES (?, ?, ?, ?)",
                (place.exact, place.loose, place.history, text),
            )
            while _size(db) > self._most_bytes and db.execute(_FORGET_OLDEST).rowcount:
                pass

    def _fall_back(self, error: ToolstepError) -> None:
        if self._spare not in self._databases:
            self._databases.insert(0, self._spare)
            self._warn(
                error.text
                + Text(
                    "What the proxy cannot save there, it remembers only until it stops.",
                    "无法写入的内容只保留在内存中，代理停止后即丢失。",
                )
            )


def _size(db: sqlite3.Connection) -> int:
    pages, free, page_size = (
        db.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * page_size)
