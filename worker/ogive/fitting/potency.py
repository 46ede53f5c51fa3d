"""An EC50 that the doses do not bracket is a bound, not a number."""

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.scaling import HIGH, LOW, VALUE, Scale

BEYOND_DOSES = "The EC50 lies beyond the doses, so it has only a bound. Test a wider range."


def censor(ec50: Floats, rows: Integers, scale: Scale) -> Flags:
    """Change those `rows` of [curve, field] in place, and return which of them lie beyond."""
    lowest, highest = np.exp([scale.x_origin, scale.x_origin + scale.x_span])
    below, above = ec50[rows, VALUE] < lowest, ec50[rows, VALUE] > highest
    beyond: Flags = below | above
    if np.count_nonzero(beyond):
        ec50[rows[beyond]] = np.nan
        ec50[rows[below], HIGH], ec50[rows[above], LOW] = map(
            _as_given, (lowest[below], highest[above])
        )
    return beyond


def _as_given(doses: Floats) -> list[float]:
    """Without the rounding error of their logarithms."""
    return [float(f"{dose:.12g}") for dose in doses.tolist()]
