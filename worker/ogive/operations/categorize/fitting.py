"""Scale the curves and fit both models to them, as the rules say."""

import math
from typing import NamedTuple

import numpy as np

from ogive.models import double_sigmoid, logistic, sigmoid
from ogive.models.double_sigmoid import DOUBLE_SIGMOID
from ogive.models.logistic import LOGISTIC
from ogive.models.regression import Regression
from ogive.models.statistics import STATISTICS, Statistics, count_free, describe
from ogive.models.steps import cuts_of
from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import without_spikes
from ogive.numerics.points import Packed, Points, copy, next_points, points_in, span_of
from ogive.numerics.scaling import Scale, scaled
from ogive.numerics.solver.interface import Bounds, Evaluate, by_address
from ogive.numerics.solver.linear_algebra import dot
from ogive.numerics.solver.multistart import (
    FINE_GAIN,
    HASTY,
    NO_MARKS,
    ROUGH,
    Marks,
    Solution,
    draws_for,
    fit_curve,
    place_draws,
)
from ogive.operations.categorize.residuals import heed_noise
from ogive.operations.categorize.rules import Rules
from ogive.schemas.requests import Options

# Levels as fractions of the range. The lower one sees the short, sharp lag of a precise curve.
HIGH, LOW_LEVELS = 0.6, (0.05, 0.2)
# Beyond the share of the time for which a straight line would stay low: so many times the noise,
# but no more than the second.
LAG_NOISES, LAG_MARGIN = 5, 0.1
# In deviance. A double sigmoid needs about 8 to beat the logistic, and is given up short of this.
HOPELESS_GAIN = 3.0
# One is good enough below this share of the logistic's RSS, and this multiple of the noise's.
DECISIVE, ONLY_NOISE = 0.5, 1.2

SINGLE, DOUBLE = range(2)
MODELS = LOGISTIC, DOUBLE_SIGMOID
SINGLE_SIZE, DOUBLE_SIZE = (len(model.parameters) for model in MODELS)
SINGLE_RATES = np.transpose([logistic.START_RATES]).copy()


class Pair(NamedTuple):
    """Both models' fits, each as [model, ...] for one curve or as [curve, model, ...] for all."""

    parameters: Floats
    statistics: Statistics
    converged: Flags
    box: Floats  # the same for both: rows of lower and upper bounds


class Fits(NamedTuple):
    """Both models, fitted to the same readings with the same weights."""

    curves: Curves
    scale: Scale
    pairs: Pair
    fitted: Floats  # [model, reading]
    spikes: Flags  # which of the given readings were left out
    reweighted: Flags  # which curves were weighted for noise that grows with the signal

    def regression(self, which: int) -> Regression:
        model, (parameters, statistics, converged, box) = MODELS[which], self.pairs
        size, described = len(model.parameters), statistics[:, which].copy()
        bounds = Bounds(box[:, 0, :size].copy(), box[:, 1, :size].copy(), model.logarithmic)
        found = parameters[:, which, :size].copy(), described["rss"], converged[:, which]
        solution = Solution(*found, self.fitted[which])
        return Regression(model, bounds, self.curves, solution, described=described)


class Plan(NamedTuple):
    """How every curve is searched."""

    box: Floats
    logarithmic: Flags  # the logistic's parameters are the first of these
    lowest_baseline_after_lag: float  # or NaN
    most_starts: int
    single_draws: Floats
    double_draws: Floats
    cuts_short: bool  # the double sigmoid's search ends where it could change no verdict


def fit_both(readings: Curves, rules: Rules, options: Options) -> Fits:
    if rules.models_noise:
        curves, scale, spikes = without_spikes(
            readings, from_first_reading=rules.from_first_reading
        )
    else:
        curves, scale = scaled(readings, from_first_reading=rules.from_first_reading)
        spikes = np.zeros(readings.x.size, dtype=bool)
    return _fit(curves, scale, spikes, _plan(rules, options), rules.models_noise)


def finish_double(fits: Fits, losers: Flags, rules: Rules, options: Options) -> Regression:
    """For showing the double sigmoid where it lost, and its search may have been cut short."""
    plan, double = _plan(rules, options), fits.regression(DOUBLE)
    if not losers.any() or not plan.cuts_short:
        return double
    some = fits.curves.select(losers), fits.scale.select(losers), fits.spikes
    refit = _fit(*some, plan._replace(cuts_short=False), models_noise=False)
    return double.updated(losers, refit.regression(DOUBLE))


def _plan(rules: Rules, options: Options) -> Plan:
    count, after_lag = options.start_count(rules.quick_starts), rules.lowest_baseline_after_lag
    return Plan(
        rules.box,
        DOUBLE_SIGMOID.logarithmic,
        math.nan if after_lag is None else after_lag,
        count or double_sigmoid.STARTS,
        draws_for(count, options.seed, len(SINGLE_RATES), SINGLE_SIZE),
        draws_for(count, options.seed, double_sigmoid.STARTS, DOUBLE_SIZE),
        count is None and "beats_sigmoidal" in rules.thresholds,
    )


