"""A short cut through a long text that is one narrow table to its end.

Judging each row costs several times as much as parsing it. So the table is found in the first
lines alone, and the rest are only checked, a column at a time, to be more of the same.
"""

from functools import partial

import numpy as np

from ogive.readers import formats
from ogive.readers.columns import Column
from ogive.readers.documents import Document
from ogive.readers.down import axis_columns, sums_up
from ogive.readers.finder import find_tables
from ogive.readers.messages import FileError
from ogive.readers.sections import by_plate
from ogive.readers.sheets import Row
from ogive.readers.tables import MIN_WIDE, Table
from ogive.readers.times import is_value
from ogive.schemas.files import FileOptions
from ogive.schemas.results import Notice

HEAD_LINES = 250
MIN_LINES = 2000


def find_uniform(
    document: Document, options: FileOptions
) -> tuple[list[Table], list[Notice]] | None:
    """What `find_tables` would give for the whole text, or None if that takes a closer look."""
    text = document.text
    if (
        text is None
        or len(text.lines) < MIN_LINES
        or text.lines[-1].count(text.separator) >= MIN_WIDE
    ):
        return None
    try:
        head = text.sheet(HEAD_LINES)
        if formats.tables_in_sheets([head], options) or by_plate([head]):
            return None
        (table, *others), notices = find_tables([head], options.x_column, has_x=True)
    except FileError:
        return None
    names = [column.name for column in table.columns]
    anchors = axis_columns(Row(0, [*names], 0), options.x_column)
    if others or not anchors or not table.rows or table.rows[-1].line != HEAD_LINES:
        return None
    rest = text.columns_from(HEAD_LINES)
    if rest is None or len(rest) < len(names) or any(map(any, rest[len(names) :])):
        return None

    def place(column: int, point: int) -> str:
        past = point - len(table.rows)
        return head.place(HEAD_LINES + 1 + past if past >= 0 else table.rows[point].line, column)

    columns = [
        Column(column.name, [*column.cells, *rest[at]], partial(place, at), column.facts)
        for at, column in enumerate(table.columns)
    ]
    whole = Table(head, columns, table.titles, table.rows)
    return ([whole], notices) if _are_points(whole, columns[anchors[0]], len(table.rows)) else None


def _are_points(table: Table, x: Column, start: int) -> bool:
    """Whether each row from `start` has an x, and none is a total."""
    x.draft = table.numbers.draft(x.cells)
    spelt = x.part(start + np.flatnonzero(~np.isfinite(x.draft[start:])))
    labels = [] if x is table.columns[0] else table.columns[0].factor().levels
    return all(map(is_value, spelt.factor().levels)) and not any(map(sums_up, labels))
