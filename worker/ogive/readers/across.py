"""Tables whose points run across the sheet, with a series in each row."""

import re
from collections.abc import Callable
from itertools import pairwise

from ogive.experiment.positions import well_position
from ogive.readers import grids
from ogive.readers.columns import Column
from ogive.readers.down import axis_columns, is_in_a_header
from ogive.readers.facts import unlabelled
from ogive.readers.names import AXES, MAX_NAME_LENGTH, TIME_AXES, Heading, heading_of
from ogive.readers.numbers import is_marker, is_number, rough_number
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.readers.tables import Table, padded
from ogive.readers.times import is_time, is_value, is_word
from ogive.readers.titles import titles_above

MAX_LABELS = 12  # columns before the points
MIN_POINTS = 3  # in a row without a name for x
PROBED = 12  # cells of a row, by which it is judged
LOOK_AHEAD = 3  # rows, since a series may be empty

_CELSIUS = re.compile(r"[\d.,]+ ?\W{1,2}C")
_SIGNAL_AND_TIME = re.compile(r"(.+?)\s+\d+ - (\d.*)")
_ROW_LABELS = (
    Heading.WELL,
    Heading.SAMPLE,
    Heading.ID,
    Heading.COLUMN,
    Heading.REPLICATE,
    Heading.GROUP,
)


def split_header(row: Row) -> list[Row]:
    """Names such as "Raw Data (600) 2 - 0 h 10 min", as a row of signals and a row of times."""
    if not _SIGNAL_AND_TIME.fullmatch(text_of(row.cells[-1])[:MAX_NAME_LENGTH]):
        return []
    signals, times = Row(row.line, [], row.gap), Row(row.line, [], 0)
    for text in map(text_of, row.cells):
        match = _SIGNAL_AND_TIME.fullmatch(text[:MAX_NAME_LENGTH])
        timed = match is not None and is_time(match[2])
        signals.cells.append(match[1] if match and timed else text)
        times.cells.append(match[2] if match and timed else "")
    return [signals, times] if len(times.texts()) >= MIN_POINTS else []


def first_column(rows: list[Row], header: int, x_column: str | None, plain: bool) -> int | None:
    """Where the points begin, if a row holds x. With `plain`, any rising numbers will do."""
    row = rows[header]
    start = next((at for at, cell in enumerate(row.cells[:MAX_LABELS]) if is_value(cell)), None)
    if start is None or header + 1 == len(rows):
        return None
    points = row.cells[start : start + PROBED]
    if len(points) < 2 or not all(map(is_value, points[:MIN_POINTS])):
        return None
    below = rows[header + 1]
    if is_in_a_header(rows, header) or _precedes_times(rows, header, start):
        return None
    timed = len(points) >= MIN_POINTS and all(map(is_time, points[1:MIN_POINTS]))
    if timed and heading_of(text_of(row.at(start - 1))) is Heading.CYCLE:
        return None  # genes, such as 16S and 18S
    if timed:
        return (
            start
            if not any(map(is_time, below.cells[start : start + PROBED]))
            or (heading_of(text_of(below.at(start - 1))) in AXES)
            else None
        )
    labels = Row(row.line, row.cells[:start], 0)
    anchors = axis_columns(labels, x_column)
    texts = labels.texts()
    names_rows = any(heading_of(text) in _ROW_LABELS for text in texts)
    if not any(map(is_word, below.cells[:start])) and not (names_rows and points[0] in ("0", 0)):
        return None
    if anchors and not any(map(text_of, labels.cells[anchors[-1] + 1 :])):
        # Under "Time, 1, 2, 3" there may be a row of units, and then the times.
        following = rows[header + 1 : header + 1 + LOOK_AHEAD]
        down = any(is_value(other.at(anchors[-1])) for other in following)
        return None if down and not well_position(text_of(below.at(0))) else start
    if well_position(text_of(row.at(0))) or not (names_rows or plain or not texts):
        return None
    numbers = [rough_number(cell) for cell in row.cells[start:]]
    rising = all(a is not None and b is not None and a < b for a, b in pairwise(numbers))
    named_above = header > 0 and all(map(is_word, rows[header - 1].cells[start:] or [""]))
    if named_above and len(rows[header - 1].cells) == len(row.cells):
        return None
    return start if rising and len(numbers) >= MIN_POINTS and _readings(below, start) else None


def _precedes_times(rows: list[Row], header: int, start: int) -> bool:
    """Whether it numbers the cycles above a plate's name and barcode, and then their times."""
    labels = [
        heading_of(text_of(row.at(start - 1))) for row in rows[header : header + LOOK_AHEAD + 1]
    ]
    return labels[:2] == [Heading.CYCLE, Heading.PLATE] and Heading.TIME in labels


