"""Whether a series looks like a growth curve, judged by its least-squares Richards curve."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ogive.models.richards import RICHARDS
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.outliers import find_spikes
from ogive.numerics.solver.multistart import solve
from ogive.operations.forecast.grid import as_curve
from ogive.operations.forecast.phase import last_phase
from ogive.operations.forecast.posterior import rising_scale
from ogive.operations.forecast.trend import trend

LEAST_READINGS = 8
UNJUDGED_READINGS = 2  # at the end, where a spike cannot be told from the start of a rise
# A growth curve starts flat, slows or ends flat. Each test has the largest share of the variance
# that the fit may leave, and the steepest that the first or last fifth may be beside the whole.
LAG_MISFIT, LAG_SLOPE = 0.12, 0.45
SLOWING_MISFIT, SLOWING_SLOPE = 0.01, 0.6
LEVEL_MISFIT, LEVEL_SLOPE = 0.12, 0.2
FIFTH = 0.2
PHASE_MISFIT = 0.05  # of each of two phases, and as white noise: a random walk has phases too
NOISY_MISFIT = 0.5  # is allowed after a lag, if it is white noise and a line is clearly worse
PRECISE_MISFIT = 5e-5  # over the count; with more, any young culture would pass for a power of time
UNSLOWED_MISFIT = 1e-5  # likewise; with less, such a trend forecasts even a young culture better
CLEAR_EVIDENCE, SOME_EVIDENCE = 12.0, 6.0  # twice the logarithm of a likelihood ratio
WHITE_SCORE = 3.0  # in standard errors of the residuals' autocorrelation
RIVAL_REACH = 5  # histories ahead, by when a trend has shown whether it levels off


@dataclass(frozen=True)
class Sigmoid:
    """A series that looks like one."""

    y: Floats  # with its spikes interpolated
    spikes: Flags
    misfit: float
    is_white: bool  # what the fit leaves is noise
    rival: Floats | None = None  # the continuation of a power or an exponential that fits as well
    is_unslowed: bool = False  # that rival gathers pace, and the readings are precise


def _is_white(residuals: Floats) -> bool:
    correlation = residuals[1:] @ residuals[:-1] / (residuals @ residuals)
    return bool(correlation * math.sqrt(residuals.size) < WHITE_SCORE)


def _evidence(better: Floats, worse: Floats) -> float:
    """For the fit that leaves the first residuals."""
    return float(better.size * np.log((worse @ worse) / (better @ better)))


def _has_growth_shape(curve: Curves, fitted: Floats, misfit: float) -> bool:
    t, y = curve.x, curve.y
    rises = np.diff(np.interp([0, FIFTH, 1 - FIFTH, 1], t, fitted))
    first, _, last = rises / rises.sum() / FIFTH
    slows = misfit < SLOWING_MISFIT and last < SLOWING_SLOPE
    if slows or (misfit < LEVEL_MISFIT and last < LEVEL_SLOPE):
        return True
    if not (first < LAG_SLOPE and misfit < NOISY_MISFIT):
        return False
    off_line = y - np.polyval(np.polyfit(t, y, 1), t)
    is_clear = _is_white(y - fitted) and _evidence(y - fitted, off_line) > CLEAR_EVIDENCE
    return misfit < LAG_MISFIT or is_clear


def screen(readings: Floats, horizon: int) -> Sigmoid | None:
    """The series as one sigmoid, or else as one and then another."""
    whole = _screen_one(readings, horizon)
    if whole or not (start := readings.size - last_phase(readings).size):
        return whole
    phases = []
    for part in np.split(readings, [start]):
        phase = _screen_one(part, horizon)
        if phase is None or not phase.is_white or phase.misfit > PHASE_MISFIT:
            return None
        phases.append(phase)
    y, spikes = np.hstack([each.y for each in phases]), np.hstack([each.spikes for each in phases])
    return Sigmoid(y, spikes, max(each.misfit for each in phases), is_white=True)


def _screen_one(readings: Floats, horizon: int) -> Sigmoid | None:
    n = readings.size
    if n < LEAST_READINGS:
        return None
    scaled = as_curve((readings - readings.min()) / np.ptp(readings))
    t, spikes = scaled.x, find_spikes(scaled, scaled.y)
    spikes[-UNJUDGED_READINGS:] = False
    if spikes.any():
        readings = np.interp(t, t[~spikes], readings[~spikes])
    origin, span = rising_scale(readings)
    if span == 0:
        return None
    y = (readings - origin) / span
    curve = as_curve(y)
    assert RICHARDS.guess is not None
    bounds = RICHARDS.bounds(1, RICHARDS.limits)
    fit = solve(RICHARDS.evaluate, curve, bounds, RICHARDS.guess(curve))
    misfit = float(fit.rss[0] / n / y.var())
    if not _has_growth_shape(curve, fit.fitted, misfit):
        return None
    found = Sigmoid(readings, spikes, misfit, _is_white(y - fit.fitted))
    if misfit / n < PRECISE_MISFIT:
        rival = trend(y, max(horizon, RIVAL_REACH * n))
        evidence = _evidence(y - rival[:n], y - fit.fitted)
        if _is_white(y - rival[:n]) and evidence > -SOME_EVIDENCE:
            if evidence > CLEAR_EVIDENCE:
                return None
            gathers = rival[n + 1] - rival[n] > rival[n] - rival[n - 1] > 0
            is_unslowed = gathers and misfit / n < UNSLOWED_MISFIT
            return replace(found, rival=origin + span * rival[n:], is_unslowed=is_unslowed)
    return found
