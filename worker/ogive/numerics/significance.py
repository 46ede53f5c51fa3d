"""Tests of whether a curve's shape is more than noise. Each returns a p-value for every curve."""

import numpy as np
from scipy.special import fdtrc, stdtr

from ogive.numerics import noise
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.solver.linear_algebra import orthonormalise, row_product

# Noise with a lag-one correlation of 0.45 varies twice as much overall as between neighbours.
SWING_ALLOWANCE = 2.0


def f_test(
    gain: Floats,
    added: Integers | int,
    variance: Floats,
    degrees_of_freedom: Integers,
    correlation: Floats,
) -> Floats:
    """Whether `added` parameters lowered the RSS by more than noise of this `variance` would."""
    statistic = np.maximum(gain, 0) / added / variance * noise.independent_share(correlation)
    p: Floats = fdtrc(
        added, noise.effective_degrees_of_freedom(degrees_of_freedom, correlation), statistic
    )
    return np.fmin(p, 1)  # 1 where there is no freedom or no variation


def flat_rss(curves: Curves) -> Floats:
    return curves.sum(polynomial_residuals(curves, 0)[0] ** 2)


def polynomial_residuals(curves: Curves, degree: int) -> Floats:
    """Rows of the weighted residuals of the best constant, line, parabola and so on."""
    return _polynomial_residuals(curves.offsets, curves.x, curves.y, curves.weight, degree)


@kernel(allocates=True)
def _polynomial_residuals(
    offsets: Integers, x: Floats, y: Floats, weight: Floats, degree: int
) -> Floats:
    residuals = np.empty((degree + 1, x.size))
    for curve in range(offsets.size - 1):
        own = slice(offsets[curve], offsets[curve + 1])
        places, levels, weights = x[own], y[own], weight[own]
        rows = np.empty((degree + 2, places.size))  # the powers of x, then what is left of y
        left = rows[degree + 1]
        for i in range(places.size):
            rows[0, i], left[i] = weights[i], weights[i] * levels[i]
        for power in range(degree):
            for i in range(places.size):
                rows[power + 1, i] = rows[power, i] * places[i]
        orthonormalise(rows[:-1])
        for power in range(degree + 1):
            overlap, kept = row_product(rows, degree + 1, power), residuals[power, own]
            for i in range(places.size):
                kept[i] = left[i] = left[i] - overlap * rows[power, i]
    return residuals


def swing_test(curves: Curves, deviations: Floats) -> Floats:
    """Whether the curve moves much more overall than from one reading to the next.

    It needs no model, so it also sees slow oscillations and other shapes that none fits.
    """
    n = curves.lengths
    overall = noise.MEAN_TO_SIGMA * curves.sum(np.abs(deviations)) / (n - 1)
    ratio = (overall / noise.scatter(curves, deviations)) ** 2
    # Neighbouring distances share readings, which leaves about half the degrees of freedom.
    p: Floats = fdtrc(n - 1, n / 2, ratio / SWING_ALLOWANCE)
    return np.fmin(p, 1)


def rhythm_test(curves: Curves, deviations: Floats) -> Floats:
    """Whether the curve oscillates quickly.

    The partial autocorrelation at lag two is then negative; for white or AR(1) noise it is 0.
    """
    one, two = (noise.lagged_correlation(curves, deviations, lag) for lag in (1, 2))
    partial = (two - one**2) / (1 - one**2)
    p: Floats = stdtr(curves.lengths - 3, partial * np.sqrt(curves.lengths / (1 - partial**2)))
    return np.fmin(p, 1)
