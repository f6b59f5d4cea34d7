"""Timing rivals fairly, and printing one line per comparison."""

import time
from collections.abc import Callable
from statistics import median


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def race(*rivals: Callable[[], object], rounds: int) -> list[float]:
    """Each rival's median milliseconds. They take turns, so that drift hits all alike."""
    timings = [[milliseconds(rival) for rival in rivals] for _ in range(rounds)]
    return [median(column) for column in zip(*timings, strict=True)]


def report(
    what: str, ours: float, baseline: float, against: str, *, at_most: float, unit: str = "ms"
) -> None:
    """Print our figure beside the baseline's, and whether their ratio meets the target."""
    ratio = ours / baseline
    verdict = "met" if ratio <= at_most else "MISSED"
    print(
        f"{what}: {ours:,.2f} {unit} | {against}: {baseline:,.2f} {unit} | "
        f"{ratio:.2f}x, target {at_most:.2f}x or less: {verdict}",
        flush=True,
    )
