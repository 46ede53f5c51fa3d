"""Clean series in the form that the numerical code works on, with per-series arithmetic."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ogive.numerics.arrays import Flags, Floats, Integers, everything
from ogive.numerics.jit import kernel
from ogive.numerics.lazy import cached_property
from ogive.numerics.points import Packed


@dataclass(frozen=True)
class Curves:
    """Curve i is `offsets[i]:offsets[i + 1]` of x, y and weight: finite, sorted by x, not empty."""

    offsets: Integers
    x: Floats
    y: Floats
    weight: Floats  # multiplies a residual: 1 / sigma, up to a factor

    def __len__(self) -> int:
        return self.offsets.size - 1

    @property
    def packed(self) -> Packed:
        return self.offsets, self.x, self.y, self.weight

    @cached_property
    def lengths(self) -> Integers:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def first(self) -> Integers:
        return self.offsets[:-1]

    @cached_property
    def last(self) -> Integers:
        return self.offsets[1:] - 1

    @cached_property
    def ranks(self) -> Integers:
        """The place of each reading in its curve."""
        ranks: Integers = np.arange(self.x.size) - self.each(self.first)
        return ranks

    @cached_property
    def is_new_x(self) -> Flags:
        """False for a replicate of the reading before."""
        is_new = np.ones(self.x.size, dtype=bool)
        is_new[1:] = self.x[1:] != self.x[:-1]
        is_new[self.first] = True
        return is_new

    @cached_property
    def distinct(self) -> Integers:
        """The number of different x values in each curve."""
        return self.count(self.is_new_x)

    def count(self, flags: Flags) -> Integers:
        return _count(self.offsets, flags)

    def sum(self, values: Floats) -> Floats:
        return _sum(self.offsets, np.ascontiguousarray(values, dtype=float))

    def min(self, values: Floats) -> Floats:
        return np.minimum.reduceat(values, self.first)

    def max(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.first)

    def steps(self, values: Floats) -> Floats:
        """From the reading before; 0 for a curve's first."""
        steps = np.empty_like(values)
        np.subtract(values[1:], values[:-1], out=steps[1:])
        steps[self.first] = 0
        return steps

    def each(self, values: NDArray[Any]) -> NDArray[Any]:
        """A value per curve, repeated for each of its readings."""
        return values.repeat(self.lengths)

    def keep(self, readings: Flags) -> "Curves":
        """Only these readings, and only the curves that have any of them."""
        if everything(readings):
            return self
        lengths = self.count(readings)
        offsets = np.append(0, lengths[lengths > 0].cumsum())
        return Curves(offsets, self.x[readings], self.y[readings], self.weight[readings])

    def thinned(self, most: int) -> "Curves":
        """Evenly ranked readings of each curve, with both its ends."""
        if self.lengths.max() <= most:
            return self
        counts = np.minimum(self.lengths, most)
        offsets, strides = np.append(0, counts.cumsum()), (self.lengths - 1) / (counts - 1)
        ranks = np.arange(offsets[-1]) - offsets[:-1].repeat(counts)
        some = self.first.repeat(counts) + np.rint(ranks * strides.repeat(counts)).astype(int)
        return Curves(offsets, self.x[some], self.y[some], self.weight[some])

    def select(self, curves: Flags) -> "Curves":
        if everything(curves):
            return self
        readings, offsets = self.each(curves), np.append(0, self.lengths[curves].cumsum())
        return Curves(offsets, self.x[readings], self.y[readings], self.weight[readings])


@kernel(allocates=True)
def _count(offsets: Integers, flags: Flags) -> Integers:
    """NumPy would first make a copy of eight times the size."""
    counts = np.empty(offsets.size - 1, dtype=np.int64)
    for curve in range(counts.size):
        own, count = flags[offsets[curve] : offsets[curve + 1]], 0
        for i in range(own.size):
            count += own[i]
        counts[curve] = count
    return counts


@kernel(
    allocates=True, sums=True, plain=lambda offsets, values: np.add.reduceat(values, offsets[:-1])
)
def _sum(offsets: Integers, values: Floats) -> Floats:
    """NumPy takes five times as long over curves of a hundred readings."""
    sums = np.empty(offsets.size - 1)
    for curve in range(sums.size):
        own, total = values[offsets[curve] : offsets[curve + 1]], 0.0
        for i in range(own.size):
            total += own[i]
        sums[curve] = total
    return sums
