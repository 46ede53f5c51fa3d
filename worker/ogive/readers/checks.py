"""Warnings about series that were read, but may not be what the file's author meant."""

from collections import Counter
from statistics import median_high

import numpy as np

from ogive.experiment.positions import well_position
from ogive.numerics.arrays import Integers
from ogive.readers.axis import Axis, restarts, rises
from ogive.readers.columns import Column
from ogive.readers.messages import FileError, named, quoted
from ogive.readers.numbers import rough_number
from ogive.readers.tables import Table
from ogive.schemas.results import Notice, name_some

MAX_REPEATS = 0.25  # of a well's times; fewer may have been rounded to the same


def check_order(
    table: Table, axis: Axis | None, runs: list[Integers], settled_by: str | None = None
) -> None:
    """A well has one reading at a time. Where the series are wells, and so `settled_by` names a
    form field, an x that starts again or often repeats is refused. Anything less is a warning.
    """
    if axis is None or not axis.is_time:
        return
    unordered = [run for run in runs if not rises(axis.values[run])]
    for run in unordered if settled_by else ():
        x = axis.values[run]
        repeats = len(x) - len(np.unique(x))
        starts = np.flatnonzero(x[1:] < x[:-1]) + 1 if repeats else restarts(x)
        if starts.size or repeats > max(1, MAX_REPEATS * len(x)):
            at = starts[0] if starts.size else np.flatnonzero(np.diff(x) <= 0)[0] + 1
            names = [column.name for column in table.columns if column.name]
            choices = [name for name in names if not well_position(name)]
            raise FileError(
                str(settled_by),
                f"x {'starts again' if starts.size else 'repeats'} within one well in "
                f"{axis.column.place(int(run[at]))}, so its readings are not one curve; label each "
                f"plate, channel or stage in a column, or set {settled_by} from {named(choices)} "
                "to read them as they are",
                choices,
            )
    for run in unordered:
        seen, before = set(), -np.inf
        for point, now in zip(run.tolist(), axis.values[run].tolist(), strict=True):
            if now in seen:
                table.warn(
                    "repeated_x",
                    f"The x in {axis.column.place(point)} comes twice in one series, and both "
                    "readings were kept; set id_columns if they belong to different series.",
                )
                return
            if (axis.is_clock or settled_by) and now < before:
                table.warn(
                    "time_goes_back",
                    f"The time in {axis.column.place(point)} is earlier than the one before; check "
                    "that its format hides no hours or days.",
                )
                return
            seen.add(before := now)


def check_decimal_mark(table: Table) -> None:
    if table.numbers.doubt:
        message = f"{table.numbers.doubt}, though nothing in the table shows its decimal mark."
        table.warn("assumed_decimal_mark", message)


def check_sizes(table: Table, axis: Axis | None, sizes: dict[str, int]) -> None:
    """A misspelt label makes a series of its own."""
    usual = median_high(sizes.values())
    if axis and (short := [name for name, size in sizes.items() if 2 * size < usual]):
        table.warn(
            "short_series",
            f"Most series have {usual} points, but {named(short)} under half as many; check the "
            "spelling of the labels.",
        )


def check_orientation(table: Table, axis: Axis | None, readings: list[Column]) -> None:
    """Under "Time, 0, 10, 20", a column of 1, 2, 3 may be the numbers of wells."""
    if axis is None or len(readings) < 2 or rough_number(readings[0].name) != 0:
        return
    if all(rough_number(cell) == at for at, cell in enumerate(axis.column.cells, start=1)):
        table.warn(
            "assumed_x",
            f"The numbers from {axis.column.place(0)} were taken as x, and those in the header as "
            'names; if the header holds x, write "Well" in its first cell.',
        )


def warn_of_ignored(table: Table, columns: list[str]) -> None:
    if columns:
        table.warn("ignored_columns", f"These were not read as series: {name_some(columns)}.")


def warn_of_empty(table: Table, series: list[str]) -> None:
    if series:
        table.warn("empty_series", f"These have no readings: {name_some(series)}.")


class Missing:
    """Counts the cells of a channel that hold no reading."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.firsts: dict[str, str] = {}
        self.series: dict[str, None] = {}

    def add(self, name: str, column: Column, gaps: Integers) -> None:
        for point in gaps.tolist():
            text = column.text(point)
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
            f"Cells without a number became missing readings in {name_some(list(self.series))}: "
            f"{name_some(kinds)}."
        )
        return [Notice(code="missing_readings", message=message)]
