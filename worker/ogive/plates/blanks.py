"""Subtract the mean of the blank wells from the other series."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogive.batch import Batch, Floats
from ogive.operations import Operation
from ogive.schemas.plates import Blank
from ogive.schemas.results import Notice, name_some

# A blank that moves by more than this share of the plate's largest changes has something in it.
RESTLESS_SHARE, LARGEST_CHANGES = 0.2, 90  # the latter is a percentile


class Corrected(NamedTuple):
    batch: Batch
    blanks: list[Blank]
    warnings: list[Notice]


# Readings too large to add up become infinite, for which their series gets an error.
@np.errstate(all="ignore")
def subtract_blanks(batch: Batch, operation: Operation) -> Corrected:
    """At each x, or as one number from a sample. The blank wells stay as they were read.

    A blank that names a sample of the plate serves that sample. The other blanks serve the rest.
    """
    by_x = operation.x != "absent"
    wells = [well or {} for well in batch.wells or ()]
    declared = [i for i, well in enumerate(wells) if well.get("blank") and not well["excluded"]]
    if not declared:
        return Corrected(batch, [], [])
    others = [i for i, well in enumerate(wells) if not well.get("blank")]
    samples = {wells[i].get("sample") for i in others}
    members: dict[str | None, list[int]] = defaultdict(list)
    for i in declared:
        if _readings(batch, i, by_x)[0].size:
            members[wells[i]["sample"] if wells[i]["sample"] in samples else None].append(i)
    means = {sample: _mean(batch, each, by_x) for sample, each in members.items()}

    y, facts, uncorrected = batch.y.copy(), list(batch.wells or ()), []
    for i in others:
        if (mean := means.get(wells[i].get("sample")) or means.get(None)) is None:
            uncorrected.append(batch.ids[i])
            continue
        y[batch.points(i)] -= np.interp(_places(batch, i, by_x), *mean)
        facts[i] = wells[i] | {"subtracted": float(mean[1].mean())}
    blanks = [
        Blank(
            sample=sample,
            wells=[batch.ids[i] for i in members[sample]],
            x=x.tolist(),
            y=level.tolist(),
        )
        for sample, (x, level) in means.items()
    ]
    warnings = []
    if uncorrected:
        message = f"No blank with readings serves {name_some(uncorrected)}; nothing was subtracted."
        warnings.append(Notice(code="no_blank", message=message))
    if by_x and others and (restless := _restless(batch, declared, others)):
        message = f"These blanks change like samples; exclude any that grew: {name_some(restless)}."
        warnings.append(Notice(code="blank_not_flat", message=message))
    return Corrected(replace(batch, y=y, wells=facts), blanks, warnings)


def _places(batch: Batch, series: int, by_x: bool) -> Floats:
    """A series without an x has its readings at 0, 1, 2 and so on."""
    x = batch.x[batch.points(series)]
    if not by_x:
        return np.zeros(x.size)
    return np.arange(x.size, dtype=float) if np.isnan(x).all() else x


def _readings(batch: Batch, series: int, by_x: bool) -> tuple[Floats, Floats]:
    """Each x that has a reading, in order, and the mean reading there."""
    x, y = _places(batch, series, by_x), batch.y[batch.points(series)]
    present = ~np.isnan(x + y)
    places, which, counts = np.unique(x[present], return_inverse=True, return_counts=True)
    return places, np.bincount(which, y[present]) / counts


def _mean(batch: Batch, blanks: list[int], by_x: bool) -> tuple[Floats, Floats]:
    """At the x of the blank with most readings. Gaps are bridged, or the mean would jump there."""
    curves = [_readings(batch, series, by_x) for series in blanks]
    x = max((places for places, _ in curves), key=len)
    return x, np.mean([np.interp(x, *curve) for curve in curves], axis=0)


def _restless(batch: Batch, blanks: list[int], others: list[int]) -> list[str]:
    def change(series: int) -> float:
        y = _readings(batch, series, by_x=True)[1]
        # Percentiles, since one stray reading is not growth.
        return float(np.ptp(np.percentile(y, [5, 95]))) if y.size else 0.0

    limit = RESTLESS_SHARE * np.percentile([change(i) for i in others], LARGEST_CHANGES)
    return [batch.ids[i] for i in blanks if change(i) > limit]
