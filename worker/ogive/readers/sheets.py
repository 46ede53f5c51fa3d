"""Rows of cells, whether they came from text or from a workbook."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import repeat
from operator import ne
from string import ascii_uppercase

OPENING_ROWS = 200  # within which an export shows whose it is

Cell = str | float | dt.time | dt.date | dt.timedelta


def text_of(cell: Cell) -> str:
    """A cell as a person would see it."""
    if isinstance(cell, str):
        return cell.strip().replace("\u00a0", " ")
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(cell)


def column_letters(column: int) -> str:
    more, last = divmod(column, len(ascii_uppercase))
    return (column_letters(more - 1) if more else "") + ascii_uppercase[last]


@dataclass(slots=True)
class Row:
    """A row that is not empty, up to its last filled cell."""

    line: int
    cells: list[Cell]
    gap: int
    """The empty rows before it."""
    padding: int = 0
    """The empty cells after it."""
    is_read: bool = False
    """Whether it has become part of a table."""
    _texts: list[str] | None = field(default=None, init=False, compare=False)

    def at(self, column: int) -> Cell:
        return self.cells[column] if 0 <= column < len(self.cells) else ""

    def names(self, end: int | None = None) -> dict[int, str]:
        """By column, its cells of text that do not begin as a number does."""
        return {
            column: cell.strip()
            for column, cell in enumerate(self.cells[:end])
            if isinstance(cell, str) and cell and not cell[0].isdigit()
        }

    def texts(self) -> list[str]:
        """Its filled cells."""
        if self._texts is None:
            self._texts = list(filter(None, map(text_of, self.cells)))
        return self._texts


@dataclass(slots=True)
class Sheet:
    rows: list[Row]
    name: str | None = None
    """None for a text file."""
    separator: str | None = None
    may_mislead: bool = True
    """False for text in which no cell can hold a comma or an underscore."""

    _opening: list[tuple[int, str]] | None = field(default=None, init=False, compare=False)

    def opening(self) -> list[tuple[int, str]]:
        """By position, the first cells of its first rows, unless they begin as numbers do."""
        if self._opening is None:
            firsts = enumerate(row.cells[0] for row in self.rows[:OPENING_ROWS])
            self._opening = [
                (at, cell.strip())
                for at, cell in firsts
                if isinstance(cell, str) and not cell[:1].isdigit()
            ]
        return self._opening

    def place(self, line: int, column: int) -> str:
        if self.name is None:
            return f"line {line}, column {column + 1}"
        return f"cell {self.name}!{column_letters(column)}{line}"

    def span(self, first: int, last: int) -> str:
        noun = "line" if self.name is None else "row"
        lines = f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"
        return lines if self.name is None else f"{lines} of {self.name}"


def filled_rows(numbered: Iterable[tuple[int, list[Cell]]]) -> list[Row]:
    rows = []
    previous = 0
    for line, cells in numbered:
        width = len(cells)
        if cells[-2:] == ["", ""]:  # a spreadsheet pads every row to the width of the widest
            del cells[len(bytes(map(ne, cells, repeat(""))).rstrip(b"\0")) :]
        while cells and isinstance(last := cells[-1], str) and not last.strip():
            cells.pop()
        if cells:
            rows.append(Row(line, cells, line - previous - 1, width - len(cells)))
            previous = line
    return rows
