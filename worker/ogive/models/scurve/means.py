"""A curve in outline: rows of x, weight and weighted y, averaged over stretches of readings."""

import numpy as np

from ogive.models.scurve.projection import TARGET, WEIGHT, X
from ogive.numerics.arrays import Floats, Integers

OUTLINE = 24  # means that show where a curve changes, with little of its noise


def averaged(readings: Floats, count: int) -> Floats:
    """Over up to twice `count` stretches, short both in x and in their number of readings."""
    x = readings[X]
    stretch = (x * count).astype(int) + np.arange(x.size) * count // x.size
    return _means(readings, np.flatnonzero(np.diff(stretch, prepend=-1)))


def progress(readings: Floats) -> tuple[Floats, Floats]:
    """The share of the curve's squared steps that is made by each of a few x, and those x."""
    length = readings.shape[1]
    count = min(OUTLINE, length)
    x, weight, target = _means(readings, (np.arange(count) * length + count - 1) // count)
    y, made = target / weight, np.zeros(count)
    made[1:] = np.square(y[1:] - y[:-1]).cumsum()
    return made / (made[-1] or 1), x


def _means(readings: Floats, first: Integers) -> Floats:
    """One reading that stands for all those from each of `first` to the next."""
    terms = readings * readings[WEIGHT]
    terms[X] *= readings[WEIGHT]
    means = np.add.reduceat(terms, first, axis=1)
    means[X] /= means[WEIGHT]
    means[WEIGHT] = np.sqrt(means[WEIGHT])
    means[TARGET] /= means[WEIGHT]
    return means
