"""What the network is shown of a series, whatever its length and units."""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.outliers import find_spikes
from ogive.numerics.rows import falls, top_of, window_means
from ogive.operations.forecast.culture.axes import compressed
from ogive.operations.forecast.grid import as_curves

WINDOWS, RECENT_WINDOWS, RECENT, LAST_READINGS = 32, 16, 0.75, 8
NOISE_LAGS = (1, 2, 4)  # noise that grows with the lag is correlated
UNJUDGED_READINGS = 2  # at the end, where a spike cannot be told from the start of a rise
LONGEST = 1000  # readings; the network has met no more


class Sight(NamedTuple):
    """For each series."""

    features: Floats
    anchor: Floats  # the last level, from which changes are counted
    peak: Floats  # the top of its largest rise
    scale: Floats  # the range, in which they are measured; negative for a fall
    y: Floats  # with its spikes interpolated
    spikes: Flags


def see(readings: Floats, is_od: Flags, sign: Floats) -> Sight:
    """Rows of evenly spaced readings. A `sign` of 1 or -1 says which way is growth, NaN neither."""
    y, spikes = without_spikes(readings)
    n = y.shape[1]
    means, recent = window_means(y, WINDOWS), window_means(y, RECENT_WINDOWS, RECENT)
    noise = np.hstack([_sizes(_bends(y, min(lag, (n - 1) // 2))) for lag in NOISE_LAGS])
    anchor, span = recent[:, -1:], np.ptp(means, axis=1, keepdims=True) + noise[:, :1]
    span[span == 0] = 1
    scale = span * way_of_growth(sign, means)[:, None]

    whole, late = (means - anchor) / scale, (recent - anchor) / scale
    last = y[:, np.arange(n - LAST_READINGS, n).clip(0)] - anchor
    levels = np.hstack((means[:, :1], means.min(axis=1, keepdims=True), anchor, span))
    levels = np.where(is_od[:, None], levels, 0)
    features = [
        whole,
        np.arcsinh(np.diff(whole) * WINDOWS),
        _log(whole - whole.min(axis=1, keepdims=True), 0.005),  # growth is straight on this
        compressed(late),
        np.arcsinh(np.diff(late) * RECENT_WINDOWS / (1 - RECENT)),
        compressed(last / scale),
        np.arcsinh(np.diff(last) / scale * n),
        _log(noise / span, 1e-4),
        _log(_sizes(readings - y) / span, 1e-3),
        np.full((len(y), 1), np.log(min(n, LONGEST))),
        is_od[:, None],
        levels,
        _log(levels.clip(0), 0.002),
    ]
    peak = means[np.arange(len(y)), top_of(whole)]
    return Sight(np.hstack(features), anchor[:, 0], peak, scale[:, 0], y, spikes)


def way_of_growth(sign: Floats, y: Floats) -> Floats:
    """1 or -1 for each row: its `sign`, or if that is NaN, the way that it has gone."""
    return np.where(np.isnan(sign), np.where(falls(y), -1, 1), sign)


def _log(values: Floats, least: float) -> Floats:
    logs: Floats = np.log(values + least)
    return logs


def _bends(y: Floats, lag: int) -> Floats:
    bends: Floats = y[:, 2 * lag :] - 2 * y[:, lag:-lag] + y[:, : -2 * lag]
    return bends


def _sizes(values: Floats) -> Floats:
    """The mean size of all the values, of their first half, and of their last third and eighth."""
    n = values.shape[1]
    starts = np.array([0, 0, n - math.ceil(n / 3), n - math.ceil(n / 8)])
    ends = np.array([n, math.ceil(n / 2), n, n])
    totals = np.zeros((len(values), n + 1))
    np.abs(values).cumsum(axis=1, out=totals[:, 1:])
    sizes: Floats = (totals[:, ends] - totals[:, starts]) / (ends - starts)
    return sizes


def without_spikes(readings: Floats, read: Flags | None = None) -> tuple[Floats, Flags]:
    """The rows with each spike interpolated, and the spikes, among the steps that were `read`."""
    span = np.ptp(readings, axis=1, keepdims=True)
    curves = as_curves((readings - readings[:, :1]) / np.where(span > 0, span, 1), read)
    spikes = find_spikes(curves, curves.y).reshape(len(readings), -1)
    spikes[:, -UNJUDGED_READINGS:] = False
    t, y = curves.x[: spikes.shape[1]], readings.copy() if read is None else readings[:, read]
    for row in np.flatnonzero(spikes.any(axis=1)):
        kept = ~spikes[row]
        y[row] = np.interp(t, t[kept], y[row, kept])
    return y, spikes
