"""Repeating a load only when its outcome could have changed, since a load has effects."""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from toolstep.core.text import ToolstepError
from toolstep.toolbox.tool import Catalog

Stamp = tuple[int, int, int] | None
Stamps = dict[str, Stamp]

_retries = 0


def stamp(path: str | Path) -> Stamp:
    """Return a value that changes when the file is edited, replaced or deleted."""
    try:
        status = os.stat(path)  # noqa: PTH116 - this runs for every file on every rerun
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def any_changed(stamps: Stamps) -> bool:
    return any(stamp(file) != was for file, was in stamps.items())


def retry_failed_loads() -> None:
    global _retries
    _retries += 1


class CachedLoad:
    """A load of `file`. It is given a dict, to which it adds the stamp of each file that it reads.

    It is repeated after an edit to one of those. If it failed, it is also repeated once a package
    has been installed, and after `retry_failed_loads`.
    """

    def __init__(self, file: str, load: Callable[[Stamps], Catalog]) -> None:
        self._file, self._load = file, load
        self._lock = threading.Lock()
        self._catalog: Catalog | None = None
        self._stamps: Stamps = {}
        self._retries = 0

    def get(self) -> Catalog:
        with self._lock:
            if (
                self._catalog is None
                or any_changed(self._stamps)
                or (self._catalog.problems and self._retries != _retries)
            ):
                self._catalog, self._stamps, self._retries = None, {}, _retries
                try:
                    self._catalog = self._load(self._stamps)
                except ToolstepError as error:
                    self._catalog = Catalog.failed(self._file, error.text)
                if self._catalog.problems:  # An install changes one of these folders.
                    self._stamps |= {folder: stamp(folder) for folder in sys.path}
            return self._catalog
