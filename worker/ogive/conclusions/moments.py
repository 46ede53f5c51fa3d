"""Means and their errors. In plain Python, since a group is a handful of wells."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from ogive.schemas.plates import Statistic


class Moments(NamedTuple):
    n: int
    mean: float
    sd: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        n = len(values)
        mean = sum(values) / n if n else math.nan
        return cls(n, mean, math.dist(values, [mean] * n) / math.sqrt(n - 1) if n > 1 else math.nan)

    @property
    def stderr(self) -> float:
        return self.sd / math.sqrt(self.n)


def statistic(values: Sequence[float]) -> Statistic:
    n, mean, sd = Moments.of(values)
    return Statistic(
        n=n, mean=mean if math.isfinite(mean) else None, sd=sd if math.isfinite(sd) else None
    )


def welch(terms: Sequence[tuple[float, Moments]]) -> tuple[float, float]:
    """The standard error of a weighted sum of means, and Satterthwaite's degrees of freedom."""
    errors = [(weight * each.stderr, each.n - 1) for weight, each in terms]
    total = math.hypot(*(error for error, _ in errors))
    if not 0 < total < math.inf:
        return math.nan, math.nan
    return total, 1 / sum((error / total) ** 4 / degrees for error, degrees in errors)
