"""Trying again with exponential backoff, where another attempt can help."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime

from toolstep.core.steps import Failure, Step
from toolstep.engine.job import Job

_LONGEST_WAIT = 60
"""Seconds. A provider that asks for more gets no automatic retry."""

_PASSING = {
    "rate_limited",
    "server_error",
    "timeout",
    "no_connection",
    "broken_reply",
    "tool_failed",
}


def with_retries(attempt: Callable[[bool], Step], retries: int, job: Job) -> None:
    """Save every attempt as a step. `attempt` is told whether it is the last one."""
    backoff = 0.5
    while not job.cancel.is_set():
        step = attempt(retries == 0)
        if not (retries and isinstance(step, Failure) and _may_pass(step)):
            job.save(step)
            return
        wait = max(backoff + random.uniform(0, 0.1), _retry_after(step))
        job.save(replace(step, retry_in=wait))
        job.cancel.wait(wait)
        retries, backoff = retries - 1, min(2 * backoff, _LONGEST_WAIT)


def _may_pass(failure: Failure) -> bool:
    too_long = _retry_after(failure) > _LONGEST_WAIT
    return failure.cause in _PASSING and not too_long


def _retry_after(failure: Failure) -> float:
    """The seconds that the provider asked us to wait, or 0."""
    headers = failure.capture.headers if failure.capture else {}
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0
