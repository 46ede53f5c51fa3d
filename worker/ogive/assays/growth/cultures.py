"""The rates, lag and phases of a well that grows. The work is on its scaled curve."""

import math

import numpy as np

from ogive.assays.growth import GROWTH
from ogive.assays.growth.blanks import Blanks
from ogive.assays.growth.rates import find_lag, find_tangent
from ogive.numerics.arrays import Floats
from ogive.numerics.intervals import (
    UNKNOWN,
    Interval,
    clipped,
    interval,
    log_interval,
    put,
    spanning,
)
from ogive.numerics.jit import kernel
from ogive.numerics.rises import CLEAR, Rise, largest_climb
from ogive.numerics.splines import Spline, add_slope, stderr_of

LEAST_DEATH = 0.15  # of the rise

RATE, DOUBLING, LAG, MAXIMUM, AUC, ONSET, DEATH, INOCULUM, BLANK = range(len(GROWTH.metrics))


@kernel(allocates=True)
def rate_between(
    spline: Spline, blanks: Blanks, first: int, last: int, sign: float, critical: float
) -> tuple[Interval, int]:
    """The highest, with an interval that spans all the blanks; and where the likeliest begins."""
    rate, start = UNKNOWN, 0
    for which in range(blanks.tried):
        tangent = find_tangent(spline, blanks.levels[which], blanks.spread, first, last, sign)
        own = log_interval(tangent.rate, tangent.stderr, critical)
        rate, start = (spanning(rate, own), start) if which else (own, tangent.start)
    return rate, start


@kernel(allocates=True)
def measure_culture(
    spline: Spline, first: Rise, blanks: Blanks, critical: float, found: Floats
) -> None:
    """Fill in [metric, field], given its first rise from its lowest level before that."""
    foot, last, spread = first.foot, spline.x.size - 1, blanks.spread
    (rate, stderr, slowest, fastest), start = rate_between(
        spline, blanks, foot, last, 1.0, critical
    )
    put(found[RATE], (rate, stderr, slowest, fastest))
    doubling = math.log(2) / rate
    put(
        found[DOUBLING],
        (doubling, doubling * stderr / rate, math.log(2) / fastest, math.log(2) / slowest),
    )

    # The lag ends with the first phase, even if a later one is faster.
    last = last if start < first.top else first.top
    lowest, doubt = spline.y[foot], math.hypot(spline.error[foot], spread)
    lag = inoculum = level = UNKNOWN
    for which in range(blanks.tried):
        blank = blanks.levels[which]
        tangent = find_tangent(spline, blank, spread, foot, last, 1.0)
        x, x_error = find_lag(spline, tangent, spread, foot, doubt)
        own_lag, own_level = interval(x, x_error, critical), interval(blank, spread, critical)
        cells = clipped(interval(lowest - blank, doubt, critical), 0.0, math.inf)
        lag = spanning(lag, own_lag) if which else own_lag
        inoculum = spanning(inoculum, cells) if which else cells
        level = spanning(level, own_level) if which else own_level
    lag = clipped(lag, 0.0, 1.0)
    # An inoculum that is lost in the noise may have been growing from the start.
    put(found[LAG], (lag[0], math.nan, 0.0, lag[3]) if lowest - blanks.levels[0] < doubt else lag)
    put(found[INOCULUM], inoculum)
    put(found[BLANK], level)
    put(found[ONSET], _onset(spline, first, critical))
    put(found[DEATH], _death_rate(spline, foot, blanks, critical))


@kernel(allocates=True)
def _onset(spline: Spline, first: Rise, critical: float) -> Interval:
    """The tangent is the first rise's, which no later noise can displace."""
    (foot, _, cell), gradient = first, np.zeros(spline.x.size)
    slope = spline.slope[cell]
    duration = (spline.y[cell] - spline.y[foot]) / slope
    add_slope(spline, cell, duration / slope, gradient)
    gradient[cell] -= 1 / slope
    gradient[foot] += 1 / slope
    return interval(spline.x[cell] - duration, stderr_of(spline, gradient), critical)


@kernel()
def _death_rate(spline: Spline, foot: int, blanks: Blanks, critical: float) -> Interval:
    """Along the largest loss after the foot."""
    y, (start, end) = spline.y, largest_climb(spline.y[foot:], -1.0)
    peak, trough = foot + start, foot + end
    doubt = math.hypot(spline.error[peak], spline.error[trough])
    if y[peak] - y[trough] > max(LEAST_DEATH * (y[peak] - y[foot]), CLEAR * doubt):
        return rate_between(spline, blanks, peak, trough, -1.0, critical)[0]
    return UNKNOWN
