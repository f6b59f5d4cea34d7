"""The tools in `tools/`. They are written once, in English, and `zh.toml` translates them."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import get_args

from toolstep.core.config import APP_FOLDER
from toolstep.core.json import Json
from toolstep.core.text import Language, ToolstepError
from toolstep.toolbox.sources.cache import CachedLoad, Stamps, stamp
from toolstep.toolbox.sources.files import file_load, read_source
from toolstep.toolbox.tool import Catalog, Tool, merged

BUNDLED = APP_FOLDER / "tools"


def bundled_tools(names: Iterable[str], language: Language) -> list[Tool]:
    """Return these bundled tools, even where the user has tools of the same names."""
    known = merged(bundled_catalogs(language)).tools
    try:
        return [known[name] for name in names]
    except KeyError as missing:
        raise ToolstepError(
            f"This experiment needs the tool {missing}. Put it back in {BUNDLED}.",
            f"这个实验需要工具 {missing}，请把它放回 {BUNDLED}。",
        ) from missing


def bundled_catalogs(language: Language) -> list[Catalog]:
    with os.scandir(BUNDLED) as entries:
        paths = sorted(
            entry.path
            for entry in entries
            if entry.name.lower().endswith((".py", ".json")) and entry.name[0] not in "._"
        )
    return [_load_of(path, language).get() for path in paths]


def translations(tool: Tool) -> list[Tool]:
    """Return a bundled tool in every language, English first. Any other tool has none."""
    if tool.origin != "bundled":
        return []
    catalogs = (merged(bundled_catalogs(language)) for language in get_args(Language))
    return [catalog.tools[tool.name] for catalog in catalogs if tool.name in catalog.tools]


@cache
def _load_of(path: str, language: Language) -> CachedLoad:
    if Path(path).name in _chinese()["files"]:
        return CachedLoad(path, partial(_load_shipped, path, language))
    return file_load(path, "bundled", "")  # The user put it there, so it is never reworded.


def _load_shipped(path: str, language: Language, stamps: Stamps) -> Catalog:
    from toolstep.toolbox.loader import load_python  # It imports LangChain.

    stamps[path] = stamp(path)
    source = read_source(Path(path))
    if language == "zh":
        source, path = translated(source, chinese_phrases()), f"{path} (zh)"
    catalog = load_python(source, path, "bundled")
    tools = {name: replace(tool, language=language) for name, tool in catalog.tools.items()}
    return replace(catalog, tools=tools)


def translated(source: str, phrases: Mapping[str, str]) -> str:
    """Replace each phrase in `source`. Where two start at the same place, the longer wins."""
    pattern = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    return re.sub(pattern, lambda found: phrases[found[0]], source) if phrases else source


@cache
def _chinese() -> Json:
    return tomllib.loads(Path(BUNDLED, "zh.toml").read_text("utf-8"))


@cache
def chinese_phrases() -> dict[str, str]:
    table = _chinese()
    names = {f'"{english}"': f'"{chinese}"' for english, chinese in table["names"].items()}
    return {**table["phrases"], **names, **{chinese: english for english, chinese in names.items()}}
