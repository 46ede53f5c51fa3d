"""The highest sustained specific rate of a smoothed culture, and the tangent that has it."""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import log
from ogive.numerics.jit import kernel
from ogive.numerics.points import extremes
from ogive.numerics.splines import Spline, stderr_of

# A rate is sustained if it holds for nearly a doubling, or half of all the change if that is less,
# and for so many steps between readings.
SUSTAINED, LEAST_STEPS = 0.6, 4
DETECTION = 0.02  # of the highest N: below it, ln N is mostly the error of the blank
LEAST_N = 1e-4  # of the range of the readings


class Tangent(NamedTuple):
    """To ln N, along the stretch between two knots where it climbs, or falls, fastest."""

    n: Floats
    log_n: Floats
    start: int
    end: int
    rate: float  # NaN where N never moves that way
    steepens: Floats  # the gradient of the rate in y
    stderr: float


@kernel(allocates=True)
def find_tangent(
    spline: Spline, blank: float, spread: float, first: int, last: int, sign: float
) -> Tangent:
    """Between two knots. The `spread` is the standard error of the blank."""
    x, rows = spline.x, np.zeros((4, spline.x.size))
    n, log_n, seen, steepens = rows[0], rows[1], rows[2], rows[3]
    least = DETECTION * max(extremes(spline.y)[1] - blank, LEAST_N)
    for i in range(x.size):
        n[i] = max(spline.y[i] - blank, LEAST_N)
    for i in range(x.size):
        log_n[i] = log(n[i])
    for i in range(x.size):
        seen[i] = sign * log_n[i] if n[i] >= least else math.nan
    start, end = _fastest(spline, n, seen, spread, first, last)
    secant = sign / (x[end] - x[start]) if end > start else math.nan
    rate, peak = secant * (log_n[end] - log_n[start]), 0.0
    steepens[start], steepens[end] = -secant / n[start], secant / n[end]
    # The rate may peak within the stretch, and half of that excess counts as error too.
    for i in range(start, end):
        peak = max(peak, sign * (log_n[i + 1] - log_n[i]) / (x[i + 1] - x[i]))
    stderr = math.hypot(_stderr(spline, spread, steepens), (peak - rate) / 2)
    return Tangent(n, log_n, start, end, rate, steepens, stderr)


@kernel(allocates=True)
def find_lag(
    spline: Spline, tangent: Tangent, spread: float, foot: int, least: float
) -> tuple[float, float]:
    """Where it meets the level at the `foot`, or the `least` N that can be seen; and the error."""
    (n, log_n, start, end, rate, steepens, _), gradient = tangent, np.empty(spline.x.size)
    inoculum, share, middle, level = max(n[foot], least), 1 / (end - start + 1), 0.0, 0.0
    for i in range(start, end + 1):
        middle += share * spline.x[i]
        level += share * (math.log(inoculum) if i == foot else log_n[i])
    duration = (level - math.log(inoculum)) / rate
    for i in range(gradient.size):
        climb = share * (start <= i <= end) - (i == foot)
        gradient[i] = (duration * steepens[i] - climb / (inoculum if i == foot else n[i])) / rate
    return middle - duration, _stderr(spline, spread, gradient)


@kernel()
def _stderr(spline: Spline, spread: float, gradient: Floats) -> float:
    """An error in the blank moves every N alike."""
    total = 0.0
    for each in gradient:
        total += each
    return math.hypot(stderr_of(spline, gradient), spread * total)


@kernel(allocates=True)
def _fastest(
    spline: Spline, n: Floats, z: Floats, spread: float, first: int, last: int
) -> tuple[int, int]:
    """The stretch where z climbs so. Each rate is held one standard error down, against noise."""
    x, error, ends = spline.x, spline.error, (0, 0)
    summit = np.full(x.size + LEAST_STEPS, -np.inf)  # the highest level from each knot on
    for i in range(last, first - 1, -1):
        summit[i] = max(summit[i + 1], z[i])
    lowest, climb = np.inf, 0.0
    for i in range(first, last + 1):
        lowest = min(lowest, z[i])
        climb = max(climb, z[i] - lowest)
    needed, best = min(SUSTAINED, climb / 2), -np.inf
    steps = max(1, min(LEAST_STEPS, (last - first) // LEAST_STEPS))
    for start in range(first, last if climb > 0 else 0):
        if not summit[start + steps] - z[start] >= needed:
            continue
        for end in range(start + steps, last + 1):
            if z[end] - z[start] >= needed:
                variance = (error[start] / n[start]) ** 2 + (error[end] / n[end]) ** 2
                doubt = math.sqrt(variance + (spread / n[end] - spread / n[start]) ** 2)
                merit = (z[end] - z[start] - doubt) / (x[end] - x[start])
                if merit > best:
                    best, ends = merit, (start, end)
                break
    return ends
