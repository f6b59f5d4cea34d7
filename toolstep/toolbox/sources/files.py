"""Loading a file of tools, again only when it or a neighbour that it imports has changed."""

import importlib
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toolstep.core import limits
from toolstep.core.text import Text, ToolstepError
from toolstep.toolbox.sources.declared import load_json
from toolstep.toolbox.tool import Catalog, Origin, Problem

Stamp = tuple[int, int, int] | None


@dataclass(frozen=True, slots=True)
class _Loaded:
    stamps: dict[str, Stamp]
    catalog: Catalog


_loaded: dict[tuple[str, Origin], _Loaded] = {}
_neighbours: set[str] = set()
"""The top-level modules that were imported from beside a file of tools."""
_loading = threading.RLock()


def stamp(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 - this runs for every file on every rerun
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def cached_file(path: str, origin: Origin) -> Catalog:
    """The tools of the file at an absolute path."""
    with _loading:
        known = _loaded.get((path, origin))
        if known is None or any(stamp(file) != was for file, was in known.stamps.items()):
            stamps = {path: stamp(path)}
            known = _loaded[path, origin] = _Loaded(stamps, _load(Path(path), origin, stamps))
        return known.catalog


def read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return limits.decode(file.read(limits.INPUT.size + 1), path.name)
    except OSError as error:
        raise ToolstepError(
            f"Cannot read the file: {error.strerror}.", f"无法读取文件：{error.strerror}。"
        ) from error


def _load(path: Path, origin: Origin, stamps: dict[str, Stamp]) -> Catalog:
    try:
        text = read_file(path)
    except ToolstepError as error:
        return Catalog(problems=(Problem(str(path), 0, error.text),))
    if path.suffix.lower() == ".json":
        return load_json(text, str(path))
    if path.suffix.lower() != ".py":
        fault = Text("A file of tools ends in .py or .json.", "工具文件应以 .py 或 .json 结尾。")
        return Catalog(problems=(Problem(str(path), 0, fault),))
    from toolstep.toolbox.loader import load_python

    beside = _imported_files(path)
    stamps |= {str(file): stamp(file) for file in beside}
    with _importing_from(path.parent, beside):
        return load_python(text, str(path), origin, path.parent)


def _imported_files(path: Path) -> set[Path]:
    """The neighbours that a file may import, directly or not. One too many does no harm."""
    found: set[Path] = set()
    pending = [path]
    while pending:
        file = pending.pop()
        text = file.read_text("utf-8", "replace") if file.is_file() else ""
        lines = re.findall(r"^\W*(?:import|from)\s.*", text, re.MULTILINE)
        for name in set(re.findall(r"\w+", " ".join(lines))) - {"toolstep", "import", "from"}:
            # A neighbour that is missing now is watched too, in case it is written next.
            files = {path.parent / f"{name}.py", *(path.parent / name).glob("**/*.py")}
            if name in sys.modules and name not in _neighbours:
                continue
            pending += files - found
            found |= files
    return found


@contextmanager
def _importing_from(folder: Path, beside: set[Path]) -> Iterator[None]:
    """Make neighbours importable afresh: another folder's, or an older one's, must not stay."""
    for name in list(sys.modules):
        top, dot, _ = name.partition(".")
        if top in _neighbours or (dot and top.startswith("toolstep_tools_")):
            del sys.modules[name]
    names = {file.relative_to(folder).parts[0] for file in beside if file.is_file()}
    _neighbours.update(name.removesuffix(".py") for name in names)
    importlib.invalidate_caches()
    # Cached bytecode hides an edit made within the same second.
    was, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.dont_write_bytecode = was
        sys.path.remove(str(folder))
        if names and str(folder) not in sys.path:
            sys.path.append(str(folder))  # A tool may import a neighbour only when it is called.
