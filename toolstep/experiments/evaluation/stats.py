"""Statistics for trials that come in clusters: those of one question tend to agree."""

from collections.abc import Collection, Iterable
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(0.975)


class Tally(NamedTuple):
    hits: int
    total: int

    @property
    def rate(self) -> float | None:
        return self.hits / self.total if self.total else None

    def __str__(self) -> str:
        return f"{self.hits}/{self.total}"


def pooled(tallies: Collection[Tally]) -> Tally:
    return Tally(sum(each.hits for each in tallies), sum(each.total for each in tallies))


def interval(questions: Collection[Tally]) -> tuple[float, float]:
    """Wilson's 95% interval for the pooled rate, on the effective number of trials."""
    hits, total = pooled(questions)
    rate, size = hits / total, _effective_size(questions)
    centre = rate + _Z**2 / (2 * size)
    spread = _Z * sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2))
    low, high = ((centre + side * spread) / (1 + _Z**2 / size) for side in (-1, 1))
    return low if hits else 0.0, high if hits < total else 1.0


def _effective_size(questions: Collection[Tally]) -> float:
    """How many independent trials would be as precise: from one per question up to all of them."""
    hits, total = pooled(questions)
    rate, count = hits / total, len(questions)
    fewest = total**2 / sum(question.total**2 for question in questions)
    if count == 1 or hits in (0, total):  # Nothing shows how far repeats agree: assume fully.
        return fewest
    squares = sum((question.hits - rate * question.total) ** 2 for question in questions)
    variance = count / (count - 1) * squares / total**2
    return min(max(rate * (1 - rate) / variance, fewest), total) if variance else total


def sign_test(better: int, worse: int) -> float:
    """The exact two-sided p-value of this split, if better and worse are equally likely."""
    moved = better + worse
    tail = ways = 1
    for count in range(min(better, worse)):  # `math.comb` for each term would take minutes.
        ways = ways * (moved - count) // (count + 1)
        tail += ways
    return min(2 * tail / (1 << moved), 1.0)


def stratified_test(pairs: Iterable[tuple[Tally, Tally]]) -> float:
    """The two-sided p-value of the Cochran-Mantel-Haenszel test, with a continuity correction."""
    excess = variance = 0.0
    for before, after in pairs:
        hits, total = pooled([before, after])
        excess += after.hits - after.total * hits / total
        variance += before.total * after.total * hits * (total - hits) / total**2 / (total - 1)
    return 2 * _NORMAL.cdf(-max(abs(excess) - 0.5, 0) / sqrt(variance)) if variance else 1.0
