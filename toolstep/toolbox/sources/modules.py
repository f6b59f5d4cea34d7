"""Importing a user's file or module with Python's own machinery, inside its package."""

import ast
import importlib
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

from toolstep.core.variables import start_folder
from toolstep.toolbox.loader import parse, private_name, unreadable
from toolstep.toolbox.python.execution import Execution
from toolstep.toolbox.python.failures import failure_text
from toolstep.toolbox.python.finder import Finder
from toolstep.toolbox.python.home_thread import HomeThread
from toolstep.toolbox.python.restrictions import restricted
from toolstep.toolbox.python.script import Script
from toolstep.toolbox.sources.cache import Stamps, any_changed, stamp
from toolstep.toolbox.sources.files import find_module, read_source
from toolstep.toolbox.tool import Catalog, Origin


@dataclass
class _Project:
    """The code under one import root. Its files share their modules, as they would in Python."""

    home: HomeThread = field(default_factory=HomeThread)
    stamps: Stamps = field(default_factory=dict)
    executions: dict[Path, Execution] = field(default_factory=dict)
    modules: set[str] = field(default_factory=set)


_projects: dict[Path, _Project] = {}
_importing = threading.Lock()


def load_module(target: str, origin: Origin, only: str, stamps: Stamps) -> Catalog:
    """The tools at an absolute path or in a named module. Adds the files read to `stamps`."""
    importlib.invalidate_caches()
    file = Path(target) if Path(target).is_absolute() else find_module(target)
    stamps[str(file)] = stamp(file)
    try:
        script = parse(read_source(file), str(file))
    except (SyntaxError, ValueError, RecursionError) as error:
        return unreadable(str(file), error)
    parts = _name_parts(file, script) if Path(target).is_absolute() else target.split(".")
    with _importing:
        importer = _Importer(file, parts, script)
        catalog = importer.project.home.run(partial(importer.load, origin, only))
        if catalog.problems:
            importer.project.executions.pop(file, None)
            sys.modules.pop(importer.name, None)
        stamps |= importer.project.stamps
    return catalog


class _Stopped(BaseException):
    """Keeps a package that imports the file from carrying on past the file's failure."""


class _Importer(MetaPathFinder, Loader):
    """An import hook that runs the file through `Execution`, and records the files it imports."""

    def __init__(self, file: Path, parts: list[str], script: Script) -> None:
        """`parts` make up the file's dotted name."""
        self.file, self.script = file, script
        self.root = file.parents[len(parts) - (file.stem != "__init__")]
        self.project, self.folder = _project_at(self.root), self.root / parts[0]
        _drop_namesakes(self.root)
        self.top = parts[0] if _is_free(parts[0], self.root) else private_name(str(self.folder))
        self.name = ".".join([self.top, *parts[1:]])

    def load(self, origin: Origin, only: str) -> Catalog:
        """Import the file unless the project has done so, and return its tools."""
        with restricted(offline=False):
            try:
                execution = self.project.executions.get(self.file) or self._import()
            except BaseException as error:  # It is outside the file, such as in its package.
                frames = traceback.extract_tb(error.__traceback__)
                own = [(f.filename, f.lineno) for f in frames if f.filename in self.project.stamps]
                file, line = own[-1] if own else (str(self.file), 0)
                return Catalog.failed(file, failure_text(error), line or 0)
            return Finder(execution, origin, self.project.home).catalog(only)

    def _import(self) -> Execution:
        with _as_the_program(self), suppress(_Stopped):
            module = importlib.import_module(self.name)
            if self.file not in self.project.executions:  # Other code has imported it, whole.
                self.project.stamps.setdefault(str(self.file), stamp(self.file))
                self.project.executions[self.file] = Execution(self.script, module, str(self.file))
        return self.project.executions[self.file]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == self.name:
            folders = [str(self.file.parent)] if self.file.stem == "__init__" else None
            spec = spec_from_file_location(
                name, self.file, loader=self, submodule_search_locations=folders
            )
        elif name == self.top and (self.folder / "__init__.py").is_file():
            spec = spec_from_file_location(name, self.folder / "__init__.py")
        elif name == self.top:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [str(self.folder)]
        else:
            self._note(PathFinder.find_spec(name, path))
            return None
        self._note(spec)
        return spec

    def _note(self, spec: ModuleSpec | None) -> None:
        place = spec and (spec.origin or next(iter(spec.submodule_search_locations or []), None))
        if spec and place and _is_users(Path(place), spec.name):
            self.project.modules.add(spec.name)
            if spec.origin:
                self.project.stamps[place] = stamp(place)

    def exec_module(self, module: ModuleType) -> None:
        execution = Execution(self.script, module, str(self.file))
        execution.run()
        self.project.executions[self.file] = execution
        if execution.stopped and self.name != self.top:
            raise _Stopped


def _name_parts(file: Path, script: Script) -> list[str]:
    """A file's dotted name. A package needs no `__init__.py` if a relative import reaches it."""
    levels = max(
        (node.level for node in script.nodes if isinstance(node, ast.ImportFrom)), default=0
    )
    parts = [] if file.stem == "__init__" else [file.stem]
    for depth, folder in enumerate(file.parents[:-1]):
        if depth >= levels and not (folder / "__init__.py").is_file():
            break
        parts.insert(0, folder.name)
    return [*parts[:1], *(part.replace(".", "_") for part in parts[1:])]


def _is_users(place: Path, module: str) -> bool:
    """Whether a module is the user's own code, which may be edited, and not an installed one."""
    installed = {"site-packages", "dist-packages"} & set(place.parts)
    top = module.partition(".")[0]
    return not installed and top != "toolstep" and top not in sys.stdlib_module_names


def _is_free(name: str, root: Path) -> bool:
    """Whether a top-level module under `root` can have its own name without hiding another."""
    if "." in name or name in sys.stdlib_module_names:
        return False
    if module := sys.modules.get(name):
        places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
        return any(Path(place).parent == root for place in places)
    return True


def _project_at(root: Path) -> _Project:
    """The project at `root`, started afresh if one of its files was edited."""
    old = _projects.get(root)
    if old is None or any_changed(old.stamps):
        for name in old.modules if old else ():
            sys.modules.pop(name, None)
        _projects[root] = _Project()
    return _projects[root]


def _drop_namesakes(root: Path) -> None:
    """Forget other projects' modules that have the name of one under `root`."""
    for other, project in _projects.items():
        for name in list(project.modules) if other != root else ():
            top = root / name.partition(".")[0]
            if top.is_dir() or top.with_suffix(".py").is_file():
                project.modules.remove(name)
                sys.modules.pop(name, None)


@contextmanager
def _as_the_program(importer: _Importer) -> Iterator[None]:
    """Give the file the import path and the arguments that Python would give it."""
    file = importer.file
    folders = [importer.root, file.parent]
    folders += [start_folder()] if file.is_relative_to(start_folder()) else []
    first, *others = dict.fromkeys(map(str, folders))
    others = [folder for folder in others if folder not in sys.path]
    sys.path[:] = [first, *sys.path, *others]
    sys.meta_path.insert(0, importer)
    # Cached bytecode would hide an edit made within the same second.
    before = sys.argv, sys.dont_write_bytecode
    sys.argv, sys.dont_write_bytecode = [str(file)], True
    try:
        yield
    finally:
        sys.argv, sys.dont_write_bytecode = before
        sys.meta_path.remove(importer)
        for folder in [first, *others]:
            with suppress(ValueError):  # The code may have removed it.
                sys.path.remove(folder)
        if first not in sys.path:
            sys.path.append(first)  # A tool may import a neighbour only when it is called.
