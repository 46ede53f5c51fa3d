"""The axes on which the network sees a culture: time in histories, and change in its own range."""

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers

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


def falls(y: Floats) -> Flags:
    """Whether each row goes further down from its start than up."""
    return np.asarray(y.max(axis=1) + y.min(axis=1) < 2 * y[:, 0])


def top_of(y: Floats) -> Integers:
    """Where each row's largest rise ends. Its first readings may lie higher, and then settle."""
    places: Integers = (y - np.minimum.accumulate(y, axis=1)).argmax(axis=1)
    return places


def compressed(change: Floats) -> Floats:
    """A change in ranges, of which there may be a thousandth or a thousand to come."""
    values: Floats = np.arcsinh(change / LINEAR)
    return values


def expanded(values: Floats) -> Floats:
    change: Floats = LINEAR * np.sinh(values)
    return change


def between(table: Floats, places: Floats) -> Floats:
    """Interpolate along the last axis, at fractional places that are the same for every row."""
    before = places.astype(np.int64).clip(0, table.shape[-1] - 2)
    start = table[..., before]
    values: Floats = start + (places - before) * (table[..., before + 1] - start)
    return values


def window_means(y: Floats, count: int, since: float = 0) -> Floats:
    """Rows of evenly spaced readings, averaged around `count` places from `since` to the end."""
    n = y.shape[1]
    centers = 0.5 + np.linspace(since, 1, count) * (n - 1)
    half = max(centers[1] - centers[0], 1) / 2
    edges = np.array([centers - half, centers + half]).clip(0, n)
    totals = np.zeros((len(y), n + 1))
    np.cumsum(y - y[:, :1], axis=1, out=totals[:, 1:])
    at_edges = between(totals, edges)
    means: Floats = y[:, :1] + (at_edges[:, 1] - at_edges[:, 0]) / (edges[1] - edges[0])
    return means
