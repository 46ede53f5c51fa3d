"""Count how often a curve changes direction: never in a sigmoid, once in a double sigmoid."""

import math

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel


@kernel(inline=True)
def _median_of_three(y: Floats, i: int) -> float:
    return float(max(min(y[i - 1], y[i]), min(max(y[i - 1], y[i]), y[i + 1])))


@kernel()
def second_rise(y: Floats) -> float:
    """The least of three swings: up to a peak, down to the deepest trough after any, and up."""
    lowest, peak, rise, fall, trough, swing = math.inf, -math.inf, 0.0, 0.0, math.inf, 0.0
    for i in range(1, y.size - 1):
        level = _median_of_three(y, i)
        lowest = min(lowest, level)
        if level - lowest > rise:
            peak, rise = level, level - lowest
        if min(rise, peak - level) > fall:
            fall, trough = min(rise, peak - level), level
        swing = max(swing, min(fall, level - trough))
    return swing


@kernel()
def count_turns(y: Floats, least_swing: float) -> int:
    """After a running median of three; a move back by less than `least_swing` is no turn."""
    low = high = y[0]  # the extremes since the last turn
    legs, direction = 0, 0
    for i in range(1, y.size - 1):
        level = _median_of_three(y, i)
        low, high = min(low, level), max(high, level)
        if direction <= 0 and level > low + least_swing:
            legs, direction, high = legs + 1, 1, level
        elif direction >= 0 and level < high - least_swing:
            legs, direction, low = legs + 1, -1, level
    return max(legs - 1, 0)
