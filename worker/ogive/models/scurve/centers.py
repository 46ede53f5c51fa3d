"""The paper's two rules for fixing centres from the data."""

import numpy as np

from ogive.numerics.arrays import Floats, Integers

# Slopes that agree to this many decimals of the largest are tied. Scaled readings are rounded, so
# the slopes of a symmetric curve differ in later ones.
TIE_DECIMALS = 6


def steepest(x: Floats, y: Floats, weight: Floats) -> Floats:
    """Rows of x and y at the middle of each segment, steepest first and then from the left."""
    # Replicates are averaged, or the vertical segments between them would rank highest.
    first = np.flatnonzero(np.diff(x, prepend=-np.inf))
    x, y = x[first], np.add.reduceat(y * weight**2, first) / np.add.reduceat(weight**2, first)
    slopes = np.abs(np.diff(y) / np.diff(x))
    order = np.argsort(-np.round(slopes / (slopes.max() or 1), TIE_DECIMALS), kind="stable")
    return np.array([x[order] + x[order + 1], y[order] + y[order + 1]]) / 2


def most_frequent(values: Floats, levels: Floats, counts: Integers) -> Floats:
    """Rows of the sorted values and their levels, most frequent first and then from the left."""
    order = np.argsort(-counts, kind="stable")
    return np.array([values[order], levels[order]])