def _fit(curves: Curves, scale: Scale, spikes: Flags, plan: Plan, models_noise: bool) -> Fits:
    """The `curves` are what the `spikes` have left. Any that the fits reveal are added to those."""
    count, size = len(curves), curves.x.size
    room = np.zeros(count + 1, np.int64), np.empty(size), np.empty(size), np.empty(size)
    pairs = Pair(
        parameters=np.empty((count, 2, DOUBLE_SIZE)),
        statistics=np.empty((count, 2), STATISTICS),
        converged=np.empty((count, 2), dtype=bool),
        box=np.empty((count, 2, DOUBLE_SIZE)),
    )
    fitted, hidden, reweighted = np.empty((2, size)), np.empty(size, bool), np.zeros(count, bool)
    models = by_address(LOGISTIC.evaluate), by_address(DOUBLE_SIGMOID.evaluate)
    _fit_all(*models, curves.packed, plan, models_noise, (room, pairs, fitted, hidden, reweighted))
    if (kept := room[0][-1]) < size:
        spikes[~spikes], fitted = hidden, fitted[:, :kept]
        room = room[0], room[1][:kept], room[2][:kept], room[3][:kept]
    return Fits(Curves(*room), scale, pairs, fitted, spikes, reweighted)


@kernel()
def _fit_all(
    single: Evaluate,
    double: Evaluate,
    given: Packed,
    plan: Plan,
    models_noise: bool,
    found: tuple[Packed, Pair, Floats, Flags, Flags],
) -> None:
    room, pairs, fitted, hidden, reweighted = found
    for curve in range(reweighted.size):
        span = span_of(given, curve)
        source = points_in(given, span)
        points = next_points(room, curve, source.x.size)
        for column in range(3):
            copy(source[column], points[column])
        pair = Pair(
            pairs.parameters[curve],
            pairs.statistics[curve],
            pairs.converged[curve],
            pairs.box[curve],
        )
        for is_first_fit in (True, False):
            own = span_of(room, curve)
            curves = fitted[SINGLE][own], fitted[DOUBLE][own]
            _fit_pair(single, double, points, plan, pair, curves)
            if not (models_noise and is_first_fit):
                break
            better = curves[DOUBLE if double_is_better(pair.statistics) else SINGLE]
            kept, reweighted[curve] = heed_noise(points, better, curves[SINGLE], hidden[span])
            if kept == points.x.size and not reweighted[curve]:
                break
            points = next_points(room, curve, kept)


@kernel(inline=True)
def double_is_better(statistics: Statistics) -> bool:
    return bool(statistics[DOUBLE].exists and statistics[DOUBLE].bic < statistics[SINGLE].bic)


@kernel()
def _shows_lag(points: Points, margin: float) -> bool:
    """Whether the readings stay low for a good part of the time that they take to get high."""
    x, y, high = points.x, points.y, 0
    while high < x.size - 1 and y[high] <= HIGH:
        high += 1
    for i in range(high - 1, -1, -1):
        for level in LOW_LEVELS:
            if y[i] < level and (level / HIGH + margin) * x[high] < x[i] < x[high]:
                return True
    return False


@kernel(allocates=True)
def _fit_pair(
    single: Evaluate,
    double: Evaluate,
    points: Points,
    plan: Plan,
    pair: Pair,
    fitted: tuple[Floats, Floats],
) -> None:
    scatter, cuts = noise.scatter_of(points.x, points.y), cuts_of(points)
    copy(plan.box[0], pair.box[0])
    copy(plan.box[1], pair.box[1])
    after_lag = plan.lowest_baseline_after_lag
    if not math.isnan(after_lag) and _shows_lag(points, min(LAG_NOISES * scatter, LAG_MARGIN)):
        pair.box[0, 0] = after_lag

    starts = np.empty((len(SINGLE_RATES) + len(plan.single_draws), SINGLE_SIZE))
    sigmoid.put_step_starts(cuts, SINGLE_RATES, starts)
    _search(single, points, starts, plan.single_draws, plan, NO_MARKS, pair, fitted)

    starts = np.empty((double_sigmoid.STARTS + len(plan.double_draws), DOUBLE_SIZE))
    double_sigmoid.put_starts(cuts, pair.parameters[SINGLE], starts)
    marks, rss = NO_MARKS, pair.statistics[SINGLE].rss
    if plan.cuts_short:
        double_sigmoid.spare_starts(starts)
        only_noise = ONLY_NOISE * scatter**2 * dot(points.weight, points.weight)
        marks = Marks(
            rss * math.exp(-HOPELESS_GAIN / points.x.size), min(DECISIVE * rss, only_noise)
        )
    _search(double, points, starts, plan.double_draws, plan, marks, pair, fitted)


@kernel()
def _search(
    evaluate: Evaluate,
    points: Points,
    starts: Floats,
    draws: Floats,
    plan: Plan,
    marks: Marks,
    pair: Pair,
    fitted: tuple[Floats, Floats],
) -> None:
    """For the model that has so many parameters. The last of the `starts` are to be drawn."""
    size = starts.shape[1]
    which = SINGLE if size == SINGLE_SIZE else DOUBLE
    bounds = Bounds(pair.box[0, :size], pair.box[1, :size], plan.logarithmic[:size])
    place_draws(draws, bounds, starts[len(starts) - len(draws) :])
    rough, curve = HASTY if plan.cuts_short else ROUGH, fitted[which]
    rss, pair.converged[which] = fit_curve(
        evaluate, points, starts[: plan.most_starts], bounds, rough, FINE_GAIN, marks, curve
    )
    copy(starts[0], pair.parameters[which])
    free_count = count_free(bounds.lower, bounds.upper)
    describe(points, curve, rss, free_count, 1, pair.statistics[which])
