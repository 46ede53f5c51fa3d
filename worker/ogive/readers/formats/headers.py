"""Finding a format's own header among the rows of a sheet."""

import re
from collections.abc import Iterable, Iterator

from ogive.readers.columns import Column
from ogive.readers.sheets import Cell, Row, Sheet, text_of

HEAD = 200  # rows, within which an export shows whose it is

_NOT_IN_KEY = re.compile(r"[\W_]+")


def key_of(cell: Cell) -> str:
    """The same for "Well No." and "WELLNO"."""
    return _NOT_IN_KEY.sub("", text_of(cell)).casefold()


def starting_with(sheet: Sheet, keys: Iterable[str], within: int | None = None) -> Iterator[int]:
    """The positions of the rows whose first cell has one of the keys."""
    wanted = set(keys)
    known: dict[Cell, bool] = {}  # a long table repeats its first cells
    for position, row in enumerate(sheet.rows[:within]):
        if (cell := row.cells[0]) not in known:
            known[cell] = key_of(cell) in wanted
        if known[cell]:
            yield position


def names_in(row: Row) -> list[str]:
    return list(map(text_of, row.cells))


def column_named(columns: list[Column], *keys: str) -> Column | None:
    """The first column with the first of the keys that any has."""
    return next((column for key in keys for column in columns if key_of(column.name) == key), None)
