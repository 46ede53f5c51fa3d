"""What the residuals of one fit say of it, as a record that a kernel fills."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.elementary import log
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import LEAST_READINGS
from ogive.numerics.points import Packed, Points, count_distinct, extremes, points_in, span_of
from ogive.numerics.significance import f_test, flat_rss_of

STATISTICS = np.dtype(
    [
        ("exists", bool),  # the curve had readings enough for this model, and was fitted
        ("length", int),
        ("free_count", int),
        ("degrees_of_freedom", int),
        # Weighted, and no lower than rounding error, so that exact fits can be compared.
        ("rss", float),
        ("flat_rss", float),
        ("variance", float),
        ("mean_square_weight", float),
        ("excess_error", float),  # the RMS of the residuals beyond their noise, on the scale of y
        ("plain_rss", float),  # without the weights, like the next
        ("r_squared", float),
        ("aic", float),
        ("bic", float),
        ("seen_correlation", float),  # of each residual with the next
        ("autocorrelation", float),  # of the noise, if that is proven
        ("possible_correlation", float),
        ("independent_share", float),  # at the possible correlation
        ("first", float),  # of the fitted values at the readings, like the rest
        ("last", float),
        ("lowest", float),
        ("highest", float),
    ],
    align=True,
)
Statistics = NDArray[np.void]
Record = Any  # one of them, whose fields a kernel reads as attributes

ROUNDING = 1e-24  # the RSS that it leaves, per reading
# The p-values below which a fit is more than noise. Few readings can hardly reach the first.
SIGNAL, SIGNAL_IN_FEW_READINGS = 0.002, 0.05
# The means of a few doses can prove nothing. A fit that leaves under this share of their variance
# is kept all the same, and its wide intervals say the rest.
CLOSE_FIT = 0.1


@kernel(sums=True)
def _add_up(points: Points, fitted: Floats, residuals: Floats, found: Record) -> float:
    """Fill in the weighted residuals. Returns the sum of the logarithms of the weights."""
    _, y, weight = points
    total = plain = squares = log_weight = 0.0
    for i in range(y.size):
        residuals[i] = (y[i] - fitted[i]) * weight[i]
    for i in range(y.size):
        total, squares = total + y[i], squares + weight[i] ** 2
        plain += (y[i] - fitted[i]) ** 2
    mean, spread, is_weighted = total / y.size, 0.0, False
    for i in range(y.size):
        spread, is_weighted = spread + (y[i] - mean) ** 2, is_weighted | (weight[i] != 1)
    for i in range(y.size if is_weighted else 0):
        log_weight += log(weight[i])
    found.plain_rss, found.r_squared = plain, 1 - plain / spread
    found.mean_square_weight = squares / y.size
    return log_weight


@kernel(allocates=True)
def describe(
    points: Points,
    fitted: Floats,
    rss: float,
    free_count: int,
    spare: int,
    found: Record,
) -> None:
    """A fit needs so many `spare` readings."""
    x, n, residuals = points.x, points.x.size, np.empty(points.x.size)
    found.exists = (
        count_distinct(x) >= free_count and n >= free_count + spare and math.isfinite(rss)
    )
    found.length, found.free_count, found.degrees_of_freedom = n, free_count, n - free_count
    found.rss, found.flat_rss = max(rss, ROUNDING * n), flat_rss_of(points)
    found.variance = found.rss / found.degrees_of_freedom
    log_weight = _add_up(points, fitted, residuals, found)
    excess = noise.excess_variance(x, residuals, found.variance)
    found.excess_error = math.sqrt(excess / found.mean_square_weight)

    deviance = n * (math.log(2 * math.pi * found.rss / n) + 1) - 2 * log_weight
    # The noise is a parameter too.
    found.aic = deviance + 2 * (free_count + 1)
    found.bic = deviance + math.log(n) * (free_count + 1)

    seen = found.seen_correlation = noise.correlation(residuals, 1)
    found.autocorrelation = noise.autocorrelation(seen, n, free_count)
    possible = noise.possible_correlation(x, residuals, seen, free_count)
    found.possible_correlation = max(found.autocorrelation, possible)
    found.independent_share = noise.independent_share(found.possible_correlation)

    found.first, found.last = fitted[0], fitted[-1]
    found.lowest, found.highest = extremes(fitted)


@kernel()
def count_free(lower: Floats, upper: Floats) -> int:
    count = 0
    for j in range(lower.size):
        count += lower[j] < upper[j]
    return count


@kernel()
def describe_all(
    curves: Packed,
    solution: tuple[Floats, Floats],
    box: tuple[Floats, Floats],
    spare: int,
    found: Statistics,
) -> None:
    (fitted, rss), (lower, upper) = solution, box
    for curve in range(rss.size):
        span, free_count = span_of(curves, curve), count_free(lower[curve], upper[curve])
        describe(points_in(curves, span), fitted[span], rss[curve], free_count, spare, found[curve])


@kernel(allocates=True)
def lack_signal(fits: Statistics) -> Flags:
    """Whether a flat line does about as well as each."""
    lacks = np.empty(fits.size, np.bool_)
    for curve, fit in enumerate(fits):
        # A model of the wrong shape leaves correlated residuals, which are no sign of a flat line.
        correlation = min(fit.autocorrelation, noise.MAX_NOISE_CORRELATION)
        gain, added = fit.flat_rss - fit.rss, max(fit.free_count - 1, 1)
        p = f_test(gain, added, fit.variance, fit.degrees_of_freedom, correlation)
        is_proven = p <= (SIGNAL_IN_FEW_READINGS if fit.length < LEAST_READINGS else SIGNAL)
        lacks[curve] = not (is_proven or fit.rss < CLOSE_FIT * fit.flat_rss) or fit.flat_rss == 0
    return lacks
