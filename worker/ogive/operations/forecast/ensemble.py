"""Choose the members that forecast a series, and combine them."""

from dataclasses import replace

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.operations.forecast.backtest import Backtest
from ogive.operations.forecast.band import half_widths
from ogive.operations.forecast.combination import combine, skill_weights
from ogive.operations.forecast.growth import growth_outlook
from ogive.operations.forecast.lrf import network
from ogive.operations.forecast.outlook import Outlook, member_paths
from ogive.operations.forecast.schemas import ForecastOptions, MemberName
from ogive.operations.forecast.screening import Sigmoid, screen
from ogive.operations.forecast.seasons import LEAST_CYCLES, find_period

# The weights of members whose backtest errors are within a tolerance of the least.
ALONE: dict[MemberName, float] = {"lrf": 1}
SHORT: dict[MemberName, float] = {"lrf": 1, "theta": 1, "damped_trend": 1, "drift": 1}
LONG: dict[MemberName, float] = {"lrf": 3, "theta": 1, "level": 1}
SHORT_TOLERANCE, LONG_TOLERANCE, SMOOTH_TOLERANCE = 20.0, 4.0, 1.0

EXACT_MISFIT = 1e-10
CLEAR_MISFIT = 0.005  # a sigmoid that fits this well outweighs a period that was found on it


def _general_outlook(y: Floats, period: int, options: ForecastOptions) -> Outlook:
    backtest = Backtest(y, options.horizon, period)
    net = network(backtest, options)
    priors, tolerance = (LONG, LONG_TOLERANCE) if backtest.is_long else (SHORT, SHORT_TOLERANCE)
    if options.method == "lrf" or net.is_exact:
        priors = ALONE
    if net.is_smooth or net.best.regressor != "linear":
        tolerance = SMOOTH_TOLERANCE
    paths = member_paths(backtest, net, priors)
    skill = skill_weights(backtest.mse(paths), tolerance)
    mean = combine(backtest, paths, skill * np.array(list(priors.values())))
    spread = mean.spread + mean.weights[0] * net.combination.spread
    widths = half_widths(backtest, net, mean.path, spread, options.level)
    weights = dict(zip(priors, mean.weights.tolist(), strict=True))
    future = backtest.future(mean.path)
    return Outlook(backtest, net, weights, paths, mean.path, future - widths, future + widths)


def _unslowed_outlook(growth: Outlook, options: ForecastOptions) -> Outlook:
    """The network continues the trend. It may be a young culture, so the band holds that too."""
    assert growth.plateau is not None
    trend = _general_outlook(growth.backtest.y, 1, options.model_copy(update={"method": "lrf"}))
    _, low, high = growth.plateau.estimate
    return replace(
        trend,
        low=np.minimum(trend.low, growth.low),
        high=np.maximum(trend.high, growth.high),
        plateau=replace(growth.plateau, estimate=np.array([np.nan, low, high])),
        spikes=growth.spikes,
    )


def _sigmoid_outlook(sigmoid: Sigmoid, options: ForecastOptions) -> Outlook:
    """The growth member leads, unless the network continues a noise-free curve exactly."""
    growth = growth_outlook(sigmoid, options)
    if not growth.network.is_exact:
        return _unslowed_outlook(growth, options) if sigmoid.is_unslowed else growth
    exact = replace(_general_outlook(sigmoid.y, 1, options), spikes=sigmoid.spikes)
    assert growth.plateau is not None
    if sigmoid.misfit > EXACT_MISFIT or np.isnan(growth.plateau.estimate).any():
        return exact
    # The curve is Richards' own, so a recurrence that leaves its band only approximates it.
    future = exact.backtest.future(exact.path)
    agrees = ((growth.low <= future) & (future <= growth.high)).all()
    return replace(exact, plateau=growth.plateau) if agrees else growth


def outlook(y: Floats, options: ForecastOptions) -> Outlook:
    """For at least 5 evenly spaced readings of about 1 at most, which are not all alike."""
    period = options.period or find_period(y)
    if y.size < LEAST_CYCLES * period:
        period = 1
    if options.method == "auto" and (period == 1 or options.period is None):
        sigmoid = screen(y, options.horizon)
        if sigmoid and (period == 1 or sigmoid.misfit < CLEAR_MISFIT):
            return _sigmoid_outlook(sigmoid, options)
    return _general_outlook(y, period, options)
