"""How far replicates agree: their mean curve, and any that is at odds with the rest."""

import math
from statistics import median

import numpy as np

from ogive.conclusions.measures import Measures
from ogive.experiment.blocks import at_most, averaged_blocks
from ogive.numerics.arrays import nullable
from ogive.schemas.plates import MeanCurve

MOST_POINTS = 60  # of a mean curve, since a job holds one for every group
LEAST_REPLICATES = 3  # of two, neither is the odd one
# An odd replicate is so many usual deviations from its group's median, and this share of it.
DEVIATIONS, LEAST_SHARE = 6.0, 0.2


@np.errstate(all="ignore")
def mean_curve(measures: Measures, wells: list[int]) -> MeanCurve | None:
    """Where all of the wells were read, at some of the x of the first."""
    found = list(averaged_blocks(measures.wells, wells)) if wells[1:] else []
    if not found:
        return None
    x = found[0].x
    x = x[(x >= max(each.x[0] for each in found)) & (x <= min(each.x[-1] for each in found))]
    if x.size <= 1 or sum(len(each.wells) for each in found) == 1:
        return None
    x = at_most(MOST_POINTS, x)
    rows = np.array([np.interp(x, each.x, y) for each in found for y in each.y])
    y, sd = nullable(np.array([rows.mean(axis=0), rows.std(axis=0, ddof=1)]))
    return MeanCurve(x=x.tolist(), y=y, sd=sd)


def odd_replicates(measures: Measures, groups: list[list[int]], metric: str) -> list[list[str]]:
    """For each group, the ids of the wells that differ in that metric, or in having it at all."""
    values = measures.values[:, measures.names.index(metric)].tolist()
    known = [[well for well in wells if not math.isnan(values[well])] for wells in groups]
    middles = [median(values[well] for well in wells) if wells else 0.0 for wells in known]
    deviations = [
        abs(values[well] - middle)
        for wells, middle in zip(known, middles, strict=True)
        for well in wells
        if values[well] != middle
    ]
    usual = median(deviations) if deviations else 0.0
    odd = []
    for wells, own, middle in zip(groups, known, middles, strict=True):
        limit = max(DEVIATIONS * usual, LEAST_SHARE * abs(middle))
        if 2 * len(own) < len(wells):
            found = own
        else:
            found = [well for well in wells if not abs(values[well] - middle) <= limit]
        is_minority = len(wells) >= LEAST_REPLICATES and 2 * len(found) < len(wells)
        odd.append([measures.ids[well] for well in found] if is_minority else [])
    return odd
