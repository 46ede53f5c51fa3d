"""When cultures reach a threshold, from the quantiles of their future.

A culture that is above its median at one time mostly is at the next. So the chance that it has
crossed by some time is close to the highest chance of being across at any time until then.
"""

import numpy as np
from scipy.special import ndtri

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.quantiles import chance_of_reaching_zero, quantiles_at
from ogive.numerics.rows import between, top_of
from ogive.operations.forecast.crossing import first_reach, past_crossing
from ogive.operations.forecast.culture.axes import DEVIATES, ahead_of, knot_of
from ogive.operations.forecast.schemas import LEAST_CHANCE


def passages(
    heights: Floats, across: Floats, has_declined: Flags, horizon: int, level: float
) -> Floats:
    """Rows of the step, its low and high, and the chance that it is within the horizon.

    `heights` are rows of readings and `across` their quantiles at the knots, both less the
    threshold and with growth upward. The times are those of a culture that does cross some day,
    and do not depend on the horizon.
    """
    n, tail = heights.shape[1], (1 - level) / 2
    is_above = heights[:, -1] >= 0
    across = np.where(is_above[:, None, None], -across[:, ::-1], across)

    last = knot_of(np.array([horizon / (n - 1)]))
    across_then = np.concatenate((across, between(across, last)), axis=2)
    chances = chance_of_reaching_zero(across_then, DEVIATES)
    ever = chances.max(axis=1, keepdims=True)
    chance = np.maximum(chances[:, : int(last[0]) + 1].max(axis=1), chances[:, -1])
    wanted = -ndtri((ever * np.array([0.5, tail, 1 - tail])).clip(min=tail**2))
    steps = (n - 1) * ahead_of(first_reach(quantiles_at(across, DEVIATES, wanted)))
    steps[~(steps <= horizon) | (chance[:, None] < [LEAST_CHANCE, tail, LEAST_CHANCE])] = np.nan
    found = np.column_stack((steps, chance))

    # What has happened comes first, unless the culture is on its way back down to the threshold.
    is_returning = has_declined & is_above & (chance > 0.5)
    peaks = top_of(heights)
    for row in np.flatnonzero((heights[np.arange(peaks.size), peaks] >= 0) & ~is_returning):
        rise = heights[row, : peaks[row] + 1]
        if rise.min() < 0:
            until = n if is_above[row] else rise.size
            found[row] = past_crossing(-heights[row, :until], level)
            found[row, :3] -= n - until
    return found
