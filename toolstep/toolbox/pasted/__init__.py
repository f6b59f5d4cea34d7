"""Pasted Python as tools. This process only holds their schemas; a worker runs the code."""

from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from toolstep.core import limits
from toolstep.core.findings import Finding
from toolstep.core.text import ToolstepError
from toolstep.toolbox.pasted.worker import Worker
from toolstep.toolbox.sources.cache import CachedLoad
from toolstep.toolbox.styles.compare import StyledTool
from toolstep.toolbox.tool import Catalog, Invocation, Tool

LOAD_TIMEOUT = 10.0
_LAB_LABEL = "<code>"

# Two, so that an endless loop tried in the lab does not stop a run's tool.
LAB = Worker()
SAVED = Worker()


def load_pasted(code: str, label: str = _LAB_LABEL, worker: Worker = LAB) -> Catalog:
    """Return the tools in `code`. It is loaded once, or again if a failure may have been cured."""
    return _cached(code, label, worker).get()


@lru_cache(maxsize=64)
def _cached(code: str, label: str, worker: Worker) -> CachedLoad:
    return CachedLoad(label, lambda _: _load(code, label, worker))


def _load(code: str, label: str, worker: Worker) -> Catalog:
    limits.PYTHON.check(code)
    catalog: Catalog = worker.ask("describe", code, label, timeout=LOAD_TIMEOUT)

    def call(name: str, invocation: Invocation) -> Any:
        return worker.ask("call", code, label, name, invocation, timeout=invocation.timeout)

    def traps(name: str) -> list[Finding]:
        try:
            return list(worker.ask("traps", code, label, name, timeout=LOAD_TIMEOUT))
        except ToolstepError as error:
            return [Finding("check-stopped", "error", "", error.text)]

    def connected(tool: Tool) -> Tool:
        runner = None if tool.spec.manual else partial(call, tool.name)
        return replace(tool, runner=runner, traps=cache(partial(traps, tool.name)))

    return replace(catalog, tools={name: connected(tool) for name, tool in catalog.tools.items()})


def style_columns(code: str, name: str) -> list[StyledTool]:
    """The five styles of a tool in `code`, or of a function there whose definition raises."""
    return _styles(code, name, load_pasted(code).tools.get(name))


@lru_cache(maxsize=64)
def _styles(code: str, name: str, tool: Tool | None) -> list[StyledTool]:
    variable, own = (tool.variable, tool.spec.schema) if tool else (name, None)
    return list(LAB.ask("styles", code, _LAB_LABEL, variable, own, timeout=LOAD_TIMEOUT))
