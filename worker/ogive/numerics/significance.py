"""Tests of whether a curve's shape is more than noise. Each returns a p-value."""

import math

import numpy as np

from ogive.numerics import noise
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, Points, points_in, span_of
from ogive.numerics.solver.linear_algebra import dot
from ogive.numerics.special import f_tail, t_below

# Noise with a lag-one correlation of 0.45 varies twice as much overall as between neighbours.
SWING_ALLOWANCE = 2.0
FLAT, LINE, PARABOLA = range(3)


@kernel()
def f_test(
    gain: float, added: int, variance: float, degrees_of_freedom: int, correlation: float
) -> float:
    """Whether `added` parameters lowered the RSS by more than noise of this `variance` would."""
    statistic = max(gain, 0.0) / added / variance * noise.independent_share(correlation)
    effective = noise.effective_degrees_of_freedom(degrees_of_freedom, correlation)
    return f_tail(statistic, added, effective)


@kernel(sums=True)
def mean_of(values: Floats, weight: Floats) -> float:
    mass = moment = 0.0
    for i in range(values.size):
        mass, moment = mass + weight[i] ** 2, moment + weight[i] ** 2 * values[i]
    return moment / mass


@kernel(sums=True)
def flat_rss_of(points: Points) -> float:
    _, y, weight = points
    mean, rss = mean_of(y, weight), 0.0
    for i in range(y.size):
        rss += ((y[i] - mean) * weight[i]) ** 2
    return rss


def flat_rss(curves: Curves) -> Floats:
    return _flat_rss(curves.packed)


@kernel(allocates=True)
def _flat_rss(curves: Packed) -> Floats:
    found = np.empty(curves[0].size - 1)
    for curve in range(found.size):
        found[curve] = flat_rss_of(points_in(curves, span_of(curves, curve)))
    return found


@kernel()
def fit_trends(
    points: Points, residuals: tuple[Floats, Floats, Floats]
) -> tuple[float, float, float]:
    """The RSS of the best constant, line and parabola. Their weighted `residuals` are filled in.

    Each adds a term that is orthogonal to those before, by Forsythe's recurrence.
    """
    (x, y, weight), (flat, line, parabola) = points, residuals
    center, mean = mean_of(x, weight), mean_of(y, weight)
    for i in range(x.size):  # the last two hold their terms at first
        flat[i], line[i] = (y[i] - mean) * weight[i], (x[i] - center) * weight[i]
    second_center, variance = mean_of(x, line), dot(line, line) / dot(weight, weight)
    for i in range(x.size):
        parabola[i] = (x[i] - second_center) * line[i] - variance * weight[i]
    return dot(flat, flat), _remove_term(flat, line), _remove_term(line, parabola)


@kernel()
def _remove_term(residuals: Floats, term: Floats) -> float:
    """Overwrite the term with the residuals that it leaves, and return their RSS."""
    factor = dot(residuals, term) / dot(term, term)
    for i in range(term.size):
        term[i] = residuals[i] - factor * term[i]
    return dot(term, term)


@kernel(sums=True)
def sum_of_sizes(values: Floats) -> float:
    total = 0.0
    for i in range(values.size):
        total += abs(values[i])
    return total


@kernel()
def swing_test(x: Floats, deviations: Floats) -> float:
    """Whether the curve moves much more overall than from one reading to the next.

    It needs no model, so it also sees slow oscillations and other shapes that none fits.
    """
    overall = noise.MEAN_TO_SIGMA * sum_of_sizes(deviations) / (x.size - 1)
    ratio = (overall / noise.scatter_of(x, deviations)) ** 2
    # Neighbouring distances share readings, which leaves about half the degrees of freedom.
    return f_tail(ratio / SWING_ALLOWANCE, x.size - 1, x.size / 2)


@kernel()
def rhythm_test(deviations: Floats) -> float:
    """Whether the curve oscillates quickly.

    The partial autocorrelation at lag two is then negative; for white or AR(1) noise it is 0.
    """
    one = noise.correlation(deviations, 1)
    partial = (noise.correlation(deviations, 2) - one**2) / (1 - one**2)
    return t_below(partial * math.sqrt(deviations.size / (1 - partial**2)), deviations.size - 3)
