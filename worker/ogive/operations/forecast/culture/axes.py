"""The axes on which the network sees a culture: time in histories, and change in its own range."""

import numpy as np

from ogive.numerics.arrays import Floats

# The future is described at knots, which are evenly spaced in h / (h + MIDDLE), where h is the time
# ahead as a multiple of the time so far. The first knot is now, and the last the end of the run.
KNOTS, MIDDLE = 25, 0.5

# The quantiles that are given at each knot, as the normal deviates of their levels.
DEVIATES = np.array([-2.6, -1.96, -1.3, -0.65, 0, 0.65, 1.3, 1.96, 2.6])
MEDIAN = DEVIATES.size // 2

LINEAR = 0.05  # of the range: smaller changes are resolved evenly, and larger ones by their ratio


def knot_of(ahead: Floats) -> Floats:
    """The fractional knot of a time ahead, in histories."""
    return (KNOTS - 1) * ahead / (ahead + MIDDLE)


def ahead_of(knot: Floats) -> Floats:
    return MIDDLE * knot / (KNOTS - 1 - knot)


AHEAD = np.append(ahead_of(np.arange(KNOTS - 1.0)), np.inf)


def compressed(change: Floats) -> Floats:
    """A change in ranges, of which there may be a thousandth or a thousand to come."""
    values: Floats = np.arcsinh(change / LINEAR)
    return values


def expanded(values: Floats) -> Floats:
    change: Floats = LINEAR * np.sinh(values)
    return change
