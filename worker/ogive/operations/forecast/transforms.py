"""Ways to make a series stationary, each with its inverse."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.operations.forecast.schemas import Transform
from ogive.operations.forecast.trend import trend

Undo = Callable[[Floats], Floats]  # takes forecasts, one to a row
Stationary = Callable[[Floats, int], tuple[Floats, Undo]]  # of a history and the steps ahead


LEAST_TREND = 0.2  # of readings scaled to [1, 2]; dividing by less would blow up their noise


def _none(y: Floats, steps: int) -> tuple[Floats, Undo]:
    return y, lambda z: z


def _difference(y: Floats, steps: int) -> tuple[Floats, Undo]:
    return y[1:] - y[:-1], lambda z: y[-1] + z.cumsum(axis=-1)


def _log(y: Floats, steps: int) -> tuple[Floats, Undo]:
    return np.log(y), np.exp


def _reciprocal(y: Floats, steps: int) -> tuple[Floats, Undo]:
    return 1 / y, lambda z: np.where(z > 0, 1 / z, np.nan)  # a pole is no forecast


def _of_differences(inner: Stationary, y: Floats, steps: int) -> tuple[Floats, Undo]:
    """For a monotone curve. It frees a sigmoid of its baseline, which would spoil `inner`."""
    sign = np.sign(y[-1] - y[0])
    changes, add_up = _difference(y, steps)
    z, undo = inner(sign * changes, steps)
    return z, lambda forecasts: add_up(sign * undo(forecasts))


def _trend(y: Floats, steps: int) -> tuple[Floats, Undo]:
    low, span = y.min(), np.ptp(y) or 1.0
    u = 1 + (y - low) / span
    g = trend(u, steps)
    if g[: y.size].min() < LEAST_TREND:
        g[:] = np.nan
    return u / g[: y.size], lambda z: low + span * (z * g[y.size :] - 1)


TRANSFORMS: dict[Transform, Stationary] = {
    "none": _none,
    "difference": _difference,
    "drift": _difference,  # the same, but the regression has an intercept
    "log": _log,
    "reciprocal": _reciprocal,
    "log_difference": partial(_of_differences, _log),
    "reciprocal_difference": partial(_of_differences, _reciprocal),
    "trend": _trend,
}
