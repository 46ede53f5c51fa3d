"""When a series crosses a threshold, in steps from its last reading."""

import math

import numpy as np
from scipy.special import ndtri

from ogive.numerics.arrays import Floats
from ogive.numerics.noise import scatter
from ogive.operations.forecast.grid import as_curve


def _first_reach(heights: Floats) -> float:
    """Where the line through these first reaches 0 from below; NaN if it never does."""
    reached = heights >= 0
    after = int(reached.argmax())
    if after == 0:
        return 0.0 if reached[0] else math.nan
    return after - float(heights[after] / (heights[after] - heights[after - 1]))


def _past_crossing(heights: Floats, level: float) -> Floats:
    """The last time that the readings were at 0, which the last of them is below."""
    back = heights[::-1].copy()
    margin = -ndtri((1 - level) / 2) * scatter(as_curve(back), back)[0]
    value, earliest = _first_reach(back), _first_reach(back - margin)
    # Noise can take the readings back and forth between being clearly on one side and the other.
    since = back[: int(earliest) + 2] if earliest > 0 else back
    latest = np.fmin(since.size - 1 - _first_reach(-margin - since[::-1]), value)
    return -np.array([value, earliest, np.nan_to_num(latest)])


def crossing(y: Floats, forecast: Floats, threshold: float, level: float) -> Floats:
    """Value, low and high, each NaN if not within the horizon.

    `forecast` has rows for the forecast and the edges of its band. If it stays on the side of the
    last reading, and the first reading was on the other, the crossing is the one already made.
    """
    side = -1 if y[-1] > threshold or (y[-1] == threshold and y[0] > threshold) else 1
    heights = side * (y - threshold)
    value, *edges = (
        _first_reach(np.append(heights[-1], side * (row - threshold))) for row in forecast
    )
    if math.isnan(value) and heights[0] >= 0:
        return _past_crossing(heights, level)
    return np.array([value, *edges[::-side]])
