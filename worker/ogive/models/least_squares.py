"""Fit a standard model, rising or falling, within the user's bounds."""

from dataclasses import replace

import numpy as np

from ogive.models.model import Model
from ogive.models.regression import Candidate, Regression
from ogive.models.steps import best_boxes
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Scale
from ogive.numerics.solver.interface import Bounds
from ogive.numerics.solver.multistart import Search, solve
from ogive.schemas.models import ModelOptions

# In noise variances. Parameters then repeat those of other tools to all the digits they print.
LAST_GAIN = 1e-8
LEAST_DIP = 0.03  # its depth times the root of its width, as shares of the ranges


def least_squares(
    model: Model, curves: Curves, bounds: Bounds, guesses: Floats, search: Search
) -> Regression:
    """Every operation fits a standard model by this, from its own bounds and guesses."""
    return Regression(model, bounds, curves, solve(model.evaluate, curves, bounds, guesses, search))


def fit_standard(
    model: Model, curves: Curves, scale: Scale, options: ModelOptions
) -> list[Candidate]:
    guesses = guesses_for(model, curves, both_ways=bool(options.parameters))
    bounds = model.bounds(len(curves), model.limits)
    if not model.monotone:
        # Upside down, a pulse can mimic a plain rise a little better, with meaningless landmarks.
        is_dip = guesses[:, 0, 1] < 0
        bounds.upper[is_dip, 1] = bounds.lower[~is_dip, 1] = 0
    if options.parameters:
        guesses = _impose(model, scale, options, bounds, guesses)
    usual = model.bounds(1, model.usual)
    search = Search(options.start_count(quick=None), options.seed, usual, LAST_GAIN)
    fit = least_squares(model, curves, bounds, guesses, search)
    return [Candidate(fit.exists, fit.select(fit.exists))] if fit.exists.any() else []


def guesses_for(model: Model, curves: Curves, *, both_ways: bool) -> Floats:
    """A model guesses at a rise. For a fall or a dip, it is shown the curve upside down."""

    def guess(sign: Floats) -> Floats:
        assert model.guess is not None
        starts = model.guess(replace(curves, y=0.5 + curves.each(sign) * (curves.y - 0.5)))
        starts[..., 0] = 0.5 + sign[:, None] * (starts[..., 0] - 0.5)
        starts[..., 1] *= sign[:, None]
        return starts

    sign = np.where(_falls(curves) if model.monotone else _dips(curves), -1.0, 1.0)
    return np.hstack([guess(sign), guess(-sign)]) if both_ways else guess(sign)


def _falls(curves: Curves) -> Flags:
    rank = np.arange(curves.y.size) - curves.each((curves.first + curves.last) / 2)
    weights = curves.weight**2
    mean = curves.sum(curves.y * weights) / curves.sum(weights)
    return curves.sum(rank * weights * (curves.y - curves.each(mean))) < 0


def _dips(curves: Curves) -> Flags:
    """Whether the curve goes clearly further below both its ends than above them."""

    def prominence(y: Floats) -> Floats:
        before, high, after, up, down = best_boxes(curves.offsets, curves.x, y, curves.weight)
        # The search answers with a box that reaches the end if there is no other.
        return np.where(down < 1, (high - np.maximum(before, after)) * np.sqrt(down - up), 0)

    return prominence(1 - curves.y) > prominence(curves.y) + LEAST_DIP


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
