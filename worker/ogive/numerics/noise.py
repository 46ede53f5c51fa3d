"""What the residuals of a fit say about the noise: its size, growth and autocorrelation."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, Points, count_distinct, extremes, points_in, span_of

MEAN_TO_SIGMA = math.sqrt(math.pi / 2)  # for the mean absolute value of Gaussian noise
# Candidates for how many times noisier the top of a curve is than its bottom. The last is a cap:
# real curves are never exactly the model, so a quiet baseline must not decide the whole fit.
NOISE_GROWTHS = (2.0, 4.0, 8.0)
SAFE_PRODUCT = 128  # this many variances that have grown so far multiply without overflow
# The likelihood ratio that growth must reach: chi-squared with 1 degree of freedom, p = 0.001.
GROWTH_EVIDENCE = 10.8
# Residuals more correlated than this are misfit rather than noise.
MAX_NOISE_CORRELATION = 0.5
# A fit to few readings absorbs most of what is correlated. These make up for it, and were set by
# simulation so that 95 % intervals cover at most 98 % when the noise is independent after all.
SHORT_SERIES_MARGIN, CAP = 2.0, 1.3


@kernel(sums=True)
def correlation(residuals: Floats, lag: int) -> float:
    """Of each residual with the one `lag` places on; NaN if all are 0."""
    later = residuals[lag:]
    products = squares = 0.0
    for i in range(residuals.size):
        squares += residuals[i] * residuals[i]
    for i in range(later.size):
        products += residuals[i] * later[i]
    return products / squares


def lagged_correlation(curves: Curves, residuals: Floats) -> Floats:
    """The lag-one `correlation` of each curve's."""
    return _correlations(curves.packed, residuals)


@kernel(allocates=True)
def _correlations(curves: Packed, residuals: Floats) -> Floats:
    found = np.empty(curves[0].size - 1)
    for curve in range(found.size):
        found[curve] = correlation(residuals[span_of(curves, curve)], 1)
    return found


@kernel()
def autocorrelation(seen: float, n: int, parameter_count: int) -> float:
    """Of the noise, from that `seen` in n residuals; or 0 where it may well be independent."""
    # Fitting takes some correlation out of the residuals: from independent noise, about 0.7 / n
    # for each parameter of a sigmoid, and more from correlated noise.
    is_clear = (seen + 0.7 * parameter_count / n) * math.sqrt(n) > 2
    corrected = seen + parameter_count * (1 + seen) / n
    # Beyond the cap, the noise could not be told from the curve itself.
    cap = max(1 - 2 * parameter_count / n, 0.0)
    return min(corrected, cap) if is_clear else 0.0


@kernel(allocates=True)
def possible_correlation(x: Floats, residuals: Floats, seen: float, parameter_count: int) -> float:
    """The best guess at the correlation, proven or not: a short series can seldom prove it.

    Replicates have no order, but may share an error. That shows in the scatter of their means, and
    is given as the correlation that would cost as much.
    """
    places, excess = count_distinct(x), 1.0
    if places < x.size:
        sums, place, total, replicates = np.empty(places), 0, 0.0, 0
        between = overall = 0.0
        for i in range(x.size):
            total, replicates = total + residuals[i], replicates + 1
            overall += residuals[i] ** 2
            if i == x.size - 1 or x[i + 1] != x[i]:
                sums[place] = total / math.sqrt(replicates)
                between += sums[place] ** 2
                place, total, replicates = place + 1, 0.0, 0
        seen = correlation(sums, 1)
        if places > parameter_count:
            excess = between / (places - parameter_count) / (overall / (x.size - parameter_count))
    absorbed, seen = parameter_count / places, seen + SHORT_SERIES_MARGIN / places
    likely = min((seen + absorbed * (1 + seen)) * (1 + absorbed), 1 - CAP * absorbed)
    inflation = max(1.0, excess / independent_share(max(0.0, likely)))
    return (inflation - 1) / (inflation + 1)


@kernel(inline=True)
def independent_share(correlation: float) -> float:
    """The worth of one AR(1) reading, in independent ones, for estimating a smooth curve."""
    return (1 - correlation) / (1 + correlation)


