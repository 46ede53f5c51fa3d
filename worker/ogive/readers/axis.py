"""Which column is x, and its values in hours where the unit is known."""

import datetime as dt
import math
import re
from dataclasses import dataclass
from itertools import pairwise

from ogive.readers import times
from ogive.readers.messages import FileError, named, quoted
from ogive.readers.names import AXES, Role, unit_in
from ogive.readers.numbers import rough_number
from ogive.readers.sheets import text_of
from ogive.readers.tables import Column, Table
from ogive.readers.times import DAY, HOUR, SECONDS_IN, UNIT_CHOICES
from ogive.schemas.files import FileOptions
from ogive.schemas.results import Notice

PROBED = 20  # cells of a column, by which it is judged
SAME_TIME = 0.01  # of the run: two columns of times may differ by their rounding

_HOURS_FIRST = re.compile(r"h:mm(?!:s)", re.IGNORECASE)
_MINUTES_FIRST = re.compile(r"m:ss", re.IGNORECASE)


@dataclass(slots=True)
class Axis:
    column: Column
    values: list[float | None]
    unit: str | None
    is_clock: bool = False
    """Its cells may have lost their whole days."""

    @property
    def is_time(self) -> bool:
        return self.unit == "h" or self.column.role in (Role.TIME, Role.CYCLE)


def _probe(column: Column) -> list[str]:
    step = len(column.cells) // PROBED + 1
    return [text for text in map(text_of, column.cells[::step]) if text]


def _spells_times(column: Column) -> bool:
    cells = [cell for cell in column.cells[:PROBED] if text_of(cell)]
    return 2 * sum(map(times.is_time, cells)) > len(cells)


def _holds_values(column: Column) -> bool:
    return any(map(times.is_value, column.cells))


def choose_axis(table: Table, options: FileOptions, required: bool) -> Column | None:
    if options.x_column is not None:
        return table.column(options.x_column, "x_column")
    taken = [table.column(name, "id_columns") for name in options.id_columns or ()]
    taken += [table.column(options.y_column, "y_column")] if options.y_column else []
    free = [column for column in table.columns if column not in taken]
    by_role = {
        role: [column for column in free if column.role is role and _holds_values(column)]
        for role in AXES
    }
    if len(table.columns) > 1:
        if by_role[Role.TIME]:
            return _choose_time(table, by_role[Role.TIME], by_role[Role.CYCLE], options)
        spelt = [column for column in free[:PROBED] if _spells_times(column)]
        for candidates in (spelt, *by_role.values()):
            if len({column.name for column in candidates}) > 1:
                raise _which(candidates, "several columns could be x")
            if candidates:
                return candidates[0]
    return _first_if_ordered(table, [c for c in free if _holds_values(c)], bool(taken), required)


def _which(candidates: list[Column], cause: str) -> FileError:
    names = [column.name for column in candidates if column.name]
    return FileError("x_column", f"{cause}; set x_column to one of {named(names)}", names)


def _choose_time(
    table: Table, candidates: list[Column], cycles: list[Column], options: FileOptions
) -> Column:
    first_of_name = list({column.name: column for column in reversed(candidates)}.values())[::-1]
    varying = [column for column in first_of_name if len(set(_probe(column))) > 1] or first_of_name
    known = [column for column in varying if unit_in(column.name) or _spells_times(column)]
    if not known and cycles and options.x_unit is None and _repeats(cycles[0]):
        # A thermal cycler lists each well's cycles, with a clock of no stated unit beside them.
        message = (
            f"{quoted(cycles[0].name)} was taken as x, since {quoted(varying[0].name)} has no "
            "unit; set x_column to choose another."
        )
        table.notices.append(Notice(code="assumed_x", message=message))
        return cycles[0]
    rivals = known or varying
    if len(rivals) > 1:
        scratch = Table(table.sheet, table.columns)
        axes = [read_axis(scratch, column, options.x_unit).values for column in rivals]
        if not all(_agree(axes[0], other) for other in axes[1:]):
            raise _which(rivals, "several columns hold times that differ")
    return rivals[0]


def _repeats(column: Column) -> bool:
    texts = [text for text in column.texts() if text]
    return 2 * len(set(texts)) <= len(texts)


def _agree(first: list[float | None], second: list[float | None]) -> bool:
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if a is not None and b is not None]
    span = max((abs(a) for a, _ in pairs), default=0)
    return all(abs(a - b) <= SAME_TIME * span for a, b in pairs)


def counts_rows(column: Column) -> bool:
    """Whether it is the row numbers that R and pandas write under no name."""
    if column.name and not column.name.lower().startswith("unnamed"):
        return False
    start = rough_number(column.cells[0])
    return start in (0, 1) and all(
        rough_number(cell) == at for at, cell in enumerate(column.cells, int(start or 0))
    )


def _first_if_ordered(
    table: Table, numeric: list[Column], y_is_given: bool, required: bool
) -> Column | None:
    if len(numeric) > 2 and counts_rows(numeric[0]) and _is_ordered(table, numeric[1], True):
        numeric = numeric[1:]
    if len(numeric) < 2 - y_is_given:
        if not required:
            return None
        raise FileError(
            "file", "the table has only one column of numbers; add a column of x, such as the time"
        )
    if not _is_ordered(table, numeric[0], strictly=not required):
        if not required:
            return None
        raise _which(numeric, "no column is named as a time, and the first is not in order")
    message = (
        f"The first column of numbers, {quoted(numeric[0].name)}, was taken as x; set x_column to "
        "choose another."
    )
    table.notices.append(Notice(code="assumed_x", message=message))
    return numeric[0]


