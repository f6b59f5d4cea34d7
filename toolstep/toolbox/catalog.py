"""Every tool that can be picked. Asking again costs only a look at each file's date."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from toolstep.core.text import Language, Text, ToolstepError
from toolstep.core.variables import start_folder
from toolstep.toolbox.saved import Saved, saved_tools
from toolstep.toolbox.sources.bundled import bundled_catalogs
from toolstep.toolbox.sources.files import (
    file_load,
    find_module,
    is_module_name,
    read_file,
    read_source,
)
from toolstep.toolbox.tool import Catalog, Problem, merged


def load_catalog(
    files: Sequence[Path] = (), *, saved: bool = True, language: Language = "en"
) -> Catalog:
    """Bundled tools, then the user's saved ones, then `files`. The later wins a shared name."""
    catalogs = bundled_catalogs(language)
    own = saved_tools() if saved else []
    named = merged(map(load_file, files))
    catalog = merged([*catalogs, *(entry.catalog for entry in own), named])
    # Another tool of the same name must not pass for one that failed to load.
    failed = {problem.name for problem in named.problems} - named.tools.keys()
    tools = {name: tool for name, tool in catalog.tools.items() if name not in failed}
    return replace(catalog, tools=tools, problems=(*catalog.problems, *_hidden(own, catalog)))


def _hidden(entries: list[Saved], catalog: Catalog) -> Iterator[Problem]:
    """A problem for each saved entry with tools whose names went to other tools."""
    for entry in entries:
        own = entry.catalog.tools
        if names := ", ".join(name for name in own if catalog.tools[name] is not own[name]):
            text = Text(
                f"Saved but not in use: {names}. A newer entry or a --tools-file has that name.",
                f"已保存但未启用：{names}。较新的条目或 --tools-file 中有同名工具。",
            )
            yield Problem(str(entry.path), 0, text)


def load_file(path: Path) -> Catalog:
    """The tools that `FILE`, `MODULE`, `FILE:NAME` or `MODULE:NAME` names."""
    target, only = _locate(path)
    return file_load(target, "file", only).get()


def check_readable(path: Path) -> None:
    """Raise unless `path`, as `load_file` takes it, leads to a file. No code runs."""
    target = _locate(path)[0]
    try:
        file = find_module(target) if is_module_name(target) else Path(target)
        read = read_file if file.suffix.lower() == ".json" else read_source
        read(file)
    except ToolstepError as error:
        text = error.text
        raise ToolstepError(f"{path}: {text.en}", f"{path}：{text.zh}") from error


def _locate(path: Path) -> tuple[str, str]:
    """An absolute path or a module's name, and the name after the colon, if there is one."""
    target, colon, only = str(path).rpartition(":")
    if not (colon and only.isidentifier()):
        target, only = str(path), ""
    file = start_folder() / Path(target).expanduser()
    if is_module_name(target) and not file.is_file():
        return target, only
    return str(file / "__init__.py" if file.is_dir() else file), only
