"""What the rows above a grid or a list say of it: its time, its number and its channel."""

import re
from typing import NamedTuple

from ogive.readers.names import Heading, heading_of
from ogive.readers.sheets import Cell, Row, text_of
from ogive.readers.times import DURATION, SECONDS_IN, is_date, is_time, is_value, is_word
from ogive.readers.titles import names_a_reading

MAX_CAPTION = 100  # characters

_STATED_TIME = re.compile(r"(.*?[^\d\s:=])\s*[:=]?\s*(\d[\d.,]*)")
_COUNTER = re.compile(r"\W*\b(?:cycle|time|read(?= \d+ *\())\b[\s:=#\d]*|[(\[]\s*[)\]]", re.I)
_NUMBERED = re.compile(
    r"\b(?:cycle|read(?:ing)?|repeat|measurement)(?: ?n[or]\b\.?| number)?[ :=#]*(\d{1,6})\b", re.I
)


class Moment(NamedTuple):
    name: str
    value: Cell
    rest: str
    """What else the caption says."""
    tag: str = ""
    """The cell after a time stamp, which may name the plate or only count the reads."""


def time_in(row: Row) -> Moment | None:
    cells = [cell for cell in row.cells if text_of(cell)]
    pairs = [
        Moment(f"Time ({unit})" if unit in SECONDS_IN else text_of(name), cell, "")
        for name, cell, unit in zip(cells, cells[1:], [*map(text_of, cells[2:]), ""], strict=False)
        if heading_of(text_of(name)) in (Heading.TIME, Heading.X) and is_value(cell)
    ]
    if pairs:
        return min(pairs, key=lambda pair: is_date(pair.value))
    if cells and is_time(cells[0]) and (len(cells) == 1 or is_date(cells[0])):
        return Moment("Time", cells[0], "", " ".join(row.texts()[1:2]))
    for text in map(text_of, cells[:2]):
        stated = _STATED_TIME.fullmatch(text[:MAX_CAPTION])
        if stated and heading_of(stated[1]) in (Heading.TIME, Heading.X):
            return Moment(stated[1], stated[2], "")
        for match in DURATION.finditer(text[:MAX_CAPTION]):
            before = text[: match.start()]
            if before.rstrip().endswith(("(", "=", "-")) or heading_of(before) is Heading.TIME:
                rest = _COUNTER.sub("", before + text[match.end() :])
                return Moment("Time", match[0].strip(), "" if "=" in before else rest.strip(" -"))
    return None


def number_in(row: Row) -> tuple[int, str] | None:
    """The number of a read, and what else the caption says."""
    text = " ".join(row.texts()[:2])[:MAX_CAPTION]
    match = _NUMBERED.search(text)
    if match is None:
        return None
    rest = (text[: match.start()] + text[match.end() :]).strip(" -:,()")
    return int(match[1]), rest


def titles_in(rows: list[Row]) -> list[str]:
    """The rows of one cell, except the number or the temperature of a read."""
    lone = (row.texts()[0] for row in rows if len(row.texts()) == 1)
    return [
        text
        for text in lone
        if not (_COUNTER.match(text) or text.endswith(":"))
        and heading_of(text.partition(":")[0]) is not Heading.AMBIENT
        and (is_word(text) or names_a_reading(text))
    ]
