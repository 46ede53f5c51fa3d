"""Tests of whether a curve's shape is more than noise. Each returns a p-value for every curve."""

import numpy as np
from scipy.special import fdtrc, stdtr

from ogive import noise
from ogive.batch import Floats, Integers
from ogive.curves import Curves

# Noise with a lag-one correlation of 0.45 varies twice as much overall as between neighbours.
SWING_ALLOWANCE = 2.0


def f_test(
    gain: Floats, added: Integers | int, variance: Floats, freedom: Integers, correlation: Floats
) -> Floats:
    """Whether `added` parameters lowered the RSS by more than noise of this `variance` would."""
    statistic = np.maximum(gain, 0) / added / variance * noise.independent_share(correlation)
    p: Floats = fdtrc(added, noise.effective_freedom(freedom, correlation), statistic)
    return np.fmin(p, 1)  # 1 where there is no freedom or no variation


def polynomial_residuals(curves: Curves, degree: int) -> list[Floats]:
    """The weighted residuals of the best constant, line, parabola and so on."""
    residuals: list[Floats] = [curves.y * curves.weight]
    basis: list[Floats] = []
    term = curves.weight
    for _ in range(degree + 1):
        for earlier in basis:
            term = term - earlier * curves.each(curves.sum(term * earlier))
        term = term / curves.each(np.sqrt(curves.sum(term**2)))
        basis.append(term)
        residuals.append(residuals[-1] - term * curves.each(curves.sum(term * residuals[-1])))
        term = term * curves.x
    return residuals[1:]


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
