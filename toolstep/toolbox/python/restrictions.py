"""Interrupting a load that runs too long, or that calls a model or waits for input after all."""

import asyncio
import ctypes
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from types import FrameType
from typing import Any

_MODEL_CLIENTS = re.compile(
    r"(langchain_core\.language_models|openai|anthropic|litellm|ollama|dashscope|google\.genai)\b"
)
_offline: ContextVar[bool | None] = ContextVar("offline", default=None)
"""None while nothing is loading."""
_refusals: ContextVar[list["NotWhileLoading"]] = ContextVar("refusals")


class RanTooLong(BaseException):
    """Not an Exception, so that a loop's own `except Exception` does not swallow it."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise RanTooLong in this thread after `seconds`, at its next line of Python."""
    # A signal would reach only the main thread, and an abandoned thread would spin for ever.
    thread, error = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(RanTooLong)
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, [thread, error])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class NotWhileLoading(BaseException):
    """Not an Exception, so that a client library neither retries nor swallows it."""


@contextmanager
def restricted(*, offline: bool) -> Iterator[None]:
    """Refuse `input()` and model calls in this block, and if `offline` any use of the network."""
    token = _offline.set(offline)
    try:
        yield
    finally:
        _offline.reset(token)


@contextmanager
def failing_if_refused() -> Iterator[None]:
    """Raise the refusal of a model call in this block, even if the code caught it.

    LangChain's async calls do catch it, and then fail with an unrelated error.
    """
    token = _refusals.set(refusals := list[NotWhileLoading]())
    try:
        yield
    finally:
        _refusals.reset(token)
        if refusals:
            raise refusals[0]


def _check(event: str, _: tuple[object, ...]) -> None:
    if event == "builtins.input" and _offline.get() is not None:
        raise NotWhileLoading("code may not wait for input while it loads")
    if event in {"socket.connect", "socket.getaddrinfo"} and _offline.get() is not None:
        if _offline.get():
            raise NotWhileLoading("pasted code may not use the network while it loads")
        if any(_MODEL_CLIENTS.match(frame.f_globals.get("__name__", "")) for frame in _callers()):
            refusal = NotWhileLoading("code may not call a model while it loads")
            _refusals.get([]).append(refusal)
            raise refusal


def _callers() -> Iterator[FrameType]:
    """The frames on this stack, and those of waiting tasks, since async code connects in a task."""
    yield from (frame for frame, _ in traceback.walk_stack(None))
    with suppress(RuntimeError):  # No event loop is running.
        for task in asyncio.all_tasks():
            awaited: Any = task.get_coro()
            while frame := getattr(awaited, "cr_frame", None):
                yield frame
                awaited = awaited.cr_await


sys.addaudithook(_check)
