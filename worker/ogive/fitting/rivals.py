"""Widen the intervals of a chosen model toward those of others that may well be the true one."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ogive.fitting.fitted import FittedCurves
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.scaling import HIGH, LOW, STDERR


class Rival(NamedTuple):
    fit: FittedCurves
    reach: Floats  # for each curve: the share of the way to the ends of its intervals to go


def widened(
    table: Floats,
    fit: FittedCurves,
    rivals: Iterable[Rival],
    measure: Callable[[int, Integers, Integers], Floats],
) -> Floats:
    """Estimates of `fit` as [curve, quantity, field]. An interval that is null stays so.

    `measure` gives a rival's from its number, and from our rows and its own of the shared wells.
    """
    wider = table.copy()
    for number, (rival, reach) in enumerate(rivals):
        ours = fit.wells.searchsorted(rival.wells).clip(max=fit.wells.size - 1)
        if (theirs := np.flatnonzero(fit.wells[ours] == rival.wells)).size:
            ours = ours[theirs]
            own, so_far = table[ours], wider[ours]
            ends = own + reach[theirs, None, None] * (measure(number, ours, theirs) - own)
            for end, is_beyond in ((LOW, np.less), (HIGH, np.greater)):
                is_wider = is_beyond(ends[..., end], so_far[..., end])
                wider[ours, :, end] = np.where(is_wider, ends[..., end], so_far[..., end])
    return wider


def predicted(fit: FittedCurves, rivals: list[Rival], at: Floats) -> Floats:
    """As [curve, place, field]: the curve, its slope, and a band that takes in the rivals'."""
    table = widened(
        fit.band(at), fit, rivals, lambda number, _, rows: rivals[number].fit.select(rows).band(at)
    )
    table[..., STDERR] = fit.slope(at)
    return table
