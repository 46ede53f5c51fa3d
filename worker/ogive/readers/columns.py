"""One column of a table, whichever way it lay in the file."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from ogive.experiment.positions import well_position
from ogive.numerics.arrays import Floats, Integers
from ogive.readers.names import Heading, heading_of
from ogive.readers.sheets import Cell, text_of

PROBED = 24  # columns, by which a table is judged

Item = TypeVar("Item", bound=Hashable)


def factorized(items: Sequence[Item]) -> tuple[list[Item], Integers]:
    """The distinct items in order of appearance, and the place of each item among them."""
    places: dict[Item, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, items), np.int64, len(items))
    return list(places), codes


class Factor(NamedTuple):
    """A long table repeats its labels, so each is looked at once and then known by its code."""

    levels: list[str]
    codes: Integers


@dataclass(slots=True, eq=False)
class Column:
    """A series, an axis or a label, with a cell for each point."""

    name: str
    cells: Sequence[Cell]
    place: Callable[[int], str]
    """Where a point's cell is in the file."""
    facts: dict[str, str] = field(default_factory=dict)
    """What further header rows say of it."""
    draft: Floats | None = None
    """Its plain numbers, if they were read with the whole table's."""
    is_plain: bool = False
    """Whether the draft is known to have a number for every cell."""
    is_result: bool = False
    """Whether it is a grid that an instrument worked out, in an export that serves as a map."""
    unit: str | None = None
    """Of times whose format implies it."""
    heading: Heading = field(init=False)
    _factor: Factor | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.heading = heading_of(self.name)

    def text(self, point: int) -> str:
        return text_of(self.cells[point])

    def texts(self) -> list[str]:
        return list(map(text_of, self.cells))

    def cells_at(self, points: Integers) -> list[Cell]:
        # Copying a column out of its rows is several times as quick as asking for each cell.
        cells = list(self.cells) if 4 * len(points) > len(self.cells) else self.cells
        return list(map(cells.__getitem__, points.tolist()))

    def empty_among(self, points: Integers) -> Integers:
        cells = self.cells_at(points)
        if cells.count("") == len(cells):  # as in the padding of a stopped run
            return points
        return points[[not text_of(cell) for cell in cells]]

    def factor(self) -> Factor:
        if self._factor is None:
            cells, codes = factorized(self.cells)
            levels, merged = factorized(list(map(text_of, cells)))
            self._factor = Factor(levels, merged[codes])
        return self._factor

    def refill(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        self.draft, self.is_plain, self._factor = None, False, None

    def part(self, points: Integers) -> "Column":
        """`points` are in order."""
        if len(points) == len(self.cells):
            return self
        cells = self.cells_at(points)
        return Column(self.name, cells, lambda at: self.place(int(points[at])), self.facts)


def are_wells(columns: list[Column]) -> bool:
    wells = [well_position(column.name) is not None for column in columns[:PROBED]]
    return 2 * sum(wells) > len(wells) > 1


def first_with(columns: list[Column], *headings: Heading) -> Column | None:
    """The first column of the first of the headings that any has."""
    return next((column for each in headings for column in columns if column.heading is each), None)
