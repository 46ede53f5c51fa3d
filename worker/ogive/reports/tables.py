"""A job's results as CSV, a workbook or a data frame. No user's text can act as a formula.

The results are read several times and never held, so they may be a view of a store.
"""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from pydantic_core import to_json

from ogive.numerics.arrays import json_array
from ogive.reports import Document, TooLargeError
from ogive.reports.blocks import Column
from ogive.reports.columns import BlockTable, Table, results_table
from ogive.reports.sheets import overlong_sheet, sheets

if TYPE_CHECKING:
    import pandas

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's
# A spreadsheet rounds a longer whole number, such as a barcode, to 15 digits.
_LARGEST_EXACT = 10**15 - 1
_NARROWEST, _WIDEST = 11, 40  # a column, in characters
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_NUMERIC = frozenset({float, int, type(None)})

# Where a cell could begin: in some countries a spreadsheet splits CSV at semicolons, quoted or not.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@])""")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def csv_blocks(table: BlockTable) -> Iterator[bytes]:
    """In UTF-8, a few rows at a time."""
    for block in chain([[[title] for title in table.header]], table.blocks):
        rows = map(",".join, zip(*map(_csv_column, block), strict=True))
        yield ("\r\n".join(rows) + "\r\n").encode(errors="replace")


def to_csv(job: Document, results: Iterable[Document]) -> bytes:
    """One row for each series."""
    return b"".join(csv_blocks(results_table(job, results)))


def to_xlsx(job: Document, results: Iterable[Document]) -> bytes:
    file = io.BytesIO()
    write_xlsx(job, results, file)
    return file.getvalue()


def write_xlsx(job: Document, results: Iterable[Document], file: IO[bytes]) -> None:
    """The rows of the CSV, then the plate's summaries, the results' arrays and the provenance."""
    from xlsxwriter import Workbook

    # Writing takes far longer than looking, so what cannot be written is refused first.
    if name := overlong_sheet(job, results, MAX_ROWS - 1):
        raise _too_large(name, f"over {MAX_ROWS:,} rows")
    for table in sheets(job, []):
        for _, cells in _rows(table):
            for value in cells:
                if isinstance(value, str):
                    _cell_text(table, value)
    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
        for table in sheets(job, results):
            _add_sheet(workbook, table)


def to_file(job: Document, results: Iterable[Document], suffix: str) -> bytes:
    match suffix.lower():
        case ".csv":
            return to_csv(job, results)
        case ".xlsx":
            return to_xlsx(job, results)
        case ".json":
            return to_json(job | {"results": list(results), "next": None})
    raise ValueError("the name of a file of results must end in .csv, .xlsx or .json")


def to_pandas(job: Document, results: Iterable[Document], name: str) -> "pandas.DataFrame":
    """One sheet of the workbook, by its name in any case, and with _ for a space."""
    import pandas

    names = []
    for table in sheets(job, results):
        names.append(table.name.lower().replace(" ", "_"))
        if names[-1] == name.lower().replace(" ", "_"):
            frame = pandas.DataFrame(dict(enumerate(map(_pandas_column, _columns(table)))))
            return frame.set_axis(list(table.header), axis="columns")
    raise ValueError(f"this analysis has no table {name!r}; choose from {', '.join(names)}")


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else _ENCODER.encode(value)


def _columns(table: Table) -> Iterable[Column]:
    if isinstance(table, BlockTable):
        parts = list(zip(*table.blocks, strict=True))
        return [
            np.concatenate(each) if isinstance(each[0], np.ndarray) else [*chain(*each)]
            for each in parts
        ]
    rows = table.rows
    if table.name == "Provenance":  # whose lists stand side by side
        rows = [[key, cells[0] if len(cells) == 1 else cells] for key, *cells in rows]
    return map(list, zip(*rows, strict=True))


def _pandas_column(cells: Column) -> Column:
    """One without any value is of numbers."""
    is_empty = isinstance(cells, list) and cells.count(None) == len(cells)
    return np.full(len(cells), np.nan) if is_empty else cells


def _csv_column(cells: Column) -> Iterable[str]:
    if isinstance(cells, np.ndarray):
        numbers = json_array(cells)
    elif _NUMERIC.issuperset(kinds := set(map(type, cells))):
        numbers = to_json(cells)  # as exact as repr(), and ten times as fast
    else:
        # Most words come again and again.
        return map(cache(_csv_cell) if kinds <= {str, type(None)} else _csv_cell, cells)
    return numbers[1:-1].decode().replace("null", "").split(",")


def _csv_cell(value: Any) -> str:
    text = "" if value is None else _as_text(value)
    if not (type(value) is float or _PLAIN_NUMBER.fullmatch(text)):
        text = _FORMULA_START.sub("'", text)
    # As the module csv quotes, which would take longer over the numbers than all else does.
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _too_large(sheet: str, excess: str) -> TooLargeError:
    return TooLargeError(
        f"The sheet {sheet} would have {excess}, which a workbook cannot hold. "
        "Take the results as CSV or JSON, or send fewer series at a time."
    )


def _rows(table: Table) -> Iterator[tuple[int, Sequence[Any]]]:
    for row, cells in enumerate(chain([table.header], table.rows)):
        if row >= MAX_ROWS:
            raise _too_large(table.name, f"over {MAX_ROWS:,} rows")
        if len(cells) > MAX_COLUMNS:
            raise _too_large(table.name, f"over {MAX_COLUMNS:,} columns")
        yield row, cells


def _cell_text(table: Table, value: Any) -> str:
    if len(text := _as_text(value)) > MAX_CELL_LENGTH:
        raise _too_large(table.name, f"a cell of over {MAX_CELL_LENGTH:,} characters")
    return text


def _add_sheet(workbook: Any, table: Table) -> None:
    sheet = workbook.add_worksheet(table.name)
    sheet.freeze_panes(1, 1)
    sheet.set_row(0, None, workbook.add_format({"bold": True, "bottom": 1}))
    for column, title in enumerate(table.header[:MAX_COLUMNS]):
        width = _WIDEST if title in ("reason", "name") else len(title) + 2
        sheet.set_column(column, column, min(max(width, _NARROWEST), _WIDEST))
    for row, cells in _rows(table):
        for column, value in enumerate(cells):
            if value is None:
                continue
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, float) or (type(value) is int and abs(value) <= _LARGEST_EXACT):
                sheet.write_number(row, column, value)
            else:
                _write_text(sheet, row, column, _cell_text(table, value))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    text = text.encode(errors="replace").decode()  # a file's name need not be valid Unicode
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own XML and copy it unescaped, unless it is in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