def correlation_allowance(length: ArrayLike, seen: ArrayLike, most: float) -> Floats:
    """What BIC falls by if the noise may be AR(1), correlated by no more than `most`."""
    allowed = np.clip(seen, 0, most)
    gain = np.log1p(allowed * (allowed - np.multiply(2, seen))) * length
    allowance: Floats = np.minimum(gain + np.log(length), 0)
    return allowance


@kernel(inline=True)
def effective_degrees_of_freedom(degrees_of_freedom: int, correlation: float) -> float:
    """Degrees of freedom, less what correlation takes; it never takes the last few."""
    return max(degrees_of_freedom * independent_share(correlation), min(degrees_of_freedom, 4))


@kernel()
def resolution(y: Floats) -> float:
    """The smallest step between scaled readings: the instrument's last digit, if it shows."""
    least = 1.0
    for i in range(1, y.size):
        step = abs(y[i] - y[i - 1])
        least = step if 0 < step < least else least
    return least


@kernel(sums=True)
def scatter_of(x: Floats, y: Floats) -> float:
    """The standard deviation of the noise, whatever smooth curve the values follow.

    From each value's distance to the line through its neighbours (Gasser, Sroka and
    Jennen-Steinmetz 1986), which suits uneven and repeated x. The distances are not squared, so
    that the few at a sharp edge count for little.
    """
    total = 0.0
    for i in range(x.size - 2):
        gap = x[i + 2] - x[i]
        before = (x[i + 2] - x[i + 1]) / gap if gap != 0 else 0.5
        after = 1 - before
        distance = before * y[i] + after * y[i + 2] - y[i + 1]
        total += abs(distance) / math.sqrt(1 + before * before + after * after)
    return MEAN_TO_SIGMA * total / (x.size - 2)


def scatter(curves: Curves, values: Floats) -> Floats:
    return _scatters(curves.packed, values)


@kernel(allocates=True)
def _scatters(curves: Packed, values: Floats) -> Floats:
    found = np.empty(curves[0].size - 1)
    for curve in range(found.size):
        span = span_of(curves, curve)
        found[curve] = scatter_of(points_in(curves, span).x, values[span])
    return found


@kernel()
def excess_variance(x: Floats, residuals: Floats, variance: float) -> float:
    """Of residuals of this variance, beyond that of their noise."""
    # The allowance is for the chance difference between two estimates of one variance.
    allowance = 1 + 2 / math.sqrt(x.size)
    return max(variance - allowance * scatter_of(x, residuals) ** 2, 0.0)


@kernel(sums=True)
def _deviance(y: Floats, fitted: Floats, bottom: float, slope: float) -> float:
    """Up to a constant, if the variance grows with this slope from the bottom."""
    total = logarithm = 0.0
    for first in range(0, y.size, SAFE_PRODUCT):
        readings, levels = y[first : first + SAFE_PRODUCT], fitted[first : first + SAFE_PRODUCT]
        product = 1.0  # its logarithm costs far less than a sum of logarithms
        for i in range(readings.size):
            variance = 1 + slope * (levels[i] - bottom)
            total, product = total + (readings[i] - levels[i]) ** 2 / variance, product * variance
        logarithm += math.log(product)
    return y.size * math.log(total) + logarithm


@kernel()
def growing_noise(points: Points, fitted: Floats, relative: Floats) -> bool:
    """Whether the noise clearly grows. `relative` gets each reading's, beside the curve's lowest.

    The variance is taken to be linear in the fitted height, as for counted photons or cells.
    """
    bottom, top = extremes(fitted)
    best, best_slope = _deviance(points.y, fitted, bottom, 0.0) - GROWTH_EVIDENCE, 0.0
    for growth in NOISE_GROWTHS:
        slope = (growth * growth - 1) / (top - bottom)
        deviance = _deviance(points.y, fitted, bottom, slope)
        if deviance < best:
            best, best_slope = deviance, slope
    for i in range(fitted.size):
        relative[i] = math.sqrt(1 + best_slope * (fitted[i] - bottom))
    return best_slope > 0
