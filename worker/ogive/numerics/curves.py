"""Clean series in the form that the numerical code works on, with per-series arithmetic."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ogive.numerics.arrays import Flags, Floats, Integers, everything
from ogive.numerics.jit import kernel
from ogive.numerics.lazy import cached_property

Packed = tuple[Integers, Floats, Floats, Floats]  # `Curves`, as a kernel takes them


class Points(NamedTuple):
    """One curve, within a kernel."""

    x: Floats
    y: Floats
    weight: Floats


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


@kernel(inline=True)
def span_of(curves: Packed, curve: int) -> slice:
    return slice(curves[0][curve], curves[0][curve + 1])


@kernel(inline=True)
def points_in(curves: Packed, span: slice) -> Points:
    _, x, y, weight = curves
    return Points(x[span], y[span], weight[span])


@kernel(inline=True)
def next_points(room: Packed, curve: int, size: int) -> Points:
    """Give a curve so many readings of the room, from where the one before it ended."""
    room[0][curve + 1] = room[0][curve] + size
    return points_in(room, span_of(room, curve))


@kernel()
def copy(source: Floats, target: Floats) -> None:
    """An assignment to a slice compiles its own checks and messages, which takes seconds."""
    for i in range(source.size):
        target[i] = source[i]


@kernel()
def extremes(values: Floats) -> tuple[float, float]:
    lowest = highest = values[0]
    for value in values:
        lowest, highest = min(lowest, value), max(highest, value)
    return lowest, highest


@kernel()
def highest_place(y: Floats, sign: float) -> int:
    """The first at which `sign` times y is."""
    place, top = 0, -np.inf
    for i in range(y.size):
        place, top = (i, sign * y[i]) if sign * y[i] > top else (place, top)
    return place


@kernel()
def count_distinct(x: Floats) -> int:
    later, count = x[1:], 1
    for i in range(later.size):
        count += later[i] != x[i]
    return count


@kernel()
def leave_out(values: Floats, unwanted: Flags) -> int:
    """Move the others to the front, and return how many they are."""
    kept = 0
    for i in range(values.size):
        values[kept] = values[i]
        kept += not unwanted[i]
    return kept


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
