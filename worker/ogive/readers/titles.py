"""The names of channels, from the rows above their tables."""

import re

from ogive.readers.sheets import Row
from ogive.readers.times import is_time

MIN_SETTINGS = 3  # rows of a name and a value, which show that an instrument wrote the file
SETTINGS_SEARCHED = 200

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
    preamble = [row.texts() for row in rows[max(floor, header - SETTINGS_SEARCHED) : header]]
    title, *others = preamble[-1]
    if others or is_time(title):
        labels = (label_in(texts[0]) for texts in reversed(preamble))
        return [label for label in labels if label][:1]
    return [title]


def names_a_signal(title: str, rows: list[Row]) -> bool:
    """Whether the title of a file's only table is its channel, and not just a heading."""
    settings = 0
    for row in rows[:SETTINGS_SEARCHED]:
        texts = row.texts()
        if texts == [title]:
            return settings >= MIN_SETTINGS or names_a_reading(title)
        settings += len(texts) > 1
    return True


def names_a_reading(title: str) -> bool:
    """By a wavelength, or a word such as absorbance."""
    return bool(_WAVELENGTH.search(title) or unit_of(title))


def label_in(text: str) -> str | None:
    """Tecan names each channel among its settings."""
    return match[1] if (match := _LABEL.fullmatch(text)) else None


def unit_of(title: str | None) -> str | None:
    """Of the readings, where the name of their channel gives it away."""
    return next((unit for unit, pattern in _UNITS.items() if pattern.search(title or "")), None)


def may_be_one_signal(first: str | None, second: str | None) -> bool:
    """Unless the names give different wavelengths or kinds of reading."""
    ours, theirs = (set(_WAVELENGTH.findall(title or "")) for title in (first, second))
    units = {unit_of(first), unit_of(second)} - {None}
    return len(units) < 2 and (ours <= theirs or theirs <= ours)
