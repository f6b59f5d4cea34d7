"""The tools that the pages offer."""

import os
from pathlib import Path

from toolstep.core.settings import setting
from toolstep.toolbox.catalog import Catalog, load_catalog


def catalog() -> Catalog:
    """With the files that `toolstep ui --tools-file` named."""
    named = filter(None, setting("TOOLSTEP_TOOLS_FILES").split(os.pathsep))
    return load_catalog([Path(name) for name in named])
