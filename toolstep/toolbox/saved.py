"""The user's own tools, one file for each paste or server, in the data folder.

A file is never rewritten. An edit is saved under a new number, and only then is the old file
deleted, so a stale click or a second tab cannot act on an entry that the user has not seen.
"""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from toolstep.core import limits
from toolstep.core.config import check_address, home, shared_host
from toolstep.core.json import Json, as_list, as_object, as_text, dumps, loads
from toolstep.core.redact import redact
from toolstep.core.text import Text, ToolstepError
from toolstep.toolbox.sources.cache import Stamp, stamp
from toolstep.toolbox.sources.declared import load_json
from toolstep.toolbox.sources.files import read_file
from toolstep.toolbox.sources.mcp_values import Values, parse_values, without_typed
from toolstep.toolbox.tool import Catalog, Origin

if TYPE_CHECKING:
    from toolstep.toolbox.sources.mcp_server import Server

_ORIGINS: dict[str, Origin] = {".py": "pasted", ".json": "json", ".mcp": "mcp"}


@dataclass(frozen=True, slots=True)
class Saved:
    """One entry: a paste of Python or JSON, or an MCP server."""

    path: Path
    text: str
    """The file's content."""
    catalog: Catalog = field(compare=False)
    server: "Server | None" = field(default=None, compare=False)

    @property
    def origin(self) -> Origin:
        return _ORIGINS[self.path.suffix]


@dataclass(frozen=True, slots=True)
class NewEntry:
    """An entry that has been checked but not yet written."""

    suffix: str
    text: str
    names: tuple[str, ...]
    edit_of: Saved | None = None
    values: Values = field(default_factory=dict, repr=False)
    """A server's variables or headers, with the typed ones that `text` leaves out."""

    def supersedes(self, old: Saved) -> bool:
        """Whether it is an edit of `old` that keeps all its tools, and so may replace it."""
        # An entry that did not load whole may hold tools whose names are unknown.
        whole = not old.catalog.problems
        return old == self.edit_of and whole and old.catalog.tools.keys() <= set(self.names)


class SaveConflict(ToolstepError):
    """Nothing was saved, because the user must first choose to replace or keep `entries`."""

    def __init__(self, new: NewEntry, entries: list[Saved]) -> None:
        others = {name for old in entries if old != new.edit_of for name in old.catalog.tools}
        taken = [name for name in new.names if name in others]
        reasons = []
        if taken:
            names = ", ".join(taken)
            reasons.append(Text(f"Already saved: {names}.", f"已保存过同名工具：{names}。"))
        if new.edit_of in entries:
            lost = ", ".join(name for name in new.edit_of.catalog.tools if name not in new.names)
            reasons.append(
                Text(f"Your edit drops {lost}.", f"这次修改去掉了 {lost}。")
                if lost
                else Text("The entry that you edited has errors.", "你编辑的条目原本有错误。")
            )
        reason = sum(reasons[1:], reasons[0])
        super().__init__(reason.en, reason.zh)
        self.new, self.entries = new, entries


_loaded: dict[Path, tuple[Stamp, Saved]] = {}
_lock = threading.RLock()


def saved_tools() -> list[Saved]:
    """Return the entries, oldest first. A shared server has none."""
    if shared_host():
        return []
    with _lock:
        paths = [path for path in (home() / "tools").glob("*") if path.suffix in _ORIGINS]
        stamps = {path: stamp(path) for path in paths}
        for path, (was, entry) in list(_loaded.items()):
            # Python that failed may load now, and `load_pasted` knows when to try it again.
            if stamps.get(path) != was or (entry.origin == "pasted" and entry.catalog.problems):
                del _loaded[path]
                if entry.server:
                    entry.server.close()
        for path in stamps.keys() - _loaded.keys():
            _loaded[path] = stamps[path], _load(path)
        return [_loaded[path][1] for path in sorted(paths, key=lambda p: (_number(p), p))]


def add_python(code: str, edit_of: Saved | None = None) -> Saved:
    from toolstep.toolbox.pasted import load_pasted

    _refuse_if_shared()
    limits.PYTHON.check(code)
    code = _storable(code)
    return save(NewEntry(".py", code, _names(load_pasted(code)), edit_of))


def add_json(text: str) -> Saved:
    """Save only the tools, since a whole request also holds a conversation."""
    limits.INPUT.check(text)
    catalog = load_json(text, "JSON")
    if catalog.problems:
        raise ToolstepError.of(catalog.problems[0].text)
    text = _storable(dumps([tool.spec.schema for tool in catalog.tools.values()], indent=2))
    return save(NewEntry(".json", text, _names(load_json(text, "JSON"))))


