"""A sample as counts of its different values, on a scale where the support runs from 0 to 1."""

import math
from bisect import bisect
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import bdtr, betaincinv

from ogive.models.scurve.rules import spacing
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.scaling import GRID
from ogive.operations.distribution.schemas import PROBABILITIES, DistributionOptions

LEAST_DISTINCT = 3
# The middle half of a sample must fill this much of its support, or rounding would blur it.
LEAST_SPREAD = 1e-7
# Beyond these the densities, or the distances between values, are not 64-bit numbers.
LEAST_SPAN, GREATEST_SPAN = 1e-305, 1e307
# Kolmogorov's test rejects a CDF at p = 0.05 if it is this far from the ECDF, times 1 / √size...
KOLMOGOROV = 1.36
HARMLESS_DISTANCE = 0.01  # ...which in a huge sample is a difference that nobody could see


class UnusableSampleError(Exception):
    """Its arguments are the code and the message of a series' error."""


@dataclass(frozen=True)
class Tally:
    """The user's value is origin + span · scaled value."""

    values: Floats  # sorted
    counts: Integers
    support: tuple[float, float]  # in the user's units

    @property
    def origin(self) -> float:
        return self.support[0]

    @property
    def span(self) -> float:
        return self.support[1] - self.support[0]

    def unscaled(self, x: Floats) -> Floats:
        """For x within the support, whose ends are met exactly."""
        return np.where(x == 1, self.support[1], self.origin + self.span * x)

    @cached_property
    def ranks(self) -> Integers:
        """How many values are at or below each."""
        return self.counts.cumsum()

    @cached_property
    def size(self) -> int:
        return int(self.ranks[-1])

    @cached_property
    def gap(self) -> float:
        return spacing(self.values)

    @cached_property
    def bandwidth(self) -> float:
        """Silverman's rule of thumb."""
        sample = self.values.repeat(self.counts)
        spread = min(float(sample.std(ddof=1)), _middle_half(sample) / 1.34)
        return 0.9 * spread * math.pow(self.size, -0.2)

    @property
    def chance_distance(self) -> float:
        """How far the true CDF may well be from the ECDF."""
        return max(KOLMOGOROV / math.sqrt(self.size), HARMLESS_DISTANCE)

    @cached_property
    def _rounding(self) -> float:
        """How far a value may be from the one that was measured. Ties betray rounding."""
        return self.gap / 2 if self.size > self.values.size else 0.0

    def cdf_band(self, x: Floats, level: float) -> tuple[Floats, Floats]:
        """Clopper and Pearson's interval for the share of the population at or below each x."""
        below = np.append(0, self.ranks)
        surely = below[np.searchsorted(self.values + self._rounding, x, side="right")]
        perhaps = below[np.searchsorted(self.values - self._rounding, x, side="right")]
        return self._least_share(surely, level), 1 - self._least_share(self.size - perhaps, level)

    def _least_share(self, count: Integers, level: float) -> Floats:
        return np.where(count > 0, betaincinv(count, self.size - count + 1, (1 - level) / 2), 0.0)

    def quantile_band(self, level: float) -> tuple[Floats, Floats]:
        """The order statistics that enclose each reported quantile; NaN where there is none."""
        low, high = _enclosing_ranks(self.size, level)
        ordered = np.concatenate([[np.nan], self.values.repeat(self.counts), [np.nan]])
        ends = ordered[low] - self._rounding, ordered[high] + self._rounding
        return ends[0].clip(min=0), ends[1]


def tally(sample: Floats, options: DistributionOptions) -> Tally:
    """From the values that are present."""
    if np.isinf(sample).any():
        message = "The sample holds an infinite value; mark it as missing instead."
        raise UnusableSampleError("not_finite", message)
    sample = np.sort(sample)
    _require_distinct(np.unique(sample).size)
    least, greatest = float(sample[0]), float(sample[-1])
    extent = _checked_span(greatest - least)
    # Rounded as curves are, which also merges values that differ only by floating-point error.
    rounded = np.rint((sample - least) / extent / GRID) * GRID
    values, counts = np.unique(rounded, return_counts=True)

    margin = 0.0 if options.raw else max(1 / math.sqrt(sample.size), spacing(values))
    lower, upper = options.support or (None, None)
    # Times, counts and sizes are never negative, and so their distributions must not be.
    if lower is None and 0 <= least < margin * extent:
        lower = 0.0
    below = margin if lower is None else (least - lower) / extent
    above = margin if upper is None else (upper - greatest) / extent
    if below < 0 or above < 0:
        message = f"The sample runs from {least} to {greatest}, beyond the support; widen that."
        raise UnusableSampleError("outside_support", message)
    support = (
        least - margin * extent if lower is None else lower,
        greatest + margin * extent if upper is None else upper,
    )
    _checked_span(support[1] - support[0])
    width = below + 1 + above
    spread = _middle_half(sample) or _middle_half(np.unique(sample))
    if spread / extent / width < LEAST_SPREAD:
        message = (
            f"The middle half of the sample fills under {LEAST_SPREAD:.0e} of its support. "
            "Is a value mistyped? If not, send logarithms."
        )
        raise UnusableSampleError("lopsided_sample", message)
    _require_distinct(values.size)
    return Tally((below + values) / width, counts, support)


def _require_distinct(count: int) -> None:
    if count < LEAST_DISTINCT:
        message = f"At least {LEAST_DISTINCT} different values are needed; the sample has {count}."
        raise UnusableSampleError("too_few_points", message)


def _checked_span(span: float) -> float:
    if not LEAST_SPAN <= span <= GREATEST_SPAN:
        message = "The range is too wide or too narrow for 64-bit numbers; use other units."
        raise UnusableSampleError("out_of_range", message)
    return span


def _middle_half(ordered: Floats) -> float:
    """The interquartile range."""
    places = np.arange(ordered.size)
    lower, upper = np.interp([places[-1] / 4, places[-1] * 3 / 4], places, ordered)
    return float(upper - lower)


@lru_cache(maxsize=256)
def _enclosing_ranks(size: int, level: float) -> tuple[list[int], list[int]]:
    """Of the values below and above each reported quantile, counted from 1."""
    counts = range(size + 1)

    def least_count(chance: float) -> int:
        """Whose binomial cumulative probability is above the interval's tail."""
        return bisect(counts, (1 - level) / 2, key=lambda count: float(bdtr(count, size, chance)))

    below = [least_count(probability) for probability in PROBABILITIES]
    return below, [size + 1 - least_count(1 - probability) for probability in PROBABILITIES]
