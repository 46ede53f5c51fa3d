"""Single estimates within a kernel, as their value, stderr, low and high."""

import math

from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import unbounded_exp
from ogive.numerics.jit import kernel

Interval = tuple[float, float, float, float]
UNKNOWN = (math.nan,) * 4


@kernel(inline=True)
def interval(value: float, stderr: float, critical: float) -> Interval:
    return value, stderr, value - critical * stderr, value + critical * stderr


@kernel(inline=True)
def log_interval(value: float, stderr: float, critical: float) -> Interval:
    """For a quantity that cannot cross 0, and whose errors are skewed."""
    factor = unbounded_exp(critical * stderr / value)
    return value, stderr, value / factor, value * factor


@kernel()
def spanning(first: Interval, other: Interval) -> Interval:
    """The first, with an interval that takes in both. It has no standard error if they differ."""
    value, stderr, low, high = first
    lower = other[2] if math.isnan(low) else min(low, other[2])
    higher = other[3] if math.isnan(high) else max(high, other[3])
    return value, stderr if lower == low and higher == high else math.nan, lower, higher


@kernel()
def clipped(estimate: Interval, least: float, most: float) -> Interval:
    value, stderr, low, high = estimate
    low, high = min(max(low, least), most), min(max(high, least), most)
    return min(max(value, least), most), stderr, low, high


@kernel(inline=True)
def put(row: Floats, estimate: Interval) -> None:
    row[0], row[1], row[2], row[3] = estimate
