"""The worker process's side: the same loader and executor, answering over a pipe."""

import builtins
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any, BinaryIO, NoReturn

from toolstep.core.findings import Finding
from toolstep.core.wire import Json
from toolstep.toolbox.columns import Column
from toolstep.toolbox.execute import attempt
from toolstep.toolbox.loader import load_python
from toolstep.toolbox.python.failures import failure_text
from toolstep.toolbox.python.invoke import LocalRunner
from toolstep.toolbox.styles import five_styles
from toolstep.toolbox.tool import Catalog, Outcome

_defining = threading.Lock()
_here = threading.local()


class NetworkBlocked(BaseException):
    """Not an Exception, so that a client library neither retries nor swallows it."""


def _block_network(event: str, _: tuple[Any, ...]) -> None:
    if event in {"socket.connect", "socket.getaddrinfo"} and getattr(_here, "offline", False):
        raise NetworkBlocked("pasted code may not use the network while it loads")


@contextmanager
def _offline() -> Iterator[None]:
    """Whatever reading the script missed, an edit must never reach a paid service."""
    with _defining:
        _here.offline = True
        try:
            yield
        finally:
            _here.offline = False


@lru_cache(maxsize=128)
def _cached(code: str, label: str) -> Catalog:
    return load_python(code, label, "pasted")


def _loaded(code: str, label: str) -> Catalog:
    with _offline():
        return _cached(code, label)


def describe(code: str, label: str) -> Catalog:
    catalog = _loaded(code, label)
    tools = {name: replace(t, runner=None, traps=tuple) for name, t in catalog.tools.items()}
    return replace(catalog, tools=tools)


def traps(code: str, label: str, name: str) -> list[Finding]:
    tool = _loaded(code, label).tools[name]
    with _offline():
        return list(tool.traps())


def styles(code: str, variable: str, own: Json | None) -> list[Column]:
    with _offline():
        return five_styles(code, variable, own)


def call(code: str, label: str, name: str, arguments: Json, call_id: str) -> Outcome:
    runner = _loaded(code, label).tools[name].runner
    assert isinstance(runner, LocalRunner)
    return attempt(lambda: runner.run(arguments, call_id))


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
    sys.addaudithook(_block_network)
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
