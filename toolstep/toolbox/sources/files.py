"""Finding, reading and loading the file or module that the user named."""

import re
import sys
from functools import cache, partial
from importlib.machinery import PathFinder
from importlib.util import decode_source, find_spec
from pathlib import Path

from toolstep.core import limits
from toolstep.core.text import ToolstepError
from toolstep.core.variables import start_folder
from toolstep.toolbox.sources.cache import CachedLoad, Stamps, stamp
from toolstep.toolbox.sources.declared import load_json
from toolstep.toolbox.tool import Catalog, Origin


@cache
def file_load(target: str, origin: Origin, only: str) -> CachedLoad:
    """The load of an absolute path or a named module, or of just its global `only`."""
    return CachedLoad(target, partial(_load, target, origin, only))


def _load(target: str, origin: Origin, only: str, stamps: Stamps) -> Catalog:
    stamps[target], suffix = stamp(target), Path(target).suffix.lower()
    if suffix == ".json" and not only:
        return load_json(read_file(Path(target)), target)
    if suffix == ".py" or is_module_name(target):
        from toolstep.toolbox.sources.modules import load_module  # It imports LangChain.

        return load_module(target, origin, only, stamps)
    raise ToolstepError("A file of tools ends in .py or .json.", "工具文件应以 .py 或 .json 结尾。")


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.INPUT.size + 1)
    except OSError as error:
        raise ToolstepError(
            f"Cannot read the file: {error.strerror}.", f"无法读取文件：{error.strerror}。"
        ) from error
    limits.INPUT.check(data)
    return data


def read_file(path: Path) -> str:
    return limits.decode(_read_bytes(path), path.name)


def read_source(path: Path) -> str:
    """A Python file's text, in the encoding that it declares."""
    try:
        return decode_source(_read_bytes(path))
    except (SyntaxError, UnicodeDecodeError) as error:
        raise ToolstepError(
            "The file is not UTF-8. Save it as UTF-8, or declare its encoding: # coding: gbk.",
            "该文件不是 UTF-8 编码。请另存为 UTF-8，或声明它的编码，例如 # coding: gbk。",
        ) from error


def is_module_name(target: str) -> bool:
    return bool(re.fullmatch(r"(?!\d)\w+(\.\w+)*(?<!\.py)(?<!\.json)", target, re.IGNORECASE))


def find_module(name: str) -> Path:
    """The source file of a module, found without running its packages."""
    top, *inner = name.split(".")
    spec = PathFinder.find_spec(top, [str(start_folder())])
    if not (spec and spec.origin) and top not in sys.modules:
        spec = find_spec(top) or spec
    elif not spec:
        spec = sys.modules[top].__spec__
    for part in inner:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
    if spec and spec.origin and spec.origin.endswith(".py"):
        return Path(spec.origin)
    raise ToolstepError(
        "There is no such file, and no Python module of that name here or installed.",
        "没有这个文件，当前目录和已安装的包中也没有这个 Python 模块。",
    )
