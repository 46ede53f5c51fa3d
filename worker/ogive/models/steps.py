"""First guesses: the best step and the best box through a curve, found by exhaustive search.

Both are limits of the sigmoid models as their rates grow. Running sums make every candidate a few
operations, and means over whole stretches are not misled by noise as a single crossing is.
"""

import math

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import kernel

MAX_CUTS = 64  # the box search is quadratic in this


@kernel(allocates=True, sums=True)
def trends(offsets: Integers, y: Floats, weight: Floats) -> Floats:
    """The weighted sum of products of each curve's ranks and its readings, less their mean."""
    products = np.empty(offsets.size - 1)
    for curve in range(products.size):
        span = slice(offsets[curve], offsets[curve + 1])
        levels, weights = y[span], weight[span]
        mass = moment = ranks = both = 0.0
        for i in range(levels.size):
            precision, rank = weights[i] * weights[i], i - (levels.size - 1) / 2
            mass, moment = mass + precision, moment + precision * levels[i]
            ranks, both = ranks + precision * rank, both + precision * rank * levels[i]
        products[curve] = both - ranks * moment / mass
    return products


@kernel(allocates=True)
def _cuts(x: Floats, y: Floats, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """Evenly ranked places to cut, ends included, with the sums of w² and w²·y before each."""
    count = min(x.size, MAX_CUTS)
    place, mass, moment = np.empty(count + 1), np.empty(count + 1), np.empty(count + 1)
    i, mass_so_far, moment_so_far = 0, 0.0, 0.0
    for cut in range(count + 1):
        while (i + 1) * count <= cut * x.size:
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
        for row in range(5):
            boxes[row, curve] = box[row]
    return boxes
