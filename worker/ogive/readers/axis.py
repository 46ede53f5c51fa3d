"""The values of x, in hours where their unit is known."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogive.experiment.experiment import UNDATED, AxisKind
from ogive.numerics.arrays import Floats, Integers
from ogive.readers import times
from ogive.readers.cells import concentrations_of, spells_doses, stated_unit
from ogive.readers.columns import Column, factorized
from ogive.readers.messages import FileError, named, quoted
from ogive.readers.names import (
    READ,
    TIME_AXES,
    Heading,
    names_a_logarithm,
    names_a_temperature,
    unit_in,
    words_of,
)
from ogive.readers.sheets import Cell, text_of
from ogive.readers.tables import Table
from ogive.readers.times import DAY, HOUR, SECONDS_IN, UNIT_CHOICES
from ogive.schemas.files import FileOptions

# As in "Age (days)". A lone m, d or s could as well be metres, a diameter or siemens.
_ENDS_IN_UNIT = re.compile(
    r"^[^/]*[(\[_ ](?:h|hrs?|hours?|min|minutes|sec|seconds|days?)[)\]]?$", re.IGNORECASE
)
EARLIEST_HOUR = 6  # a first read before this may as well be so long after the start

_HOURS_FIRST = re.compile(r"h:mm(?!:s)", re.IGNORECASE)
_MINUTES_FIRST = re.compile(r"m:ss", re.IGNORECASE)


class Quantity(NamedTuple):
    """What x is."""

    kind: AxisKind | None = None
    unit: str | None = None


@dataclass
class Axis:
    column: Column
    values: Floats
    """NaN where a row has no x."""
    unit: str | None
    is_clock: bool = False
    """Its cells may have lost their whole days."""
    start: dt.datetime | None = None
    """When x is 0, if the cells are dates or times of day."""

    @property
    def is_time(self) -> bool:
        return self.unit == "h" or self.column.heading in TIME_AXES

    @property
    def quantity(self) -> Quantity:
        heading, name = self.column.heading, self.column.name
        if self.unit in ("h", "month") or heading is Heading.TIME:
            return Quantity("time", self.unit)
        if heading is Heading.CYCLE:
            is_cycle = words_of(name)[0].startswith(("cycle", "zyklus"))
            return Quantity("cycle", "cycle") if is_cycle else Quantity("read", "read")
        if heading is Heading.CONCENTRATION:
            return Quantity(
                None if names_a_logarithm(name) else "dose", stated_unit(name) or self.unit
            )
        if names_a_temperature(name):
            scale = words_of(name)[-1]
            return Quantity("temperature", {"k": "K", "f": "°F"}.get(scale, "°C"))
        return Quantity(None, self.unit)

    @cached_property
    def steps(self) -> Integers:
        """A code for each row's x, as the file gives it."""
        return np.unique(self.values).searchsorted(self.values)


def rises(x: Floats) -> bool:
    return not np.count_nonzero(x[1:] <= x[:-1])


def restarts(x: Floats) -> Integers:
    """Where x goes back to its beginning, if it does nothing else but rise."""
    starts = np.flatnonzero(x[1:] < x[:-1]) + 1
    is_whole = np.diff([0, *starts, len(x)]).min() > 1 and (x[starts] < x[1]).all()
    return starts if is_whole else starts[:0]


def seconds_in(x_unit: str | None) -> float | None:
    return SECONDS_IN.get((x_unit or "").strip().lower())


def no_unit_of_time(x_unit: str) -> FileError:
    message = f"{quoted(x_unit)} is not a unit of time; use one of {named(UNIT_CHOICES)}"
    return FileError("x_unit", message, UNIT_CHOICES)


def read_axis(table: Table, column: Column, options: FileOptions) -> Axis:
    """`x_unit` is used only where the file states none."""
    if spells_doses(column):
        doses, unit = concentrations_of(table, column)
        return Axis(column, np.array(doses, dtype=float), unit)
    x_unit = options.x_unit
    if column.name == READ or (column.heading is Heading.CYCLE and options.interval):
        x_unit = None  # it is that of the interval
    given = seconds_in(x_unit)
    is_time = column.heading in (Heading.TIME, Heading.X) or _ENDS_IN_UNIT.search(column.name)
    stated = (unit_in(column.name) if is_time else None) or SECONDS_IN.get(column.unit or "")
    numbers = table.numbers.read(column)
    spelt = np.flatnonzero(np.isnan(numbers)).tolist()
    if any(times.is_time(column.cells[at]) for at in spelt):
        return _spelt_axis(table, column, numbers, stated or given)
    if stated and given and stated != given:
        message = f"x_unit was not used, since {quoted(column.name)} states its own unit."
        table.warn("x_unit_ignored", message)
    if seconds := stated or given:
        return Axis(column, numbers if seconds == HOUR else _hours(numbers, seconds), "h")
    if column.heading is Heading.TIME:
        if x_unit is not None:
            raise no_unit_of_time(x_unit)
        message = (
            f"{quoted(column.name)} states no unit, so x is as in the file; "
            "set x_unit to get hours."
        )
        table.warn("unknown_x_unit", message)
    axis = Axis(column, numbers, x_unit)
    if axis.quantity.kind == "read":
        axis.unit = x_unit or "read"
    return axis


