"""When cultures reach a threshold, from the quantiles of their future.

A culture that is above its median at one time mostly is at the next. So the chance that it has
crossed by some time is close to the highest chance of being across at any time until then.
"""

import numpy as np
from scipy.special import ndtri

from ogive.numerics.arrays import Floats
from ogive.numerics.quantiles import chance_of_reaching_zero, quantiles_at
from ogive.numerics.rows import between, top_of
from ogive.operations.forecast.crossing import first_reach, past_crossing
from ogive.operations.forecast.culture.axes import DEVIATES, ahead_of, knot_of
from ogive.operations.forecast.schemas import LEAST_CHANCE

DECLINED = 0.1  # of the rise: a culture so far below its peak is on its way down


def passages(y: Floats, table: Floats, thresholds: Floats, horizon: int, level: float) -> Floats:
    """Rows of the step, its low and high, and the chance that it is within the horizon.

    `y` are rows of readings and `table` their quantiles at the knots, with growth upward. The
    times are those of a culture that does cross some day, and do not depend on the horizon.
    """
    n, tail = y.shape[1], (1 - level) / 2
    heights = y - thresholds[:, None]
    is_above = heights[:, -1] >= 0
    across = table - thresholds[:, None, None]
    across[is_above] = -across[is_above, ::-1]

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
    peaks = top_of(y)
    for row in np.flatnonzero(heights[np.arange(len(y)), peaks] >= 0).tolist():
        rise = heights[row, : peaks[row] + 1]
        has_declined = rise[-1] - heights[row, -1] > DECLINED * np.ptp(rise)
        if rise.min() < 0 and not (has_declined and is_above[row] and chance[row] > 0.5):
            found[row] = past_crossing(-(heights[row] if is_above[row] else rise), level)
            found[row, :3] -= 0 if is_above[row] else n - rise.size
    return found
