"""A table in one form, whichever way it lay in the file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Any, cast

import numpy as np

from ogive import limits
from ogive.readers.messages import FileError, named, quoted, too_large
from ogive.readers.names import Role, role_of
from ogive.readers.numbers import Floats, Numbers
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.schemas.results import Notice

MIN_WIDE = 20  # columns, from which a table is quicker to read by its rows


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
    role: Role = field(init=False)
    _texts: list[str] | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.role = role_of(self.name)

    def texts(self) -> list[str]:
        if self._texts is None:
            self._texts = list(map(text_of, self.cells))
        return self._texts

    def refill(self, texts: list[str]) -> None:
        self.cells = self._texts = texts
        self.draft, self.is_plain = None, False

    def part(self, points: Sequence[int]) -> "Column":
        cells = [self.cells[point] for point in points]
        return Column(self.name, cells, lambda at: self.place(points[at]), self.facts)


@dataclass(eq=False)
class Table:
    sheet: Sheet
    columns: list[Column]
    titles: list[str] = field(default_factory=list)
    """The name of its channel, or of each of its channels in turn."""
    breaks: list[int] = field(default_factory=list)
    """The points that follow an empty row or a line of text."""
    notices: list[Notice] = field(default_factory=list)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers([column.cells for column in self.columns], self.sheet)

    @property
    def length(self) -> int:
        return len(self.columns[0].cells)

    def warn(self, code: str, message: str) -> None:
        self.notices.append(Notice(code=code, message=message))

    def values(self, column: Column) -> list[float | None]:
        if column.is_plain and column.draft is not None:
            return cast(list[float | None], column.draft.tolist())
        return self.numbers.read(column.cells, column.place, column.draft)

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

    __slots__ = ("body", "column", "rows", "sheet")

    def __init__(self, sheet: Sheet, body: list[Row], rows: list[list[Cell]], column: int) -> None:
        self.sheet, self.body, self.rows, self.column = sheet, body, rows, column

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Cell]:
        return map(itemgetter(self.column), self.rows)

    def __getitem__(self, point: int | slice) -> Any:
        if isinstance(point, slice):
            return [cells[self.column] for cells in self.rows[point]]
        return self.rows[point][self.column]

    def place(self, point: int) -> str:
        return self.sheet.place(self.body[point].line, self.column)


def table_under(sheet: Sheet, names: list[str], body: list[Row]) -> Table:
    """With a column for each name."""
    rows = padded((row.cells for row in body), len(body), len(names))
    views = [_Down(sheet, body, rows, at) for at in range(len(names))]
    table = Table(sheet, [Column(name, v, v.place) for name, v in zip(names, views, strict=True)])
    table.numbers = Numbers(rows, sheet)
    if len(names) >= MIN_WIDE and rows:
        drafts = np.array([table.numbers.draft(cells) for cells in rows]).T
        plain = np.isfinite(drafts).all(axis=1).tolist()
        for column, draft, is_plain in zip(table.columns, drafts, plain, strict=True):
            column.draft, column.is_plain = draft, is_plain
    return table


def across_place(sheet: Sheet, line: int, first_column: int) -> Callable[[int], str]:
    return lambda point: sheet.place(line, first_column + point)


def check_size(height: int, width: int) -> None:
    if height * width > limits.MAX_FILE_CELLS:
        raise too_large("a table", limits.MAX_FILE_CELLS, "cells, counting the empty ones")


def padded(rows: Iterable[list[Cell]], height: int, width: int) -> list[list[Cell]]:
    """Rows cut or filled to one width."""
    check_size(height, width)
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
