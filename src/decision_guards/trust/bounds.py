"""Exact binomial bounds (Clopper and Pearson), for plain samples and for samples drawn at unequal rates."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple


class Rate(NamedTuple):
    """An estimate, which is None with no data, and its bounds."""

    value: float | None
    low: float
    high: float

    def complement(self) -> "Rate":
        return Rate(None if self.value is None else 1 - self.value, 1 - self.high, 1 - self.low)


class Stratum(NamedTuple):
    """Of ``size`` items, each was checked with probability ``share``. Of the ``checked``, ``hits`` had the trait."""

    share: float
    size: int
    checked: int
    hits: int


def check_share(name: str, value: float) -> None:
    """Raise ``ValueError`` unless the value lies strictly between 0 and 1."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 1e-6 <= value <= 1 - 1e-6:
        raise ValueError(f"The {name} must lie between 0 and 1, as 0.05 does for 5%. {value!r} does not.")


def at_most(hits: int, trials: int, chance: float) -> float:
    """The probability of so many hits or fewer."""
    if hits < 0 or hits >= trials:
        return float(hits >= 0)
    if not 0 < chance < 1:
        return float(chance <= 0)
    if hits > trials * chance:  # sum the far tail, whose terms shrink
        return 1 - at_most(trials - hits - 1, trials, 1 - chance)
    ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
    total = term = math.exp(ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance))
    while hits and term > total * 1e-17:
        term *= hits * (1 - chance) / ((trials - hits + 1) * chance)
        total, hits = total + term, hits - 1
    return total


def upper_bound(hits: int, trials: int, risk: float) -> float:
    """The true rate lies above this in at most a share ``risk`` of samples."""
    if hits >= trials:
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(44):
        middle = (low + high) / 2
        low, high = (middle, high) if at_most(hits, trials, middle) > risk else (low, middle)
    return high


def lower_bound(hits: int, trials: int, risk: float) -> float:
    """The true rate lies below this in at most a share ``risk`` of samples."""
    return 1 - upper_bound(trials - hits, trials, risk)


def interval(hits: int, trials: int, confidence: float = 0.95) -> Rate:
    """Two-sided."""
    risk = (1 - confidence) / 2
    return Rate(hits / trials if trials else None, lower_bound(hits, trials, risk), upper_bound(hits, trials, risk))


def trials_needed(rate: float, risk: float) -> int:
    """The fewest trials, all without a hit, that show a rate to be at most this."""
    return math.ceil(math.log(risk) / math.log1p(-rate))


def hits_allowed(trials: int, rate: float, risk: float) -> int:
    """The most hits that still show a rate to be at most this, or -1 if the trials are too few."""
    return bisect_left(range(trials + 1), True, key=lambda hits: at_most(hits, trials, rate) > risk) - 1


def weighted(strata: Iterable[Stratum], risk: float) -> Rate:
    """The rate with each checked item weighted by 1/share. Each bound is wrong with probability ``risk`` at most.

    Weights do not add evidence: one check that stands for 100 items is still one check. So each stratum gets an
    exact bound from its own checks, with an equal part of the risk, and these are averaged by the strata's sizes.
    """
    parts = [part for part in strata if part.size]
    weight, size = sum(part.checked / part.share for part in parts), sum(part.size for part in parts)
    if not weight:
        return Rate(None, 0.0, 1.0)
    value = sum(part.hits / part.share for part in parts) / weight
    low, high = (
        sum(part.size * bound(part.hits, part.checked, risk / len(parts)) for part in parts) / size
        for bound in (lower_bound, upper_bound)
    )
    return Rate(value, min(low, value), max(high, value))
