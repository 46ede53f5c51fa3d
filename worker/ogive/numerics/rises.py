"""The separate rises of a smoothed curve, and the steepest point of each."""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.intervals import interval, put
from ogive.numerics.jit import kernel
from ogive.numerics.points import highest_place
from ogive.numerics.scaling import Dimension
from ogive.numerics.splines import Spline, add_slope, stderr_of

# Between two rises, the slope falls below this share of the gentler one's, ...
LULL = 0.5
# ... and by this many standard errors. A rise itself must be as many.
CLEAR = 3.0
SUMMIT = 0.9  # the steepest point is the centre of the slope's peak above this share of its height

PHASE = {
    "x": Dimension.POSITION,
    "y": Dimension.LEVEL,
    "slope": Dimension.SLOPE,
    "gain": Dimension.HEIGHT,
}
X, Y, SLOPE, GAIN = range(len(PHASE))


class Rise(NamedTuple):
    foot: int  # a knot, like the next
    top: int
    steepest: int  # a cell


@kernel()
def rise_between(spline: Spline, foot: int, top: int) -> Rise:
    return Rise(foot, top, foot + highest_place(spline.slope[foot:top], 1.0))


@kernel(allocates=True)
def find_rises(spline: Spline, least_share: float) -> Integers:
    """Rows of the foot and top of those that gain so much of the largest, from left to right."""
    y, error, ends = spline.y, spline.error, _all_rises(spline)
    largest, count = 0.0, 0
    for row in range(len(ends)):
        largest = max(largest, y[ends[row, 1]] - y[ends[row, 0]])
    for row in range(len(ends)):
        foot, top = ends[row, 0], ends[row, 1]
        gain = y[top] - y[foot]
        if gain >= least_share * largest and gain > CLEAR * math.hypot(error[top], error[foot]):
            ends[count, 0], ends[count, 1], count = foot, top, count + 1
    return ends[:count]


@kernel(allocates=True)
def _all_rises(spline: Spline) -> Integers:
    pace, level, cells = spline.slope, spline.y, spline.slope.size
    found, count = np.empty((level.size // 2 + 1, 2), dtype=np.int64), 0
    start = peak = lull = 0
    for i in range(cells + 1):
        if i < cells:
            gentler = min(pace[peak], pace[i])
            is_parted = gentler > 0 and pace[lull] < LULL * gentler
            if not (is_parted and gentler - pace[lull] > CLEAR * spline.slope_error[lull]):
                peak = i if pace[i] > pace[peak] else peak
                lull = i if peak == i or pace[i] < pace[lull] else lull
                continue
        foot, top = peak, peak + 1
        for knot in range(start, (lull if i < cells else cells) + 1):
            foot = knot if knot < peak and level[knot] < level[foot] else foot
            top = knot if knot > peak and level[knot] > level[top] else top
        found[count, 0], found[count, 1] = foot, top
        count, start, peak, lull = count + 1, lull, i, i
    return found[:count]


@kernel()
def largest_climb(y: Floats, sign: float) -> tuple[int, int]:
    """Where it begins and ends: the most by which `sign` times y exceeds any level before."""
    lowest = foot = top = 0
    for i in range(y.size):
        lowest = i if sign * y[i] < sign * y[lowest] else lowest
        if sign * (y[i] - y[lowest]) > sign * (y[top] - y[foot]):
            foot, top = lowest, i
    return foot, top


@kernel(allocates=True)
def put_phase(spline: Spline, rise: Rise, critical: float, phase: Floats) -> None:
    """Fill in [one of PHASE, field]."""
    x, y, slope, gradient = spline.x, spline.y, spline.slope, np.zeros((GAIN + 1, spline.x.size))
    # Its x is a centre of mass, since the very top of a flat peak lies wherever noise puts it.
    summit, total, moment = SUMMIT * slope[rise.steepest], 0.0, 0.0
    for cell in range(rise.foot, rise.top):
        mass = max(slope[cell] - summit, 0.0) * (x[cell + 1] - x[cell])
        total, moment = total + mass, moment + mass * (x[cell] + x[cell + 1]) / 2
    center, within = moment / total, rise.foot
    for cell in range(rise.foot, rise.top):
        within = cell if x[cell] < center else within
        if slope[cell] > summit:
            pull = (x[cell + 1] - x[cell]) * ((x[cell] + x[cell + 1]) / 2 - center) / total
            add_slope(spline, cell, pull, gradient[X])
    for i in range(x.size):
        gradient[Y, i] = slope[within] * gradient[X, i]
    gradient[Y, within] += 1
    add_slope(spline, within, center - x[within], gradient[Y])
    add_slope(spline, rise.steepest, 1.0, gradient[SLOPE])
    gradient[GAIN, rise.foot], gradient[GAIN, rise.top] = -1.0, 1.0

    level = y[within] + slope[within] * (center - x[within])
    for row, value in enumerate((center, level, slope[rise.steepest], y[rise.top] - y[rise.foot])):
        stderr = stderr_of(spline, gradient[row])
        if row == X:  # a peak of one cell is known only to lie somewhere in it
            stderr = math.hypot(stderr, (x[rise.steepest + 1] - x[rise.steepest]) / math.sqrt(12))
        put(phase[row], interval(value, stderr, critical))
