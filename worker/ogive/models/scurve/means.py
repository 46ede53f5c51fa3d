"""Curves in outline: their readings, averaged over stretches."""

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.curves import Curves

OUTLINE = 24  # means that show where a curve changes, with little of its noise


def averaged(curves: Curves, counts: Integers) -> Curves:
    """Over up to twice `counts` stretches, short both in x and in their number of readings.

    A curve whose count is 0 keeps its readings.
    """
    count = curves.each(counts)
    stretch = (curves.x * count).astype(int) + curves.ranks * count // curves.each(curves.lengths)
    return _means(curves, np.where(count, stretch, curves.ranks))


def progress(curves: Curves) -> Floats:
    """As [curve, row, place]: the share of its squared steps that is made by a few x, and those."""
    outline = _means(curves, curves.ranks * OUTLINE // curves.each(curves.lengths))
    places = np.minimum(outline.first[:, None] + np.arange(OUTLINE), outline.last[:, None])
    made = np.square(np.diff(outline.y[places], prepend=outline.y[outline.first, None])).cumsum(1)
    return np.stack([made / np.where(made[:, -1:], made[:, -1:], 1), outline.x[places]], axis=1)


def _means(curves: Curves, stretch: Integers) -> Curves:
    """One reading that stands for all those of a curve with the same `stretch`."""
    is_first = np.append(True, stretch[1:] != stretch[:-1])
    is_first[curves.first] = True
    first, precision = is_first.nonzero()[0], curves.weight**2
    total = np.add.reduceat(precision, first)
    x, y = (np.add.reduceat(each * precision, first) / total for each in (curves.x, curves.y))
    return Curves(np.append(0, curves.count(is_first).cumsum()), x, y, np.sqrt(total))
