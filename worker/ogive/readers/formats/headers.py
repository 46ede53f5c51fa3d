"""Finding a format's own header among the rows of a sheet."""

import re
from collections.abc import Collection, Container, Iterator
from functools import lru_cache

from ogive.readers.columns import Column
from ogive.readers.numbers import is_number
from ogive.readers.sheets import Cell, Row, Sheet, text_of

MAX_LABELS = 12  # columns, among which a header is known

_NOT_IN_KEY = re.compile(r"[\W_]+")


@lru_cache(maxsize=1024)  # each format looks at the same cells
def key_of(cell: Cell) -> str:
    """The same for "Well No." and "WELLNO"."""
    return _NOT_IN_KEY.sub("", text_of(cell)).casefold()


def opening_with(sheet: Sheet, keys: Container[str]) -> list[int]:
    """The positions of those of the first rows whose first cell has one of the keys."""
    return [position for position, text in sheet.opening() if key_of(text) in keys]


def starting_with(sheet: Sheet, keys: Container[str]) -> list[int]:
    """The same, of all the rows."""
    firsts = [row.cells[0] for row in sheet.rows]
    wanted = {cell for cell in set(firsts) if key_of(cell) in keys}
    return [position for position, cell in enumerate(firsts) if cell in wanted]


def headers_with(sheet: Sheet, keys: Collection[str], *, anywhere: bool = False) -> Iterator[int]:
    """The positions of the rows that have a column with one of the keys, in whatever order."""
    for at in range(len(sheet.rows)) if anywhere else (at for at, _ in sheet.opening()):
        cells = sheet.rows[at].cells
        if not all(map(is_number, cells[-2:])) and any(
            key_of(cell) in keys for cell in cells[:MAX_LABELS]
        ):
            yield at


def names_in(row: Row) -> list[str]:
    return list(map(text_of, row.cells))


def column_named(columns: list[Column], *keys: str) -> Column | None:
    """The first column with the first of the keys that any has."""
    return next((column for key in keys for column in columns if key_of(column.name) == key), None)
