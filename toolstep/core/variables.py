"""Reading variables from the environment, and from `.env` in the folder where toolstep started."""

import io
import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from dotenv import dotenv_values

from toolstep.core.limits import decode
from toolstep.core.text import Text, ToolstepError

_MISNAMED_FILES = (".env.txt", ".env.local", ".env.env", "env", "env.txt")
_ASSIGNMENT = re.compile(r"([A-Za-z][\w-]*)[\"'}\]\s]*[=＝:：,\s][\"'“\s]*[\w-]", re.ASCII)
_LONE_KEY = re.compile(r"\W*sk-[\w-]{20,}\W*")

logging.getLogger("dotenv").setLevel(logging.ERROR)  # `why_unset` names the lines that matter.

_starts: list[tuple[Path, Mapping[str, str]]] = []


@contextmanager
def pinned() -> Iterator[None]:
    """Keep reading the present folder and environment, whatever users' code does to them.

    Otherwise a tool's `os.chdir` or `load_dotenv` could choose the address that a key goes to.
    """
    _starts.append((Path.cwd(), dict(os.environ)))
    try:
        yield
    finally:
        _starts.pop()


def start_folder() -> Path:
    return _starts[-1][0] if _starts else Path.cwd()


def variable(name: str) -> str:
    """Return a variable from the environment or else from `.env`, or "" if neither has it."""
    environment = _starts[-1][1] if _starts else os.environ
    return environment.get(name, "").strip() or dotenv().get(name, "")


def dotenv() -> dict[str, str]:
    """Return the variables in `.env`, which is read again only once it has changed."""
    path = start_folder() / ".env"
    try:
        status = path.stat()
    except OSError:
        return {}
    return _read_dotenv((path, status.st_size, status.st_mtime_ns))


def why_unset(name: str, *, likeness: float = 0.87) -> Text | None:
    """Explain the mistake, if the user tried to set a variable and it did not take effect.

    A name counts as a misspelling if it is at least `likeness` alike, underscores aside.
    """
    for number, line in enumerate(_read(".env").splitlines(), 1):
        if name.endswith("_KEY") and _LONE_KEY.fullmatch(line):
            return Text(
                f"Line {number} of .env holds a key with no name. Write it as {name}=value.",
                f".env 第 {number} 行只有密钥，没有变量名。请写成 {name}=值。",
            )
        if written := _assigned(line, name, likeness):
            if written.upper() != name:
                return Text(
                    f"Line {number} of .env sets {written}, but the name is {name}.",
                    f".env 第 {number} 行设置的是 {written}，正确的名称是 {name}。",
                )
            return Text(
                f"Line {number} of .env does not set {name}. Write it once, as {name}=value.",
                f".env 第 {number} 行没能设置 {name}。请只写一次，格式为 {name}=值。",
            )
    for file in _MISNAMED_FILES:
        if any(_assigned(line, name, 1) for line in _read(file).splitlines()):
            return Text(
                f"{name} is in {file}, which is not read. Put it in a file named .env.",
                f"{name} 写在 {file} 中，而该文件不会被读取。请把它写进名为 .env 的文件。",
            )
    return None


def _assigned(line: str, name: str, likeness: float) -> str | None:
    """Return `name` as the line spells it, if the line assigns it in any shell's syntax."""
    for word in re.finditer(r"[\w-]+", line.partition("#")[0]):
        found = _ASSIGNMENT.match(line, word.start())
        if found and SequenceMatcher(None, _bare(found[1]), _bare(name)).ratio() >= likeness:
            return found[1]
    return None


def _bare(name: str) -> str:
    return re.sub("[_-]", "", re.sub("(TOKEN|SECRET)$", "KEY", name.upper()))


def _read(file: str) -> str:
    path = start_folder() / file
    try:
        return decode(path.read_bytes(), file) if path.is_file() else ""
    except OSError as error:
        raise ToolstepError(
            f"Cannot read {file}: {error.strerror}.", f"无法读取 {file}：{error.strerror}。"
        ) from error


@lru_cache(maxsize=1)
def _read_dotenv(_version: tuple[Path, int, int]) -> dict[str, str]:
    text = _read(".env")
    if "\0" in text:
        raise ToolstepError(
            "Part of .env is not UTF-8, as happens when PowerShell appends a line with >>. "
            "Type that line again in an editor, and save the file as UTF-8.",
            ".env 中有一部分不是 UTF-8 编码，用 PowerShell 的 >> 追加内容就会如此。"
            "请在编辑器中重新输入那一行，并保存为 UTF-8。",
        )
    values = dotenv_values(stream=io.StringIO(text, newline=None))
    return {name.upper(): (value or "").strip() for name, value in values.items()}
