"""The tools that the pages offer."""

from pathlib import Path

import streamlit as st

from toolstep.core.variables import variable
from toolstep.toolbox.catalog import load_catalog
from toolstep.toolbox.sources.cache import retry_failed_loads
from toolstep.toolbox.tool import Catalog
from toolstep.ui.i18n import language, t


def catalog() -> Catalog:
    """With the files that `toolstep ui --tools-file` named."""
    named = variable("TOOLSTEP_TOOLS_FILES").splitlines()
    return load_catalog([Path(name) for name in named], language=language())


def load_again_button(key: str) -> None:
    """For a load that failed on something outside the code, such as a server that was down."""
    st.button(t("Load again", "重新加载"), key=f"{key}-load-again", on_click=retry_failed_loads)
