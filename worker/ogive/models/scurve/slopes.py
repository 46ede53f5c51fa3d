"""The slope of one sum between x = 0 and 1: its zeros, turning points and peaks."""

import math

import numpy as np

from ogive.models.scurve.shape import root
from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel

SLOPE, CURVATURE = 1, 2  # orders of derivative
# A component changes over lengths like its half-width or the distance to its centre, whichever is
# longer. A scan takes this many steps to the shortest such length.
STEPS_PER_LENGTH, USUAL_SCAN = 16, 512
MOST_ZEROS = 128  # more than any sum has, unless it is flat to rounding error
MOST_STEPS, LAST_STEP = 40, 1e-13  # toward a zero


@kernel(inline=True)
def _component(rate: float, distance: float) -> tuple[float, float, float, float]:
    """g(rate · distance), and its first three derivatives by the distance."""
    g, steepness = root(rate * distance)
    slope = rate * steepness
    bend = -6 * slope * slope * steepness
    return g, slope, bend * g, bend * slope * (1 - 18 * g * g * steepness)


@kernel()
def _derivatives_at(parameters: Floats, x: float) -> tuple[float, float, float, float]:
    level, slope, curvature, third = parameters[0], 0.0, 0.0, 0.0
    for j in range(1, parameters.size, 3):
        weight, g = parameters[j], _component(parameters[j + 1], x - parameters[j + 2])
        level, slope = level + weight * g[0], slope + weight * g[1]
        curvature, third = curvature + weight * g[2], third + weight * g[3]
    return level, slope, curvature, third


@kernel(allocates=True)
def derivatives(parameters: Floats, x: Floats) -> Floats:
    """Rows of the sum's value, slope and curvature at x."""
    rows = np.empty((3, x.size))
    for i in range(x.size):
        rows[0, i], rows[1, i], rows[2, i] = parameters[0], 0.0, 0.0
    for j in range(1, parameters.size, 3):
        weight, rate, center = parameters[j], parameters[j + 1], parameters[j + 2]
        for i in range(x.size):
            g = _component(rate, x[i] - center)
            rows[0, i] += weight * g[0]
            rows[1, i] += weight * g[1]
            rows[2, i] += weight * g[2]
    return rows


@kernel()
def _zero(parameters: Floats, order: int, negative: float, positive: float) -> float:
    """Of a derivative that has these signs at two x: Newton's method, or else bisection."""
    x = (negative + positive) / 2
    for _ in range(MOST_STEPS):
        at_x = _derivatives_at(parameters, x)
        negative, positive = (negative, x) if at_x[order] > 0 else (x, positive)
        before, x = x, x - at_x[order] / at_x[order + 1]
        if not (x - negative) * (x - positive) <= 0:
            x = (negative + positive) / 2
        if abs(x - before) < LAST_STEP:
            break
    return x


@kernel()
def _scan(parameters: Floats, places: Floats) -> int:
    """Fill in as many places of a scan as there is room for, and return how many it has."""
    x, count = 0.0, 0
    while x < 1:
        places[min(count, places.size - 1)], count, length = x, count + 1, 1.0
        for j in range(2, parameters.size, 3):
            length = min(length, max(0.5 / parameters[j], abs(x - parameters[j + 1])))
        x += length / STEPS_PER_LENGTH
    places[min(count, places.size - 1)] = 1.0
    return count + 1


@kernel(allocates=True)
def breaks(parameters: Floats, order: int) -> Floats:
    """0, each x at which the derivative of this order changes sign, and 1."""
    x = np.empty(USUAL_SCAN)
    length = _scan(parameters, x)
    if length > x.size:
        x = np.empty(length)
        _scan(parameters, x)
    found, values = np.empty(MOST_ZEROS + 2), derivatives(parameters, x[:length])[order]
    found[0], count = 0.0, 1
    for i in range(1, length):
        if (values[i] > 0) != (values[i - 1] > 0) and count <= MOST_ZEROS:
            below, above = (x[i - 1], x[i]) if values[i] > 0 else (x[i], x[i - 1])
            found[count], count = _zero(parameters, order, below, above), count + 1
    found[count] = 1.0
    return found[: count + 1]


@kernel()
def _fill_gradients(parameters: Floats, x: float, rows: Floats) -> None:
    """Of the sum's value, slope and curvature at x, by each parameter."""
    for order in range(3):
        rows[order, 0] = order == 0
    for j in range(1, parameters.size, 3):
        weight, rate, distance = parameters[j], parameters[j + 1], x - parameters[j + 2]
        g = _component(rate, distance)
        for order in range(3):
            rows[order, j] = g[order]
            rows[order, j + 1] = weight * (order * g[order] + distance * g[order + 1]) / rate
            rows[order, j + 2] = -weight * g[order + 1]


@kernel(allocates=True)
def steepest_points(sums: Floats, stretches: Floats) -> Floats:
    """Where each sum is steepest in each of its `stretches[sum]`: a start, an end and a sign.

    Returns [stretch, (x, y, slope), sum, row], where the rows are the value and then its gradient.
    """
    found = np.empty((stretches.shape[1], 3, len(sums), sums.shape[1] + 1))
    gradients = np.empty((3, sums.shape[1]))
    for curve in range(len(sums)):
        parameters = sums[curve]
        turns = breaks(parameters, CURVATURE)
        for phase in range(stretches.shape[1]):
            start, end, sign = stretches[curve, phase]
            x, top = start, -math.inf
            for turn in turns:
                place = min(max(turn, start), end)
                pace = sign * _derivatives_at(parameters, place)[SLOPE]
                if pace > top:
                    x, top = place, pace
            y, slope, _, third = _derivatives_at(parameters, x)
            _fill_gradients(parameters, x, gradients)
            rows = found[phase, :, curve]
            rows[0, 0], rows[1, 0], rows[2, 0] = x, y, slope
            for j in range(parameters.size):
                # A peak moves with the zero of the curvature; the end of a stretch stays.
                shift = -gradients[CURVATURE, j] / third if start < x < end else 0.0
                rows[0, j + 1], rows[1, j + 1] = shift, gradients[0, j] + slope * shift
                rows[2, j + 1] = gradients[SLOPE, j]
    return found
