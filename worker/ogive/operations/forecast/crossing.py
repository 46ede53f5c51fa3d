"""When a series crosses a threshold: the value, low and high of that step, and its chance."""

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.gaussian import critical_value
from ogive.numerics.noise import scatter
from ogive.numerics.quantiles import band_deviates, chance_of_reaching_zero
from ogive.operations.forecast.grid import as_curves


def first_reach(heights: Floats) -> Floats:
    """Where the line through each row first reaches 0 from below; NaN if it never does."""
    reached = heights >= 0
    after = reached.argmax(axis=-1)[..., None]
    above, below = (np.take_along_axis(heights, at, axis=-1) for at in (after, after - 1))
    places = np.where(after > 0, after - above / (above - below), 0)[..., 0]
    return np.where(reached.any(axis=-1), places, np.nan)


def past_crossing(heights: Floats, level: float) -> Floats:
    """The last time that the readings were at 0, which the last of them is below."""
    back = heights[::-1].copy()
    margin = critical_value(level) * scatter(as_curves(back[None]), back)[0]
    value, earliest = first_reach(np.array([back, back - margin]))
    # Noise can take the readings back and forth between being clearly on one side and the other.
    since = back[: int(earliest) + 2] if earliest > 0 else back
    latest = np.fmin(since.size - 1 - first_reach(-margin - since[::-1]), value)
    return np.array([-value, -earliest, -np.nan_to_num(latest), 1])


def band_crossing(y: Floats, forecast: Floats, threshold: float, level: float) -> Floats:
    """By the forecast and the edges of its band, each NaN if not within the horizon.

    If the forecast stays on the side of the last reading, and the first reading was on the other,
    the crossing is the one already made.
    """
    side = -1 if y[-1] > threshold or (y[-1] == threshold and y[0] > threshold) else 1
    heights = side * (y - threshold)
    ahead = side * (np.insert(forecast, 0, y[-1], axis=1) - threshold)
    value, *edges = first_reach(ahead)
    if np.isnan(value) and heights[0] >= 0:
        return past_crossing(heights, level)
    table = np.sort(ahead, axis=0)[None]
    chance = chance_of_reaching_zero(table, np.sort(band_deviates(level))).max()
    return np.array([value, *edges[::-side], chance])


def over_gaps(crossing: Floats, read: Flags) -> Floats:
    """A crossing that was made while nothing was read may have been at any time in that gap."""
    step, low, high, chance = crossing
    if not step < 0:
        return crossing
    steps = np.flatnonzero(read) - (read.size - 1.0)
    starts, ends = (each[np.diff(steps) > 1] for each in (steps[:-1], steps[1:]))
    low = starts[(starts < low) & (low < ends)].min(initial=low)
    high = ends[(starts < high) & (high < ends)].max(initial=high)
    return np.array([step, low, high, chance])
