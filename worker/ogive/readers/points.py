"""Which rows of a table are points, and how they fall into runs of time."""

from itertools import pairwise

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.readers.axis import Axis, restarts, rises
from ogive.readers.columns import Column
from ogive.readers.messages import counted, quoted
from ogive.readers.tables import Table
from ogive.readers.times import is_word
from ogive.schemas.results import name_some

HOURS_IN_DAY = 24.0
MAX_STEP_OVER_MIDNIGHT = 2  # times the longest step before it

Readings = dict[Column, Floats]


def usable_points(table: Table, axis: Axis | None, readings: Readings) -> Integers:
    """All rows but those without an x, and those that a stopped run left without readings."""
    if axis is None:
        return np.arange(table.length)
    timed = ~np.isnan(axis.values)
    used = with_readings(readings, timed)
    if axis.is_time and axis.values[timed].any():
        for point in np.flatnonzero(used)[::-1]:
            if axis.values[point] != 0 or not _is_zeros(readings, point):
                break
            used[point] = False
    padding = np.flatnonzero(timed & ~used).tolist()
    untimed = np.flatnonzero(~timed).tolist()
    if untimed:
        gaps = np.isnan([values[~timed] for values in readings.values()])
        untimed = np.compress(~gaps.all(axis=0), untimed).tolist()
    if untimed:
        cells = [(axis.column.text(at), axis.column.place(at)) for at in untimed]
        places = name_some(
            [f"{quoted(text)} in {place}" if text else place for text, place in cells]
        )
        message = f"Readings without an x were left out: {places}."
        table.warn("rows_without_x", message)
    if padding:
        message = (
            f"{counted(len(padding), 'read')} without readings, from "
            f"{axis.column.place(padding[0])}, {'was' if len(padding) == 1 else 'were'} left out."
        )
        table.warn("empty_reads", message)
    return np.flatnonzero(used)


def with_readings(readings: Readings, among: Flags) -> Flags:
    """Those points that have a reading, or a marker such as OVRFLW to show that one was tried."""
    bare = np.flatnonzero(among)
    for column, values in readings.items():
        if not bare.size:
            break
        bare = column.empty_among(bare[np.isnan(values[bare])])
    found = among.copy()
    found[bare] = False
    return found


def _is_zeros(readings: Readings, point: int) -> bool:
    """Some readers pad with zeros. A table of one series may just be in another order."""
    return len(readings) > 1 and not any(abs(values[point]) > 0 for values in readings.values())


def restore_days(table: Table, axis: Axis | None, runs: list[Integers]) -> None:
    """Adds the days that a clock format such as hh:mm:ss hides."""
    if axis and (changed := [at for run in runs if (at := _add_days(axis, run)) is not None]):
        table.warn(
            "clock_passes_midnight",
            f"The time passes 24 h and starts again in {axis.column.place(changed[0])}; a day was "
            "added each time it does.",
        )


def _add_days(axis: Axis, points: Integers) -> int | None:
    """Returns the first point changed."""
    if not axis.is_clock or rises(x := axis.values[points]) or x.max() >= HOURS_IN_DAY:
        return None
    first = None
    days = 0
    longest = 0.0
    for point, (before, now) in zip(points[1:].tolist(), pairwise(x.tolist()), strict=True):
        if now < before:
            if now + HOURS_IN_DAY - before > MAX_STEP_OVER_MIDNIGHT * longest:
                return first
            days += 1
            first = point if first is None else first
        longest = max(longest, now - before)
        axis.values[point] = now + days * HOURS_IN_DAY
    return first


def runs_of(table: Table, axis: Axis | None, points: Integers, of_wells: bool) -> list[Integers]:
    """Where time starts again after an empty row, or in wells, another channel begins."""
    if axis is None or not axis.is_time or rises(x := axis.values[points]):
        return [points]
    if of_wells and (starts := restarts(x)).size:
        return np.split(points, starts)
    back = np.flatnonzero(x[1:] < x[:-1]) + 1
    return np.split(points, [at for at in back if _follows_a_break(table, points[at])])


def _follows_a_break(table: Table, point: int) -> bool:
    """An empty row, or a line of text."""
    if point >= len(table.rows):
        return False
    before = table.rows[point - 1].cells
    return bool(table.rows[point].gap) or (len(before) == 1 and is_word(before[0]))
