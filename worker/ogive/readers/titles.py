"""The names of channels, from the rows above their tables."""

import re

from ogive.readers.sheets import Row, text_of
from ogive.readers.times import is_time

MIN_SETTINGS = 3  # rows of a name and a value, which show that an instrument wrote the file
SETTINGS_SEARCHED = 200
FIRST_WAVELENGTH_FIELD = 13

_WAVELENGTHS = re.compile(r"\d{3,4}(?: +\d{3,4})*")
_WAVELENGTH = re.compile(r"(?<![\d.-])[2-9]\d\d(?![\d.-])")
_UNITS = {
    "OD": re.compile(r"\b(?:od|abs|absorbance)(?:\d{3})?\b", re.IGNORECASE),
    "RFU": re.compile(r"\b(?:fluorescence|rfu|[cgry]fp)\b", re.IGNORECASE),
    "RLU": re.compile(r"\b(?:lum\w*|rlu)\b", re.IGNORECASE),
}
_LABEL = re.compile(r"label: *(.+)", re.IGNORECASE)


def titles_above(rows: list[Row], header: int, floor: int) -> list[str]:
    """Rows before `floor` belong to an earlier table."""
    if header <= floor:
        return []
    above = rows[header - 1]
    if above.texts()[0].lower() == "plate:":
        return _wavelengths(above)
    preamble = [row.texts() for row in rows[max(floor, header - SETTINGS_SEARCHED) : header]]
    title, *others = preamble[-1]
    if others or is_time(title):
        labels = (_LABEL.fullmatch(texts[0]) for texts in reversed(preamble))
        return [label[1] for label in labels if label][:1]
    return [title]


def names_a_signal(title: str, rows: list[Row]) -> bool:
    """Whether the title of a file's only table is its channel, and not just a heading."""
    settings = 0
    for row in rows[:SETTINGS_SEARCHED]:
        texts = row.texts()
        if texts == [title]:
            return settings >= MIN_SETTINGS or bool(_WAVELENGTH.search(title) or unit_of(title))
        settings += len(texts) > 1
    return True


def _wavelengths(row: Row) -> list[str]:
    """SoftMax Pro gives their count and then the wavelengths, at a place that varies by mode."""
    for column in range(FIRST_WAVELENGTH_FIELD, len(row.cells)):
        text = text_of(row.at(column))
        if _WAVELENGTHS.fullmatch(text) and text_of(row.at(column - 1)) == str(len(text.split())):
            return text.split()
    return row.texts()[1:2]


def unit_of(title: str | None) -> str | None:
    """Of the readings, where the name of their channel gives it away."""
    return next((unit for unit, pattern in _UNITS.items() if pattern.search(title or "")), None)


def may_be_one_signal(first: str | None, second: str | None) -> bool:
    """Unless the names give different wavelengths or kinds of reading."""
    ours, theirs = (set(_WAVELENGTH.findall(title or "")) for title in (first, second))
    units = {unit_of(first), unit_of(second)} - {None}
    return len(units) < 2 and (ours <= theirs or theirs <= ours)
