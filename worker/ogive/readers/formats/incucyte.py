"""Incucyte's export of a metric, whose "Elapsed" is in hours and whose errors are no wells."""

import re

from ogive.experiment.positions import well_position
from ogive.readers.checks import warn_of_ignored
from ogive.readers.down import sums_up
from ogive.readers.formats.headers import key_of, names_in, opening_with
from ogive.readers.sheets import Row, Sheet
from ogive.readers.tables import Table, table_under
from ogive.readers.times import is_value

_ERROR = re.compile(r"\((?:std|standard) (?:err|dev)", re.IGNORECASE)


def read(sheets: list[Sheet]) -> list[Table]:
    tables = []
    for sheet in sheets:
        if any(_is_header(sheet, at) for at in opening_with(sheet, ["datetime"])):
            tables += _tables(sheet)
    return tables


def _is_header(sheet: Sheet, at: int) -> bool:
    return key_of(sheet.rows[at].at(1)) == "elapsed" and len(sheet.rows[at].cells) > 2


def _is_read(row: Row) -> bool:
    return any(map(is_value, row.cells[:2])) and not sums_up(row.cells[0])


def _tables(sheet: Sheet) -> list[Table]:
    tables, rows = [], sheet.rows
    metric = ""
    for at, row in enumerate(rows):
        label, _, value = " ".join(row.texts()[:2]).partition(":")
        if key_of(label) == "metric":
            metric = value.strip()
        if key_of(row.cells[0]) != "datetime" or not _is_header(sheet, at):
            continue
        end = next((n for n in range(at + 1, len(rows)) if not _is_read(rows[n])), len(rows))
        if end == at + 1:
            continue
        # A well that has no label is written ": B2".
        names = [
            n[1:].strip() if n[:1] == ":" and well_position(n[1:]) else n for n in names_in(row)
        ]
        table = table_under(sheet, names, rows[at + 1 : end])
        warn_of_ignored(table, [name for name in names if _ERROR.search(name)])
        table.columns = [column for column in table.columns[1:] if not _ERROR.search(column.name)]
        table.x, table.titles = table.columns[0], [metric] if metric else []
        table.x.unit = "h"
        tables.append(table)
    return tables
