"""Forecast series as cultures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogive.assays.growth.plate import LEAST_GROWTH
from ogive.assays.growth.reader import look_like_optical_densities
from ogive.fitting.notices import outlier_warnings
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.quantiles import band_deviates, quantiles_at
from ogive.numerics.rows import between
from ogive.operations.forecast.backtest import tested_steps
from ogive.operations.forecast.culture.axes import DEVIATES, KNOTS, MEDIAN, knot_of
from ogive.operations.forecast.culture.future import Future, Histories, future_of
from ogive.operations.forecast.culture.passage import passages
from ogive.operations.forecast.grid import Grid, as_curves
from ogive.operations.forecast.outlook import Outlook
from ogive.operations.forecast.schemas import LEAST_READINGS, BacktestError, ForecastOptions, Member
from ogive.operations.forecast.warnings import PLATEAU_NOT_REACHED
from ogive.schemas.results import Notice

PLATEAU_SEEN = 0.9  # of the rise
DECLINED = 0.1  # of the range: a culture so far below its peak is on its way down
# A young culture has the shape of many other things. So bare numbers get these log odds beforehand,
# according to whether they could be optical densities. Under the last, none is thought of.
LIKE_OD, UNLIKE_OD, RULED_OUT = 2.0, -0.5, -2.5


class Culture(NamedTuple):
    outlook: Outlook
    is_likely: bool  # if not, the series only may be one


class Stages(NamedTuple):
    """How far each culture has come."""

    is_dormant: Flags
    is_moving: Flags
    has_declined: Flags


def culture_outlooks(
    grids: list[Grid], histories: Histories, horizon: int, options: ForecastOptions
) -> list[Culture | None]:
    """A series that is no culture gets None."""
    future = sight, table, log_odds = future_of(histories)
    log_odds += np.where(look_like_optical_densities(histories.y), LIKE_OD, UNLIKE_OD)
    log_odds[~np.isnan(histories.sign)] = np.inf
    cultures: list[Culture | None] = [None] * len(grids)
    if not (possible := np.flatnonzero(log_odds >= RULED_OUT).tolist()):
        return cultures

    # Inside, growth is upward. A fall's low and high ends change places on the way out.
    sign = np.sign(sight.scale)
    ends = quantiles_at(table, DEVIATES, sign[:, None] * band_deviates(options.level))
    ends = histories.readable(sign[:, None, None] * ends)
    rows = _at_steps(ends, np.arange(1, horizon + 1), histories.read.size)
    trifle = histories.is_od * LEAST_GROWTH  # settling and drift stay under that
    stages = _stages(future, trifle)
    has_maximum = (sign > 0) & ~stages.has_declined
    spikes = sight.spikes & histories.read
    has_spikes = (spikes * np.abs(histories.y - sight.y)).max(axis=1) > trifle
    crossings = _crossings(future, stages, horizon, options)
    tests = _backtests(histories._replace(sign=sign), horizon)
    for row in possible:
        test = tests[row]
        found = Outlook(
            rows[row],
            [Member(name="growth", weight=1, rmse=test.rmse if test else None)],
            backtest=test,
            crossing=None if crossings is None else crossings[row],
        )
        if has_maximum[row]:
            found.plateaus["maximum"] = ends[row, :, KNOTS]
        found.plateaus["final_level"] = ends[row, :, KNOTS - 1]
        if stages.is_moving[row]:
            found.warnings.append(PLATEAU_NOT_REACHED)
        if has_spikes[row]:
            found.warnings += _spike_warnings(grids[row], spikes[row])
        cultures[row] = Culture(found, log_odds[row] > 0)
    return cultures


def _at_steps(table: Floats, steps: Integers, count: int) -> Floats:
    """From targets to steps after a history of `count`."""
    return between(table[..., :KNOTS], knot_of(steps / (count - 1)))


def _stages(future: Future, trifle: Floats) -> Stages:
    sight, sign = future.sight, np.sign(future.sight.scale)
    start = (sign[:, None] * sight.y[:, : sight.y.shape[1] // 2]).min(axis=1)
    top, peak, last = future.table[:, MEDIAN, KNOTS], sign * sight.peak, sign * sight.anchor
    return Stages(
        is_dormant=(trifle > 0) & (last - start < trifle),
        is_moving=top - last > np.maximum((1 - PLATEAU_SEEN) * (top - start), trifle),
        has_declined=peak - last > np.maximum(DECLINED * np.abs(sight.scale), trifle),
    )


def _crossings(
    future: Future, stages: Stages, horizon: int, options: ForecastOptions
) -> Floats | None:
    if options.threshold is None:
        return None
    sight, sign = future.sight, np.sign(future.sight.scale)
    heights = sign[:, None] * (sight.y - options.threshold)
    across = future.table[..., :KNOTS] - (sign * options.threshold)[:, None, None]
    found = passages(heights, across, stages.has_declined, horizon, options.level)
    # A well that shows no growth has no pace by which to time it, unless its like have grown.
    is_timeless = stages.is_dormant & (options.threshold > sight.anchor) & (found[:, 3] < 0.5)
    found[is_timeless, 0] = found[is_timeless, 2] = np.nan
    return found


def _spike_warnings(grid: Grid, spikes: Flags) -> list[Notice]:
    readings = replace(as_curves(grid.y[None]), x=grid.x(np.arange(1.0 - grid.y.size, 1)))
    return [notice for _, notice in outlier_warnings(readings, spikes)]


def _backtests(histories: Histories, horizon: int) -> Sequence[BacktestError | None]:
    """Of each well by itself, since its analogues were chosen with the readings to be forecast."""
    y, read = histories.y, np.flatnonzero(histories.read)
    if read.size < LEAST_READINGS:
        return [None] * len(y)
    tested = read[-tested_steps(read.size, horizon) :]
    last = read[-tested.size - 1]
    past = histories._replace(y=y[:, : last + 1], read=histories.read[: last + 1], analogues=None)
    medians = future_of(past).table[:, MEDIAN]
    paths = histories.sign[:, None] * _at_steps(medians, tested - last, last + 1)
    # A constant has no range in which to measure changes, and is repeated.
    paths = np.where(np.ptp(past.y, axis=1, keepdims=True) > 0, paths, y[:, :1])
    # In one order of memory, a row's sum does not depend on how many rows there are.
    errors, naive = (np.abs(each - y[:, tested], order="C") for each in (paths, y[:, last, None]))
    rmse = np.hypot.reduce(errors / np.sqrt(tested.size), axis=1)
    columns = errors.mean(axis=1), rmse, naive.mean(axis=1)
    steps = int(tested[-1] - last)
    return [
        BacktestError(horizon=steps, origins=1, mae=mae, rmse=rmse, naive_mae=naive)
        for mae, rmse, naive in np.transpose(columns).tolist()
    ]
