"""Time courses that are one grid for each read."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, pairwise, repeat

from ogive.experiment.positions import ROW_NAMES, row_position
from ogive.readers.grids import Grid, numbered_runs
from ogive.readers.messages import FileError
from ogive.readers.names import Heading, heading_of, unit_in
from ogive.readers.numbers import is_number
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.readers.tables import Table, check_size, table_of
from ogive.readers.times import DURATION, is_time, is_value

CAPTION_ROWS = 4  # above a grid, in which its time may stand

_STATED_TIME = re.compile(r"(.*?[^\d\s:=])\s*[:=]?\s*(\d[\d.,]*)")
_COUNTER = re.compile(r"\W*\b(?:cycle|time|read(?= \d+ *\())\b[\s:=#\d]*|[(\[]\s*[)\]]", re.I)


@dataclass(slots=True)
class Read:
    """One grid of a time course."""

    sheet: Sheet
    grid: Grid
    time: Cell
    time_name: str
    time_place: str
    title: str = ""


def captioned_read(sheet: Sheet, grid: Grid, header: int, floor: int, title: str) -> Read | None:
    """The read, if a caption or the corner gives the grid's time. `title` is the last one seen."""
    if len(grid.rows) != len(dict(grid.rows)):
        return None
    above = sheet.rows[max(floor, header - CAPTION_ROWS) : header]
    corner = Row(sheet.rows[header].line, sheet.rows[header].cells[: min(grid.columns)], 0)
    stated = [(row, found) for row in (corner, *reversed(above)) if (found := _time_in(row))]
    if not stated:
        return None
    row, (name, time, rest) = stated[0]
    lone = [
        texts[0]
        for other in above
        if other is not row and len(texts := other.texts()) == 1 and _is_title(texts[0])
    ]
    title = rest or (lone[-1] if lone else title)
    return Read(sheet, grid, time, name, sheet.span(row.line, row.line), title)


def _is_title(caption: str) -> bool:
    """Unlike the number or the temperature of a read, which would set each grid apart."""
    return (
        not _COUNTER.match(caption) and heading_of(caption.partition(":")[0]) is not Heading.AMBIENT
    )


def _time_in(row: Row) -> tuple[str, Cell, str] | None:
    """The time's name, the time, and what else the caption says."""
    cells = [cell for cell in row.cells if text_of(cell)]
    for name, cell in pairwise(cells):
        if heading_of(text_of(name)) in (Heading.TIME, Heading.X) and is_value(cell):
            return text_of(name), cell, ""
    for cell in cells[:2]:
        text = text_of(cell)
        if len(cells) == 1 and is_time(cell):
            return "Time", cell, ""
        stated = _STATED_TIME.fullmatch(text[:100])
        if stated and heading_of(stated[1]) in (Heading.TIME, Heading.X):
            return stated[1], stated[2], ""
        for match in DURATION.finditer(text[:100]):
            before = text[: match.start()]
            if before.rstrip().endswith(("(", "=", "-")) or heading_of(before) is Heading.TIME:
                rest = _COUNTER.sub("", before + text[match.end() :])
                return "Time", match[0].strip(), rest.strip(" -") if "=" not in before else ""
    return None


def reads_under_header(sheet: Sheet, header: Row, body: list[Row], x: int) -> list[list[Read]]:
    """The reads of each channel, if the rows under a time and column numbers are plate rows."""
    runs = numbered_runs(header)
    if not runs or len(body) < 2:
        return []
    margin = min(runs[0]) - 1
    lettered = all(row_position(text_of(row.at(margin))) is not None for row in body[:3])
    starts = [at for at, row in enumerate(body) if is_value(row.at(x))]
    if lettered:
        # The time may be repeated in each row.
        starts = [at for at in starts if not at or body[at].at(x) != body[at - 1].at(x)]
    elif 2 * len(starts) > len(body) + 1 or any(text_of(row.at(x)) for row in body[1:2]):
        return []
    blocks = [body[start:end] for start, end in pairwise([*starts, len(body)])]
    numbered = {x}.union(*runs)
    for column, cell in enumerate(body[1].cells):
        if column not in numbered and is_number(cell) and not lettered:
            raise FileError(
                "file",
                f"{sheet.place(header.line, column)} does not number the plate's column under it; "
                "number the columns 1, 2, 3 and so on",
            )
    if lettered:
        plate_rows = [_by_letter(sheet, block, margin) for block in blocks]
    else:
        plate_rows = _by_position(sheet, blocks, spacing=body[0].gap + 1)
    name = text_of(header.at(x))
    return [
        [
            Read(
                sheet,
                Grid(header, columns, rows),
                block[0].at(x),
                name,
                sheet.place(block[0].line, x),
            )
            for block, rows in zip(blocks, plate_rows, strict=True)
        ]
        for columns in runs
    ]


def _by_letter(sheet: Sheet, block: list[Row], margin: int) -> list[tuple[int, Row]]:
    letters = [row_position(text_of(row.at(margin))) for row in block]
    if None in letters or len(set(letters)) < len(letters):
        raise _uneven(sheet, block)
    return [(letter or 0, row) for letter, row in zip(letters, block, strict=True)]


def _by_position(
    sheet: Sheet, blocks: list[list[Row]], spacing: int
) -> list[list[tuple[int, Row]]]:
    """A plate row that was not read is an empty line, but so is one that an editor slipped in."""
    shapes = [tuple(row.line - block[0].line for row in block) for block in blocks]
    usual = Counter(shapes).most_common(1)[0][0]
    if any(offset % spacing for offset in usual):
        spacing = 1
    plate_rows = []
    for block, shape in zip(blocks, shapes, strict=True):
        if len(shape) == len(usual):
            shape = usual
        # Only the last read can have been cut short; elsewhere a lost line would shift the wells.
        cut_short = block is blocks[-1] and shape == usual[: len(shape)]
        if (shape != usual and not cut_short and shape != (0,)) or (
            shape[-1] // spacing >= len(ROW_NAMES)
        ):
            raise _uneven(sheet, block)
        plate_rows.append([(at // spacing, row) for at, row in zip(shape, block, strict=True)])
    return plate_rows


def _uneven(sheet: Sheet, block: list[Row]) -> FileError:
    return FileError(
        "file",
        f"the grid in {sheet.span(block[0].line, block[-1].line)} has other rows than the rest, so "
        "its wells cannot be told; restore its rows or remove that read",
    )


def table_of_reads(reads: list[Read], titles: list[str]) -> Table:
    """With a column for each well."""
    wells = list(dict.fromkeys(chain.from_iterable(read.grid.wells() for read in reads)))
    check_size(len(reads), len(wells))
    rows = [[read.time, *map(read.grid.cells().get, wells, repeat(""))] for read in reads]

    def place(column: int, point: int) -> str:
        read = reads[point]
        if not column:
            return read.time_place
        if wells[column - 1] not in read.grid.wells():
            return f"the read at {read.time_place}"
        return read.grid.place(read.sheet, wells[column - 1])

    name = reads[0].time_name
    names = [name if unit_in(name) or ":" in name else "Time", *wells]
    table = table_of(reads[0].sheet, names, rows, place)
    table.titles = titles
    return table


def courses(reads: list[Read]) -> list[list[Read]]:
    """Captioned reads by channel. A time that comes again under one title is another channel's."""
    seen: Counter[tuple[str, str]] = Counter()
    channels: dict[tuple[str, int], list[Read]] = {}
    for read in reads:
        seen[key := (read.title, text_of(read.time))] += 1
        channels.setdefault((read.title, seen[key]), []).append(read)
    return [course for course in channels.values() if len(course) > 1]