def add_mcp(target: str, lines: str = "") -> Saved:
    """Save the server's list of tools, so that it need not run until one is called.

    `lines` holds a command's environment variables, or a URL's headers.
    """
    from toolstep.toolbox.sources.mcp_server import Server, is_url

    _refuse_if_shared()
    target, folder, values = target.strip(), str(Path.cwd()), parse_values(lines)
    if is_url(target):
        check_address(target)
    if not target or redact(target) != target:
        raise ToolstepError(
            "Type the server's command or URL, with no key in it: it will be saved. "
            "Give a key as a variable or a header.",
            "请输入服务器的启动命令或 URL。它会被保存，因此不能包含密钥。"
            "密钥请通过环境变量或请求头提供。",
        )
    earlier = None
    for old in saved_tools():
        if old.server and (old.server.target, old.server.folder) == (target, folder):
            old.server.disconnect()  # Adding it again is how an edited server is restarted.
            earlier = old
    with closing(Server(target, folder, values)) as server:
        schemas = server.list_tools()
    record: Json = {"target": target, "folder": folder, "tools": schemas}
    if values:
        record["values"] = without_typed(values)
    names = _names(server.catalog(schemas))
    return save(NewEntry(".mcp", _storable(dumps(record)), names, earlier, values))


def save(new: NewEntry, replace: Collection[Saved] = (), keep: Collection[Saved] = ()) -> Saved:
    """Write `new`, and delete the entries in `replace`. Saving the same again changes nothing.

    Raises SaveConflict if it would hide or drop a tool of an entry in neither `replace` nor `keep`.
    """
    with _changing():
        entries = saved_tools()
        twin = next((e for e in entries if (e.path.suffix, e.text) == (new.suffix, new.text)), None)
        # An identical entry already hides the older ones, so only newer ones can conflict.
        rivals = entries[entries.index(twin) + 1 :] if twin else entries
        affected = [old for old in rivals if old.catalog.tools.keys() & new.names]
        if new.edit_of in entries and new.edit_of not in [twin, *affected]:
            affected.append(new.edit_of)
        conflicts = [old for old in affected if not new.supersedes(old)]
        if any(old not in replace and old not in keep for old in conflicts):
            raise SaveConflict(new, conflicts)
        path = _next_path(new.suffix)
        if twin is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".draft")
            draft.touch(mode=0o600)
            draft.write_bytes(new.text.encode("utf-8"))
            draft.replace(path)
        elif affected:
            twin.path.rename(path)
        else:
            path = twin.path
        for old in affected:
            if old not in keep:
                old.path.unlink()
        entry = next(entry for entry in saved_tools() if entry.path == path)
        if entry.server:
            entry.server.values = new.values
        return entry


def prefer(entry: Saved) -> None:
    """Make it the newest entry, so that its tools win the names that others share."""
    with _changing():
        if entry in saved_tools():
            path = entry.path.rename(_next_path(entry.path.suffix))
            # Loading it again would lose a server's state and its typed values.
            _loaded[path] = _loaded.pop(entry.path)[0], replace(entry, path=path)


def remove(entry: Saved) -> None:
    """Delete the entry, if it is still there, and stop its server."""
    with _changing():
        if entry in saved_tools():
            entry.path.unlink()


@contextmanager
def _changing() -> Iterator[None]:
    """Change the folder, one thread at a time. Then stop the servers of entries that are gone."""
    _refuse_if_shared()
    with _lock:
        try:
            yield
        except OSError as error:
            raise ToolstepError(
                f"Cannot change {home() / 'tools'}: {error.strerror}.",
                f"无法修改 {home() / 'tools'}：{error.strerror}。",
            ) from error
        saved_tools()


def _refuse_if_shared() -> None:
    if shared_host():
        raise ToolstepError(
            "A shared server takes no tools from visitors.", "共享模式下不能添加或删除工具。"
        )


def _storable(text: str) -> str:
    """The text as it will be read back from its file."""
    return limits.decode(redact(text).encode("utf-8", "replace"), "tools")


def _names(catalog: Catalog) -> tuple[str, ...]:
    """The names of its tools. Raises the reason if it has none."""
    if not catalog.tools:
        none = Text("There is no tool in it.", "其中没有找到工具。")
        reason = catalog.problems[0].text if catalog.problems else none
        raise ToolstepError.of(reason)
    return tuple(catalog.tools)


def _number(path: Path) -> int:
    return int(path.stem) if path.stem.isdecimal() else 0


def _next_path(suffix: str) -> Path:
    # Windows' clock ticks every 16 ms, so the time alone could name an older file.
    number = max([time.time_ns(), *map(_number, _loaded)]) + 1
    return home() / "tools" / f"{number}{suffix}"


def _load(path: Path) -> Saved:
    try:
        text = read_file(path)
        if path.suffix == ".json":
            return Saved(path, text, load_json(text, str(path)))
        if path.suffix == ".py":
            from toolstep.toolbox.pasted import SAVED, load_pasted

            return Saved(path, text, load_pasted(text, str(path), SAVED))
        from toolstep.toolbox.sources.mcp_server import Server

        record = as_object(loads(text))
        values = {name: as_text(v) or None for name, v in as_object(record.get("values")).items()}
        server = Server(as_text(record.get("target")), as_text(record.get("folder")), values)
        schemas = [as_object(schema) for schema in as_list(record.get("tools"))]
        return Saved(path, text, server.catalog(schemas), server)
    except ToolstepError as error:
        return Saved(path, "", Catalog.failed(str(path), error.text))
