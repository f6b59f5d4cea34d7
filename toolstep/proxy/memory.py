"""Texts remembered by a message's fingerprint, in a file of bounded size."""

import secrets
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from toolstep.core.text import Text, ToolstepError
from toolstep.proxy.fingerprints import Digests, Fingerprint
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
    # Earlier entries have none of these. They match as far as their own digests allow.
    (
        "ALTER TABLE entries ADD anchor BLOB",
        "ALTER TABLE entries ADD prompts BLOB",
        "ALTER TABLE entries ADD depth INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE entries ADD model TEXT",
        "ALTER TABLE entries ADD reply INTEGER",
        "CREATE INDEX entries_by_anchor ON entries (anchor)",
    ),
]

_FORGET_OLDEST = "DELETE FROM entries WHERE number = (SELECT min(number) FROM entries)"
_REVISION = """SELECT coalesce((SELECT min(number) FROM entries), 0),
    coalesce((SELECT max(number) FROM entries), 0)"""
_BATCH = 300
_CROWD = 128
"""The most entries that a lookup reads. An id that so many share identifies nothing."""
_ALIKE = 0.75
"""The share of its recent messages that a request must have in common with one it continues."""


Revision = tuple[int, int] | None
"""The numbers of the oldest and the newest entry, if they are known."""


class _Entry(NamedTuple):
    text: str | None
    loose: bytes
    prompts: bytes | None
    history: bytes
    depth: int
    model: str | None
    reply: int | None
    """A number that the choices of one reply share."""


_COLUMNS = ", ".join(_Entry._fields)


class Memory:
    """Never raises: if the file cannot be written, texts stay in RAM until the proxy stops."""

    def __init__(
        self, path: Path | None, warn: Callable[[Text], None], most_bytes: int = MOST_BYTES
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

    def remember(self, texts: Sequence[tuple[Fingerprint, str | None]], model: str = "") -> None:
        """Save what one reply gave. None records that a message had no text."""
        try:
            self._insert(self._databases[-1], texts, model)
        except ToolstepError as error:
            self._fall_back(error)
            self._insert(self._spare, texts, model)

    def known(self, messages: dict[int, Digests]) -> set[int]:
        """The keys of the messages that may have an entry, in a few queries for a whole history."""
        rows, found = [(n, *digests) for n, digests in messages.items()], set[int]()
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            query = f"""WITH asked(n, e, l, a) AS (VALUES {",".join(["(?,?,?,?)"] * len(batch))})
                SELECT n FROM asked WHERE EXISTS (SELECT 1 FROM entries WHERE anchor = a)
                    OR EXISTS (SELECT 1 FROM entries WHERE exact = e)
                    OR EXISTS (SELECT 1 FROM entries WHERE loose = l)"""
            found |= {n for (n,) in self._rows(query, [key for row in batch for key in row])}
        return found

    def changed_since(self, revision: Revision) -> tuple[Revision, set[bytes] | None]:
        """The present revision, and the digests of the entries that are new since the given one.

        None in their place means that anything may have changed.
        """
        rows = self._rows(_REVISION, ())
        if len(self._databases) != 1 or not rows:
            return None, None
        now = rows[0]
        if not revision or revision[0] != now[0] or not 0 <= now[1] - revision[1] <= _BATCH:
            return now, None
        added = self._rows(
            "SELECT exact, loose, anchor FROM entries WHERE number > ?", revision[1:]
        )
        return now, {digest for row in added for digest in row}

    def recall(self, message: Fingerprint, model: str, *, same_history: bool = False) -> str | None:
        """The text that was saved for this very message, or None if there is any doubt."""
        same = "exact = ? AND coalesce(model, ?) = ?"
        keys = (message.exact, model, model)
        entries = (
            _newest_reply(self._select(f"{same} AND loose = ?", *keys, message.loose))
            or ([] if same_history else self._in_changed_history(message, model))
            or _newest_reply(self._select(same, *keys))
        )
        texts = {entry.text for entry in entries}
        return texts.pop() if len(texts) == 1 else None

    def nearest(self, message: Fingerprint) -> list[str]:
        """The texts saved for this message in the conversations most like this one, newest first.

        It matches more loosely than `recall`, so it must not choose what goes to a model.
        """
        entries = (
            self._select("loose = ? AND exact = ?", message.loose, message.exact)
            or self._select("exact = ?", message.exact)
            or _most_alike(message, self._anchored(message))
        )
        return [entry.text for entry in entries if entry.text]

    def _in_changed_history(self, message: Fingerprint, model: str) -> list[_Entry]:
        """Match by a random id alone, or by a short id if messages have only been left out."""
        if message.has_random_id:
            entries = self._anchored(message)
            return [entry for entry in entries if entry.loose == message.loose] or entries
        entries = self._select("loose = ?", message.loose) if message.has_ids else []
        return [
            entry
            for entry in entries
            if len(entries) < _CROWD
            and (entry.model, entry.prompts) == (model, message.prompts)
            and message.is_trimmed_from(entry.history, entry.depth)
        ]

    def _anchored(self, message: Fingerprint) -> list[_Entry]:
        """The entries with this anchor. Those of format 1 have none, and match by `loose`."""
        entries = self._select("anchor = ?", message.anchor)
        return entries or self._select("loose = ?", message.loose)

    def _select(self, where: str, *keys: object) -> list[_Entry]:
        query = f"SELECT {_COLUMNS} FROM entries WHERE {where} ORDER BY number DESC LIMIT {_CROWD}"
        return list(map(_Entry._make, self._rows(query, keys)))

    def _rows(self, query: str, keys: Sequence[object]) -> list[Any]:
        rows = []
        for database in self._databases:
            with suppress(ToolstepError), database.reading() as db:  # The next write reports it.
                rows += db.execute(query, keys).fetchall()
        return rows

    def _insert(
        self, database: Database, texts: Iterable[tuple[Fingerprint, str | None]], model: str
    ) -> None:
        shared = {"model": model, "reply": secrets.randbits(63)}
        with database.writing() as db:
            db.executemany(
                """INSERT INTO entries
                    (exact, loose, anchor, prompts, history, depth, model, reply, text) VALUES
                    (:exact, :loose, :anchor, :prompts, :history, :depth, :model, :reply, :text)""",
                (message._asdict() | shared | {"text": text} for message, text in texts),
            )
            if _size(db) > self._most_bytes:
                # Free a twentieth, since any forgetting makes `changed_since` give None.
                while _size(db) > 0.95 * self._most_bytes and db.execute(_FORGET_OLDEST).rowcount:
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


def _newest_reply(entries: list[_Entry]) -> list[_Entry]:
    """The newest entry, and any other choices of its reply."""
    return entries[:1] + [each for each in entries[1:] if each.reply == (entries[0].reply or -1)]


def _most_alike(message: Fingerprint, entries: list[_Entry]) -> list[_Entry]:
    shares = [message.share_in(entry.history) for entry in entries]
    best = max([*shares, 0 if message.has_random_id else _ALIKE])
    return [entry for entry, share in zip(entries, shares, strict=True) if share == best]


def _size(db: sqlite3.Connection) -> int:
    pages, free, page_size = (
        db.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * page_size)
