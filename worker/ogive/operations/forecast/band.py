"""The band in which the readings to come should fall, from the errors of the backtest."""

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.gaussian import critical_value
from ogive.operations.forecast.backtest import LEAST_ERROR, Backtest
from ogive.operations.forecast.lrf import Network

DEGREES_OF_FREEDOM = 5  # of Student's t: a few origins say little about the size of the errors
# Errors grow as a power of the steps ahead: the mean of the usual one and the one that was seen,
# but at most so much below the latter.
USUAL_GROWTH, MAX_SHRINKAGE, MAX_GROWTH = 0.35, 0.6, 8.0
# Beyond the backtest they grow at least as a random walk's do, or as those of a wrong slope.
FAR_GROWTH, SMOOTH_FAR_GROWTH, MAX_FAR_GROWTH = 0.5, 1.0, 1.5
GATHERING = 1.5  # how many times steeper a wrong formula's errors grow after the backtest
ROUNDING = 1e-10  # a relative error this small says nothing about the formula
WALK_ERRORS = 4  # the random walk counts for as much as so many errors of the backtest
WALK_CORRELATIONS = (-0.45, 0.3)


def _seen_growth(squares: Floats) -> float:
    """The slope of the errors against the steps ahead, both in logarithms."""
    if squares.size < 2:
        return USUAL_GROWTH
    steps = np.arange(1, squares.size + 1)
    logs = np.log(steps)
    logs -= logs.mean()
    slope = float(logs @ np.log(squares.cumsum() / steps) / (logs @ logs) / 2)
    return min(max(slope, 0), MAX_GROWTH)


def _formula_growth(squares: Floats, deviation: float, beyond: Floats) -> Floats:
    """How the variance grows past the backtest, on a smooth curve.

    The errors of a wrong formula gather pace, so their slope is taken at the backtest's end.
    """
    power = SMOOTH_FAR_GROWTH
    if squares.max() > (ROUNDING * deviation) ** 2:
        totals = squares.cumsum()
        half = (totals.size + 1) // 2
        late = np.log(totals[-1] / totals[half - 1]) / np.log(totals.size / half)
        power = np.fmax(GATHERING * min((late - 1) / 2, MAX_GROWTH), power)
    factors: Floats = beyond ** (2 * power)
    return factors


def _walk_variance(y: Floats, read: Flags, ahead: Floats) -> Floats:
    """Of a random walk whose steps are correlated as the changes between the readings are."""
    gaps = np.diff(np.flatnonzero(read))
    changes = (np.diff(y[read]) - gaps * (y[-1] - y[0]) / (y.size - 1)) / np.sqrt(gaps)
    total = float(changes @ changes)
    least, most = WALK_CORRELATIONS
    correlation = min(max(float(changes[1:] @ changes[:-1]) / (total or 1), least), most)
    step = total / max(changes.size - 1, 1)
    variance: Floats = step * (1 + (ahead - 1) * (1 + 2 * correlation))
    return variance


def _movement_variance(backtest: Backtest, path: Floats) -> Floats:
    """A forecast that moves further than any that was tested errs in proportion."""
    tested = np.abs(backtest.naive_errors).max()
    share = np.fmin(np.sqrt(backtest.mse(path)) / tested, 1)
    moved = np.maximum.accumulate(np.abs(backtest.future(path) - backtest.y[-1]))
    variance: Floats = np.square(share * np.maximum(moved - tested, 0) + ROUNDING * moved)
    return variance


def half_widths(
    backtest: Backtest, net: Network, path: Floats, spread: Floats, level: float
) -> Floats:
    """`spread` is the variance among the forecasts that were combined into `path`."""
    ahead = np.arange(1.0, backtest.horizon + 1)
    errors = backtest.errors(path).reshape(-1, backtest.steps)
    squares = np.square(errors).mean(axis=0) + LEAST_ERROR
    seen = _seen_growth(squares)
    growth = max((USUAL_GROWTH + seen) / 2, seen - MAX_SHRINKAGE)
    size = np.mean(squares / np.arange(1, backtest.steps + 1) ** (2 * growth))
    beyond = np.maximum(ahead / backtest.steps, 1)
    # Interpolated values look free of noise.
    variance = size * (ahead / beyond) ** (2 * growth) / backtest.read.mean()
    if net.is_smooth:
        variance *= _formula_growth(squares, backtest.deviation, beyond)
    else:
        variance *= beyond ** (2 * min(max(seen, FAR_GROWTH), MAX_FAR_GROWTH))
        walk = _walk_variance(backtest.histories[-1].adjusted, backtest.read, ahead)
        variance += (walk - variance) * WALK_ERRORS / (WALK_ERRORS + backtest.is_fair.sum())
    variance += spread + _movement_variance(backtest, path) * beyond
    widths: Floats = critical_value(level, DEGREES_OF_FREEDOM) * np.sqrt(variance)
    return widths.clip(max=net.limit)