def _readings(row: Row, start: int) -> bool:
    cells = row.cells[start:]
    return any(map(is_number, cells)) or any(is_marker(text_of(cell)) for cell in cells)


def last_series(rows: list[Row], header: int, start: int) -> int:
    """The row after the table."""
    end = header + 1
    axes = {text_of(rows[header].at(start - 1))}
    begun = False
    for position in range(header + 1, len(rows)):
        row = rows[position]
        labels = [text for text in map(text_of, row.cells[:start]) if text]
        is_well = any(map(well_position, labels))
        if position > end + LOOK_AHEAD:
            break
        if labels and not is_well and heading_of(labels[-1]) in TIME_AXES:
            if begun or labels[-1] in axes:
                break
            axes.add(labels[-1])
        elif not is_well and begun and _heads(rows, position):
            break
        elif not is_well and not _is_celsius(row.at(start)):
            # Settings below the table also have a name and a number.
            apart = row.gap or position > end
            if not _readings(row, start) or (
                apart and 2 * len(row.texts()) < len(rows[header].cells)
            ):
                continue
            begun = begun or (bool(labels) and heading_of(labels[-1]) is not Heading.AMBIENT)
        else:
            begun = begun or is_well
        end = position + 1
    return end


def _heads(rows: list[Row], position: int) -> bool:
    row = rows[position]
    label = text_of(row.at(0))
    if is_time(row.cells[-1]) and len(row.cells) > MIN_POINTS:
        return True
    if not label.isalnum() and grids.lettered_grids(rows, position)[0]:
        return True
    return (not label or heading_of(label) in _ROW_LABELS) and (
        first_column(rows, position, None, plain=False) is not None
    )


def _is_celsius(cell: Cell) -> bool:
    return _CELSIUS.fullmatch(text_of(cell)) is not None


def table_across(sheet: Sheet, header: int, end: int, start: int, floor: int) -> Table:
    rows = sheet.rows[header:end]
    headings = rows[0]
    above = sheet.rows[header - 1] if header > floor else None
    # A row of words over the times says which signal each point is of, and names the labels.
    signals = (
        above is not None and len(above.cells) == len(rows[0].cells) and is_word(above.at(start))
    )
    if above is not None and signals:
        headings = above
    keys = [text_of(headings.at(at)) for at in range(start)]
    keys = [
        key if key and heading_of(key) is not Heading.TIME else unlabelled(at)
        for at, key in enumerate(keys)
    ]
    width = max(len(row.cells) for row in rows) - start
    points = padded([row.cells[start:] for row in rows], width)
    columns = []
    for row, cells in zip(rows, points, strict=True):
        labels = [text_of(row.at(at)) for at in range(start)]
        if not any(labels) and well_position(text_of(row.cells[-1])):
            labels, cells[len(row.cells) - start - 1] = [text_of(row.cells[-1])], ""
        name, facts = (_axis_name(labels), {}) if row is rows[0] else _series_name(labels, keys)
        if _is_celsius(row.at(start)):
            name = "Temperature"
        columns.append(Column(name, cells, _place(sheet, row.line, start), facts))
    if signals and len({text_of(cell) for cell in headings.cells[start:]}) <= width // 2:
        (cells,) = padded([headings.cells[start:]], width)
        columns.append(Column("Channel", cells, _place(sheet, headings.line, start)))
    return Table(sheet, columns, titles_above(sheet.rows, header - signals, floor))


def _place(sheet: Sheet, line: int, first_column: int) -> Callable[[int], str]:
    return lambda point: sheet.place(line, first_column + point)


def _axis_name(labels: list[str]) -> str:
    name = next(filter(None, reversed(labels)), "")
    return "x" if not name or heading_of(name) in _ROW_LABELS else name


def _series_name(labels: list[str], keys: list[str]) -> tuple[str, dict[str, str]]:
    """Its well if it has one, or else all its labels; and the labels as facts."""
    if len(labels) == 1:
        return labels[0], {}
    facts = {key: label for key, label in zip(keys, labels, strict=False) if label}
    wells = [label for label in labels if well_position(label)]
    if len(keys) > 1 and heading_of(keys[0]) is Heading.ROW and well_position("".join(labels[:2])):
        wells = ["".join(labels[:2])]
    name = wells[0] if wells else "/".join(filter(None, labels))
    return name, {key: label for key, label in facts.items() if label != name or not wells}
