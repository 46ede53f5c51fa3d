"""The forecast of a series that is not a culture: the network, combined with smoothers."""

import math
from collections.abc import Callable

import numpy as np

from ogive.numerics.arrays import Floats, nullable
from ogive.operations.forecast import smoothing
from ogive.operations.forecast.backtest import Backtest
from ogive.operations.forecast.band import half_widths
from ogive.operations.forecast.combination import combine, skill_weights
from ogive.operations.forecast.designs import EXACT_NOISE, noise_share
from ogive.operations.forecast.grid import Grid
from ogive.operations.forecast.lrf import network
from ogive.operations.forecast.outlook import Outlook
from ogive.operations.forecast.schemas import (
    BacktestError,
    ForecastOptions,
    Member,
    MemberName,
    NetworkChoice,
)
from ogive.operations.forecast.seasons import LEAST_CYCLES, find_period
from ogive.operations.forecast.warnings import LIMITED

SMOOTHERS: dict[MemberName, Callable[[Floats, int], Floats]] = {
    "theta": smoothing.theta,
    "damped_trend": smoothing.damped_trend,
    "drift": smoothing.drift,
    "level": smoothing.level,
}

# The weights of members whose backtest errors are within a tolerance of the least.
ALONE: dict[MemberName, float] = {"lrf": 1}
SHORT: dict[MemberName, float] = {"lrf": 1, "theta": 1, "damped_trend": 1, "drift": 1}
LONG: dict[MemberName, float] = {"lrf": 3, "theta": 1, "level": 1}
SHORT_TOLERANCE, LONG_TOLERANCE, SMOOTH_TOLERANCE = 20.0, 4.0, 1.0


def _unit(readings: Floats) -> float:
    """A power of two loses no digit, and the origin is kept for transforms that need one."""
    return math.ldexp(0.5, math.frexp(np.abs(readings).max())[1])


def exact_outlook(grid: Grid, horizon: int, options: ForecastOptions) -> Outlook | None:
    """For the values of a formula that the network continues exactly, whatever they look like."""
    if noise_share(grid.y / _unit(grid.y)) > EXACT_NOISE:
        return None
    found = general_outlook(grid, horizon, options)
    return found if found.is_exact else None


def general_outlook(grid: Grid, horizon: int, options: ForecastOptions) -> Outlook:
    """For at least 5 values, which are not all alike."""
    unit = _unit(grid.y)
    y = grid.y / unit
    period = options.period or find_period(y)
    backtest = Backtest(y, grid.read, horizon, period if y.size >= LEAST_CYCLES * period else 1)
    net = network(backtest, options)
    priors, tolerance = (LONG, LONG_TOLERANCE) if backtest.is_long else (SHORT, SHORT_TOLERANCE)
    if options.method == "lrf" or net.is_exact:
        priors = ALONE
    if net.is_smooth or net.best.regressor != "linear":
        tolerance = SMOOTH_TOLERANCE
    paths = np.array(
        [net.combination.path if m == "lrf" else backtest.path(SMOOTHERS[m]) for m in priors]
    )
    mse = backtest.mse(paths)
    mean = combine(backtest, paths, skill_weights(mse, tolerance) * np.array([*priors.values()]))
    spread = mean.spread + mean.weights[0] * net.combination.spread
    widths = half_widths(backtest, net, mean.path, spread, options.level)

    members = zip(priors, mean.weights.tolist(), nullable(unit * np.sqrt(mse)), strict=True)
    return Outlook(
        unit * (backtest.future(mean.path) + np.outer([0, -1, 1], widths)),
        [Member(name=name, weight=weight, rmse=rmse) for name, weight, rmse in members],
        backtest.period,
        _tested(backtest, mean.path, unit),
        NetworkChoice.model_validate(net.best._asdict() | {"order": net.best.orders[0]}),
        warnings=[LIMITED] * bool(np.ptp(mean.path) > net.limit / 2),
        is_exact=net.is_exact,
    )


def _tested(backtest: Backtest, path: Floats, unit: float) -> BacktestError | None:
    if not (fair := backtest.is_fair).any():
        return None
    errors = backtest.errors(path)[fair]
    return BacktestError(
        horizon=backtest.steps,
        origins=np.count_nonzero(fair.reshape(-1, backtest.steps).any(axis=1)),
        mae=unit * np.abs(errors).mean(),
        rmse=unit * np.sqrt(np.square(errors).mean()),
        naive_mae=unit * np.abs(backtest.naive_errors[fair]).mean(),
    )
