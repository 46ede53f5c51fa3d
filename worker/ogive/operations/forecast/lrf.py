"""The linear-regression-feature network: transform, stack, fine-tune, recurse, transform back.

After "A Multi-Layer Regression based Predicable Function Fitting Network". The paper leaves the
transform and the order open, so a backtest weighs the candidates in `designs`.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.operations.forecast import designs
from ogive.operations.forecast.autoregression import (
    NO_RIDGE,
    limited_coefficients,
    linear_forecasts,
    standardised,
)
from ogive.operations.forecast.backtest import LEAST_ERROR, Backtest
from ogive.operations.forecast.blocks import NEIGHBOURS, block_means, single_steps
from ogive.operations.forecast.combination import Combination, combine, skill_weights
from ogive.operations.forecast.designs import Design
from ogive.operations.forecast.regressors import REGRESSORS, Leftover
from ogive.operations.forecast.schemas import ForecastOptions
from ogive.operations.forecast.transforms import TRANSFORMS

# Of the variance. A backtest this good has found the curve's own recurrence, whose reach must be
# left alone.
EXACT_BACKTEST = 1e-10
ROOT_GROWTH = 2.0  # e-foldings over the history or the horizon, whichever is longer
GROWTH_MARGIN = 1.25  # how many times faster than the readings' range a forecast may grow
UNEVEN_GROWTH = 3.0  # that range's mean rate counts up to so many times its slowest
LEAST_REACH, REACH_PER_HISTORY = 1.0, 2.0  # in ranges of the readings
# In the same unit, the furthest that a forecast goes: from noisy readings, and from exact ones.
NOISY_LIMIT, EXACT_LIMIT = 1e6, 1e100

HANDICAP = 3.0  # on the error of candidates meant for another kind of series
FREE_HANDICAP = 4.0  # a root beyond the limit must clearly earn its place
LAST_PLACE = 1e100  # the handicap that ranks a runaway behind all others
NOISY_TOLERANCE = 3.0  # of `skill_weights`
MOST_CANDIDATES = 8

# The regressors' own design. A seasonal adjustment would blur the dynamics that they learn.
TUNED = Design("none", (4,), designs.LEVEL_RIDGE)
LEAST_NONLINEARITY = 0.3  # with less, training a network unasked is not worth its time
TUNED_GAIN = 0.7  # the share of the best linear error that an unasked regressor must get below


@dataclass(frozen=True)
class Network:
    combination: Combination
    best: Design  # the candidate of most weight, with its one order
    is_smooth: bool
    is_exact: bool
    limit: float  # the furthest that a forecast may go from the middle of the readings


def _forecasts(design: Design, horizon: int, seed: int, y: Floats, steps: int) -> Floats:
    """One row for each order; NaN if the transform does not suit the readings."""
    if design.block > 1:
        means = block_means(y, design.block)
        ahead = math.ceil(steps / design.block) + NEIGHBOURS
        coarse = _forecasts(design._replace(block=1), horizon // design.block, seed, means, ahead)
        return single_steps(means, coarse, design.block)[:, :steps]
    stationary, undo = TRANSFORMS[design.transform](y, steps)
    intercept = design.transform != "difference"
    z, center, size = standardised(stationary, intercept)
    if not math.isfinite(size):
        return np.full((len(design.orders), steps), np.nan)
    radius = math.inf if design.is_free else 1 + ROOT_GROWTH / max(y.size, horizon)
    settings = design.ridge, intercept, radius
    if design.regressor == "linear":
        rows = linear_forecasts(z, np.array(design.orders), *settings, steps)
    else:
        leftovers = (Leftover(limited_coefficients(z, m, *settings), z) for m in design.orders)
        regressor = REGRESSORS[design.regressor]
        rows = np.array([each.forecast(regressor, steps, seed) for each in leftovers])
    return undo(center + size * rows)


class _Contest:
    """The candidates so far, with their paths and backtest errors."""

    def __init__(self, backtest: Backtest, seed: int) -> None:
        self._backtest, self._seed = backtest, seed
        y = backtest.y
        noise = designs.noise_share(y)
        smooth = designs.smooth_designs(backtest, noise)
        self.is_exact = noise <= designs.EXACT_NOISE
        self._block = 1 if self.is_exact else max((design.block for design in smooth), default=1)
        self.is_smooth = self.is_exact or self._block > 1
        self.exact_error = EXACT_BACKTEST * backtest.deviation**2
        low, high = y.min(), y.max()
        self._middle, self._span = float(low + high) / 2, float(high - low)
        self.limit = self._span * (EXACT_LIMIT if self.is_exact else NOISY_LIMIT)
        self.candidates: list[Design] = []
        self.paths = np.empty((0, backtest.actual.size + backtest.horizon))
        self.scores: Floats = np.empty(0)
        self.enter(smooth + designs.noisy_designs(backtest))

    @property
    def best(self) -> Design:
        return self.candidates[int(self.scores.argmin())]

    def enter(self, entries: list[Design]) -> None:
        backtest = self._backtest
        settings = backtest.horizon, self._seed
        paths = np.concatenate(
            [backtest.path(partial(_forecasts, d, *settings), adjust=d.adjusted) for d in entries]
        ).clip(self._middle - self.limit, self._middle + self.limit)
        candidates = [d._replace(orders=(order,)) for d in entries for order in d.orders]
        mse = backtest.mse(paths, self._block)
        suits = [(d.ridge == NO_RIDGE) == self.is_smooth for d in candidates]
        scores = mse * np.where(suits, 1, HANDICAP)
        scores[[d.is_free for d in candidates]] *= FREE_HANDICAP
        scores[self._runs_away(paths) & (mse > self.exact_error)] *= LAST_PLACE
        self.candidates += candidates
        self.paths, self.scores = np.vstack((self.paths, paths)), np.append(self.scores, scores)

    @property
    def has_failed(self) -> bool:
        """Whether every candidate broke down or ran away."""
        return bool(self.scores.min() >= LAST_PLACE * LEAST_ERROR)

    def clear(self) -> None:
        self.candidates, self.paths, self.scores = [], self.paths[:0], self.scores[:0]

    def _runs_away(self, paths: Floats) -> Flags:
        """Whether a forecast leaves the readings' range faster than that range has been growing."""
        y = self._backtest.y
        ahead = np.arange(1, self._backtest.horizon + 1) / y.size
        # Growth counts only if it was kept up through both of the last sixths: a jump is none.
        spans = [np.ptp(y[: y.size * sixths // 6]) for sixths in (4, 5, 6)]
        rates = 6 * np.nan_to_num(np.diff(np.log(spans)), posinf=0)
        growth = min(rates.mean(), UNEVEN_GROWTH * rates.min())
        reach = np.maximum(
            LEAST_REACH + REACH_PER_HISTORY * ahead, np.exp(GROWTH_MARGIN * growth * ahead)
        )
        beyond = np.abs(self._backtest.future(paths) - self._middle) / self._span - 0.5
        return np.asarray((beyond > reach).any(axis=1))


def _looks_nonlinear(y: Floats) -> bool:
    z, _, _ = standardised(y, True)
    coefficients = limited_coefficients(z, TUNED.orders[0], TUNED.ridge, True, math.inf)
    return Leftover(coefficients, z).nonlinear_share() > LEAST_NONLINEARITY


def network(backtest: Backtest, options: ForecastOptions) -> Network:
    contest = _Contest(backtest, options.seed)
    if options.regressor in REGRESSORS:
        bases = dict.fromkeys([contest.best, TUNED] if backtest.is_long else [contest.best])
        contest.clear()
        contest.enter([base._replace(regressor=options.regressor) for base in bases])
        if contest.has_failed:
            contest.enter([TUNED._replace(orders=(1,), regressor=options.regressor)])
    elif options.regressor == "auto" and backtest.is_long and not contest.is_exact:
        names = list(REGRESSORS)
        if options.effort == "quick":
            names = ["fitnet"] if _looks_nonlinear(backtest.histories[-1].adjusted) else []
        if names:
            to_beat = TUNED_GAIN * contest.scores.min()
            contest.enter([TUNED._replace(regressor=name) for name in names])
            tuned = contest.scores[-len(names) :]
            tuned[tuned >= to_beat] = np.inf

    is_decisive = contest.is_smooth or contest.best.regressor != "linear"
    weights = skill_weights(contest.scores, 1 if is_decisive else NOISY_TOLERANCE)
    weights[contest.scores.argsort()[MOST_CANDIDATES:]] = 0
    combination = combine(backtest, contest.paths, weights)
    is_exact = contest.is_exact and backtest.mse(combination.path) <= contest.exact_error
    return Network(combination, contest.best, contest.is_smooth, bool(is_exact), contest.limit)
