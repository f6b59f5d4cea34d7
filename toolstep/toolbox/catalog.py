"""Every tool that can be picked. Asking again costs only a look at each file's date."""

import os
from collections.abc import Sequence
from pathlib import Path

from toolstep.core.settings import APP_FOLDER
from toolstep.toolbox.saved import saved_tools
from toolstep.toolbox.sources.files import cached_file
from toolstep.toolbox.tool import Catalog, Problem, merged

__all__ = ["Catalog", "Problem", "load_catalog", "load_file"]

BUNDLED = APP_FOLDER / "tools"


def load_catalog(files: Sequence[Path] = (), *, saved: bool = True) -> Catalog:
    """Bundled tools, then the user's saved ones, then `files`. The later wins a shared name."""
    with os.scandir(BUNDLED) as entries:
        bundled = sorted(
            entry.path
            for entry in entries
            if entry.name.lower().endswith((".py", ".json")) and entry.name[0] not in "._"
        )
    catalogs = [cached_file(path, "bundled") for path in bundled]
    if saved:
        catalogs += (entry.catalog for entry in saved_tools())
    return merged([*catalogs, *map(load_file, files)])


def load_file(path: Path) -> Catalog:
    return cached_file(str(path.expanduser().absolute()), "file")
