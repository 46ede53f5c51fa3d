"""Where each series stands in the picture of a plate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogive.batch import Integers
from ogive.wells import ROW_NAMES, well_position

_COLUMNS_PER_ROW = 1.5  # as on a microplate


@dataclass(frozen=True)
class Arrangement:
    rows: Integers  # of each series, from 0
    columns: Integers
    row_names: Sequence[str] = ()  # none for a plain grid
    column_names: Sequence[str] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.rows.max()) + 1, int(self.columns.max()) + 1


def arrange(ids: Sequence[str]) -> Arrangement:
    """The used part of the plate if each id names its own well, or else a grid in their order."""
    wells = [well for name in ids if (well := well_position(name))]
    if len(set(wells)) < len(ids):
        width = min(len(ids), math.ceil(math.sqrt(len(ids) * _COLUMNS_PER_ROW)))
        return Arrangement(*np.divmod(np.arange(len(ids)), width))
    rows, columns = np.array(wells).T
    return Arrangement(
        rows - rows.min(),
        columns - columns.min(),
        ROW_NAMES[rows.min() : rows.max() + 1],
        [str(column + 1) for column in range(columns.min(), columns.max() + 1)],
    )
