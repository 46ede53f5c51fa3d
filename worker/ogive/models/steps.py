"""First guesses: the best step and the best box through a curve, found by exhaustive search.

Both are limits of the sigmoid models as their rates grow. Running sums make every candidate a few
operations, and means over whole stretches are not misled by noise as a single crossing is.
"""

import math

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel
from ogive.numerics.points import Points, highest_place

MAX_CUTS = 64  # the box search is quadratic in this
PLACE, MASS, MOMENT, SCRATCH = range(4)


@kernel(allocates=True)
def cuts_of(points: Points) -> Floats:
    """Rows of evenly ranked places to cut, with both ends, and the sums of w² and w²·y so far."""
    x, y, weight = points
    count = min(x.size, MAX_CUTS)
    cuts = np.empty((4, count + 1))
    i, mass, moment = 0, 0.0, 0.0
    for cut in range(count + 1):
        while (i + 1) * count <= cut * x.size:
            mass += weight[i] * weight[i]
            moment += weight[i] * weight[i] * y[i]
            i += 1
        cuts[PLACE, cut] = (x[max(i - 1, 0)] + x[min(i, x.size - 1)]) / 2
        cuts[MASS, cut], cuts[MOMENT, cut] = mass, moment
    return cuts


@kernel()
def best_step(cuts: Floats, sign: float) -> tuple[float, float, float]:
    """The level before, the level after and the place of the best step in that direction."""
    place, mass, moment = cuts[PLACE], cuts[MASS], cuts[MOMENT]
    explained = cuts[SCRATCH, 1:-1]
    for i in range(explained.size):
        below, above = moment[i + 1], moment[-1] - moment[i + 1]
        before, after = below / mass[i + 1], above / (mass[-1] - mass[i + 1])
        explained[i] = before * below + after * above if sign * after > sign * before else -math.inf
    cut = 1 + highest_place(explained, 1.0)
    if not explained[cut - 1] > -math.inf:
        return 0.0, sign, 0.5
    return moment[cut] / mass[cut], (moment[-1] - moment[cut]) / (mass[-1] - mass[cut]), place[cut]


@kernel(allocates=True)
def best_box(cuts: Floats) -> tuple[float, float, float, float, float]:
    """The three levels, then the places of the rise and the fall."""
    place, mass, moment = cuts[PLACE], cuts[MASS], cuts[MOMENT]
    before, after = np.empty(place.size), np.empty(place.size)
    best, best_up = np.empty(place.size), np.empty(place.size, np.int64)
    for cut in range(place.size):
        before[cut] = moment[cut] / mass[cut]
        after[cut] = (moment[-1] - moment[cut]) / (mass[-1] - mass[cut])
        best[cut] = -math.inf
    # The best rise for every fall. The inner loop runs over whole vectors.
    for up in range(1, place.size - 2):
        low, mass_below, moment_below = before[up], mass[up], moment[up]
        for down in range(place.size - 1):
            inside = moment[down] - moment_below
            high = inside / (mass[down] - mass_below)
            explained = low * moment_below + high * inside
            is_better = (down > up) & (high > max(low, after[down])) & (explained > best[down])
            best[down] = explained if is_better else best[down]
            best_up[down] = up if is_better else best_up[down]
    most, box = -math.inf, (0.0, 1.0, 0.5, 0.5, 1.0)
    for down in range(2, place.size - 1):
        explained = best[down] + after[down] * (moment[-1] - moment[down])
        if explained > most:
            most, up = explained, best_up[down]
            high = (moment[down] - moment[up]) / (mass[down] - mass[up])
            box = before[up], high, after[down], place[up], place[down]
    return box
