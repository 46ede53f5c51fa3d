"""The outlook of a growth curve: the posterior, tempered by members that expect less."""

import numpy as np
from scipy.special import ndtri

from ogive.numerics.arrays import Floats
from ogive.operations.forecast.backtest import Backtest, History
from ogive.operations.forecast.band import half_widths
from ogive.operations.forecast.lrf import network
from ogive.operations.forecast.outlook import Outlook, Plateau, member_paths
from ogive.operations.forecast.phase import last_phase
from ogive.operations.forecast.posterior import PATHS, Posterior, posterior, rising_scale
from ogive.operations.forecast.schemas import ForecastOptions, MemberName
from ogive.operations.forecast.screening import Sigmoid

# Members that expect less than a sigmoid does. Each is held within one deviation of the growth
# member, so that a sharp posterior decides alone.
HEDGES: dict[MemberName, float] = {"lrf": 0.03, "damped_trend": 0.15, "theta": 0.1, "level": 0.07}
# If the curve surely wanders from Richards', they get so many deviations more and twice the weight.
ROUGH_HOLD = 4.0
TAIL_PATHS = 14  # each side's deviation is read off the path that has so many beyond it
TAIL = -ndtri((TAIL_PATHS + 1) / (PATHS + 1))  # in deviations

# A culture that has left Richards' curve leaves it again, by more than its past suggests: by this
# share of the change that is forecast, and this share of its range over one history.
STRAY_PER_CHANGE, STRAY_PER_RANGE = 0.5, 0.25
STRAY_POWER = 1.5  # of the probability that it has, which is never small for noisy readings
TAIL_STRAY = 0.15  # of the rise to come: sigmoids that agree so far differ most in their ends
LEAST_STRAY = 1e-3  # of the range: the error of averaging in blocks and of interpolating
RISEN = 0.1  # of the range: the readings beyond this are all that show the shape of the rise
BARELY_BEGUN = 0.05  # with less of the rise made, only the prior bounds the plateau
# The prior takes a run to be half done, which misleads at a tenth. Until this share of the rise is
# made, the band therefore also holds what a prior with a weaker power of that share gives.
WELL_ALONG, WARY = 0.75, 1.0
DECLINE = 0.15  # of the range: a plateau this far below the peak is not the maximum
RIVAL_SKILL = 1.5  # how many times smaller the network's backtest error must be to count as one
RIVAL_MARGIN = 2.0  # the band reaches this many times as far as a rival trend


