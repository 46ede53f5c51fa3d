"""Cells from workbooks.

Calamine allocates a sheet's whole rectangle at once, and ends the process if it cannot. So an xlsx
is measured first, and the other kinds, which cannot be, are opened by a process of their own.
"""

import pickle
import subprocess
import sys

from python_calamine import CalamineError

from ogive.readers import cell_values
from ogive.readers.extents import check_cells, check_xlsx
from ogive.readers.messages import FileError
from ogive.readers.sheets import Sheet, filled_rows
from ogive.schemas import limits

_OTHER_KINDS = {"xl/workbook.bin", "content.xml"}  # xlsb and ods


def read_workbook(data: bytes, parts: dict[str, bytes]) -> list[Sheet]:
    """`parts` are those of its archive. An xls has none."""
    names = {name.lower() for name in parts}
    try:
        if not parts or names & _OTHER_KINDS:
            cells, sheets = _read_apart(data)
        elif "xl/workbook.xml" in names:
            has_oddities = any(b"#" in xml or b't="b"' in xml for xml in check_xlsx(parts))
            cells, sheets = cell_values.read(data, limits.MAX_FILE_CELLS, has_oddities)
        else:
            raise FileError("file", "the file is a zip archive but no workbook; unpack it first")
    except FileError:
        raise
    except (CalamineError, RuntimeError, ValueError) as error:
        message = (
            f"the workbook is damaged or has a password ({error}); save it as plain xlsx or CSV"
        )
        raise FileError("file", message) from None
    check_cells(cells)
    return [Sheet(filled_rows(enumerate(rows, start=1)), name) for name, rows in sheets.items()]


def _read_apart(data: bytes) -> cell_values.Values:
    caps = limits.MAX_FILE_CELLS, limits.MAX_WORKBOOK_MEMORY
    # -P keeps this folder's `numbers` from hiding the standard library's.
    command = [sys.executable, "-P", cell_values.__file__, *map(str, caps)]
    try:
        done = subprocess.run(
            command,
            input=data,
            capture_output=True,
            timeout=limits.MAX_WORKBOOK_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        message = "the workbook is damaged, or too large to open; save it as xlsx or CSV"
        raise FileError("file", message) from None
    values: cell_values.Values | str = pickle.loads(done.stdout)
    if isinstance(values, str):
        raise ValueError(values)
    return values