def _is_ordered(table: Table, column: Column, strictly: bool) -> bool:
    values = [value for value in table.values(column) if value is not None]
    if strictly:
        return all(a < b for a, b in pairwise(values))
    return len(set(values)) > 1 and values in (sorted(values), sorted(values, reverse=True))


def read_axis(table: Table, column: Column, x_unit: str | None) -> Axis:
    """`x_unit` is used only where the file states none."""
    given = SECONDS_IN.get((x_unit or "").strip().lower())
    stated = unit_in(column.name) if column.role in (Role.TIME, Role.X, Role.OTHER) else None
    if column.role is Role.OTHER and not re.search(r"[(\[_ ][a-z]+[)\]]?$", column.name):
        stated = None
    if column.role is Role.OTHER and "/" in column.name:
        stated = None  # a rate, such as mg/h
    numbers = table.values(column)
    spelt = [at for at, number in enumerate(numbers) if number is None]
    if any(times.is_time(column.cells[at]) for at in spelt):
        return _spelt_axis(table, column, numbers, stated or given)
    if stated and given and stated != given:
        message = f"x_unit was not used, since {quoted(column.name)} states its own unit."
        table.notices.append(Notice(code="x_unit_ignored", message=message))
    if seconds := stated or given:
        scaled = [None if number is None else number * seconds / HOUR for number in numbers]
        return Axis(column, numbers if seconds == HOUR else scaled, "h")
    if column.role is Role.TIME:
        if x_unit is not None:
            message = f"{quoted(x_unit)} is not a unit of time; use one of {named(UNIT_CHOICES)}"
            raise FileError("x_unit", message, UNIT_CHOICES)
        message = f"{quoted(column.name)} states no unit, so x is as in the file; set x_unit to get hours."
        table.notices.append(Notice(code="unknown_x_unit", message=message))
    return Axis(column, numbers, x_unit)


def _spelt_axis(
    table: Table, column: Column, numbers: list[float | None], unit: float | None
) -> Axis:
    cells = dict.fromkeys(column.cells)  # a long table repeats its times
    fields = {times.clock_fields(cell) for cell in cells}
    short_clock = _short_clock(column, fields, unit) if 2 in fields else HOUR
    seconds = {cell: times.seconds_of(cell, short_clock) for cell in cells}
    if any(value is None and times.is_time(cell) for cell, value in seconds.items()):
        return _dated_axis(table, column)
    in_cells = any(not isinstance(cell, str) and times.is_time(cell) for cell in cells)
    values: list[float | None] = []
    for at, (cell, number) in enumerate(zip(column.cells, numbers, strict=True)):
        value = seconds[cell]
        if number is not None:
            # A time cell that has lost its format shows its number of days.
            scale = DAY if in_cells else None if fields - {0} else unit
            if number and scale is None:
                raise FileError(
                    "file",
                    f"{quoted(text_of(cell))} in {column.place(at)} has no unit, unlike the times "
                    "around it; write every time in the same way",
                )
            value = number * (scale or 0)
        values.append(value / HOUR if value is not None and math.isfinite(value) else None)
    return Axis(column, values, "h", is_clock=in_cells or 3 in fields or 2 in fields)


def _short_clock(column: Column, fields: set[int], unit: float | None) -> float:
    """The seconds in the first field of a time such as 0:20."""
    if 3 in fields:
        # Either the hours are left out until the first is over, or the seconds whenever they are 0.
        for clock in (60.0, HOUR):
            seconds = [times.seconds_of(cell, clock) for cell in dict.fromkeys(column.cells)]
            known = [value for value in seconds if value is not None]
            if known == sorted(known):
                return clock
        return 60.0
    if _HOURS_FIRST.search(column.name):
        return HOUR
    if _MINUTES_FIRST.search(column.name):
        return 60.0
    if unit in (HOUR, 60.0, 1.0):
        return max(unit or 0, 60.0)
    at = max(at for at, cell in enumerate(column.cells) if times.clock_fields(cell) == 2)
    raise FileError(
        "x_unit",
        f"{quoted(text_of(column.cells[at]))} in {column.place(at)} may be hours and minutes or "
        'minutes and seconds; set x_unit to "h" or "min", the unit before the colon',
        ["h", "min"],
    )


def _dated_axis(table: Table, column: Column) -> Axis:
    """Hours since the earliest date, or months if that makes the steps even."""
    cells = [cell for cell in dict.fromkeys(column.cells) if times.is_time(cell)]
    orders = [[times.date_of(cell, day_first) for cell in cells] for day_first in (True, False)]
    valid = [[date for date in dates if date] for dates in orders if None not in dates]
    if not valid or valid[0] != valid[-1] and not _on_one_day(valid):
        odd = [a is None or a != b for a, b in zip(*orders, strict=True)].index(True)
        cause = "may have its day or its month first" if valid else "is not a date like the others"
        raise FileError(
            "file",
            f"{quoted(text_of(cells[odd]))} in {column.place(column.cells.index(cells[odd]))} "
            f"{cause}; write dates as 2025-01-31 14:00",
        )
    dates = valid[0]
    start = min(dates)
    monthly = len({(date.day, date.time()) for date in dates}) == 1
    elapsed = {
        cell: 12.0 * (date.year - start.year) + date.month - start.month
        if monthly
        else (date - start).total_seconds() / HOUR
        for cell, date in zip(cells, dates, strict=True)
    }
    origin = text_of(cells[dates.index(start)])
    message = f"x is the {'months' if monthly else 'hours'} since {quoted(origin)}."
    table.notices.append(Notice(code="dates_as_x", message=message))
    return Axis(column, [elapsed.get(cell) for cell in column.cells], "month" if monthly else "h")


def _on_one_day(orders: list[list[dt.datetime]]) -> bool:
    return all(len({date.date() for date in dates}) == 1 for dates in orders)
