"""The worker process's side: the same loader and executor, answering over a pipe."""

import builtins
import importlib
import os
import pickle
import threading
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any, BinaryIO, NoReturn

from toolstep.core.findings import Finding
from toolstep.core.json import Json
from toolstep.toolbox.loader import run_python
from toolstep.toolbox.python.failures import failure_text
from toolstep.toolbox.python.restrictions import restricted
from toolstep.toolbox.styles.build import five_styles
from toolstep.toolbox.styles.compare import StyledTool
from toolstep.toolbox.tool import Catalog, Invocation, Outcome, Tool

_MOST_KEPT = 128
_loading = threading.RLock()
_loaded: dict[tuple[str, str], tuple[Catalog, ModuleType]] = {}


def _load(code: str, label: str, *, retry: bool = False) -> tuple[Catalog, ModuleType]:
    with _loading:
        known = _loaded.pop((code, label), None)
        if known is None or (retry and known[0].problems):
            importlib.invalidate_caches()  # A package may have been installed since.
            known = run_python(code, label, "pasted")
        _loaded[code, label] = known
        if len(_loaded) > _MOST_KEPT:
            del _loaded[next(iter(_loaded))]
        return known


def _tool(code: str, label: str, name: str) -> Tool:
    catalog = _load(code, label)[0]
    if name not in catalog.tools:  # It did in an earlier worker.
        reasons = " ".join(problem.text.en for problem in catalog.problems)
        raise RuntimeError(f"{name} no longer loads. {reasons}")
    return catalog.tools[name]


def describe(code: str, label: str) -> Catalog:
    """Return the catalog without its functions, which cannot leave this process."""
    catalog = _load(code, label, retry=True)[0]
    tools = {name: replace(tool, runner=None, traps=tuple) for name, tool in catalog.tools.items()}
    return replace(catalog, tools=tools)


def traps(code: str, label: str, name: str) -> list[Finding]:
    tool = _tool(code, label, name)
    with _loading, restricted(offline=True):
        return list(tool.traps())


def styles(code: str, label: str, variable: str, own: Json | None) -> list[StyledTool]:
    module = _load(code, label)[1]
    with _loading, restricted(offline=True):
        return five_styles(code, module, variable, own)


def call(code: str, label: str, name: str, invocation: Invocation) -> Outcome:
    runner = _tool(code, label, name).runner
    assert runner
    # The app's clock must run out first, since only the app can stop the code.
    return runner(invocation._replace(timeout=invocation.timeout + 30))


JOBS: dict[str, Callable[..., object]] = {
    job.__name__: job for job in (describe, traps, styles, call)
}


def _no_keyboard(prompt: object = "") -> NoReturn:
    raise EOFError("input() has no keyboard here. Take the value as a parameter")


def _take_the_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the standard streams for requests and replies, out of the pasted code's reach."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    vars(builtins)["input"] = _no_keyboard
    return requests, replies


def main() -> None:
    requests, replies = _take_the_pipes()
    sending = threading.Lock()

    def send(number: int, result: object) -> None:
        with sending:
            replies.write(pickle.dumps((number, result)))
            replies.flush()

    def answer(number: int, job: str, arguments: tuple[Any, ...]) -> None:
        try:
            send(number, JOBS[job](*arguments))
        except BaseException as error:
            send(number, failure_text(error))

    send(0, os.getpid())
    try:
        while True:
            threading.Thread(target=answer, args=pickle.load(requests), daemon=True).start()
    finally:
        os._exit(0)  # The app has gone. No thread of the pasted code may keep this alive.


if __name__ == "__main__":
    main()
