"""Which rows of a table are points, and what is amiss with them."""

from collections import Counter
from itertools import pairwise

from ogive.readers.axis import Axis
from ogive.readers.messages import counted, listed, quoted
from ogive.readers.sheets import text_of
from ogive.readers.tables import Column, Table
from ogive.schemas.results import Notice

HOURS_IN_DAY = 24.0
MAX_STEP_OVER_MIDNIGHT = 2  # times the longest step before it

Readings = dict[Column, list[float | None]]


def usable_points(table: Table, axis: Axis | None, readings: Readings) -> list[int]:
    """All rows but those without an x, and those that a stopped run left without readings."""
    if axis is None:
        return list(range(table.length))
    points, untimed, padding = [], [], []
    for point, x in enumerate(axis.values):
        if x is None:
            if any(values[point] is not None for values in readings.values()):
                untimed.append(point)
        elif any(text_of(column.cells[point]) for column in readings):
            points.append(point)
        else:
            padding.append(point)
    if axis.is_time and any(axis.values):
        while points and axis.values[points[-1]] == 0 and _ends_in_zeros(points, readings):
            padding.append(points.pop())
    if untimed:
        cells = [(text_of(axis.column.cells[at]), axis.column.place(at)) for at in untimed]
        places = listed([f"{quoted(text)} in {place}" if text else place for text, place in cells])
        message = f"Readings without an x were left out: {places}."
        table.notices.append(Notice(code="rows_without_x", message=message))
    if padding:
        message = (
            f"{counted(len(padding), 'read')} without readings, from "
            f"{axis.column.place(min(padding))}, {'was' if len(padding) == 1 else 'were'} left out."
        )
        table.notices.append(Notice(code="empty_reads", message=message))
    return points


def _ends_in_zeros(points: list[int], readings: Readings) -> bool:
    """Some readers pad with zeros. A table of one series may just be in another order."""
    return len(readings) > 1 and not any(values[points[-1]] for values in readings.values())


def restore_days(axis: Axis, points: list[int]) -> int | None:
    """Adds the days that a clock format such as hh:mm:ss hides. Returns the first point changed."""
    x = [axis.values[point] or 0.0 for point in points]
    if not axis.is_clock or max(x) >= HOURS_IN_DAY:
        return None
    first = None
    days = 0
    longest = 0.0
    for point, (before, now) in zip(points[1:], pairwise(x), strict=True):
        if now < before:
            if now + HOURS_IN_DAY - before > MAX_STEP_OVER_MIDNIGHT * longest:
                return first
            days += 1
            first = point if first is None else first
        longest = max(longest, now - before)
        axis.values[point] = now + days * HOURS_IN_DAY
    return first


def runs_of(table: Table, axis: Axis | None, points: list[int]) -> list[list[int]]:
    """Where time starts again after an empty row, another channel begins."""
    if axis is None or not axis.is_time:
        return [points]
    breaks = set(table.breaks)
    runs = [points[:1]]
    for before, point in pairwise(points):
        if (axis.values[point] or 0) < (axis.values[before] or 0) and point in breaks:
            runs.append([])
        runs[-1].append(point)
    return runs


def first_repeat(axis: Axis, points: list[int]) -> int | None:
    """The first point whose x came earlier too."""
    seen = set()
    for point in points:
        if axis.values[point] in seen:
            return point
        seen.add(axis.values[point])
    return None


class Missing:
    """Counts the cells of a channel that hold no reading."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.firsts: dict[str, str] = {}
        self.series: dict[str, None] = {}

    def add(self, name: str, column: Column, points: list[int], y: list[float | None]) -> None:
        for point, value in zip(points, y, strict=False):
            if value is None:
                text = text_of(column.cells[point])
                if text not in self.firsts:
                    self.firsts[text] = column.place(point)
                self.counts[text] += 1
                self.series[name] = None

    def notices(self) -> list[Notice]:
        if not self.counts:
            return []
        kinds = [
            f"{count:,} {quoted(text) if text else 'empty'} (first in {self.firsts[text]})"
            for text, count in self.counts.most_common()
        ]
        message = (
            f"Cells without a number became missing readings in {listed(list(self.series))}: "
            f"{listed(kinds)}."
        )
        return [Notice(code="missing_readings", message=message)]
