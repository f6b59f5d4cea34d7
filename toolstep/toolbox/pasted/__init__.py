"""Pasted Python as tools. This process only holds their schemas; a worker runs the code."""

from dataclasses import replace
from functools import cache, lru_cache, partial

from toolstep.core import limits
from toolstep.core.findings import Finding
from toolstep.core.text import ToolstepError
from toolstep.core.wire import Json
from toolstep.toolbox.columns import Column
from toolstep.toolbox.pasted.worker import Worker
from toolstep.toolbox.tool import Catalog, Outcome, Problem, Tool

LOAD_TIMEOUT = 10.0

# Two, so that an endless loop tried in the lab does not stop a run's tool.
LAB = Worker()
SAVED = Worker()


@lru_cache(maxsize=64)
def load_pasted(code: str, label: str = "<code>", worker: Worker = LAB) -> Catalog:
    try:
        limits.PYTHON.check(code)
        catalog: Catalog = worker.ask("describe", code, label, timeout=LOAD_TIMEOUT)
    except ToolstepError as error:
        return Catalog(problems=(Problem(label, 0, error.text),))

    def run(name: str, arguments: Json, call_id: str, timeout: float) -> Outcome:
        outcome: Outcome = worker.ask(
            "call", code, label, name, arguments, call_id, timeout=timeout
        )
        return outcome

    def traps(name: str) -> list[Finding]:
        try:
            return list(worker.ask("traps", code, label, name, timeout=LOAD_TIMEOUT))
        except ToolstepError as error:
            return [Finding("check-stopped", "error", "", error.text)]

    def connected(tool: Tool) -> Tool:
        runner = None if tool.spec.manual else partial(run, tool.name)
        return replace(tool, runner=runner, traps=cache(partial(traps, tool.name)))

    return replace(catalog, tools={name: connected(tool) for name, tool in catalog.tools.items()})


@lru_cache(maxsize=64)
def style_columns(code: str, name: str) -> list[Column]:
    """The five styles of a tool in `code`, or of a function there whose definition raises."""
    tool = load_pasted(code).tools.get(name)
    variable, own = (tool.variable, tool.spec.schema) if tool else (name, None)
    return list(LAB.ask("styles", code, variable, own, timeout=LOAD_TIMEOUT))
