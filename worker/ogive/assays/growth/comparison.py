"""Which wells and references each running well is compared with."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ogive.assays.growth.analogues import POOLS, STATISTICS, Sketches, continuations
from ogive.experiment.blocks import blocks
from ogive.experiment.conditions import UNKNOWN, Condition
from ogive.experiment.positions import well_position
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.resampling import resampling
from ogive.numerics.rows import falls
from ogive.schemas.errors import InputError

# A well is compared with so many wells of its plate, references and kin at most, so that the time
# grows only as the number of wells does.
MOST_WELLS, MOST_REFERENCES, MOST_KIN = 48, 192, 12
WELLS_AT_ONCE = 128
LEAST_READINGS = 5  # of a curve that is compared


@np.errstate(all="ignore")
def compare(
    wells: Wells, plates: list[Integers], references: Wells | None, ahead: Floats, *, may_fall: bool
) -> tuple[float, Floats]:
    """1 or -1 for the way that growth goes, and the `continuations` of every well."""
    everyone = wells.placed("optional")
    if references is not None:
        everyone = Wells.join([everyone, _placed(references, wells)])
    sign, known, place = _sketches(everyone, len(wells), may_fall=may_fall)
    finished = _some(place[len(wells) :], MOST_REFERENCES)
    if references is not None and not finished.size:
        message = f"No reference is a sample with {LEAST_READINGS} finite readings at different x"
        raise InputError("references", message)

    plate_of = np.zeros(len(wells), np.int64)
    neighbours = np.full((len(plates) or 1, min(max(map(len, plates), default=0), MOST_WELLS)), -1)
    for plate, members in enumerate(plates):
        chosen = _some(place[members], MOST_WELLS)
        plate_of[members], neighbours[plate, : chosen.size] = plate, chosen
    kin = _kin(everyone, place, plate_of, have_plates=bool(plates))
    analogues = np.zeros((len(wells), POOLS, STATISTICS, ahead.size))
    usable = np.flatnonzero(place[: len(wells)] >= 0)
    for first in range(0, usable.size, WELLS_AT_ONCE):
        some = usable[first : first + WELLS_AT_ONCE]
        others = np.hstack((neighbours[plate_of[some]], np.tile(finished, (some.size, 1))))
        analogues[some] = continuations(known, place[some], kin[some], others, ahead)
    return sign, analogues


def _some(places: Integers, most: int) -> Integers:
    """Evenly spread, among those that have a sketch."""
    places = places[places >= 0]
    return places[np.arange(most) * places.size // most] if places.size > most else places


def _placed(references: Wells, wells: Wells) -> Wells:
    """A reference without x was read as often as the series are."""
    placed = references.placed("optional")
    is_counted = np.isnan(references.x) & ~np.isnan(placed.x)
    if np.isnan(wells.x).all():
        if not is_counted.all():
            raise InputError(
                "references", "The references have an x, so give the series theirs too"
            )
        return placed
    gaps = np.diff(wells.x)
    step = np.median(gaps[gaps > 0]) if (gaps > 0).any() else 1
    return replace(placed, x=np.where(is_counted, step * placed.x, placed.x))


def _sketches(everyone: Wells, running: int, *, may_fall: bool) -> tuple[float, Sketches, Integers]:
    """The sign of growth, the sketches, and each well's place among those, or -1."""
    samples = [i for i, well in enumerate(everyone.mapped) if not (well.blank or well.excluded)]
    parts, place = [], np.full(len(everyone), -1)
    for members, x, y in blocks(everyone, samples):
        is_finite = np.isfinite(np.ptp(y, axis=1))
        if 0 < (duration := x[-1] - x[0]) < np.inf:
            even = resampling(x, np.ones(x.size)).apply(y[is_finite])
            if even.shape[1] >= LEAST_READINGS:
                parts.append((np.array(members)[is_finite], duration, even))
    sketched = [well for wells, _, _ in parts for well in wells]
    place[sketched] = np.arange(len(sketched))
    fallen = [each for wells, _, y in parts for each in falls(y[wells >= running])]
    sign = -1.0 if may_fall and 2 * sum(fallen) > len(fallen) else 1.0
    sketches = (
        Sketches.of(np.full(len(y), duration), sign * y, wells >= running)
        for wells, duration, y in parts
    )
    return sign, Sketches.join(sketches), place


def _kin(everyone: Wells, place: Integers, plate_of: Integers, *, have_plates: bool) -> Integers:
    """For each running well: the references like it, and then its replicates on the plate.

    A reference is like a well if it has its contents, or else its name or that of a replicate.
    """
    running, conditions = len(plate_of), list(map(Condition.of, everyone.mapped))
    names = [well_position(name.rpartition("/")[2]) or name for name in everyone.ids]
    earlier: dict[object, list[int]] = defaultdict(list)
    for i in range(running, len(everyone)):
        earlier[names[i] if conditions[i] == UNKNOWN else conditions[i]].append(i)
    groups = defaultdict(list)
    for i, plate in enumerate(plate_of.tolist()):
        groups[i if conditions[i] == UNKNOWN else (plate, conditions[i])].append(i)
    kin = np.full((running, MOST_KIN), -1)
    for members in groups.values():
        keys = dict.fromkeys((conditions[members[0]], *(names[i] for i in members)))
        alike = [i for key in keys for i in earlier.get(key, ())[:MOST_KIN]]
        replicates = members if have_plates else []
        if alike or len(replicates) > 1:
            found = _some(place[alike + replicates], MOST_KIN)
            kin[members, : found.size] = found
    return kin[:, : (kin >= 0).sum(axis=1).max()]
