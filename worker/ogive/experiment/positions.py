"""The names of a microplate's wells."""

import re
from string import ascii_uppercase

ROW_NAMES = (*ascii_uppercase, *(f"A{letter}" for letter in "ABCDEF"))
"""The 32 rows of the largest plate, which has 1536 wells."""
MAX_COLUMNS = 48

_ROWS = {name: row for row, name in enumerate(ROW_NAMES)}
_WELL = re.compile(r"([A-Z]{1,2})([0-9]{1,3})")


def row_position(name: str) -> int | None:
    """The row, from 0, that a letter such as B names."""
    return _ROWS.get(name.strip().upper())


def well_position(name: str) -> tuple[int, int] | None:
    """The row and column, from 0, of a well such as A1, a01 or AF48; None for any other name."""
    match = _WELL.fullmatch(name.strip().upper())
    if match is None or match[1] not in _ROWS or not 1 <= int(match[2]) <= MAX_COLUMNS:
        return None
    return _ROWS[match[1]], int(match[2]) - 1