def _summary(found: Posterior, steps: int) -> Floats:
    """The median and a reading's deviation below and above it, at each step and at the plateau."""
    paths, readings = np.sort(found.paths), np.sort(found.readings)
    median = (paths[:, PATHS // 2 - 1] + paths[:, PATHS // 2]) / 2
    sides = np.abs(readings[:, [TAIL_PATHS, -1 - TAIL_PATHS]].T - median) / TAIL
    ahead = np.arange(1, steps + 1)
    rows = (median, *sides)
    return np.array([np.append(np.interp(ahead, found.steps, row[:-1]), row[-1]) for row in rows])


def _holding(summary: Floats, other: Floats) -> Floats:
    """The same median, with deviations that reach the other's tails too."""
    apart = (other[0] - summary[0]) / TAIL
    return np.maximum(summary, [summary[0], other[1] - apart, other[2] + apart])


def _tested_summary(history: History, seed: int) -> Floats:
    if np.ptp(history.y) == 0:
        return np.outer([history.y[-1], 0, 0], np.ones(history.steps))
    found = posterior(last_phase(history.y), history.steps, seed)
    return _summary(found, history.steps)[:, :-1]


def _stray_variance(y: Floats, forecast: Floats, ahead: Floats, roughness: float) -> Floats:
    """What the posterior cannot know, `ahead` histories on."""
    span = np.ptp(y)
    rough = (STRAY_PER_CHANGE * (forecast - y[-1])) ** 2 + (STRAY_PER_RANGE * span) ** 2 * ahead
    seen = max(int(np.count_nonzero(np.abs(y - y[0]) > RISEN * span)), 1)
    variance: Floats = roughness**STRAY_POWER * rough + (span * max(seen**-2, LEAST_STRAY)) ** 2
    return variance


def _has_declined(y: Floats, plateau: float) -> bool:
    peak = np.median([y[:-2], y[1:-1], y[2:]], axis=0).max()
    return bool(peak - plateau > DECLINE * np.ptp(y))


def growth_outlook(sigmoid: Sigmoid, options: ForecastOptions) -> Outlook:
    y, horizon = sigmoid.y, options.horizon
    backtest = Backtest(y, horizon, origins=1)  # the band owes nothing to it, and each is costly
    net = network(backtest, options)
    phase = last_phase(y)
    found = posterior(phase, horizon, options.seed)
    summary = _summary(found, horizon)
    tested = _tested_summary(backtest.histories[0], options.seed)
    median, below, above = np.hstack((tested, summary[:, :-1]))
    hedges = member_paths(backtest, net, HEDGES)
    hold = 1 + ROUGH_HOLD * found.roughness
    held = hedges.clip(median - hold * below, median + hold * above)
    shares = {name: weight * (1 + found.roughness) for name, weight in HEDGES.items()}
    shift = np.array(list(shares.values())) @ (held - median)
    # They know nothing of a plateau, so beyond one history ahead they fade.
    ahead = np.arange(1, horizon + 1) / y.size
    backtest.future(shift)[:] /= np.maximum(ahead, 1)
    path = median + shift

    # From here on, the plateau is one more step.
    if found.made < WELL_ALONG:
        wary = posterior(phase, horizon, options.seed, WARY)
        summary = _holding(summary, _summary(wary, horizon))
    median, below, above = summary
    forecast = np.append(backtest.future(path), median[-1])
    stray = _stray_variance(y, forecast, np.append(ahead, 1), found.roughness)
    extra = (forecast - median) ** 2 + stray
    extra[-1] += (TAIL_STRAY * (median[-1] - y[-1])) ** 2
    quantile = -ndtri((1 - options.level) / 2)
    low = forecast - quantile * np.sqrt(below**2 + extra)
    high = forecast + quantile * np.sqrt(above**2 + extra)

    paths = np.vstack((hedges, np.append(tested[0], median[:-1])))
    if net.is_smooth and RIVAL_SKILL * backtest.mse(paths[0]) < backtest.mse(paths[-1]):
        # The curve may follow another formula, so the band also holds the network's.
        widths = half_widths(backtest, net, paths[0], net.combination.spread, options.level)
        low[:-1] = np.minimum(low[:-1], backtest.future(paths[0]) - widths)
        high[:-1] = np.maximum(high[:-1], backtest.future(paths[0]) + widths)

    rises, is_open = rising_scale(phase)[1] > 0, found.made < BARELY_BEGUN
    far, further = (high, np.maximum) if rises else (low, np.minimum)
    if sigmoid.rival is not None and further(sigmoid.rival[-1], far[-1]) != far[-1]:
        reach = np.clip(sigmoid.rival[:horizon] - y[-1], -net.limit, net.limit)
        far[:-1], is_open = further(far[:-1], y[-1] + RIVAL_MARGIN * reach), True
    if is_open:
        far[-1] = np.nan
    is_maximum = rises and not _has_declined(y, forecast[-1])
    estimate = np.array([forecast[-1], low[-1], high[-1]])
    plateau = Plateau(estimate, is_maximum, found.made, found.converged)
    weights: dict[MemberName, float] = {**shares, "growth": 1 - sum(shares.values())}
    return Outlook(
        backtest, net, weights, paths, path, low[:-1], high[:-1], plateau, sigmoid.spikes
    )
