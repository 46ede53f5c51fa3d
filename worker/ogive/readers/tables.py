"""A table in one form, whichever way it lay in the file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ogive.numerics.arrays import Integers
from ogive.readers.columns import Column
from ogive.readers.conversion import Numbers
from ogive.readers.messages import FileError, named, quoted, too_large
from ogive.readers.sheets import Cell, Row, Sheet
from ogive.schemas import limits
from ogive.schemas.results import Notice

MIN_WIDE = 20  # columns, from which a table is quicker to read by its rows
COLUMN_COST = 10  # in cells, of the memory that even an empty column takes


class Curve(NamedTuple):
    """The points of one series in a long table."""

    well: str
    points: Integers
    facts: dict[str, str]
    """Under the headings of a plate map."""


@dataclass(eq=False)
class Table:
    sheet: Sheet
    columns: list[Column]
    titles: list[str] = field(default_factory=list)
    """The name of its channel, or of each of its channels in turn."""
    rows: list[Row] = field(default_factory=list)
    """Those of its points, if each has its own. The last may be left out, if no gap parts them."""
    notices: list[Notice] = field(default_factory=list)

    # What its format knows, and so need not be guessed.
    x: Column | None = None
    y: Column | None = None
    """Of a long table, which then has `curves` too."""
    curves: list[Curve] = field(default_factory=list)
    plate: str | None = None
    y_unit: str | None = None
    is_secondary: bool = False

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers([column.cells for column in self.columns], self.sheet)

    @property
    def length(self) -> int:
        return len(self.columns[0].cells)

    def warn(self, code: str, message: str) -> None:
        self.notices.append(Notice(code=code, message=message))

    def column(self, name: str, form_field: str) -> Column:
        """The one that a form field names."""
        names = [column.name for column in self.columns if column.name]
        meant = choice_meant(name, names)
        for column in self.columns:
            if column.name == meant:
                return column
        raise FileError(
            form_field, f"no column is named {quoted(name)}; choose from {named(names)}", names
        )


def choice_meant(name: str, choices: list[str]) -> str | None:
    """Letter case and outer spaces matter only if two choices differ in nothing else."""
    if name in choices:
        return name
    alike = {choice for choice in choices if choice.casefold() == name.strip().casefold()}
    return alike.pop() if len(alike) == 1 else None


class _Down(Sequence[Cell]):
    """A column, left in its rows: gathering cells from all over memory costs as much as parsing."""

    __slots__ = ("column", "rows")

    def __init__(self, rows: list[list[Cell]], column: int) -> None:
        self.rows, self.column = rows, column

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Cell]:
        return map(itemgetter(self.column), self.rows)

    def __getitem__(self, point: int | slice) -> Any:
        if isinstance(point, slice):
            return [cells[self.column] for cells in self.rows[point]]
        return self.rows[point][self.column]


def table_under(sheet: Sheet, names: list[str], body: list[Row]) -> Table:
    """With a column for each name."""
    rows = padded([row.cells for row in body], len(names))
    table = table_of(sheet, names, rows, lambda at, point: sheet.place(body[point].line, at))
    table.rows = body
    return table


def table_of(
    sheet: Sheet, names: list[str], rows: list[list[Cell]], place: Callable[[int, int], str]
) -> Table:
    """`place` says where the cell of a column and a point is in the file."""
    columns = [Column(name, _Down(rows, at), partial(place, at)) for at, name in enumerate(names)]
    table = Table(sheet, columns)
    table.numbers = Numbers(rows, sheet)
    if len(names) >= MIN_WIDE and rows:
        drafts = np.array([table.numbers.draft(cells) for cells in rows], order="F").T
        plain = np.isfinite(drafts).all(axis=1).tolist()
        for column, draft, is_plain in zip(table.columns, drafts, plain, strict=True):
            column.draft, column.is_plain = draft, is_plain
    return table


def check_size(height: int, width: int) -> None:
    if height * width > limits.MAX_FILE_CELLS:
        raise too_large("a table", limits.MAX_FILE_CELLS, "cells, counting the empty ones")


def check_parts(count: int, height: int = 0, width: int = 0) -> None:
    """Before rows of this height in all are cut into `count` tables under one header."""
    if count > limits.MAX_FILE_PARTS:
        raise too_large("the file", limits.MAX_FILE_PARTS, "channels, counting each plate's")
    check_size(height + COLUMN_COST * count, width)


def padded(rows: list[list[Cell]], width: int) -> list[list[Cell]]:
    """Rows cut or filled to one width."""
    check_size(len(rows), width)
    return [
        cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))
        for cells in rows
    ]


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with (2), (3) and so on after each repeat."""
    names = list(names)
    taken = set(names)
    uses: dict[str, int] = {}
    for position, name in enumerate(names):
        if name in uses:
            while names[position] in taken:
                uses[name] += 1
                names[position] = f"{name} ({uses[name]})"
            taken.add(names[position])
        uses.setdefault(name, 1)
    return names
