"""What the residuals of a fit say about the noise: its size, growth and autocorrelation."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel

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


def lagged_correlation(curves: Curves, residuals: Floats, lag: int = 1) -> Floats:
    """The correlation of each residual with the one `lag` places on; NaN if all are 0."""
    return _lagged_correlation(curves.offsets, residuals, lag)


@kernel(sums=True)
def _correlation(residuals: Floats, lag: int) -> float:
    later = residuals[lag:]
    products = squares = 0.0
    for i in range(residuals.size):
        squares += residuals[i] * residuals[i]
    for i in range(later.size):
        products += residuals[i] * later[i]
    return products / squares


@kernel(allocates=True)
def _lagged_correlation(offsets: Integers, residuals: Floats, lag: int) -> Floats:
    correlation = np.empty(offsets.size - 1)
    for curve in range(correlation.size):
        correlation[curve] = _correlation(residuals[offsets[curve] : offsets[curve + 1]], lag)
    return correlation


def autocorrelation(curves: Curves, residuals: Floats, parameter_count: Integers) -> Floats:
    """The lag-one correlation of the noise, or 0 where it may well be independent."""
    return _autocorrelation(curves.offsets, residuals, parameter_count)


@kernel(allocates=True)
def _autocorrelation(offsets: Integers, residuals: Floats, parameter_counts: Integers) -> Floats:
    correlation = np.empty(offsets.size - 1)
    for curve in range(correlation.size):
        own, count = residuals[offsets[curve] : offsets[curve + 1]], parameter_counts[curve]
        n, seen = own.size, _correlation(own, 1)
        # Fitting takes some correlation out of the residuals: from independent noise, about 0.7 / n
        # for each parameter of a sigmoid, and more from correlated noise.
        is_clear = (seen + 0.7 * count / n) * math.sqrt(n) > 2
        corrected = seen + count * (1 + seen) / n
        # Beyond the cap, the noise could not be told from the curve itself.
        cap = max(1 - 2 * count / n, 0.0)
        correlation[curve] = min(corrected, cap) if is_clear else 0.0
    return correlation


def possible_correlation(curves: Curves, residuals: Floats, parameter_count: Integers) -> Floats:
    """The best guess at the correlation, proven or not: a short series can seldom prove it.

    Replicates have no order, but may share an error. That shows in the scatter of their means, and
    is given as the correlation that would cost as much.
    """
    is_new = curves.is_new_x
    places, sums, excess = curves, residuals, np.ones(len(curves))
    if not is_new.all():
        starts = is_new.nonzero()[0]
        places = curves.keep(is_new)
        sums = np.add.reduceat(residuals, starts) / np.sqrt(np.diff(starts, append=is_new.size))
        spare = places.lengths - parameter_count
        between = places.sum(sums**2) / spare
        overall = curves.sum(residuals**2) / (curves.lengths - parameter_count)
        excess = np.where(spare > 0, between / overall, 1)
    absorbed = parameter_count / places.lengths
    seen = lagged_correlation(places, sums) + SHORT_SERIES_MARGIN / places.lengths
    correlation = np.minimum((seen + absorbed * (1 + seen)) * (1 + absorbed), 1 - CAP * absorbed)
    inflation = np.fmax(excess / independent_share(np.fmax(correlation, 0)), 1)
    possible: Floats = (inflation - 1) / (inflation + 1)
    return possible


def independent_share(correlation: Floats) -> Floats:
    """The worth of one AR(1) reading, in independent ones, for estimating a smooth curve."""
    return (1 - correlation) / (1 + correlation)


def correlation_allowance(length: ArrayLike, seen: ArrayLike, most: float) -> Floats:
    """What BIC falls by if the noise may be AR(1), correlated by no more than `most`."""
    allowed = np.clip(seen, 0, most)
    gain = np.log1p(allowed * (allowed - np.multiply(2, seen))) * length
    allowance: Floats = np.minimum(gain + np.log(length), 0)
    return allowance


def effective_degrees_of_freedom(degrees_of_freedom: Integers, correlation: Floats) -> Floats:
    """Degrees of freedom, less what correlation takes; it never takes the last few."""
    return np.maximum(
        degrees_of_freedom * independent_share(correlation), np.minimum(degrees_of_freedom, 4)
    )


def resolution(curves: Curves) -> Floats:
    """The smallest step between readings: the instrument's last digit, if it shows."""
    steps = np.abs(curves.steps(curves.y))
    return curves.min(np.where(steps > 0, steps, 1))


def scatter(curves: Curves, values: Floats) -> Floats:
    """The standard deviation of the noise, whatever smooth curve the values follow.

    From each value's distance to the line through its neighbours (Gasser, Sroka and
    Jennen-Steinmetz 1986), which suits uneven and repeated x. The distances are not squared, so
    that the few at a sharp edge count for little.
    """
    return curves.sum(_distances(curves.offsets, curves.x, values)) / (curves.lengths - 2)


@kernel(allocates=True)
def _distances(offsets: Integers, x: Floats, y: Floats) -> Floats:
    sizes = np.empty(x.size)
    for i in range(1, x.size - 1):
        gap = x[i + 1] - x[i - 1]
        before = (x[i + 1] - x[i]) / gap if gap != 0 else 0.5
        after = 1 - before
        distance = before * y[i - 1] + after * y[i + 1] - y[i]
        sizes[i] = MEAN_TO_SIGMA * abs(distance) / math.sqrt(1 + before * before + after * after)
    for curve in range(offsets.size - 1):
        sizes[offsets[curve]] = sizes[offsets[curve + 1] - 1] = 0
    return sizes


def excess_error(curves: Curves, residuals: Floats, variance: Floats) -> Floats:
    """The RMS of weighted residuals of this variance beyond their noise, on the scale of y."""
    # The allowance is for the chance difference between two estimates of one variance.
    allowance = 1 + 2 / np.sqrt(curves.lengths)
    excess = variance - allowance * scatter(curves, residuals) ** 2
    rms: Floats = np.sqrt(np.maximum(excess, 0) * curves.lengths / curves.sum(curves.weight**2))
    return rms


def growing_noise(curves: Curves, fitted: Floats) -> Floats:
    """Each reading's noise relative to the curve's lowest: all ones unless it clearly grows.

    The variance is taken to be linear in the fitted height, as for counted photons or cells.
    """
    bottom, top = curves.min(fitted), curves.max(fitted)
    return _growing_noise(curves.offsets, curves.y, fitted, bottom, top)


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


@kernel(allocates=True)
def _growing_noise(
    offsets: Integers, y: Floats, fitted: Floats, bottom: Floats, top: Floats
) -> Floats:
    relative = np.empty(fitted.size)
    for curve in range(offsets.size - 1):
        span = slice(offsets[curve], offsets[curve + 1])
        readings, levels, noises, low = y[span], fitted[span], relative[span], bottom[curve]
        best, best_slope = _deviance(readings, levels, low, 0.0) - GROWTH_EVIDENCE, 0.0
        for growth in NOISE_GROWTHS:
            slope = (growth * growth - 1) / (top[curve] - low)
            deviance = _deviance(readings, levels, low, slope)
            if deviance < best:
                best, best_slope = deviance, slope
        for i in range(levels.size):
            noises[i] = math.sqrt(1 + best_slope * (levels[i] - low))
    return relative
