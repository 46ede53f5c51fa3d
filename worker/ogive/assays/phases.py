"""Room for the phases that a kernel finds, and their way to the user's units."""

from collections.abc import Mapping

import numpy as np

from ogive.assays.assay import Phases
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.scaling import Dimension, Scale
from ogive.numerics.splines import Splines

Room = tuple[Integers, Floats]  # the curve of each phase, and [phase, name, field]


def room_for(splines: Splines, dimensions: Mapping[str, Dimension]) -> Room:
    """Only the memory that is used costs anything."""
    most = int((splines[0] // 2 + 1).sum())
    return np.empty(most, np.int64), np.empty((most, len(dimensions), 4))


def gathered(room: Room, count: int, dimensions: Mapping[str, Dimension], scale: Scale) -> Phases:
    curves, table = room[0][:count].copy(), room[1][:count]
    return Phases(
        curves, [*dimensions], scale.select(curves).estimates_to_user(table, dimensions.values())
    )
