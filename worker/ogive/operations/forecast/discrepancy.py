"""The ways in which a real culture departs from a sigmoid, each as a Gaussian process.

Its noise may grow with the signal. Its baseline may drift. Once it grows, its level and slope may
wander, as when a second substrate takes over. Variances are in units of the noise of one reading.

Each process is level - owed + drift · t. A kick to the slope forgets itself over one history, so it
moves the level at once by all that it will ever add, and `owed` is the part that is yet to show.
Kalman's filter on these three states takes time in proportion to the readings.
"""

import math

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import kernel

VAGUE = 1e4  # the variance of the baseline
NOISE_GROWTH = 50.0  # how many times larger its variance is at the top
DRIFT = 25.0  # the variance of the drift over the history
SLIGHT, STRONG = 100.0, 3000.0  # wanderings
SLOPE_SHARE, LEVEL_SHARE = 10.0, 0.3  # of those
NOISE_GROWTH_LOG_PRIOR, WANDERING_LOG_PRIOR = -2.0, -1.0
IDLE_WANDERING = 0.02  # before the culture grows, beside that once it has
LAG_READINGS = 3
SETTLING = 0.5  # of the history: the plateau includes the discrepancy this far ahead

# The kinds of discrepancy.
_GROWTHS = np.repeat([0, NOISE_GROWTH], 4)
_DRIFTS, _WANDERINGS = np.tile([[0, DRIFT, 0, 0], [0, 0, SLIGHT, STRONG]], 2)
WANDERS = _WANDERINGS > 0
_LOG_PRIORS = NOISE_GROWTH_LOG_PRIOR * (_GROWTHS > 0) + WANDERING_LOG_PRIOR * WANDERS


class Discrepancies:
    """At evenly spaced t, for readings that rise to 1. The first axis of an array is the kind."""

    def __init__(self, t: Floats, y: Floats) -> None:
        grown = np.maximum.accumulate(y)
        grown = np.maximum(grown - grown[LAG_READINGS - 1], 0)
        activity = (grown / (grown[-1] or 1)) ** 2
        noise = (1 + _GROWTHS[:, None] * activity) / (1 + _GROWTHS[:, None])
        wandering = _WANDERINGS[:, None] * (activity + IDLE_WANDERING)
        self._t = t
        self._gains, self._variances, self._covariance = _gains(t, noise, wandering, _DRIFTS)
        self.log_weights: Floats = _LOG_PRIORS - np.log(self._variances).sum(axis=1) / 2

    def products(self, columns: Floats) -> tuple[Floats, Floats]:
        """Of whitened columns with themselves and with the first, each as [kind, column]."""
        found = _filter(self._t, self._gains, self._variances, columns)
        return found[:, 0], found[:, 1]

    def ahead(self, times: Floats, residuals: Floats, kinds: Integers) -> tuple[Floats, Floats]:
        """The mean and variance at these times, for each column of residuals and its kind."""
        lead = times - self._t[-1]
        loadings = np.array([np.ones(times.size), -np.exp(-lead), times]).T
        states = _filter(self._t, self._gains, self._variances, residuals)
        from_slope = lead + 2 * np.expm1(-lead) - np.expm1(-2 * lead) / 2
        to_come = (1 + IDLE_WANDERING) * (SLOPE_SHARE * from_slope + LEVEL_SHARE * lead)
        unknown = ((loadings @ self._covariance) * loadings).sum(axis=2)
        variance = unknown + _WANDERINGS[:, None] * to_come
        return loadings @ states[kinds, 2:, np.arange(kinds.size)].T, variance[kinds].T


@kernel(allocates=True)
def _gains(
    t: Floats, noise: Floats, wandering: Floats, drift: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each reading's gains and the variance of its innovation, and the states' last covariance."""
    kinds, gap = len(noise), t[1] - t[0]
    gains, variances = np.empty((kinds, t.size, 3)), np.empty((kinds, t.size))
    covariances = np.zeros((kinds, 3, 3))
    decay, kick = (1.0, math.exp(-gap), 1.0), (1.0, math.exp(-gap / 2), 0.0)
    for kind in range(kinds):
        covariance = covariances[kind]
        covariance[0, 0], covariance[2, 2] = VAGUE, drift[kind]
        for i in range(t.size):
            added, gain = wandering[kind, i] * gap, gains[kind, i]
            covariance[0, 0] += LEVEL_SHARE * added
            for j in range(3):
                for k in range(3):
                    covariance[j, k] *= decay[j] * decay[k]
                    covariance[j, k] += SLOPE_SHARE * added * kick[j] * kick[k]
                gain[j] = covariance[j, 0] - covariance[j, 1] + covariance[j, 2] * t[i]
            variance = variances[kind, i] = noise[kind, i] + gain[0] - gain[1] + gain[2] * t[i]
            for j in range(3):
                for k in range(3):
                    covariance[j, k] -= gain[j] * gain[k] / variance
            for j in range(3):
                gain[j] /= variance
    return gains, variances, covariances


@kernel(allocates=True)
def _filter(t: Floats, gains: Floats, variances: Floats, columns: Floats) -> Floats:
    """As [kind, row, column]: the two `products`, and then the three states at the last t."""
    found = np.zeros((len(gains), 5, columns.shape[1]))
    decay = math.exp(t[0] - t[1])
    for kind in range(len(gains)):
        square, product = found[kind, 0], found[kind, 1]
        level, owed, drift = found[kind, 2], found[kind, 3], found[kind, 4]
        for i in range(t.size):
            time, precision, readings = t[i], 1 / variances[kind, i], columns[i]
            to_level, to_owed, to_drift = gains[kind, i, 0], gains[kind, i, 1], gains[kind, i, 2]
            first = readings[0] - level[0] + decay * owed[0] - time * drift[0]
            for c in range(readings.size):
                innovation = readings[c] - level[c] + decay * owed[c] - time * drift[c]
                square[c] += precision * innovation * innovation
                product[c] += precision * innovation * first
                level[c] += to_level * innovation
                owed[c] = decay * owed[c] + to_owed * innovation
                drift[c] += to_drift * innovation
    return found
