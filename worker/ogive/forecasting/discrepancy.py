"""The ways in which a real culture departs from a sigmoid, each as a Gaussian process.

Its noise may grow with the signal. Its baseline may drift. Once it grows, its level and slope may
wander, as when a second substrate takes over. Variances are in units of the noise of one reading.
"""

import numpy as np
from scipy.linalg.lapack import dtrtri

from ogive.batch import Floats

VAGUE = 1e4  # the variance of the baseline
NOISE_GROWTH = 50.0  # how many times larger its variance is at the top
DRIFT = 25.0  # the variance of the drift over the history
WANDERINGS = (100.0, 3000.0)  # a slight and a strong one
SLOPE_SHARE, LEVEL_SHARE = 10.0, 0.3  # of those
NOISE_GROWTH_LOG_PRIOR, WANDERING_LOG_PRIOR = -2.0, -1.0
IDLE_WANDERING = 0.02  # before the culture grows, beside that once it has
LAG_READINGS = 3
SETTLING = 0.5  # of the history: the plateau includes the discrepancy this far ahead


def _wandering(t: Floats, activity: Floats) -> Floats:
    """A random walk plus the integral of a slope that forgets itself over one history."""
    gaps = np.diff(t, prepend=2 * t[0] - t[1])
    added, middles = activity * gaps, t - gaps / 2
    response = -np.expm1(-np.maximum(t[:, None] - middles, 0))
    walk = added.cumsum()
    from_slope = (response * added) @ response.T
    covariance: Floats = SLOPE_SHARE * from_slope + LEVEL_SHARE * np.minimum.outer(walk, walk)
    return covariance


class Discrepancies:
    """The first axis of every array is the kind. The knots are `ahead`, and then the plateau."""

    def __init__(self, t: Floats, y: Floats, ahead: Floats, block: int) -> None:
        n = t.size
        grown = np.maximum.accumulate(y)
        grown = np.maximum(grown - grown[LAG_READINGS - 1], 0)
        times, places = np.unique(np.concatenate((t, ahead, [1 + SETTLING])), return_inverse=True)
        activity = np.ones(times.size)
        activity[:n] = (grown / (grown[-1] or 1)) ** 2
        wandering = _wandering(times, activity + IDLE_WANDERING)[np.ix_(places, places)]
        times, activity = times[places], activity[places]

        smooth = [0 * wandering, DRIFT * np.outer(times, times)]
        smooth += [size * wandering for size in WANDERINGS]
        steady = np.where(np.arange(times.size) < n, 1.0, block)  # a mean of readings, or one
        steady[-1] = 0  # the plateau is no reading
        growing = steady * (1 + NOISE_GROWTH * activity) / (1 + NOISE_GROWTH)
        covariance = VAGUE + np.array([np.diag(v) + c for v in (steady, growing) for c in smooth])
        self.wanders = np.tile([False, False, *(True for _ in WANDERINGS)], 2)

        factor = np.linalg.cholesky(covariance[:, :n, :n])
        self.whitening: Floats = np.array([dtrtri(each, lower=1)[0] for each in factor])
        priors = np.repeat([0, NOISE_GROWTH_LOG_PRIOR], len(smooth))
        priors += WANDERING_LOG_PRIOR * self.wanders
        self.log_weights = priors - np.log(factor.diagonal(axis1=1, axis2=2)).sum(axis=1)
        shared = covariance[:, n:, :n] @ self.whitening.mT
        self.gain = shared @ self.whitening  # from the residuals to the discrepancy at the knots
        self.variance = covariance.diagonal(axis1=1, axis2=2)[:, n:] - np.square(shared).sum(axis=2)
