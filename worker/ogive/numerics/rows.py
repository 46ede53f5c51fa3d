"""Rows of evenly spaced readings, all of one length."""

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers


def falls(y: Floats) -> Flags:
    """Whether each row goes further down from its start than up."""
    return np.asarray(y.max(axis=1) + y.min(axis=1) < 2 * y[:, 0])


def top_of(y: Floats) -> Integers:
    """Where each row's largest rise ends. Its first readings may lie higher, and then settle."""
    places: Integers = (y - np.minimum.accumulate(y, axis=1)).argmax(axis=1)
    return places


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
