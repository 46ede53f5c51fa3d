"""First guesses: the best step and the best box through a curve, found by exhaustive search.

Both are limits of the sigmoid models as their rates grow. Running sums make every candidate a few
operations, and means over whole stretches are not misled by noise as a single crossing is.
"""

import math

import numpy as np

from ogive.batch import Floats, Integers
from ogive.jit import kernel

MAX_CUTS = 64  # the box search is quadratic in this


@kernel(allocates=True)
def _cuts(x: Floats, y: Floats, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """Evenly ranked places to cut, ends included, with the sums of w² and w²·y before each."""
    count = min(x.size, MAX_CUTS)
    place, mass, moment = np.empty(count + 1), np.empty(count + 1), np.empty(count + 1)
    i, mass_so_far, moment_so_far = 0, 0.0, 0.0
    for cut in range(count + 1):
        while i < cut * x.size // count:
            mass_so_far += weight[i] * weight[i]
            moment_so_far += weight[i] * weight[i] * y[i]
            i += 1
        place[cut] = (x[max(i - 1, 0)] + x[min(i, x.size - 1)]) / 2
        mass[cut], moment[cut] = mass_so_far, moment_so_far
    return place, mass, moment


@kernel(allocates=True)
def best_steps(offsets: Integers, x: Floats, y: Floats, weight: Floats) -> Floats:
    """Rows of the level before, the level after and the place of each curve's best step up."""
    steps = np.empty((3, offsets.size - 1))
    for curve in range(offsets.size - 1):
        span = slice(offsets[curve], offsets[curve + 1])
        place, mass, moment = _cuts(x[span], y[span], weight[span])
        best = -math.inf
        steps[0, curve], steps[1, curve], steps[2, curve] = 0.0, 1.0, 0.5
        for up in range(1, place.size - 1):
            low = moment[up] / mass[up]
            high = (moment[-1] - moment[up]) / (mass[-1] - mass[up])
            explained = low * moment[up] + high * (moment[-1] - moment[up])
            if high > low and explained > best:
                best = explained
                steps[0, curve], steps[1, curve], steps[2, curve] = low, high, place[up]
    return steps


@kernel(allocates=True)
def best_boxes(offsets: Integers, x: Floats, y: Floats, weight: Floats) -> Floats:
    """Rows of the three levels, then the places of the rise and the fall, of the best boxes."""
    boxes = np.empty((5, offsets.size - 1))
    for curve in range(offsets.size - 1):
        span = slice(offsets[curve], offsets[curve + 1])
        place, mass, moment = _cuts(x[span], y[span], weight[span])
        best, box = -math.inf, (0.0, 1.0, 0.5, 0.5, 1.0)
        before = np.empty(place.size)
        for down in range(2, place.size - 1):
            before[down - 1] = moment[down - 1] / mass[down - 1]
            final = (moment[-1] - moment[down]) / (mass[-1] - mass[down])
            after = final * (moment[-1] - moment[down])
            for up in range(1, down):
                low = before[up]
                high = (moment[down] - moment[up]) / (mass[down] - mass[up])
                explained = low * moment[up] + high * (moment[down] - moment[up]) + after
                if explained > best and high > max(low, final):
                    best, box = explained, (low, high, final, place[up], place[down])
        for row in range(5):
            boxes[row, curve] = box[row]
    return boxes
