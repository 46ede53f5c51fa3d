"""The names of a microplate's wells."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

ROW_NAMES = (*ascii_uppercase, *(f"A{letter}" for letter in "ABCDEF"))
"""The 32 rows of the largest plate, which has 1536 wells."""
MAX_COLUMNS = 48
SMALL_ROWS = "abcdef"
"""What BMG calls the rows after Z."""

_ROWS = {name: row for row, name in enumerate(ROW_NAMES)}
_WELL = re.compile(r"([A-Z]{1,2}) ?([0-9]{1,3})")
_USUAL_ROWS = 8


def row_position(name: str) -> int | None:
    """The row, from 0, that a letter such as B names."""
    return _ROWS.get(name.strip().upper())


def well_position(name: str) -> tuple[int, int] | None:
    """The row and column, from 0, of a well such as A1, a01 or AF48; None for any other name."""
    match = _WELL.fullmatch(name.strip().upper())
    if match is None or match[1] not in _ROWS or not 1 <= int(match[2]) <= MAX_COLUMNS:
        return None
    return _ROWS[match[1]], int(match[2]) - 1


def are_of_a_plate(names: Sequence[str]) -> bool:
    """Whether most are wells, and not samples that are called S1, S2 and S3."""
    rows = [at[0] for at in map(well_position, names) if at]
    return 2 * len(rows) > len(names) and (min(rows) < _USUAL_ROWS or len(set(rows)) > 2)


def has_small_rows(names: Sequence[str]) -> bool:
    """Whether a to f follow Z on this plate, so that a1 is not A1."""
    small = {name[0] for name in names if name[:1].islower() and well_position(name)}
    if not small or not small <= set(SMALL_ROWS):
        return False
    places = (well_position(name) for name in names if name[:1].isupper())
    return any(at and (at[0] >= 16 or at[1] >= 24) for at in places)  # beyond 384 wells


def in_capitals(names: Sequence[str], beside: Sequence[str] = ()) -> list[str]:
    """With AA to AF for the rows a to f, if they follow Z here or in the names `beside` them."""
    if not has_small_rows([*names, *beside]) and not has_small_rows(names):
        return list(names)
    return [f"A{n.upper()}" if n[:1].islower() and well_position(n) else n for n in names]
