"""Count how often a curve changes direction: never in a sigmoid, once in a double sigmoid."""

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import kernel


@kernel(allocates=True)
def count_turns(offsets: Integers, y: Floats, least_swing: Floats) -> Integers:
    """After a running median of three; a move back by less than `least_swing` is no turn."""
    turns = np.empty(offsets.size - 1, dtype=np.int64)
    for curve in range(turns.size):
        first, last = offsets[curve], offsets[curve + 1] - 1
        low = high = y[first]  # the extremes since the last turn
        legs, direction = 0, 0
        for i in range(first + 1, last):
            level = max(min(y[i - 1], y[i]), min(max(y[i - 1], y[i]), y[i + 1]))
            low, high = min(low, level), max(high, level)
            if direction <= 0 and level > low + least_swing[curve]:
                legs, direction, high = legs + 1, 1, level
            elif direction >= 0 and level < high - least_swing[curve]:
                legs, direction, low = legs + 1, -1, level
        turns[curve] = max(legs - 1, 0)
    return turns
