"""Smoothed curves, with the errors of whatever is read off them."""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics import banded, noise
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.banded import BANDS, SPARE
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import mark_spikes
from ogive.numerics.points import Packed, Points, extremes, leave_out, points_in, span_of
from ogive.numerics.smoother import smooth_levels

# Readings are averaged in so many even bins. More add nothing, since their errors are correlated.
# It is prime, so that few of any evenly spaced readings fall on an edge.
MOST_KNOTS = 499
LEAST_KNOTS = 3
FINEST, COARSEST = 1e-4, 0.5  # the resolution of scaled readings is taken to be within these
_VECTORS = 7
_ROWS = _VECTORS + BANDS

# Those of many curves: each one's number of knots, which is 0 if it has too few, and its block.
Splines = tuple[Integers, Floats]


class Spline(NamedTuple):
    """By knot, or by the cell between two."""

    x: Floats
    y: Floats
    readings: Floats  # their mean
    gain: Floats  # the change in y for a change of 1 in what was smoothed
    error: Floats  # the standard error of y
    slope: Floats
    slope_error: Floats
    factors: Floats  # of the precision of what was smoothed, as [band, knot]


@kernel()
def spline_of(splines: Splines, curves: Packed, curve: int) -> Spline:
    """Its block has room for a knot at every reading."""
    n, first = splines[0][curve], _ROWS * (curves[0][curve] + SPARE * curve)
    rows = splines[1][first : first + _ROWS * (n + SPARE)].reshape((_ROWS, n + SPARE))
    cells = rows[5, : n - 1], rows[6, : n - 1]
    return Spline(
        rows[0, :n], rows[1, :n], rows[2, :n], rows[3, :n], rows[4, :n], *cells, rows[_VECTORS:]
    )


def smooth(curves: Curves) -> Splines:
    """Of scaled curves."""
    return smooth_growth(curves, np.full(len(curves), np.nan))[0]


def smooth_growth(curves: Curves, floor: Floats) -> tuple[Splines, Flags]:
    """It is the logarithm of the height above each one's `floor` that is smoothed.

    A steep rise hides a spike from its neighbours, but not from the smoother. So this also leaves
    out such readings, and says which they are.
    """
    size = curves.x.size
    splines = np.empty(len(curves), np.int64), np.empty(_ROWS * (size + SPARE * len(curves)))
    spikes = np.zeros(size, dtype=bool)
    _smooth_all(curves.packed, floor, splines, spikes)
    return splines, spikes


@kernel(allocates=True)
def _smooth_all(curves: Packed, floor: Floats, splines: Splines, spikes: Flags) -> None:
    for curve in range(floor.size):
        span = span_of(curves, curve)
        points = points_in(curves, span)
        for is_first_time in (True, False):
            means = _binned(points)
            splines[0][curve] = means.x.size if means.x.size >= LEAST_KNOTS else 0
            if not splines[0][curve]:
                break
            spline, (lowest, highest) = spline_of(splines, curves, curve), extremes(points.y)
            resolution = noise.resolution(points.y) if highest > lowest else FINEST
            _fit(means, min(max(resolution, FINEST), COARSEST), floor[curve], spline)
            seeks_spikes = is_first_time and not math.isnan(floor[curve])
            if not (seeks_spikes and mark_spikes(points.x, _misses(points, spline), spikes[span])):
                break
            x, y, weight = points.x.copy(), points.y.copy(), points.weight.copy()
            for column in (x, y, weight):
                kept = leave_out(column, spikes[span])
            points = Points(x[:kept], y[:kept], weight[:kept])


@kernel(allocates=True)
def _binned(points: Points) -> Points:
    """The mean of each bin that has readings, with the sum of their squared weights."""
    x, y, weight = points
    means, count, last = np.zeros((3, x.size)), 0, -1.0
    for i in range(x.size):
        own = np.floor(x[i] * MOST_KNOTS)
        count, last, precision = count + (own > last), own, weight[i] ** 2
        means[0, count - 1] += x[i] * precision
        means[1, count - 1] += y[i] * precision
        means[2, count - 1] += precision
    for i in range(count):
        means[0, i], means[1, i] = means[0, i] / means[2, i], means[1, i] / means[2, i]
    return Points(means[0, :count], means[1, :count], means[2, :count])


@kernel(allocates=True)
def _fit(means: Points, resolution: float, floor: float, spline: Spline) -> None:
    (x, y, readings, gain, error, slope, slope_error, factors), is_log = (
        spline,
        not math.isnan(floor),
    )
    base, covariance = floor if is_log else 0.0, np.zeros(factors.shape)
    for i in range(x.size):
        x[i], readings[i], gain[i] = means.x[i], means.y[i], means.y[i] - base
    for band in range(BANDS):
        for i in range(x.size, x.size + SPARE):
            factors[band, i] = 0.0
    smooth_levels(x, gain, means.weight, resolution**2 / 12, is_log, y, factors, covariance)
    for i in range(x.size):
        gain[i], y[i] = y[i] if is_log else 1.0, y[i] + base
        error[i] = gain[i] * math.sqrt(covariance[0, i])
    for i in range(slope.size):
        step, shared = x[i + 1] - x[i], gain[i + 1] * gain[i] * covariance[1, i]
        slope[i] = (y[i + 1] - y[i]) / step
        slope_error[i] = math.sqrt(max(error[i + 1] ** 2 + error[i] ** 2 - 2 * shared, 0.0)) / step


@kernel(allocates=True)
def _misses(points: Points, spline: Spline) -> Floats:
    misses, cell = np.empty(points.x.size), 0
    for i in range(misses.size):
        x = min(max(points.x[i], spline.x[0]), spline.x[-1])
        while spline.x[cell + 1] < x:
            cell += 1
        misses[i] = points.y[i] - spline.y[cell] - spline.slope[cell] * (x - spline.x[cell])
    return misses


@kernel(allocates=True)
def stderr_of(spline: Spline, gradient: Floats) -> float:
    """Of a quantity, from its gradient in y."""
    scaled = np.empty(gradient.size)
    for i in range(gradient.size):
        scaled[i] = gradient[i] * spline.gain[i]
    return math.sqrt(banded.inverse_form(spline.factors, scaled))


@kernel(inline=True)
def add_slope(spline: Spline, cell: int, factor: float, gradient: Floats) -> None:
    """Add the gradient of a cell's slope, times a factor."""
    change = factor / (spline.x[cell + 1] - spline.x[cell])
    gradient[cell], gradient[cell + 1] = gradient[cell] - change, gradient[cell + 1] + change
