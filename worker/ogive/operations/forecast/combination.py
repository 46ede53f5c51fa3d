"""Weigh several paths by their backtest errors, and average them."""

from dataclasses import dataclass

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.operations.forecast.backtest import Backtest

LEAST_WEIGHT = 0.02  # of the largest
LEEWAY = 0.25  # of the distance that the median has moved


@dataclass(frozen=True)
class Combination:
    weights: Floats
    path: Floats
    spread: Floats  # the variance of the forecasts about it, at each step ahead


def skill_weights(mse: Floats, tolerance: float) -> Floats:
    """Equal up to `tolerance` times the least error, as a short backtest cannot rank those."""
    weights: Floats = np.minimum(tolerance * mse.min() / mse, 1) ** 2
    return weights


def combine(backtest: Backtest, paths: Floats, weights: Floats) -> Combination:
    """The mean, with each path held near the median so that none can carry it away."""
    weights = np.where(weights >= LEAST_WEIGHT * weights.max(), weights, 0)
    weights /= weights.sum()
    paths, shares = paths[weights > 0], weights[weights > 0]
    order = paths.argsort(axis=0)
    middle = (shares[order].cumsum(axis=0) >= 0.5).argmax(axis=0)
    places = np.arange(middle.size)
    median = paths[order[middle, places], places]
    leeway = backtest.deviation + LEEWAY * np.abs(median - backtest.y[-1])
    path = shares @ np.minimum(np.maximum(paths, median - leeway), median + leeway)
    return Combination(weights, path, shares @ backtest.future(paths - path) ** 2)
