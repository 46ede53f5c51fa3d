"""Count how often a curve changes direction: never in a sigmoid, once in a double sigmoid."""

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import kernel


@kernel(inline=True)
def _median_of_three(y: Floats, i: int) -> float:
    return float(max(min(y[i - 1], y[i]), min(max(y[i - 1], y[i]), y[i + 1])))


@kernel(allocates=True)
def second_rise(offsets: Integers, y: Floats) -> Floats:
    """The least of three swings: up to a peak, down to the deepest trough after any, and up."""
    swings = np.zeros(offsets.size - 1)
    for curve in range(swings.size):
        lowest, peak, rise, fall, trough = np.inf, -np.inf, 0.0, 0.0, np.inf
        for i in range(offsets[curve] + 1, offsets[curve + 1] - 1):
            level = _median_of_three(y, i)
            lowest = min(lowest, level)
            if level - lowest > rise:
                peak, rise = level, level - lowest
            if min(rise, peak - level) > fall:
                fall, trough = min(rise, peak - level), level
            swings[curve] = max(swings[curve], min(fall, level - trough))
    return swings


@kernel(allocates=True)
def count_turns(offsets: Integers, y: Floats, least_swing: Floats) -> Integers:
    """After a running median of three; a move back by less than `least_swing` is no turn."""
    turns = np.empty(offsets.size - 1, dtype=np.int64)
    for curve in range(turns.size):
        first, last = offsets[curve], offsets[curve + 1] - 1
        low = high = y[first]  # the extremes since the last turn
        legs, direction = 0, 0
        for i in range(first + 1, last):
            level = _median_of_three(y, i)
            low, high = min(low, level), max(high, level)
            if direction <= 0 and level > low + least_swing[curve]:
                legs, direction, high = legs + 1, 1, level
            elif direction >= 0 and level < high - least_swing[curve]:
                legs, direction, low = legs + 1, -1, level
        turns[curve] = max(legs - 1, 0)
    return turns
