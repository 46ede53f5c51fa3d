"""The call to calamine. It also runs as a script, and so imports nothing of Ogive's."""

import io
import pickle
import re
import sys
from contextlib import suppress
from datetime import timedelta
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

# As an ods has them. Calamine converts only those under a day.
_LONG_DURATION = re.compile(r"PT(\d{1,6})H(\d\d?)M(\d\d?(?:\.\d+)?)S")

Values = tuple[int, dict[str, list[list[Any]]]]
"""The number of cells, and the rows of each sheet."""


def read(data: bytes, most_cells: int, has_oddities: bool = True) -> Values:
    """Gives no sheets if they have too many cells."""
    sheets = {}
    cells = 0
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        for entry in workbook.sheets_metadata:
            if entry.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=False)
            if sheet.end is None:
                continue
            cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
            if cells > most_cells:
                return cells, {}
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            if has_oddities:
                rows = [list(map(_plain, row)) for row in rows]
            sheets[entry.name] = rows
    return cells, sheets


def _plain(cell: Any) -> Any:
    """#DIV/0! and TRUE as text. Python would take the latter for 1."""
    if type(cell) is str and (match := _LONG_DURATION.fullmatch(cell)):
        hours, minutes, seconds = map(float, match.groups())
        return timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return cell.value if type(cell) is CellError else str(cell) if type(cell) is bool else cell


def _main(most_cells: int, memory: int) -> None:
    with suppress(ImportError, ValueError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        values: Values | str = read(sys.stdin.buffer.read(), most_cells)
    except CalamineError as error:
        values = str(error)
    pickle.dump(values, sys.stdout.buffer)


if __name__ == "__main__":
    _main(*map(int, sys.argv[1:]))
