"""Curves that many tests share."""

import numpy as np
from scipy.special import expit

from ogive.models.formulas.program import program_of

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


def formula_rows(formula, parameters, x):
    """The gradient of a parsed formula in the user's units, and last its values."""
    count, rows = len(parameters), np.empty((len(parameters) + 1, len(x)))
    constants = np.concatenate([[0, 1, 0, 1], np.repeat([0, 1, 1], count)])
    program_of(formula)(np.append(parameters, constants).astype(float), np.array(x, float), rows)
    return rows


def values(formula, parameters, x):
    return formula_rows(formula, parameters, x)[-1]
