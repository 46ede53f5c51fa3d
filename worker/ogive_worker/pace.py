"""How much of a chunk to hand to compiled code at once, which cannot be interrupted.

Each slice costs about 2 ms besides its series, so there are as few as keep a turn to its length.
"""

from functools import lru_cache

import numpy as np

from ogive.numerics.arrays import Floats

# By estimate: while nothing of a job has been timed, and whatever its pace.
_FIRST_SLICE_SECONDS, _LONGEST_SLICE_SECONDS = 0.01, 0.1
_SLICES_PER_TURN = 2
_STRETCH = 1.5  # of a slice that ends its chunk
_JOBS_REMEMBERED = 64


class Pace:
    """How fast a job last went on this worker. `spent` is the estimate up to each series."""

    def __init__(self) -> None:
        self._speed: float | None = None  # seconds of the estimate for each on the clock

    def note(self, estimated: float, elapsed: float) -> None:
        self._speed = estimated / elapsed

    def next_stop(self, spent: Floats, first: int, turn: float, elapsed: float) -> int:
        """Where the slice from series `first` ends, `elapsed` seconds into a `turn`."""
        usual = turn / _SLICES_PER_TURN
        if spent[-1] - spent[first] < _STRETCH * self._allowance(max(turn - elapsed, usual)):
            return len(spent) - 1
        stop = int(np.searchsorted(spent, spent[first] + self._allowance(usual), "right")) - 1
        return max(stop, first + 1)

    def is_turn_over(self, spent: Floats, first: int, turn: float, elapsed: float) -> bool:
        """Not if one more slice would end the chunk."""
        rest = float(spent[-1] - spent[first])
        return elapsed > turn and rest > self._allowance(turn / _SLICES_PER_TURN)

    def _allowance(self, seconds: float) -> float:
        if self._speed is None:
            return _FIRST_SLICE_SECONDS
        return min(seconds * self._speed, _LONGEST_SLICE_SECONDS)


@lru_cache(_JOBS_REMEMBERED)
def pace_of(job_id: str) -> Pace:
    return Pace()
