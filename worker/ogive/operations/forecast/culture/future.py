"""The quantiles of cultures' future, in the user's units."""

from typing import NamedTuple

import numpy as np

from ogive.assays.growth.reader import limits_of
from ogive.numerics.arrays import Flags, Floats
from ogive.operations.forecast.culture.axes import KNOTS, MEDIAN, expanded
from ogive.operations.forecast.culture.features import Sight, see, way_of_growth, without_spikes
from ogive.operations.forecast.culture.gaps import DRAWS, completions, pooled
from ogive.operations.forecast.culture.network import believe

SMOOTHINGS = 2
# The simulator is more varied than real cultures, so that none is strange to the network. Its
# spreads are narrowed by these factors, which were set on real runs and on textbook curves.
OD_SPREAD, OTHER_SPREAD = 0.96, 0.9


class Histories(NamedTuple):
    """Series that were read at the same steps."""

    y: Floats  # [series, step]
    read: Flags  # by step
    is_od: Flags
    sign: Floats  # 1 or -1 for the way that a known culture grows; NaN for any other series
    analogues: Floats | None

    def readable(self, table: Floats) -> Floats:
        """[series, quantile, target], within what a plate reader can show."""
        limits = np.where(self.is_od, limits_of(self.y), [[-np.inf], [np.inf]])
        return table.clip(*limits[..., None, None])


class Future(NamedTuple):
    sight: Sight
    table: Floats  # [series, quantile, target], with growth upward
    log_odds: Floats  # of each series being a culture


def future_of(histories: Histories) -> Future:
    found = _of_whole(histories) if histories.read.all() else _across_gaps(histories)
    # The run's highest level is no lower than its last, which the network knows only nearly.
    found.table[..., KNOTS] = found.table[..., KNOTS - 1 :].max(axis=-1)
    return found


def _of_whole(histories: Histories) -> Future:
    sight = see(histories.y, histories.is_od, histories.sign)
    belief = believe(sight, histories.analogues)
    quantiles = belief.quantiles.astype(float).swapaxes(1, 2)
    spreads = quantiles - quantiles[:, MEDIAN, None]
    spreads *= np.where(histories.is_od, OD_SPREAD, OTHER_SPREAD)[:, None, None]
    # The outer quantiles are learnt from few cases, and so are ragged from one knot to the next.
    for _ in range(SMOOTHINGS):
        spreads[..., 1 : KNOTS - 2] += np.diff(spreads[..., : KNOTS - 1], 2) / 4
    changes = expanded(quantiles[:, MEDIAN, None] + spreads)
    scale = sight.scale[:, None, None]
    table = np.sign(scale) * sight.anchor[:, None, None] + np.abs(scale) * changes
    return Future(sight, histories._replace(y=sight.y).readable(table), belief.log_odds)


def _across_gaps(histories: Histories) -> Future:
    y, read, is_od, sign, analogues = histories
    sign = way_of_growth(sign, without_spikes(y, read)[0])
    drawn = sign[:, None, None] * completions(sign[:, None] * y, read)
    each = np.arange(len(y)).repeat(DRAWS)
    _, tables, log_odds = _of_whole(
        Histories(
            drawn.reshape(each.size, -1),
            np.ones_like(read),
            is_od[each],
            sign[each],
            None if analogues is None else analogues[each],
        )
    )
    sight = see(np.where(read, y, drawn.mean(axis=1)), is_od, sign)
    unit = np.abs(sight.scale)[:, None, None]  # in which squares do not overflow
    table = unit * pooled(tables.reshape(len(y), DRAWS, *tables.shape[1:]) / unit[:, None])
    return Future(sight, histories.readable(table), log_odds.reshape(-1, DRAWS).mean(axis=1))
