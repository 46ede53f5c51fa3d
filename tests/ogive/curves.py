"""Curves that many tests share."""

import numpy as np
from scipy.special import expit

X = np.linspace(0, 24, 49)
RISE = 0.1 + 2 * expit(X - 10)
PULSE = 0.1 + 2 * expit(1.2 * (X - 7)) * (1 - 0.7 * expit(X - 16))


def noisy(y, deviation=0.04, count=None, seed=0):
    shape = y.shape if count is None else (count, y.size)
    return y + np.random.default_rng(seed).normal(0, deviation, shape)


def codes(result):
    return [warning.code for warning in result.warnings]


def coverage(results, name, truth):
    """The share of intervals for a metric that hold its true value."""
    estimates = [result.fit.metrics[name] for result in results if result.fit]
    assert len(estimates) > 0.9 * len(results)
    return np.mean([each.low is not None and each.low < truth < each.high for each in estimates])
