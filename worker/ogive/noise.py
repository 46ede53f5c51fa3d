"""What the residuals of a fit say about the noise: its size, growth and autocorrelation."""

import math

import numpy as np

from ogive.batch import Floats, Integers
from ogive.curves import Curves

MEAN_TO_SIGMA = math.sqrt(math.pi / 2)  # for the mean absolute value of Gaussian noise
# Candidates for how many times noisier the top of a curve is than its bottom. The last is a cap:
# real curves are never exactly the model, so a quiet baseline must not decide the whole fit.
NOISE_GROWTHS = (2.0, 4.0, 8.0)
# The likelihood ratio that growth must reach: chi-squared with 1 degree of freedom, p = 0.001.
GROWTH_EVIDENCE = 10.8


def lagged_correlation(curves: Curves, residuals: Floats, lag: int = 1) -> Floats:
    """The correlation of each residual with the one `lag` places on; NaN if all are 0."""
    products = np.empty_like(residuals)
    products[lag:] = residuals[lag:] * residuals[:-lag]
    for place in range(lag):
        products[curves.first + place] = 0
    return curves.sum(products) / curves.sum(residuals**2)


def autocorrelation(curves: Curves, residuals: Floats, parameter_count: Integers | int) -> Floats:
    """The lag-one correlation of the noise, or 0 where it may well be independent."""
    n = curves.lengths
    seen = lagged_correlation(curves, residuals)
    # Fitting takes some correlation out of the residuals: from independent noise, about 0.7 / n
    # for each parameter of a sigmoid, and more from correlated noise.
    is_clear = (seen + 0.7 * parameter_count / n) * np.sqrt(n) > 2
    corrected = seen + parameter_count * (1 + seen) / n
    # Beyond the cap, the noise could not be told from the curve itself.
    cap = np.maximum(1 - 2 * parameter_count / n, 0)
    return np.where(is_clear, np.minimum(corrected, cap), 0.0)


def independent_share(correlation: Floats) -> Floats:
    """The worth of one AR(1) reading, in independent ones, for estimating a smooth curve."""
    return (1 - correlation) / (1 + correlation)


def effective_freedom(freedom: Integers, correlation: Floats) -> Floats:
    """Degrees of freedom, less what correlation takes; it never takes the last few."""
    return np.maximum(freedom * independent_share(correlation), np.minimum(freedom, 4))


def resolution(curves: Curves) -> Floats:
    """The smallest step between readings: the instrument's last digit, if it shows."""
    steps = np.empty_like(curves.y)
    steps[1:] = np.abs(curves.y[1:] - curves.y[:-1])
    steps[curves.first] = 0
    return curves.min(np.where(steps > 0, steps, 1))


def scatter(curves: Curves, values: Floats) -> Floats:
    """The standard deviation of the noise, whatever smooth curve the values follow.

    From each value's distance to the line through its neighbours (Gasser, Sroka and
    Jennen-Steinmetz 1986), which suits uneven and repeated x. The distances are not squared, so
    that the few at a sharp edge count for little.
    """
    x = curves.x
    gap = x[2:] - x[:-2]
    before = np.divide(x[2:] - x[1:-1], gap, out=np.full(gap.size, 0.5), where=gap != 0)
    after = 1 - before
    sizes = np.zeros(x.size)
    distance = before * values[:-2] + after * values[2:] - values[1:-1]
    sizes[1:-1] = np.abs(distance) / np.sqrt(1 + before**2 + after**2)
    sizes[curves.first] = sizes[curves.last] = 0
    return curves.sum(sizes) / (curves.lengths - 2) * MEAN_TO_SIGMA


def growing_noise(curves: Curves, fitted: Floats) -> Floats:
    """Each reading's noise relative to the curve's lowest: all ones unless it clearly grows.

    The variance is taken to be linear in the fitted height, as for counted photons or cells.
    """
    bottom = curves.min(fitted)
    span = curves.max(fitted) - bottom
    height = (fitted - curves.each(bottom)) / curves.each(np.where(span > 0, span, 1))
    squares = (curves.y - fitted) ** 2
    n = curves.lengths
    best = n * np.log(curves.sum(squares)) - GROWTH_EVIDENCE
    growth = np.ones(len(curves))
    for candidate in NOISE_GROWTHS:
        variance = 1 + (candidate**2 - 1) * height
        deviance = n * np.log(curves.sum(squares / variance)) + curves.sum(np.log(variance))
        growth[deviance < best] = candidate
        best = np.minimum(best, deviance)
    result: Floats = np.sqrt(1 + curves.each(growth**2 - 1) * height)
    return result
