"""A SQLite file that threads and processes share, with a format version and plain errors."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_random

from toolstep.core.config import home
from toolstep.core.text import ToolstepError

_PATIENCE = 15
"""Seconds to wait for another process's lock."""
_OWN_FILES = ("runs.db*", "evaluations.db*", "proxy-*.db*", "tools/[0-9]*")
"""What earlier releases left readable to everyone. The folder may hold other people's files too."""

_opened: dict[Path, "Database"] = {}
_opening = threading.Lock()


class Database:
    """One connection. Entry N of `migrations` holds the SQL that makes format N + 1."""

    def __init__(self, path: Path | None, migrations: Sequence[Sequence[str]]) -> None:
        """With no path, the data lives in memory."""
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            if path:
                _make_private(path)
            self._connection = sqlite3.connect(
                path or ":memory:", timeout=_PATIENCE, isolation_level=None, check_same_thread=False
            )
        self._migrate(migrations)

    @staticmethod
    def at_home(name: str, migrations: Sequence[Sequence[str]]) -> "Database":
        """Return the connection to a file in the data folder. The whole process shares it."""
        path = home() / name
        with _opening:
            if path not in _opened:
                _opened[path] = Database(path, migrations)
            return _opened[path]

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction: all of it is saved, or none."""
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def revision(self) -> tuple[int, int]:
        """A value that changes whenever this or another process writes. Cheap enough to poll."""
        with self.reading() as connection:
            return connection.execute("PRAGMA data_version").fetchone()[0], connection.total_changes

    def _migrate(self, migrations: Sequence[Sequence[str]]) -> None:
        with self.reading() as connection:
            version = _version(connection)
            if version > len(migrations):
                raise ToolstepError(
                    f"{self.path} was written by a newer toolstep (format {version}) and is "
                    "untouched. Upgrade toolstep, or set TOOLSTEP_HOME to another folder.",
                    f"{self.path} 由更新版本的 toolstep 写入（格式 {version}），未作任何改动。"
                    "请升级 toolstep，或把 TOOLSTEP_HOME 设为其他目录。",
                )
            _configure(connection)
        if version < len(migrations):
            with self.writing() as connection:
                # Another process may have migrated since we looked.
                for migration in migrations[_version(connection) :]:
                    for statement in migration:
                        connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {len(migrations)}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(
                ("SQLITE_CORRUPT", "SQLITE_NOTADB")
            ):
                raise ToolstepError(
                    f"{self.path} is damaged ({error}) and was left as it is. Move it away, or "
                    "set TOOLSTEP_HOME to another folder.",
                    f"{self.path} 已损坏（{error}），文件未作改动。"
                    "请把它移走，或把 TOOLSTEP_HOME 设为其他目录。",
                ) from error
            raise ToolstepError(
                f"Cannot use {self.path}: {error}. What was saved before is intact. Check that "
                "the disk has room and that the folder is writable.",
                f"无法读写 {self.path}：{error}。此前保存的内容完好，请检查磁盘空间和目录权限。",
            ) from error


def _make_private(path: Path) -> None:
    """Create the file if needed. Let only the owner read it, and toolstep's files beside it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():  # Closing a file that SQLite has open would drop its locks.
        path.touch(mode=0o600)
    for pattern in (f"{path.name}*", *_OWN_FILES):
        for file in filter(Path.is_file, path.parent.glob(pattern)):
            with suppress(OSError):  # It belongs to someone else.
                file.chmod(0o600)


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


# Switching a new file to WAL ignores the busy timeout, and two processes may start together.
@retry(
    retry=retry_if_exception_message("database is locked"),
    wait=wait_random(0, 0.05),
    stop=stop_after_delay(_PATIENCE),
    reraise=True,
)
def _configure(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")  # Survives a killed process.
    connection.execute("PRAGMA foreign_keys = ON")
