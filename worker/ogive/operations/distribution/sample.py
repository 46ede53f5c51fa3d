"""Samples as counts of their different values, on scales where the supports run from 0 to 1."""

from bisect import bisect
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import bdtr, betaincinv

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.lazy import cached_property
from ogive.operations.distribution.schemas import PROBABILITIES

# Kolmogorov's test rejects a CDF at p = 0.05 if it is this far from the ECDF, times 1 / √size...
KOLMOGOROV = 1.36
HARMLESS_DISTANCE = 0.01  # ...which in a huge sample is a difference that nobody could see


@dataclass(frozen=True)
class Samples:
    """By sample. The user's value is origin + span · scaled value."""

    wells: Integers
    ordered: Curves  # x holds every value, scaled
    support: Floats  # [sample, end], in the user's units
    gap: Floats  # the median one between different values

    def select(self, samples: Flags) -> "Samples":
        own = self.ordered.select(samples), self.support[samples], self.gap[samples]
        return self if samples.all() else Samples(self.wells[samples], *own)

    @property
    def size(self) -> Integers:
        return self.ordered.lengths

    @cached_property
    def span(self) -> Floats:
        return self.support[:, 1] - self.support[:, 0]

    def unscaled(self, x: Floats) -> Floats:
        """For [sample, place] within the supports, whose ends are met exactly."""
        return np.where(x == 1, self.support[:, 1:], self.support[:, :1] + self.span[:, None] * x)

    @cached_property
    def counts(self) -> Integers:
        """Of each different value."""
        return np.diff(self.ordered.is_new_x.nonzero()[0], append=self.ordered.x.size)

    def ecdf(self, share: float) -> Curves:
        """At each different value, so far up its step."""
        ordered = self.ordered
        below, steps = ordered.ranks[ordered.is_new_x], ordered.keep(ordered.is_new_x)
        return replace(steps, y=(below + share * self.counts) / steps.each(self.size))

    @cached_property
    def bandwidth(self) -> Floats:
        """Silverman's rule of thumb."""
        ordered = self.ordered
        deviations = ordered.x - ordered.each(ordered.sum(ordered.x) / self.size)
        deviation = np.sqrt(ordered.sum(deviations**2) / (self.size - 1))
        bandwidth: Floats = 0.9 * np.minimum(deviation, middle_half(ordered) / 1.34)
        return bandwidth * self.size**-0.2

    @cached_property
    def chance_distance(self) -> Floats:
        """How far the true CDF may well be from the ECDF."""
        distance: Floats = np.maximum(KOLMOGOROV / np.sqrt(self.size), HARMLESS_DISTANCE)
        return distance

    @cached_property
    def _rounding(self) -> Floats:
        """How far a value may be from the one that was measured. Ties betray rounding."""
        return np.where(self.size > self.ordered.distinct, self.gap / 2, 0.0)

    def values(self, sample: int) -> Floats:
        return self.ordered.x[self.ordered.offsets[sample] : self.ordered.offsets[sample + 1]]

    def cdf_band(self, sample: int, x: Floats, level: float) -> tuple[Floats, Floats]:
        """Clopper and Pearson's interval for the share of the population at or below each x."""
        values, rounding = self.values(sample), self._rounding[sample]

        def least_share(count: Integers) -> Floats:
            return np.where(count, betaincinv(count, values.size - count + 1, (1 - level) / 2), 0.0)

        surely = np.searchsorted(values + rounding, x, side="right")
        perhaps = np.searchsorted(values - rounding, x, side="right")
        return least_share(surely), 1 - least_share(values.size - perhaps)

    def quantile_band(self, level: float) -> tuple[Floats, Floats]:
        """The order statistics that enclose each reported quantile; NaN where there is none."""
        ranks = np.stack([_enclosing_ranks(size, level) for size in self.size.tolist()], axis=1)
        values = self.ordered.x.take(self.ordered.first[:, None] + ranks - 1, mode="clip")
        low, high = np.where((ranks > 0) & (ranks <= self.size[:, None]), values, np.nan)
        return np.maximum(low - self._rounding[:, None], 0), high + self._rounding[:, None]


def middle_half(ordered: Curves) -> Floats:
    """The interquartile range of each x."""
    places, quarters = np.divmod(np.array([[1], [3]]) * (ordered.lengths - 1), 4)
    below, above = (ordered.x[ordered.first + each] for each in (places, places + (quarters > 0)))
    quartiles = below + (above - below) * (quarters / 4)
    spread: Floats = quartiles[1] - quartiles[0]
    return spread


@lru_cache(maxsize=256)
def _enclosing_ranks(size: int, level: float) -> Integers:
    """Rows of those of the values below and above each reported quantile, counted from 1."""
    counts = range(size + 1)

    def least_count(chance: float) -> int:
        """Whose binomial cumulative probability is above the interval's tail."""
        return bisect(counts, (1 - level) / 2, key=lambda count: float(bdtr(count, size, chance)))

    below = [least_count(probability) for probability in PROBABILITIES]
    above = [size + 1 - least_count(1 - probability) for probability in PROBABILITIES]
    return np.array([below, above])
