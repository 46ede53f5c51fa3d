"""A job's results as CSV and as a workbook. No text that a user sent can act as a formula."""

import csv
import io
import json
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from xlsxwriter import Workbook

from ogive.reports import Document, TooLargeError
from ogive.reports.columns import Table, results_table
from ogive.reports.sheets import sheets

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's
# Series with metadata keys all their own would otherwise make a vast table of empty cells.
MAX_CELLS = 50_000_000
# A spreadsheet rounds a longer whole number, such as a barcode, to 15 digits.
_LARGEST_EXACT = 10**15 - 1
_NARROWEST, _WIDEST = 11, 40  # a column, in characters

# Where a cell could begin: in some countries a spreadsheet splits CSV at semicolons, quoted or not.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@])""")
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def to_csv(job: Document, results: Sequence[Document]) -> bytes:
    """One row for each series, in UTF-8."""
    table = _checked(results_table(job, results), len(results))
    text = io.StringIO()
    rows = chain([table.header], table.rows)
    csv.writer(text).writerows([_csv_cell(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def to_xlsx(job: Document, results: Sequence[Document]) -> bytes:
    """The rows of the CSV, then the plate's summaries, the results' arrays and the provenance."""
    first, *others = sheets(job, results)
    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
        _add_sheet(workbook, _checked(first, len(results)))
        for table in others:
            rows = iter(table.rows)
            if row := next(rows, None):
                _add_sheet(workbook, Table(table.name, table.header, chain([row], rows)))
    return file.getvalue()


def _checked(table: Table, rows: int) -> Table:
    if len(table.header) * rows > MAX_CELLS:
        raise TooLargeError(
            f"The table would have over {MAX_CELLS:,} cells. Give the series the same metadata "
            "keys, or read the results as JSON."
        )
    return table


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _csv_cell(value: Any) -> Any:
    if value is None or type(value) in (float, int):
        return value
    text = _as_text(value)
    return text if _PLAIN_NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)


def _too_large(table: Table, excess: str) -> TooLargeError:
    return TooLargeError(
        f"The sheet {table.name} would have {excess}, which a workbook cannot hold. "
        "Take the results as CSV or JSON, or send fewer series at a time."
    )


def _add_sheet(workbook: Workbook, table: Table) -> None:
    sheet = workbook.add_worksheet(table.name)
    sheet.freeze_panes(1, 1)
    sheet.set_row(0, None, workbook.add_format({"bold": True, "bottom": 1}))
    for column, title in enumerate(table.header[:MAX_COLUMNS]):
        width = _WIDEST if title in ("reason", "name") else len(title) + 2
        sheet.set_column(column, column, min(max(width, _NARROWEST), _WIDEST))
    for row, cells in enumerate(chain([table.header], table.rows)):
        if row >= MAX_ROWS:
            raise _too_large(table, f"over {MAX_ROWS:,} rows")
        if len(cells) > MAX_COLUMNS:
            raise _too_large(table, f"over {MAX_COLUMNS:,} columns")
        for column, value in enumerate(cells):
            if value is None:
                continue
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, float) or (type(value) is int and abs(value) <= _LARGEST_EXACT):
                sheet.write_number(row, column, value)
            elif len(text := _as_text(value)) > MAX_CELL_LENGTH:
                raise _too_large(table, f"a cell of over {MAX_CELL_LENGTH:,} characters")
            else:
                _write_text(sheet, row, column, text)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    text = text.encode(errors="replace").decode()  # a file's name need not be valid Unicode
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own XML and copy it unescaped, unless it is in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
