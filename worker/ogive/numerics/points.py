"""One curve within a kernel, and the loops over its readings that many kernels need.

numba has NumPy's functions for most of these, but is slow to compile them.
"""

from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.jit import indices, kernel

Packed = tuple[Integers, Floats, Floats, Floats]  # `Curves`, as a kernel takes them


class Points(NamedTuple):
    """One curve, within a kernel."""

    x: Floats
    y: Floats
    weight: Floats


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
    for i in range(source.size):
        target[i] = source[i]


@kernel(inline=True)
def fill(values: Floats, value: float) -> None:
    for i in indices(values.size):
        values[i] = value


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
