"""Blocks of cells that are shaped like the plate."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from ogive.experiment.positions import MAX_COLUMNS, ROW_NAMES, SMALL_ROWS, row_position
from ogive.readers.names import Heading, heading_of
from ogive.readers.numbers import is_number, rough_number
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.readers.tables import padded

MAX_INDENT = 30  # columns before a grid


@dataclass(slots=True)
class Grid:
    header: Row
    columns: dict[int, int]
    """From the sheet's columns to the plate's."""
    rows: list[tuple[int, Row]]
    """Each with its row of the plate."""

    def wells(self) -> list[str]:
        return _wells(tuple(letter for letter, _ in self.rows), tuple(self.columns.values()))

    def cells(self) -> dict[str, Cell]:
        """By well."""
        first, end = min(self.columns), max(self.columns) + 1
        rows = padded([row.cells[first:end] for _, row in self.rows], end - first)
        return dict(zip(self.wells(), chain.from_iterable(rows), strict=True))

    def lines(self) -> list[Row]:
        return [self.header, *(row for _, row in self.rows)]

    def corner(self) -> Row:
        return Row(self.header.line, self.header.cells[: min(self.columns)], 0)

    def layers(self, is_alone: bool) -> dict[str, "Grid"]:
        """By the label at the end of each row, where a plate row has a row for each."""
        margins = [text_of(row.at(max(self.columns) + 1)) for _, row in self.rows]
        if not (is_alone and all(margins)) or len(set(margins)) * len(dict(self.rows)) != len(
            margins
        ):
            return {"": self}
        layers = {label: Grid(self.header, self.columns, []) for label in margins}
        for label, row in zip(margins, self.rows, strict=True):
            layers[label].rows.append(row)
        return layers

    def has_rows_once(self) -> bool:
        return len(self.rows) == len(dict(self.rows))

    def label(self) -> str:
        """What its corner says, if more than that the rows are rows."""
        text = text_of(self.header.at(min(self.columns) - 1))
        return text if text.strip("<>\\/ ") and heading_of(text) is not Heading.ROW else ""

    def place(self, sheet: Sheet, well: str) -> str:
        row, column = divmod(self.wells().index(well), len(self.columns))
        return sheet.place(self.rows[row][1].line, min(self.columns) + column)


@lru_cache(maxsize=8)  # the reads of a run have one shape
def _wells(rows: tuple[int, ...], columns: tuple[int, ...]) -> list[str]:
    return [f"{ROW_NAMES[row]}{column}" for row in rows for column in columns]


def numbered_runs(row: Row) -> list[dict[int, int]]:
    """The runs of cells that count up as a plate's columns do."""
    runs: list[dict[int, int]] = []
    for column, cell in enumerate(row.cells):
        if column > MAX_INDENT and not runs:
            break
        number = rough_number(cell) or 0.0
        if number.is_integer() and 1 <= number <= MAX_COLUMNS:
            if not runs or runs[-1].get(column - 1) != number - 1:
                runs.append({})
            runs[-1][column] = int(number)
    return [run for run in runs if len(run) > 1]


def lettered_grids(rows: list[Row], header: int) -> tuple[list[Grid], int]:
    """The grids, side by side, whose column numbers are in a row; and the row after them.

    A plate row may run on in rows without a letter. These are returned under the same letter.
    """
    grids = []
    end = header + 1
    if end == len(rows) or all(
        row_position(name) is None for name in rows[end].names(MAX_INDENT).values()
    ):
        return [], end
    for columns in numbered_runs(rows[header]):
        margin = min(columns) - 1
        if is_number(rows[header].at(margin)):
            continue
        found: list[tuple[int, Row]] = []
        for position in range(header + 1, len(rows)):
            row = rows[position]
            label = text_of(row.at(margin))
            letter = row_position(label)
            if (
                found
                and found[-1][0] >= ROW_NAMES.index("Z")
                and len(label) == 1
                and label in SMALL_ROWS
            ):
                letter = row_position(f"A{label}")
            if letter is not None and (not found or letter > found[-1][0]):
                found.append((letter, row))
            elif found and not label and _runs_on(row, found[0][1].gap, columns):
                found.append((found[-1][0], row))
            else:
                break
        if found:
            grids.append(Grid(rows[header], columns, found))
            end = max(end, header + 1 + len(found))
    return grids, end


def _runs_on(row: Row, usual_gap: int, columns: dict[int, int]) -> bool:
    inside = row.gap <= usual_gap and len(row.cells) > min(columns) and not text_of(row.at(0))
    return inside and columns not in numbered_runs(row)
