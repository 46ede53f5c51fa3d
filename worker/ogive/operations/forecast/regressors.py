"""The fine-tuning regressors, which learn what the linear features leave unexplained."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ogive.numerics.arrays import Floats
from ogive.operations.forecast.autoregression import residuals

Predictor = Callable[[Floats], Floats]  # one value for each row of inputs
Regressor = Callable[[Floats, Floats, int], Predictor]  # of inputs, targets and a seed

MAX_INPUTS = 8
MAX_ROWS = 2_000
PROBES = 700  # rows that are enough to show whether a series is nonlinear
LEAST_VARIANCE = 1e-10  # of the largest; a direction of the lags with less is rounding error

HIDDEN_UNITS = 10
WEIGHT_DECAY = 0.03
HELD_OUT = 0.15
MAX_EPOCHS, PATIENCE = 40, 6
DAMPING_FACTOR, MAX_DAMPING = 10.0, 1e8

TREES = 100


def fitnet(inputs: Floats, targets: Floats, seed: int) -> Predictor:
    """One layer of tanh units, trained by Levenberg-Marquardt until held-out rows stop gaining."""
    rng = np.random.default_rng(seed)
    width = inputs.shape[1] + 1
    split = width * HIDDEN_UNITS

    def layers(weights: Floats, rows: Floats) -> tuple[Floats, Floats]:
        first = weights[:split].reshape(width, HIDDEN_UNITS)
        hidden = np.tanh(rows @ first[1:] + first[0])
        return hidden, hidden @ weights[split:-1] + weights[-1]

    def rss(weights: Floats, rows: Any) -> float:
        return float(np.square(layers(weights, inputs[rows])[1] - targets[rows]).sum())

    def loss(weights: Floats) -> float:
        return rss(weights, train) + WEIGHT_DECAY * float(weights @ weights)

    held, train = np.split(rng.permutation(targets.size), [int(np.ceil(HELD_OUT * targets.size))])
    ones = np.ones((train.size, 1))
    biased = np.hstack((ones, inputs[train]))
    # With output weights of 0, a network that never gains leaves the linear forecast as it is.
    weights = np.append(rng.normal(0, width**-0.5, split), np.zeros(HIDDEN_UNITS + 1))
    best, best_rss, best_epoch, damping = weights, rss(weights, held), 0, 1.0
    for epoch in range(1, MAX_EPOCHS + 1):
        hidden, output = layers(weights, inputs[train])
        slopes = biased[:, :, None] * ((1 - hidden**2) * weights[split:-1])[:, None, :]
        jacobian = np.hstack((slopes.reshape(-1, split), hidden, ones))
        curvature = jacobian.T @ jacobian
        descent = jacobian.T @ (targets[train] - output) - WEIGHT_DECAY * weights
        before = loss(weights)
        while damping < MAX_DAMPING:
            ridge = (WEIGHT_DECAY + damping) * np.eye(weights.size)
            trial = weights + np.linalg.solve(curvature + ridge, descent)
            if loss(trial) < before:
                weights, damping = trial, damping / DAMPING_FACTOR
                break
            damping *= DAMPING_FACTOR
        if (held_rss := rss(weights, held)) < best_rss:
            best, best_rss, best_epoch = weights, held_rss, epoch
        if epoch - best_epoch >= PATIENCE:
            break
    return lambda rows: layers(best, rows)[1]


def _boosted(inputs: Floats, targets: Floats, seed: int, **settings: float) -> Predictor:
    import xgboost  # slow to load, and seldom needed

    shared = {"tree_method": "hist", "max_bin": 64, "base_score": 0, "nthread": 1, "seed": seed}
    booster = xgboost.train(shared | settings, xgboost.DMatrix(inputs, targets, nthread=1), TREES)
    return lambda rows: np.asarray(booster.inplace_predict(rows), dtype=float)


REGRESSORS: dict[str, Regressor] = {
    "fitnet": fitnet,
    # Without its penalty and its sampling, XGBoost's squared loss is Friedman's LS_Boost.
    "lsboost": partial(_boosted, eta=0.1, max_depth=3, min_child_weight=5, reg_lambda=0),
    "xgboost": partial(_boosted, eta=0.1, max_depth=5, subsample=0.8, reg_lambda=1),
}


class Leftover:
    """The residuals of a linear forecast, beside the whitened lags that may explain them."""

    def __init__(self, coefficients: Floats, z: Floats) -> None:
        self._coefficients, self._z = coefficients, z
        errors = residuals(coefficients, z)[-MAX_ROWS:]
        self._width = min(coefficients.size - 1, MAX_INPUTS)
        lags = sliding_window_view(z[:-1], self._width)[-errors.size :]
        self._center = lags.mean(axis=0)
        centered = lags - self._center
        variances, axes = np.linalg.eigh(centered.T @ centered / errors.size)
        self._whitening = axes / np.sqrt(variances + LEAST_VARIANCE * (variances[-1] or 1))
        self._size = float(np.sqrt(np.mean(errors**2)))
        self._inputs, self._targets = centered @ self._whitening, errors / (self._size or 1)

    def nonlinear_share(self) -> float:
        """The correlation of each of the last residuals with the one whose lags are nearest."""
        inputs, targets = self._inputs[::-1], self._targets[::-1]
        distances = -2 * inputs[:PROBES] @ inputs.T
        distances += np.square(inputs).sum(axis=1)
        np.fill_diagonal(distances, np.inf)
        return float(np.mean(targets[:PROBES] * targets[distances.argmin(axis=1)]))

    def forecast(self, regressor: Regressor, steps: int, seed: int) -> Floats:
        """Continue the series, with each linear prediction corrected by the regressor."""
        predictor = regressor(self._inputs, self._targets, seed)
        intercept, weights = self._coefficients[0], self._coefficients[:0:-1]
        lags = weights.size
        # Lags unlike any that it has seen get the correction of the nearest that it has.
        least, most = self._inputs.min(axis=0), self._inputs.max(axis=0)
        values = np.append(self._z[-lags:], np.empty(steps))
        for i in range(lags, values.size):
            inputs = (values[i - self._width : i] - self._center) @ self._whitening
            correction = predictor(np.minimum(np.maximum(inputs, least), most)[None])[0]
            values[i] = intercept + weights @ values[i - lags : i] + self._size * correction
        return values[lags:]
