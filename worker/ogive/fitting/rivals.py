"""Widen the intervals of a chosen model toward those of others that may well be the true one."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ogive.fitting.fitted import FittedCurves
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import kernel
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
    table, wider = table.copy(), table.copy()
    for number, (rival, reach) in enumerate(rivals):
        ours, theirs = _shared(fit.wells, rival.wells)
        if ours.size:
            _widen(table, measure(number, ours, theirs).copy(), ours, reach[theirs], wider)
    return wider


def _shared(ours: Integers, theirs: Integers) -> tuple[Integers, Integers]:
    """The places in each of the wells that both have."""
    places = ours.searchsorted(theirs)
    found = (ours.take(places, mode="clip") == theirs).nonzero()[0]
    return places[found], found


@kernel()
def _widen(table: Floats, theirs: Floats, rows: Integers, reach: Floats, wider: Floats) -> None:
    for curve, row in enumerate(rows):
        for i in range(table.shape[1]):
            own, other, ends = table[row, i], theirs[curve, i], wider[row, i]
            ends[LOW] = min(ends[LOW], own[LOW] + reach[curve] * (other[LOW] - own[LOW]))
            ends[HIGH] = max(ends[HIGH], own[HIGH] + reach[curve] * (other[HIGH] - own[HIGH]))


def predicted(fit: FittedCurves, rivals: list[Rival], at: Floats) -> Floats:
    """As [curve, place, field]: the curve, its slope, and a band that takes in the rivals'."""
    table = widened(
        fit.band(at), fit, rivals, lambda number, _, rows: rivals[number].fit.select(rows).band(at)
    )
    table[..., STDERR] = fit.slope(at)
    return table
