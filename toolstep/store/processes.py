"""Telling whether the process that claimed some work is still there to finish it."""

import os
from functools import cache

import psutil


@cache
def this_process() -> tuple[int, float]:
    """Its id and when it started, which tells it from a later process with the same id."""
    return os.getpid(), psutil.Process().create_time()


def lives_elsewhere(pid: int | None, born: float) -> bool:
    if pid is None or pid == os.getpid():
        return False
    try:
        process = psutil.Process(pid)
        # A start time is derived from the clock, and shifts a little when that is corrected.
        return process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - born) < 3
    except psutil.Error:
        return False
