"""Lists with a well in each row, and no x among their columns."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np

from ogive.experiment.positions import are_of_a_plate, well_position
from ogive.numerics.arrays import Integers
from ogive.readers.columns import Column, first_with
from ogive.readers.curves import channel_of, curves_in, read_numbers
from ogive.readers.facts import MAP_HEADINGS, unlabelled
from ogive.readers.groups import grouped
from ogive.readers.names import READ, Heading, heading_of
from ogive.readers.numbers import is_marker, is_number
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.readers.tables import Table, check_parts, table_under
from ogive.readers.times import is_word

MAX_LABELS = 6  # columns, among which the well is sought
MIN_READS = 3  # columns that are numbered in turn; two may be two wavelengths

_NUMBERED = re.compile(r"[A-Za-z]{0,2}\d{1,4}")  # a well in any other scheme
_DIGITS = re.compile(r"\d{1,9}")


@dataclass(slots=True)
class WellList:
    header: Row | None
    body: list[Row]
    names: list[str]  # of the well in each row
    keys: range  # the column that holds them, or the two for the row and the column

    def is_one_read(self) -> bool:
        """Whether it gives each well once, with one reading and nothing else."""
        end = self.keys.stop + 1
        return (
            all(len(row.cells) <= end and not is_word(row.at(end - 1)) for row in self.body)
            and not any(text_of(cell) for row in self.body for cell in row.cells[: self.keys.start])
            and len(set(self.names)) == len(self.names)
        )

    @property
    def label(self) -> str:
        return text_of(self.header.at(self.keys.stop)) if self.header else ""

    def lines(self) -> list[Row]:
        return [self.header, *self.body] if self.header else self.body

    def wells(self) -> list[str]:
        return self.names

    def cells(self) -> dict[str, Cell]:
        return {
            well: row.at(self.keys.stop) for well, row in zip(self.names, self.body, strict=True)
        }

    def place(self, sheet: Sheet, well: str) -> str:
        return sheet.place(self.body[self.names.index(well)].line, self.keys.stop)


def list_at(rows: list[Row], first: int, floor: int) -> WellList | None:
    """The list whose first well is in a row."""
    above = rows[first - 1] if first > floor else Row(0, [], 0)
    headings = [heading_of(text_of(above.at(at))) for at in range(MAX_LABELS)]
    places = [range(at, at + 1) for at in (*range(MAX_LABELS), len(rows[first].cells) - 1)]
    if Heading.ROW in headings and Heading.COLUMN in headings[headings.index(Heading.ROW) :][:2]:
        places.insert(0, range(at := headings.index(Heading.ROW), at + 2))

    def well_in(row: Row, keys: range) -> str:
        name = "".join(text_of(row.at(at)) for at in keys).removesuffix(":")
        is_headed = headings[keys.start : keys.stop] == [Heading.WELL] and _NUMBERED.fullmatch(name)
        return name if is_headed or well_position(name) else ""

    named = [keys for keys in places if well_in(rows[first], keys)]
    if not named:
        return None
    keys = max(named, key=lambda keys: well_position(well_in(rows[first], keys)) is not None)
    names = []
    for position in range(first, len(rows)):
        if not (name := well_in(rows[position], keys)):
            break
        names.append(name)
    texts = above.texts()
    over = heading_of(text_of(above.at(keys.start)))
    is_header = over in (Heading.WELL, Heading.ROW) or (
        len(above.cells) == len(rows[first].cells) and not any(t[0].isdigit() for t in texts)
    )
    is_header = is_header and not any(text.endswith(":") for text in texts[:1])  # a setting
    return WellList(above if is_header else None, rows[first : first + len(names)], names, keys)


def is_of_a_plate(found: WellList) -> bool:
    """Samples too are called S1, S2 and S3."""
    over = heading_of(text_of(found.header.at(found.keys.start))) if found.header else None
    if over in (Heading.WELL, Heading.ROW):
        return True
    return over not in MAP_HEADINGS and len(set(found.names)) > 1 and are_of_a_plate(found.names)


def tables_of_list(sheet: Sheet, found: WellList) -> list[Table]:
    """Columns that are numbered in turn are reads. Any others are channels."""
    width = max(len(row.cells) for row in found.lines())
    names = [text_of(found.header.at(at)) if found.header else "" for at in range(width)]
    table = table_under(sheet, names, found.body)
    wells = Column("Well", found.names, table.columns[found.keys.start].place)
    readings, labels = [], {}
    for at, column in enumerate(table.columns):
        texts = [text for text in column.texts() if text and not is_marker(text)]
        if at in found.keys or not any(column.texts()):
            continue
        is_named = column.heading not in (Heading.OTHER, Heading.CHANNEL) or (
            column.heading is Heading.CHANNEL and 2 * len(set(texts)) <= len(texts)
        )
        if is_named or 2 * sum(map(is_number, texts)) < len(texts):
            labels[column.name or unlabelled(at)] = column
        else:
            readings.append(column)
    if not readings:
        return []
    if _are_reads([column.name for column in readings]):
        return [_with_reads_across(table, wells, readings, labels)]
    return _with_a_read_in_each_row(table, wells, readings, labels)


def _are_reads(names: list[str]) -> bool:
    if not any(names[1:]):
        return len(names) > 1
    if len(names) < MIN_READS or len({_DIGITS.sub("", name) for name in names}) > 1:
        return False
    numbers = np.array([list(map(int, _DIGITS.findall(name))) or [0] for name in names], object)
    return numbers.ndim == 2 and set(np.diff(numbers, axis=0).flat) <= {0, 1}


def _with_reads_across(
    table: Table, wells: Column, readings: list[Column], labels: dict[str, Column]
) -> Table:
    def place(row: int, point: int) -> str:
        return readings[point].place(row)

    x = Column(READ, list(map(str, range(len(readings)))), partial(place, 0))
    columns = [
        Column(
            well,
            [column.cells[row] for column in readings],
            partial(place, row),
            {key: text for key, column in labels.items() if (text := column.text(row))},
        )
        for row, well in enumerate(wells.texts())
    ]
    return Table(table.sheet, [x, *columns], x=x)


def _with_a_read_in_each_row(
    table: Table, wells: Column, readings: list[Column], labels: dict[str, Column]
) -> list[Table]:
    plate, channel = (
        first_with(list(labels.values()), heading) for heading in (Heading.PLATE, Heading.CHANNEL)
    )
    splits = [column for column in (plate, channel) if column]
    shares = grouped(splits, np.arange(table.length))
    check_parts(len(shares) * len(readings))
    tables = []
    for key, points in shares.items():
        share = _share(table, wells, labels, points, may_repeat=len(readings) == 1)
        if share is None:
            return []
        share.plate = key[0] or None if plate else None
        signal = key[-1] if channel else ""
        for y in readings:
            title = "/".join(filter(None, [signal, y.name if readings[1:] or not signal else ""]))
            tables.append(channel_of(share, share.columns[table.columns.index(y)], title))
    return tables


def _share(
    table: Table, wells: Column, labels: dict[str, Column], points: Integers, may_repeat: bool
) -> Table | None:
    """A well that comes again has been read again. None if something else could be its x."""
    share = Table(table.sheet, [column.part(points) for column in table.columns])
    share.numbers = table.numbers
    own = {
        "target" if column.heading is Heading.TARGET else name: column.part(points)
        for name, column in labels.items()
    }
    keys = [wells.part(points), *filter(None, [own.get("target")])]
    share.curves = curves_in(share, keys, own)
    if len(share.curves) < len(points):
        alike = grouped([*keys, *own.values()], np.arange(len(points)))
        if not may_repeat or len(alike) > len(share.curves):
            return None
        share.warn("assumed_x", "Each further row of a well was taken for its next read.")
    share.x = read_numbers(share)
    return share
