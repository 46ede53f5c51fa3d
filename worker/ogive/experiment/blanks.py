"""Subtract the mean of a plate's blank wells from the wells that they serve."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogive.experiment.blocks import averaged_blocks
from ogive.experiment.conditions import Condition
from ogive.experiment.experiment import Experiment
from ogive.experiment.matching import match_blanks
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.schemas.plates import Blank
from ogive.schemas.requests import XMode
from ogive.schemas.results import Notice, name_some

# A blank that moves by more than this share of the plate's largest changes has something in it.
RESTLESS_SHARE, LARGEST_CHANGES = 0.2, 90  # the latter is a percentile

LEAST_READS = 4  # fewer are repeats of one reading

_WARNINGS = {
    "no_blank": "No blank with readings is known to be of the plate and medium of {}; nothing was "
    "subtracted. Give the blanks and the wells their medium in the map.",
    "blank_differs": "No blank has the contents of {}, so the most alike of their plate was "
    "subtracted.",
    "blank_not_flat": "These blanks change like samples; exclude any that grew: {}.",
}


class Corrected(NamedTuple):
    wells: Wells
    blanks: list[Blank]
    warnings: list[Notice]


# Readings too large to add up become infinite, for which their well gets an error.
@np.errstate(all="ignore")
def subtract_blanks(experiment: Experiment, x_mode: XMode) -> Corrected:
    """At each x, or as one number from a sample. The blank wells stay as they were read."""
    wells = experiment.wells
    if not any(well and well.blank and not well.excluded for well in wells.contents or ()):
        return Corrected(wells, [], [])
    mapped, placed = wells.mapped, wells.placed(x_mode)
    samples = {well.sample for well in mapped if not well.blank}
    y, contents, blanks = wells.y.copy(), list(wells.contents or ()), []
    flagged: dict[str, list[int]] = {code: [] for code in _WARNINGS}
    for plate in experiment.plates:
        others = [i for i in plate.wells.tolist() if not mapped[i].blank]
        declared = [i for i in plate.wells.tolist() if mapped[i].blank and not mapped[i].excluded]
        curves = dict(_curves(placed, declared))
        kinds = defaultdict(list)
        for i in sorted(curves):
            kinds[Condition.of(mapped[i])].append(i)
        conditions = {i: Condition.of(mapped[i]) for i in others}
        matches = match_blanks(set(conditions.values()), kinds, samples)
        served = defaultdict(list)
        for i, condition in conditions.items():
            served[matches[condition].blanks].append(i)
            flagged["blank_differs"] += [i] * matches[condition].differs
        flagged["no_blank"] += served.pop((), [])
        flagged["blank_not_flat"] += _restless(placed, declared, others)
        for pool, targets in served.items():
            members = sorted(i for kind in pool for i in kinds[kind])
            x, level = _mean([curves[i] for i in members])
            subtracted = {"subtracted": float(level.mean())}
            for i in targets:
                y[wells.points(i)] -= np.interp(placed.x[wells.points(i)], x, level)
                contents[i] = mapped[i].model_copy(update=subtracted)
            shared = frozenset.intersection(*(kind.factors for kind in pool))
            blank = Blank(
                sample=pool[0].sample if pool[0].sample in samples else None,
                plate=plate.name,
                factors=dict(pair for pair in mapped[members[0]].factors.items() if pair in shared),
                wells=[wells.ids[i] for i in members],
                x=x.tolist(),
                y=level.tolist(),
            )
            blanks.append(blank)
    warnings = [
        Notice(code=code, message=_WARNINGS[code].format(name_some([wells.ids[i] for i in found])))
        for code, found in flagged.items()
        if found
    ]
    return Corrected(replace(wells, y=y, contents=contents, as_read=wells.y), blanks, warnings)


def _curves(wells: Wells, chosen: list[int]) -> Iterator[tuple[int, tuple[Floats, Floats]]]:
    for members, x, rows in averaged_blocks(wells, chosen):
        yield from ((well, (x, row)) for well, row in zip(members, rows, strict=True))


def _mean(curves: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """At the x of the blank with most readings. Gaps are bridged, or the mean would jump there."""
    x = max((places for places, _ in curves), key=len)
    return x, np.mean([np.interp(x, *curve) for curve in curves], axis=0)


def _restless(wells: Wells, blanks: list[int], others: list[int]) -> list[int]:
    if not (blanks and others) or np.unique(wells.x[wells.points(blanks[0])]).size < LEAST_READS:
        return []
    changes = dict.fromkeys([*blanks, *others], 0.0)
    for members, _, y in averaged_blocks(wells, changes):
        # Percentiles, since one stray reading is not growth.
        changes.update(zip(members, np.ptp(np.percentile(y, [5, 95], axis=1), axis=0), strict=True))
    limit = RESTLESS_SHARE * np.percentile([changes[i] for i in others], LARGEST_CHANGES)
    return [i for i in blanks if changes[i] > limit]
