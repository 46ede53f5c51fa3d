"""Where each series stands in the picture of its plates."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ogive.experiment.positions import ROW_NAMES, in_capitals, well_position
from ogive.numerics.arrays import Integers

_COLUMNS_PER_ROW = 1.5  # as on a microplate
_MOST_PLACES = 20_000  # of all panels, used or not
_LAST_WORD = re.compile(r"[^\W_]*$")


@dataclass(frozen=True)
class Arrangement:
    """Each plate is a panel, and all panels have one shape."""

    rows: Integers  # of each series in its panel, from 0
    columns: Integers
    panels: Integers
    names: Sequence[str]  # of the series, for a plain grid
    row_names: Sequence[str] = ()  # none for a plain grid
    column_names: Sequence[str] = ()
    titles: Sequence[str] = ()  # of the panels, if there are several

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.rows.max()) + 1, int(self.columns.max()) + 1

    @property
    def panels_across(self) -> int:
        rows, columns = self.shape
        return min(
            max(round(math.sqrt(len(self.titles) * rows / columns)), 1), len(self.titles) or 1
        )


def arrange(ids: Sequence[str], plates: Sequence[str | None]) -> Arrangement:
    """The used part of the plate if each id names its own well, or else a grid in their order."""
    numbers = {plate: number for number, plate in enumerate(dict.fromkeys(plates))}
    if len(numbers) > 1:
        names = [name.removeprefix(f"{plate}/") for name, plate in zip(ids, plates, strict=True)]
        wells = [match[0] for name in names if (match := _LAST_WORD.search(name))]
        found = _arranged(names, wells, [numbers[plate] for plate in plates])
        if len(numbers) * math.prod(found.shape) <= _MOST_PLACES:
            return replace(found, titles=[plate or "no plate" for plate in numbers])
    return _arranged(ids, ids, [0] * len(ids))


def _arranged(names: Sequence[str], wells: Sequence[str], panels: list[int]) -> Arrangement:
    places = [
        (panel, *at)
        for panel, well in zip(panels, in_capitals(wells), strict=True)
        if (at := well_position(well))
    ]
    if len(set(places)) < len(names):
        counts: Counter[int] = Counter()
        order = []
        for panel in panels:
            order.append(counts[panel])
            counts[panel] += 1
        most = max(counts.values())
        rows, columns = np.divmod(order, min(most, math.ceil(math.sqrt(most * _COLUMNS_PER_ROW))))
        return Arrangement(rows, columns, np.array(panels), names)
    _, rows, columns = np.array(places).T
    return Arrangement(
        rows - rows.min(),
        columns - columns.min(),
        np.array(panels),
        names,
        ROW_NAMES[rows.min() : rows.max() + 1],
        [str(column + 1) for column in range(columns.min(), columns.max() + 1)],
    )
