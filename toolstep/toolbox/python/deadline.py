"""Interrupting Python code that runs too long in this process."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager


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
