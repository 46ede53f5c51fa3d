"""Exponential smoothing with a damped trend (Gardner and McKenzie 1985) or a steady drift.

A grid of settings is averaged by likelihood, which is quicker and steadier than an optimiser.
"""

import itertools

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel

MAX_READINGS = 1_000  # even the slowest level has forgotten those before
LEVEL_GAINS = (0.02, 0.06, 0.12, 0.2, 0.3, 0.42, 0.55, 0.7, 0.85, 1.0)
TREND_SHARES = (0.0, 0.05, 0.15, 0.4, 0.9)  # of the level's gain
DAMPINGS = (0.8, 0.9, 0.95, 0.98)
DRIFT_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of the readings' overall slope


def _grid(*others: tuple[float, ...]) -> Floats:
    """Rows of level gain, trend share, damping and drift share, with a column to each setting."""
    return np.array(list(itertools.product(LEVEL_GAINS, *others))).T.copy()


_NONE = (0.0,)
_DAMPED = _grid(TREND_SHARES, DAMPINGS, _NONE)
_LEVEL, _THETA, _DRIFT = (_grid(_NONE, _NONE, shares) for shares in (_NONE, DRIFT_SHARES, (1.0,)))


@kernel(allocates=True)
def _smooth(y: Floats, settings: Floats, overall_slope: float) -> Floats:
    """The RSS, last level and last slope of each setting, from its best first level and slope.

    The errors are linear in those two, so three runs give them exactly: one of the readings, and
    one of no readings from a unit of each (a and b).
    """
    outcome = np.zeros((3, settings.shape[1]))
    for j in range(settings.shape[1]):
        gain, damping, drift = settings[0, j], settings[2, j], settings[3, j] * overall_slope
        trend_gain = gain * settings[1, j]
        level, slope, level_a, slope_a, level_b, slope_b = y[0] - drift, 0.0, 1.0, 0.0, 0.0, 1.0
        ee = ea = eb = aa = ab = 0.0
        bb = 1e-12  # without a trend, the first slope has no effect
        for i in range(y.size):
            slope, slope_a, slope_b = damping * slope, damping * slope_a, damping * slope_b
            expected = level + slope + drift
            e, a, b = y[i] - expected, level_a + slope_a, level_b + slope_b
            level, slope = expected + gain * e, slope + trend_gain * e
            level_a, slope_a = a - gain * a, slope_a - trend_gain * a
            level_b, slope_b = b - gain * b, slope_b - trend_gain * b
            ee, ea, eb = ee + e * e, ea + e * a, eb + e * b
            aa, ab, bb = aa + a * a, ab + a * b, bb + b * b
        determinant = aa * bb - ab * ab
        best_a, best_b = (ea * bb - eb * ab) / determinant, (eb * aa - ea * ab) / determinant
        outcome[0, j] = max(ee - best_a * ea - best_b * eb, 1e-14 * ee) + 1e-300
        outcome[1, j] = level + best_a * level_a + best_b * level_b
        outcome[2, j] = slope + best_a * slope_a + best_b * slope_b
    return outcome


def _weighted(y: Floats, settings: Floats, overall_slope: float) -> tuple[Floats, float, Floats]:
    """Each setting's share of the likelihood, the mean last level, and each last slope."""
    y = y[-MAX_READINGS:]
    rss, levels, slopes = _smooth(y, settings, overall_slope)
    weights = (rss.min() / rss) ** (y.size / 2)
    weights /= weights.sum()
    return weights, weights @ levels, slopes


def damped_trend(y: Floats, steps: int) -> Floats:
    weights, last, slopes = _weighted(y, _DAMPED, 0.0)
    by_damping = (weights * slopes).reshape(-1, len(DAMPINGS)).sum(axis=0)
    changes = by_damping @ np.power.outer(DAMPINGS, np.arange(1, steps + 1))
    forecast: Floats = last + changes.cumsum()
    return forecast


def _drifting(y: Floats, steps: int, settings: Floats) -> Floats:
    # The fitted line is the better for a noisy trend, and the line between the ends for a walk.
    time = np.arange(y.size) - (y.size - 1) / 2
    slope = float(time @ (y - y[0]) / (time @ time) + (y[-1] - y[0]) / (y.size - 1)) / 2
    weights, last, _ = _weighted(y, settings, slope)
    forecast: Floats = last + slope * (weights @ settings[3]) * np.arange(1, steps + 1)
    return forecast


def level(y: Floats, steps: int) -> Floats:
    return _drifting(y, steps, _LEVEL)


def theta(y: Floats, steps: int) -> Floats:
    """Drifts by the share of the slope that fits, as in optimised Theta (Fiorucci et al. 2016)."""
    return _drifting(y, steps, _THETA)


def drift(y: Floats, steps: int) -> Floats:
    return _drifting(y, steps, _DRIFT)