@np.errstate(over="ignore")
def _hours(numbers: Floats, seconds_in_unit: float) -> Floats:
    hours = numbers * seconds_in_unit / HOUR
    return np.where(np.isfinite(hours), hours, np.nan)


def _spelt_axis(table: Table, column: Column, numbers: Floats, unit: float | None) -> Axis:
    cells, codes = factorized(column.cells)
    fields = set(map(times.clock_fields, cells))
    short_clock = _short_clock(column, cells, unit) if 2 in fields else HOUR
    seconds = [times.seconds_of(cell, short_clock) for cell in cells]
    if any(value is None and times.is_time(c) for c, value in zip(cells, seconds, strict=True)):
        return _dated_axis(table, column)
    in_cells = any(not isinstance(cell, str) and times.is_time(cell) for cell in cells)
    # A time cell that has lost its format shows its number of days.
    scale = DAY if in_cells else None if fields - {0} else unit
    if scale is None and (bare := np.flatnonzero(np.nan_to_num(numbers)).tolist()):
        raise FileError(
            "file",
            f"{quoted(column.text(bare[0]))} in {column.place(bare[0])} has no unit, unlike the "
            "times around it; write every time in the same way",
        )
    spelt = _hours(np.array(seconds, dtype=float), 1)[codes]
    hours = np.where(np.isnan(numbers), spelt, _hours(numbers, scale or 0))
    is_clock = in_cells or 3 in fields or 2 in fields
    # A stopwatch shows little at the first read, and no whole days are lost to a time of day.
    shown = hours[~np.isnan(hours)]
    is_daytime = is_clock and shown.size and shown[0] >= EARLIEST_HOUR and shown.max() < DAY / HOUR
    return Axis(column, hours, "h", is_clock, UNDATED if is_daytime else None)


def _short_clock(column: Column, distinct: list[Cell], unit: float | None) -> float:
    """The seconds in the first field of a time such as 0:20."""
    cells = list(filter(times.clock_fields, distinct))
    readings = {clock: [times.seconds_of(c, clock) or 0 for c in cells] for clock in (60.0, HOUR)}
    # Among full times, only one way of reading the short ones may keep them all in order.
    ordered = [clock for clock, seconds in readings.items() if seconds == sorted(seconds)]
    if len(ordered) == 1 or readings[60.0] == readings[HOUR]:
        return (ordered or [HOUR])[0]
    if _HOURS_FIRST.search(column.name):
        return HOUR
    if _MINUTES_FIRST.search(column.name):
        return 60.0
    if unit in (HOUR, 60.0, 1.0):
        return max(unit or 0, 60.0)
    at = max(at for at, cell in enumerate(column.cells) if times.clock_fields(cell) == 2)
    raise FileError(
        "x_unit",
        f"{quoted(column.text(at))} in {column.place(at)} may be hours and minutes or "
        'minutes and seconds; set x_unit to "h" or "min", the unit before the colon',
        ["h", "min"],
    )


def _dated_axis(table: Table, column: Column) -> Axis:
    """Hours since the earliest date, or months if that makes the steps even."""
    cells = [cell for cell in dict.fromkeys(column.cells) if times.is_time(cell)]
    orders = [[times.date_of(cell, day_first) for cell in cells] for day_first in (True, False)]
    valid = [[date for date in dates if date] for dates in orders if None not in dates]
    if len(unbroken := list(filter(_is_one_run, valid))) == 1:
        valid = unbroken
    if not valid or (valid[0] != valid[-1] and not _on_one_day(valid)):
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
    table.warn("dates_as_x", message)
    values = np.array([elapsed.get(cell, np.nan) for cell in column.cells])
    if monthly:
        return Axis(column, values, "month")
    if valid[0] != valid[-1]:  # the time of day is sure, and the date is not
        start = dt.datetime.combine(UNDATED, start.time())
    elif zone := times.zone_of(cells[dates.index(max(dates))]):
        start = start.replace(tzinfo=dt.UTC).astimezone(zone)
    return Axis(column, values, "h", start=start)


def _is_one_run(dates: list[dt.datetime]) -> bool:
    """Several reads a day, with no day left out. Read the wrong way, midnight would be a month."""
    days = sorted({date.toordinal() for date in dates})
    return len(days) < len(dates) and days[-1] - days[0] == len(days) - 1


def _on_one_day(orders: list[list[dt.datetime]]) -> bool:
    return all(len({date.date() for date in dates}) == 1 for dates in orders)
