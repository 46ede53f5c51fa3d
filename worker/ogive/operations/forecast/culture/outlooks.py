"""Forecast series of one length as cultures."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogive.assays.growth.plate import LEAST_GROWTH
from ogive.assays.growth.reader import limits_of, look_like_optical_densities
from ogive.fitting.notices import outlier_warnings
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.quantiles import band_deviates, quantiles_at
from ogive.numerics.rows import between
from ogive.operations.forecast.backtest import tested_steps
from ogive.operations.forecast.culture.axes import DEVIATES, KNOTS, MEDIAN, expanded, knot_of
from ogive.operations.forecast.culture.features import Sight, see
from ogive.operations.forecast.culture.network import believe
from ogive.operations.forecast.culture.passage import DECLINED, passages
from ogive.operations.forecast.grid import Grid, as_curve
from ogive.operations.forecast.outlook import Outlook
from ogive.operations.forecast.schemas import BacktestError, ForecastOptions, Member
from ogive.operations.forecast.warnings import PLATEAU_NOT_REACHED

PLATEAU_SEEN = 0.9  # of the rise
SMOOTHINGS = 2
# The simulator is more varied than real cultures, so that none is strange to the network. Its
# spreads are narrowed by these factors, which were set on real runs and on textbook curves.
OD_SPREAD, OTHER_SPREAD = 0.96, 0.9
# A young culture has the shape of many other things. So bare numbers get these log odds beforehand,
# according to whether they could be optical densities. Under the last, none is thought of.
LIKE_OD, UNLIKE_OD, RULED_OUT = 2.0, -0.5, -2.5


class Culture(NamedTuple):
    outlook: Outlook
    is_likely: bool  # if not, the series only may be one


def culture_outlooks(
    grids: list[Grid],
    y: Floats,
    is_od: Flags,
    sign: Floats,
    analogues: Floats | None,
    horizon: int,
    options: ForecastOptions,
) -> Iterator[Culture | None]:
    """`y` has the grids' readings as rows. A series that is no culture gets None.

    One with a `sign`, as for `see`, is known to be one.
    """
    sight = see(y, is_od, sign)
    table, log_odds = _quantiles(sight, analogues, is_od)
    log_odds += np.where(look_like_optical_densities(y), LIKE_OD, UNLIKE_OD)
    log_odds[~np.isnan(sign)] = np.inf
    is_possible = log_odds >= RULED_OUT
    if not is_possible.any():
        yield from [None] * len(grids)
        return
    sign, n = np.sign(sight.scale), y.shape[1]

    # Inside, growth is upward. A fall's low and high ends change places on the way out.
    ends = quantiles_at(table, DEVIATES, sign[:, None] * band_deviates(options.level))
    ends = _readable(sign[:, None, None] * ends, y, is_od)
    rows = between(ends[..., :KNOTS], _knots(horizon, n))
    upward = sign[:, None] * sight.y
    start = upward[:, : n // 2].min(axis=1)
    top, last = table[:, MEDIAN, KNOTS], sign * sight.anchor
    span, trifle = np.abs(sight.scale), is_od * LEAST_GROWTH  # settling and drift stay under that
    is_moving = top - last > np.maximum((1 - PLATEAU_SEEN) * (top - start), trifle)
    has_spikes = np.asarray(np.abs(y - sight.y).max(axis=1) > trifle)
    has_declined = sign * (sight.peak - sight.anchor) > np.maximum(DECLINED * span, trifle)
    crossings = None
    if options.threshold is not None:
        thresholds = sign * options.threshold
        crossings = passages(upward, table[..., :KNOTS], thresholds, horizon, options.level)
        # A well that shows no growth has no pace by which to time it, unless its like have grown.
        is_timeless = (
            is_od & (last - start < trifle) & (thresholds > last) & (crossings[:, 3] < 0.5)
        )
        crossings[is_timeless, 0] = crossings[is_timeless, 2] = np.nan

    tests = _backtests(y, is_od, sign, tested_steps(n, horizon))
    for row, (grid, test) in enumerate(zip(grids, tests, strict=True)):
        if not is_possible[row]:
            yield None
            continue
        plateaus = (
            {"maximum": ends[row, :, KNOTS]} if sign[row] > 0 and not has_declined[row] else {}
        )
        found = Outlook(
            rows[row],
            [Member(name="growth", weight=1, rmse=test.rmse)],
            backtest=test,
            plateaus=plateaus | {"final_level": ends[row, :, KNOTS - 1]},
            crossing=None if crossings is None else crossings[row],
            warnings=[PLATEAU_NOT_REACHED] if is_moving[row] else [],
        )
        if has_spikes[row]:
            readings = replace(as_curve(grid.y), x=grid.x(np.arange(1.0 - n, 1)))
            found.warnings += (
                notice for _, notice in outlier_warnings(readings, sight.spikes[row])
            )
        yield Culture(found, log_odds[row] > 0)


def _knots(steps: int, count: int) -> Floats:
    return knot_of(np.arange(1, steps + 1) / (count - 1))


def _quantiles(sight: Sight, analogues: Floats | None, is_od: Flags) -> tuple[Floats, Floats]:
    """[series, quantile, target] with growth upward, and the log odds of each being a culture."""
    belief = believe(sight, analogues)
    quantiles = belief.quantiles.astype(float).swapaxes(1, 2)
    spreads = quantiles - quantiles[:, MEDIAN, None]
    spreads *= np.where(is_od, OD_SPREAD, OTHER_SPREAD)[:, None, None]
    # The outer quantiles are learnt from few cases, and so are ragged from one knot to the next.
    for _ in range(SMOOTHINGS):
        spreads[..., 1 : KNOTS - 2] += np.diff(spreads[..., : KNOTS - 1], 2) / 4
    changes = expanded(quantiles[:, MEDIAN, None] + spreads)
    # The run's highest level is no lower than its last, which the network knows only nearly.
    changes[..., KNOTS] = np.maximum(changes[..., KNOTS], changes[..., KNOTS - 1])
    scale = sight.scale[:, None, None]
    table = np.sign(scale) * sight.anchor[:, None, None] + np.abs(scale) * changes
    return _readable(table, sight.y, is_od), belief.log_odds


def _readable(table: Floats, y: Floats, is_od: Flags) -> Floats:
    low, high = np.where(is_od, limits_of(y), [[-np.inf], [np.inf]])[..., None, None]
    return table.clip(low, high)


def _backtests(y: Floats, is_od: Flags, sign: Floats, steps: int) -> list[BacktestError]:
    """Of each well by itself, since its analogues were chosen with the readings to be forecast."""
    past, actual = y[:, :-steps], y[:, -steps:]
    sight = see(past, is_od, sign)
    table, _ = _quantiles(sight, None, is_od)
    paths = sign[:, None] * between(table[:, MEDIAN, :KNOTS], _knots(steps, past.shape[1]))
    errors, unit = np.abs(paths - actual, order="C"), np.abs(sight.scale)[:, None]
    rmse = unit[:, 0] * np.sqrt(np.square(errors / unit).mean(axis=1))
    columns = errors.mean(axis=1), rmse, np.abs(actual - past[:, -1:]).mean(axis=1)
    return [
        BacktestError(horizon=steps, origins=1, mae=mae, rmse=rmse, naive_mae=naive)
        for mae, rmse, naive in np.transpose(columns).tolist()
    ]
