"""The values that the tests compare with their thresholds, for one curve.

Unless it says otherwise, none depends on the units of x or y, or on the origin of x.
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.models import double_sigmoid, logistic
from ogive.models.metrics import METRICS, Metric
from ogive.models.statistics import Record, Statistics
from ogive.numerics import noise
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Points
from ogive.numerics.significance import (
    FLAT,
    LINE,
    PARABOLA,
    f_test,
    fit_trends,
    rhythm_test,
    sum_of_sizes,
    swing_test,
)
from ogive.operations.categorize.fitting import DOUBLE, SINGLE, SINGLE_SIZE, double_is_better
from ogive.operations.categorize.turns import count_turns, second_rise

# A pulse can be put in many places, so chance finds a good one more often than the F-test says.
PULSE_SEARCH_PENALTY = 10
RHYTHM_PENALTY = 3
CERTAIN = 1e-6  # a p-value below any threshold for a signal

# A blank well drifts by less than this share of its mean level, ...
DRIFT_SHARE = 0.5
# ... by less than this many times its noise unless it stays within this share of that level, ...
DRIFT_NOISES, FAINT_SHARE = 40, 0.12
# ... and in no shape that starts this low, has a lag and beats a parabola with this p-value.
CLEAR_START, CLEAR_SHAPE = 0.1, 1e-6
SPREADS = 3  # a smooth curve's range is about this many of its standard deviations

# Precise readings prove even a bend that nobody could see. This RMS, of the range, is none.
STRAIGHT = 0.015
# Residuals more correlated than this are humps on the plateau, which do not explain a decline away.
PLATEAU_CORRELATION = 0.75

# A wavy curve turns this often, each time by this share of its range and this many noises.
WAVY_TURNS, WAVE_SHARE, WAVE_NOISES = 3, 0.15, 4

# A decline that has visibly begun is followed this much of the run past the last reading.
DECLINE_BEGUN, LOOK_AHEAD = 0.05, 0.05
# With no more readings than this after the lag, the double sigmoid passes through them all.
DOUBLE_SHAPE_PARAMETERS = 5


class Evidence(NamedTuple):
    points: Points
    parameters: Floats  # [model, parameter]
    fits: Statistics  # by model
    double_curve: Floats  # at the readings
    lags: tuple[float, float]  # by model
    peak: float  # the double sigmoid's place
    trends: tuple[Floats, Floats, Floats]  # the residuals of each
    trend_rss: tuple[float, float, float]
    scatter: float


def room_for(curves: Curves) -> tuple[Floats, Floats]:
    """In which to `gather` the evidence of each in turn."""
    return np.empty((METRICS, 1)), np.empty((3, curves.x.size))


@kernel()
def gather(
    points: Points,
    parameters: Floats,
    fits: Statistics,
    double_curve: Floats,
    room: tuple[Floats, Floats],
) -> Evidence:
    (found, rows), n = room, points.x.size
    trends = rows[FLAT, :n], rows[LINE, :n], rows[PARABOLA, :n]
    logistic.measure(parameters[SINGLE, :SINGLE_SIZE].reshape((1, SINGLE_SIZE)), found)
    single_lag = found[Metric.lag, 0]
    double_sigmoid.measure(parameters[DOUBLE:], found)
    landmarks = (single_lag, found[Metric.lag, 0]), found[Metric.x_at_maximum, 0]
    trend_rss, scatter = fit_trends(points, trends), noise.scatter_of(points.x, points.y)
    return Evidence(points, parameters, fits, double_curve, *landmarks, trends, trend_rss, scatter)


@kernel(inline=True)
def share(parameters: Floats, level: float) -> float:
    """How far a level is along the way from the baseline to the maximum."""
    return float((level - parameters[0]) / parameters[1])


@kernel(allocates=True)
def level_at(parameters: Floats, model: int, x: float) -> float:
    place, rows = np.empty(1), np.empty((parameters.shape[1] + 1, 1))
    place[0] = x
    if model == SINGLE:
        logistic.evaluate(parameters[SINGLE, :SINGLE_SIZE], place, rows)
    else:
        double_sigmoid.evaluate(parameters[DOUBLE], place, rows)
    return float(rows[-1, 0])


@kernel(inline=True)
def _beats_trend(
    evidence: Evidence, fit: Record, degree: int, correlation: float, least_variance: float
) -> float:
    gain, added = evidence.trend_rss[degree] - fit.rss, fit.free_count - degree - 1
    p = f_test(gain, added, fit.variance + least_variance, fit.degrees_of_freedom, correlation)
    return p if fit.exists else 1.0


@kernel()
def signal(evidence: Evidence, exact: bool) -> float:
    """The p-value of a flat line, against whichever alternative does best.

    Unless it is to be `exact`, one that is below every threshold will do.
    """
    single, double, x = evidence.fits[SINGLE], evidence.fits[DOUBLE], evidence.points.x
    p = _beats_trend(evidence, single, FLAT, single.autocorrelation, 0.0)
    if exact or p >= CERTAIN:
        pulse = _beats_trend(evidence, double, FLAT, double.autocorrelation, 0.0)
        p = min(p, pulse * PULSE_SEARCH_PENALTY)
    if exact or p >= CERTAIN:
        (flat, _, parabola), degrees = evidence.trend_rss, x.size - 3
        seen = noise.correlation(evidence.trends[PARABOLA], 1)
        correlation = noise.autocorrelation(seen, x.size, x.size - degrees)
        p = min(p, f_test(flat - parabola, 2, parabola / degrees, degrees, correlation))
        deviations = evidence.trends[FLAT]
        p = min(p, swing_test(x, deviations), rhythm_test(deviations) * RHYTHM_PENALTY)
    return p


@kernel()
def beyond_drift(evidence: Evidence, zero: float, passes: tuple[bool, bool], exact: bool) -> float:
    """The largest of three ratios; any one above 1 sets a change apart from a blank's drift.

    The first two compare the change with the level, and so depend on where the `zero` of y is.
    """
    y, fits, scatter = evidence.points.y, evidence.fits, evidence.scatter
    better = fits[DOUBLE if double_is_better(fits) else SINGLE]
    # From absolute deviations, so that a wild first reading or two count for little.
    deviation = noise.MEAN_TO_SIGMA * sum_of_sizes(evidence.trends[FLAT]) / y.size
    spread = math.sqrt(max(deviation**2 / better.mean_square_weight - scatter**2, 0.0))
    change = max(better.highest - better.lowest, SPREADS * spread)  # the latter if neither fits
    of_level = change / abs(sum_of_sizes(y) / y.size - zero)  # scaled readings are not negative
    largest = of_level / DRIFT_SHARE
    if largest > 1 and not exact:
        return largest
    resolution = noise.resolution(y)
    sigma = max(scatter, resolution / math.sqrt(12))
    largest = max(0.0, largest, min(change / sigma / DRIFT_NOISES, of_level / FAINT_SHARE))
    # A model can follow a flip of the last digit exactly, so a digit counts as noise.
    digit = better.mean_square_weight * resolution**2
    for model in range(2):
        fit = fits[model]
        starts_low = share(evidence.parameters[model], fit.first) < CLEAR_START
        if passes[model] and starts_low and evidence.lags[model] > 0:
            p = max(_beats_trend(evidence, fit, PARABOLA, fit.autocorrelation, digit), 1e-300)
            largest = max(largest, math.log(p) / math.log(CLEAR_SHAPE))
    return largest


@kernel(inline=True)
def is_wavy(evidence: Evidence) -> bool:
    swing = max(WAVE_SHARE, WAVE_NOISES * evidence.scatter)
    return count_turns(evidence.points.y, swing) >= WAVY_TURNS


@kernel(inline=True)
def regrowth(evidence: Evidence) -> float:
    """The most by which it rises, then falls, then rises again, beyond what noise would."""
    return max(second_rise(evidence.points.y) - WAVE_NOISES * evidence.scatter, 0.0)


@kernel(inline=True)
def beats_line(evidence: Evidence) -> float:
    """The p-value of a straight line against the logistic."""
    single = evidence.fits[SINGLE]
    bend = (evidence.trend_rss[LINE] - single.rss) / single.length / single.mean_square_weight
    correlation = min(single.autocorrelation, noise.MAX_NOISE_CORRELATION)
    return _beats_trend(evidence, single, LINE, correlation, 0.0) if bend > STRAIGHT**2 else 1.0


@kernel(sums=True)
def beats_sigmoidal(evidence: Evidence) -> tuple[float, bool]:
    """The p-value of the logistic against the double sigmoid, and whether a decline is sampled."""
    single, double, (x, y, weight) = evidence.fits[SINGLE], evidence.fits[DOUBLE], evidence.points
    # A quiet baseline says nothing of the noise on the plateau, where a decline must show.
    count, rss = 0, 0.0
    for i in range(x.size):
        is_after_lag = x[i] > evidence.lags[DOUBLE]
        count += is_after_lag
        rss += is_after_lag * ((y[i] - evidence.double_curve[i]) * weight[i]) ** 2
    variance, degrees = double.variance, double.degrees_of_freedom
    if rss / max(count, 1) > variance:
        variance, degrees = rss / max(count, 1), max(count, 1)
    added = double.free_count - single.free_count
    correlation = min(double.autocorrelation, PLATEAU_CORRELATION)
    p = f_test(single.rss - double.rss, added, variance, degrees, correlation)
    return p if double.exists else 1.0, count > DOUBLE_SHAPE_PARAMETERS


@kernel()
def decline(evidence: Evidence, is_sampled: bool) -> float:
    """The share of the double sigmoid's height that it loses after its peak."""
    double, baseline = evidence.fits[DOUBLE], evidence.parameters[DOUBLE, 0]
    peak = baseline + evidence.parameters[DOUBLE, 1]
    height = peak - max(baseline, double.lowest)
    if not (evidence.peak < 1 and height > 0):
        return 0.0
    lost = (peak - double.last) / height
    if is_sampled and lost > DECLINE_BEGUN:
        lost = (peak - level_at(evidence.parameters, DOUBLE, 1 + LOOK_AHEAD)) / height
    return float(lost)
