"""Distributions that are known by some quantiles, and are normal between and beyond those.

A table has the axes [series, quantile, point]. Its quantiles are at rising normal `deviates`.
"""

import numpy as np
from scipy.special import ndtr

from ogive.numerics.arrays import Floats
from ogive.numerics.gaussian import critical_value


def band_deviates(level: float) -> Floats:
    """Of the median, and of the low and high end of an interval."""
    deviates: Floats = critical_value(level) * np.array([0, -1, 1])
    return deviates


def quantiles_at(table: Floats, deviates: Floats, wanted: Floats) -> Floats:
    """The table at other deviates, which may differ from one series to the next."""
    wanted = np.broadcast_to(wanted, (len(table), wanted.shape[-1]))
    below = (deviates.searchsorted(wanted) - 1).clip(0, deviates.size - 2)
    share = (wanted - deviates[below]) / np.diff(deviates)[below]
    series = np.arange(len(table))[:, None]
    low, high = table[series, below], table[series, below + 1]
    values: Floats = low + share[..., None] * (high - low)
    return values


def chance_of_reaching_zero(table: Floats, deviates: Floats) -> Floats:
    """That a value is 0 or more, for each series and point."""
    below = ((table < 0).sum(axis=1, keepdims=True) - 1).clip(0, deviates.size - 2)
    low, high = (np.take_along_axis(table, each, axis=1) for each in (below, below + 1))
    deviate = deviates[below] + np.diff(deviates)[below] * low / (low - high)
    chance: Floats = np.where(low == high, low >= 0, ndtr(-deviate))[:, 0]
    return chance
