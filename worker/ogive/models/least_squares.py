"""Fit a standard model, rising or falling, within the user's bounds."""

import math
from dataclasses import replace

import numpy as np

from ogive.models.model import Model
from ogive.models.regression import SEEN, Candidate, Regression
from ogive.models.steps import MASS, MOMENT, best_box, cuts_of
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, points_in, span_of
from ogive.numerics.scaling import BELOW_DOSES, Scale
from ogive.numerics.significance import mean_of
from ogive.numerics.solver.interface import Bounds
from ogive.numerics.solver.multistart import Search, solve
from ogive.schemas.models import ModelOptions

# In noise variances. Parameters then repeat those of other tools to all the digits they print.
LAST_GAIN = 1e-8
OVERSHOOT = 0.05  # of the range: noise puts a plateau so far below 0
LEAST_DIP = 0.03  # its depth times the root of its width, as shares of the ranges


def least_squares(
    model: Model, curves: Curves, bounds: Bounds, guesses: Floats, search: Search
) -> Regression:
    return Regression(model, bounds, curves, solve(model.evaluate, curves, bounds, guesses, search))


def fit_standard(
    model: Model, curves: Curves, scale: Scale, options: ModelOptions, last_gain: float = LAST_GAIN
) -> list[Candidate]:
    guesses = guesses_for(model, curves, both_ways=bool(options.parameters))
    bounds = model.bounds(len(curves), model.limits)
    if not model.monotone:
        # Upside down, a pulse can mimic a plain rise a little better, with meaningless landmarks.
        is_dip = guesses[:, 0, 1] < 0
        bounds.upper[is_dip, 1] = bounds.lower[~is_dip, 1] = 0
    if options.parameters:
        guesses = _impose(model, scale, options, bounds, guesses)
    count = options.start_count(quick=None)
    search = Search(count, options.seed, model.bounds(1, model.usual) if count else None, last_gain)
    fit = least_squares(model, curves, bounds, guesses, search)
    if model.doses and model.monotone and "amplitude" not in options.parameters:
        fit = _kept_above_zero(fit, scale, search)
    return [Candidate(fit.exists, fit.select(fit.exists))] if np.count_nonzero(fit.exists) else []


def _kept_above_zero(fit: Regression, scale: Scale, search: Search) -> Regression:
    """Fit again where a response that falls toward 0 was given a plateau far below it.

    A fall that the highest dose has not finished otherwise runs away, and takes its EC50 along.
    """
    zero = -scale.y_origin / scale.y_span
    floor, baseline = np.minimum(zero, 0), fit.parameter("baseline")
    sinks = (zero < SEEN) & (baseline + fit.parameter("amplitude") < floor - OVERSHOOT)
    if not (sinks := sinks & (baseline > floor)).any():
        return fit
    refit = fit.select(sinks)
    guesses = guesses_for(fit.model, refit.curves, both_ways=False)
    for _ in range(2):  # the limit is on the amplitude, and the first fit moves the baseline
        bounds = refit.bounds._replace(lower=refit.bounds.lower.copy())
        bounds.lower[:, 1] = floor[sinks] - refit.parameter("baseline")
        refit = least_squares(fit.model, refit.curves, bounds, guesses, search)
    return fit.updated(sinks, refit)


def guesses_for(model: Model, curves: Curves, *, both_ways: bool) -> Floats:
    """A model guesses at a rise. For a fall or a dip, it is shown the curve upside down."""
    if model.doses and not model.monotone:
        curves = replace(curves, x=curves.x.clip(min=BELOW_DOSES))

    assert model.guess is not None
    is_down = (_falls if model.monotone else _dips)(curves.packed)
    if not (both_ways or np.count_nonzero(is_down)):
        return model.guess(curves)

    def guess(sign: Floats) -> Floats:
        assert model.guess is not None
        top = (1 - sign) / 2  # so that a curve that stays as it is keeps its last digits
        starts = model.guess(replace(curves, y=curves.each(top) + curves.each(sign) * curves.y))
        starts[..., 0] = top[:, None] + sign[:, None] * starts[..., 0]
        starts[..., 1] *= sign[:, None]
        return starts

    sign = np.where(is_down, -1.0, 1.0)
    return np.hstack([guess(sign), guess(-sign)]) if both_ways else guess(sign)


@kernel(allocates=True, sums=True)
def _falls(curves: Packed) -> Flags:
    """Whether the readings fall with their ranks."""
    falls = np.empty(curves[0].size - 1, np.bool_)
    for curve in range(falls.size):
        _, y, weight = points_in(curves, span_of(curves, curve))
        mean, trend = mean_of(y, weight), 0.0
        for i in range(y.size):
            trend += weight[i] ** 2 * (i - (y.size - 1) / 2) * (y[i] - mean)
        falls[curve] = trend < 0
    return falls


@kernel(allocates=True)
def _dips(curves: Packed) -> Flags:
    """Whether the curve goes clearly further below both its ends than above them."""
    dips = np.empty(curves[0].size - 1, np.bool_)
    for curve in range(dips.size):
        cuts = cuts_of(points_in(curves, span_of(curves, curve)))
        peak = _prominence(cuts)
        for cut in range(cuts.shape[1]):  # upside down
            cuts[MOMENT, cut] = cuts[MASS, cut] - cuts[MOMENT, cut]
        dips[curve] = _prominence(cuts) > peak + LEAST_DIP
    return dips


@kernel()
def _prominence(cuts: Floats) -> float:
    before, high, after, up, down = best_box(cuts)
    # The search answers with a box that reaches the end if there is no other.
    return (high - max(before, after)) * math.sqrt(down - up) if down < 1 else 0.0


def _impose(
    model: Model, scale: Scale, options: ModelOptions, bounds: Bounds, guesses: Floats
) -> Floats:
    """Put the user's limits in `bounds`, and return the guesses led by the user's start."""
    given = guesses[:, :1].copy()
    for name, setting in options.parameters.items():
        column, dimension = list(model.parameters).index(name), model.parameters[name]
        lower, upper = bounds.lower[:, column], bounds.upper[:, column]
        least, most = setting.limits
        if setting.start is not None:
            given[:, 0, column] = start = scale.from_user(setting.start, dimension)
            lower[:], upper[:] = np.minimum(lower, start), np.maximum(upper, start)
        # The model's own limit gives way where it would leave no room beside the user's.
        if most is not None:
            upper[:] = scale.from_user(most, dimension)
            lower[:] = np.minimum(lower, upper / 10 if bounds.logarithmic[column] else upper - 1)
        if least is not None and (least > 0 or not bounds.logarithmic[column]):
            lower[:] = scale.from_user(least, dimension)
            if most is None:
                upper[:] = np.maximum(upper, lower + 1 + np.abs(lower))
    has_start = any(setting.start is not None for setting in options.parameters.values())
    return np.hstack([given, guesses]) if has_start else guesses
