"""Widen the intervals of a chosen model toward those of others that may well be the true one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ogive.batch import Flags, Floats
from ogive.estimates import HIGH, LOW, Estimates


class Rival(NamedTuple):
    curves: Flags  # among all; `estimates` holds just these
    estimates: Estimates
    reach: Floats  # for each of all the curves: the share of the way to its ends to go


def widen(estimates: Estimates, curves: Flags, rivals: list[Rival]) -> None:
    """Of the metrics and the band of these `curves`. An interval that is null stays so."""
    if not rivals:
        return
    tables = dict(_tables(estimates))
    before = {name: table.copy() for name, table in tables.items()}
    for rival in rivals:
        both = curves & rival.curves
        ours, theirs = both[curves], both[rival.curves]
        for name, table in _tables(rival.estimates):
            if name in tables and both.any():
                own = before[name][ours]
                ends = own + (rival.reach[both] * (table[theirs] - own).T).T
                for end, further in ((LOW, np.fmin), (HIGH, np.fmax)):
                    tables[name][ours, end] = further(tables[name][ours, end], ends[:, end])


def _tables(estimates: Estimates) -> Iterator[tuple[str, Floats]]:
    yield from ((name, estimates.metric(name)) for name in estimates.metric_names)
    if estimates.options.at:
        yield "curve", estimates.curve
