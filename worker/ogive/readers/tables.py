"""A table in one form, whichever way it lay in the file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from ogive import limits
from ogive.readers.messages import FileError, named, quoted, too_large
from ogive.readers.names import Role, role_of
from ogive.readers.numbers import Numbers
from ogive.readers.sheets import Cell, Sheet, text_of
from ogive.schemas.results import Notice


@dataclass(slots=True, eq=False)
class Column:
    """A series, an axis or a label, with a cell for each point."""

    name: str
    cells: Sequence[Cell]
    place: Callable[[int], str]
    """Where a point's cell is in the file."""
    facts: dict[str, str] = field(default_factory=dict)
    """What further header rows say of it."""
    role: Role = field(init=False)

    def __post_init__(self) -> None:
        self.role = role_of(self.name)

    def texts(self) -> list[str]:
        return list(map(text_of, self.cells))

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

    def __post_init__(self) -> None:
        self.numbers = Numbers([column.cells for column in self.columns], self.sheet.separator)

    @property
    def length(self) -> int:
        return len(self.columns[0].cells)

    def values(self, column: Column) -> list[float | None]:
        return self.numbers.read(column.cells, column.place)

    def column(self, name: str, form_field: str) -> Column:
        """The one that a form field names."""
        names = [column.name for column in self.columns if column.name]
        for column in self.columns:
            if column.name and column.name == choice_meant(name, names):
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


def down_place(sheet: Sheet, lines: Sequence[int], column: int) -> Callable[[int], str]:
    return lambda point: sheet.place(lines[point], column)


def across_place(sheet: Sheet, line: int, first_column: int) -> Callable[[int], str]:
    return lambda point: sheet.place(line, first_column + point)


def padded(rows: Iterable[list[Cell]], height: int, width: int) -> list[list[Cell]]:
    """Rows cut or filled to one width."""
    if height * width > limits.MAX_FILE_CELLS:
        raise too_large("a table", limits.MAX_FILE_CELLS, "cells, counting the empty ones")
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
