"""The slope of one sum between x = 0 and 1: its zeros, turning points and peaks."""

import math

import numpy as np

from ogive.batch import Floats
from ogive.jit import kernel
from ogive.scurve.shape import root

SLOPE, CURVATURE = 1, 2  # orders of derivative
# A component changes over lengths like its half-width or the distance to its centre, whichever is
# longer. A scan takes this many steps to the shortest such length.
STEPS_PER_LENGTH = 16
MOST_ZEROS = 128  # more than any sum has, unless it is flat to rounding error
BISECTIONS = 40
PROMINENCE = 0.1  # of the highest peak; a lesser one is a wiggle


@kernel()
def _derivatives_at(parameters: Floats, x: float) -> tuple[float, float, float]:
    level, slope, curvature = parameters[0], 0.0, 0.0
    for j in range(1, parameters.size, 3):
        weight, rate = parameters[j], parameters[j + 1]
        g, steepness = root(rate * (x - parameters[j + 2]))
        level += weight * g
        slope += weight * rate * steepness
        curvature -= 6 * weight * rate * rate * g * steepness * steepness * steepness
    return level, slope, curvature


@kernel(allocates=True)
def derivatives(parameters: Floats, x: Floats) -> Floats:
    """Rows of the sum's value, slope and curvature at x."""
    rows = np.empty((3, x.size))
    for i in range(x.size):
        rows[0, i], rows[1, i], rows[2, i] = _derivatives_at(parameters, x[i])
    return rows


@kernel(allocates=True)
def breaks(parameters: Floats, order: int) -> Floats:
    """0, each x at which the derivative of this order changes sign, and 1."""
    found = np.empty(MOST_ZEROS + 2)
    found[0], count = 0.0, 1
    x, positive = 0.0, _derivatives_at(parameters, 0.0)[order] > 0
    while x < 1 and count <= MOST_ZEROS:
        length = 1.0
        for j in range(2, parameters.size, 3):
            length = min(length, max(0.5 / parameters[j], abs(x - parameters[j + 1])))
        low = x
        high = x = min(x + length / STEPS_PER_LENGTH, 1.0)
        if (_derivatives_at(parameters, x)[order] > 0) != positive:
            for _ in range(BISECTIONS):
                middle = (low + high) / 2
                if (_derivatives_at(parameters, middle)[order] > 0) == positive:
                    low = middle
                else:
                    high = middle
            found[count], count, positive = high, count + 1, not positive
    found[count] = 1.0
    return found[: count + 1]


def prominent(heights: list[float], highest: float) -> list[int]:
    """The inner peaks that stand clear of the deepest dip on each side before a higher point."""
    least = PROMINENCE * highest

    def drop(peak: float, beyond: list[float]) -> float:
        lowest = math.inf
        for height in beyond:
            if height > peak:
                break
            lowest = min(lowest, height)
        return peak - lowest

    return [
        place
        for place, peak in enumerate(heights)
        if peak > least
        and min(drop(peak, heights[:place][::-1]), drop(peak, heights[place + 1 :])) >= least
    ]
