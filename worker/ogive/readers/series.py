"""A table's columns as series."""

from collections.abc import Iterable
from itertools import pairwise, repeat

import numpy as np

from ogive.experiment.positions import are_of_a_plate, well_position
from ogive.numerics.arrays import Integers
from ogive.readers import facts, long
from ogive.readers.axis import Axis, read_axis
from ogive.readers.cells import labels_of
from ogive.readers.checks import (
    check_decimal_mark,
    check_order,
    check_orientation,
    check_sizes,
    warn_of_empty,
    warn_of_ignored,
)
from ogive.readers.choice import choose_axis, counts_rows, is_ordered, is_time_course, mark_counters
from ogive.readers.columns import PROBED, Column, are_wells, first_with
from ogive.readers.curves import read_curves
from ogive.readers.groups import grouped
from ogive.readers.messages import FileError, named, quoted, too_large
from ogive.readers.names import AXES, TIME_AXES, Heading, heading_of, is_summary
from ogive.readers.numbers import is_marker
from ogive.readers.parts import Part, part_of
from ogive.readers.points import Readings, restore_days, runs_of, usable_points, with_readings
from ogive.readers.tables import Table
from ogive.schemas import limits
from ogive.schemas.files import FileOptions
from ogive.schemas.requests import XMode

_NOT_READINGS = (*TIME_AXES, Heading.AMBIENT)


def read_table(table: Table, options: FileOptions, x: XMode) -> list[Part]:
    if table.y is not None:
        return read_curves(table, options)
    mark_counters(table)
    has_x = x != "absent" or table.x is not None or is_time_course(table)
    column = choose_axis(table, options, required=x == "required") if has_x else None
    # Tables that stand side by side each begin with their own x.
    starts = [at for at, other in enumerate(table.columns) if column and other.name == column.name]
    if len(starts) < 2 or column is None or not column.name:
        return _Reader(table, column, options, x).parts()
    if starts[-1] == len(table.columns) - 1:  # or else end with it
        edges = [0, *(start + 1 for start in starts)]
    else:
        edges = [0, *starts[1:], len(table.columns)]
    sides = [
        Table(table.sheet, table.columns[first:end], table.titles, table.rows)
        for first, end in pairwise(edges)
    ]
    if first_with(labels := table.columns[: starts[0]], Heading.WELL):  # which serve every side
        for side in sides:
            side.columns = list(dict.fromkeys([*labels, *side.columns]))
            side.titles = [side.columns[-1].name]
    sides[0].notices += table.notices
    return [
        part
        for side, start in zip(sides, starts, strict=True)
        for part in _Reader(side, table.columns[start], options, x).parts()
    ]


class _Reader:
    def __init__(self, table: Table, x: Column | None, options: FileOptions, mode: XMode) -> None:
        self.table = table
        self.options = options
        self.mode = mode
        self.axis: Axis | None = read_axis(table, x, options) if x else None
        sd = table.column(options.sd_column, "sd_column") if options.sd_column else None
        self.sigma = table.numbers.read(sd) if sd else None
        self.others = [column for column in table.columns if column not in (x, sd)]
        self.values: Readings = {}
        self.worded: set[Column] = set()
        self.empty: set[Column] = set()
        self.gapped: set[Column] = set()
        for column in self.others:
            self._sort(column)

    def _sort(self, column: Column) -> None:
        """Into columns of readings, of words and of nothing."""
        values = self.table.numbers.read(column)
        if not column.is_plain and (gaps := np.isnan(values).nonzero()[0]).size:
            self.gapped.add(column)
            texts, codes = column.part(gaps).factor()
            numbers = len(values) - len(gaps)
            if not any(texts) and not numbers:
                self.empty.add(column)
                return
            words = np.array([bool(text) and not is_marker(text) for text in texts])[codes].sum()
            if words > numbers and not (numbers and well_position(column.name)):
                self.worded.add(column)
                return
        self.values[column] = values

    def parts(self) -> list[Part]:
        table, axis, options = self.table, self.axis, self.options
        given = [table.column(name, "id_columns") for name in options.id_columns or ()]
        y = table.column(options.y_column, "y_column") if options.y_column else None
        labels = list(given)
        if axis:
            free = [c for c in self.others if c is not y and c not in given and c not in self.empty]
            labels += long.find_labels(free, self.values, axis, self._timed(axis))
        readings = self._readings(y, labels)
        if self.sigma is not None and readings[1:]:
            names = [column.name for column in readings]
            message = (
                f"sd_column is for one column of readings; set y_column to one of {named(names)}"
            )
            raise FileError("y_column", message, names)
        points = usable_points(table, axis, {column: self.values[column] for column in readings})
        if not points.size:
            return []
        keys = given or (long.identifying(labels, axis, points) if axis and labels else [])
        if keys and not are_wells(readings):
            parts, used = self._long(readings, labels, keys, points)
        else:
            parts, used = self._wide(readings, labels, keys, points), labels
        self._report_unused({*readings, *used, *self.empty}, y)
        check_decimal_mark(table)
        return parts

    def _timed(self, axis: Axis) -> Integers:
        """The points that have an x and, if any does, a reading."""
        timed = ~np.isnan(axis.values)
        if not timed.any():
            message = f"{quoted(axis.column.name)} holds neither numbers nor times; choose another"
            raise FileError("x_column", message, [column.name for column in self.values])
        used = with_readings(self.values, timed)
        return np.flatnonzero(used if used.any() else timed)

    def _readings(self, y: Column | None, labels: list[Column]) -> list[Column]:
        taken = set(labels)
        numeric = [column for column in self.values if column not in taken]
        if y is not None:
            if y not in numeric:
                names = [column.name for column in numeric]
                message = f"{quoted(y.name)} holds no readings; choose from {named(names)}"
                raise FileError("y_column", message, names)
            return [y]
        readings = [column for column in numeric if column.name and not counts_rows(column)]
        plate = are_wells(readings)
        readings = [c for c in readings if not self._is_aside(c, plate)] or readings
        if not (readings := readings or numeric):
            words = [
                f"; {quoted(text)} in {column.place(point)} is not a number"
                for column in reversed(self.others)
                if column in self.worded
                for point, text in enumerate(column.texts())
                if text
            ]
            message = f"the table has no column of readings{''.join(words[:1])}; add or correct one"
            raise FileError("file", message)
        return readings

    def _is_aside(self, column: Column, plate: bool) -> bool:
        if column.heading is Heading.BLANK:  # Bioscreen fills this with zeros if no blank was set
            return not np.nan_to_num(self.values[column]).any()
        if self.mode == "absent" and self.axis is None:
            return self._is_no_sample(column)
        return column.heading in _NOT_READINGS or (plate and is_summary(column.name))

    def _is_no_sample(self, column: Column) -> bool:
        """A time never is. An x or a concentration that is in no order has been measured."""
        if self.options.x_column is not None:
            return column is self.table.column(self.options.x_column, "x_column")
        if column.heading in TIME_AXES:
            return True
        return column.heading in AXES and is_ordered(self.table, column, strictly=False)

    def _report_unused(self, used: set[Column], y: Column | None) -> None:
        columns = self.table.columns if self.mode == "absent" else self.others
        unused = [column for column in columns if column not in used]
        if unused and y is None:
            names = [
                quoted(column.name) if column.name else f"the one at {column.place(0)}"
                for column in unused
            ]
            warn_of_ignored(self.table, names)
        warn_of_empty(self.table, [c.name for c in self.others if c in self.empty and c.name])

    def _wide(
        self, readings: list[Column], labels: list[Column], keys: list[Column], points: Integers
    ) -> list[Part]:
        """Each column is a series, and labels beside the wells name channels."""
        keys = keys or [c for c in labels if c.heading is Heading.CHANNEL or c in self.worded]
        plate = long.plate_among([column for column in keys if len(column.factor().levels) > 1])
        keys = [column for column in keys if column is not plate]
        titles = iter(self.table.titles)
        parts = []
        check_orientation(self.table, self.axis, readings)
        facts.label_by_custom(readings)
        channels = facts.by_channel(readings)
        of_wells = are_of_a_plate([column.name for column in readings[:PROBED]])
        settled_by = "x_column" if of_wells and self.options.x_column is None else None
        for key, share in grouped(keys, points).items():
            for group in grouped([plate] if plate else [], share).values():
                restore_days(self.table, self.axis, [group])
                for run in runs_of(self.table, self.axis, group, of_wells):
                    check_order(self.table, self.axis, [run], settled_by)
                    title = "/".join(key) or next(titles, None)
                    for (signal, _), columns in channels.items():
                        series = zip(facts.names_of(columns), columns, repeat(run))
                        parts.append(part := self._part(signal or title, series))
                        _place(part, columns, labels_of(plate.part(run[:1]))[0] if plate else None)
                        facts.describe_part(part)
        return parts

    def _long(
        self, readings: list[Column], labels: list[Column], keys: list[Column], points: Integers
    ) -> tuple[list[Part], list[Column]]:
        """Each combination of labels is a series, and each column of readings a channel."""
        signals = [
            column for column in labels if column.heading is Heading.CHANNEL and column in keys
        ]
        if self.options.id_columns or signals == keys:
            signals = []
        keys = [column for column in keys if column not in signals]
        parts, used = [], list(signals)
        for signal, share in grouped(signals, points).items():
            groups = grouped(keys, share)
            if len(groups) * len(readings) > limits.MAX_SERIES:
                raise too_large("the file", limits.MAX_SERIES, "series")
            runs = list(groups.values())
            restore_days(self.table, self.axis, runs)
            of_wells = first_with(keys, Heading.WELL, Heading.ROW) and not self.options.id_columns
            check_order(self.table, self.axis, runs, "id_columns" if of_wells else None)
            plate = long.plate_among(keys)
            names = [long.name_of(keys, key, plate) for key in groups]
            sizes = {"/".join(key): len(run) for key, run in groups.items()}
            check_sizes(self.table, self.axis, sizes)
            description, steady = long.describe_runs(self.table, labels, runs)
            used += steady
            for column in readings:
                title = "/".join([*signal, column.name] if len(readings) > 1 else signal)
                series = (
                    (name or column.name or "y", column, run)
                    for (name, _), run in zip(names, runs, strict=True)
                )
                parts.append(
                    part := self._part(title or next(iter(self.table.titles), None), series)
                )
                part.description = description
                for row, (trace, (_, has_plate)) in enumerate(zip(part.traces, names, strict=True)):
                    trace.metadata, trace.name_has_plate = {}, has_plate
                    trace.describe(description, row)
        return parts, used

    def _part(self, title: str | None, series: Iterable[tuple[str, Column, Integers]]) -> Part:
        if self.mode == "absent":
            series = ((name, column, _filled(column, points)) for name, column, points in series)
        return part_of(self.table, self.axis, title, series, self.values, self.gapped, self.sigma)


def _filled(column: Column, points: Integers) -> Integers:
    """Up to its last cell, since samples differ in size."""
    end = len(points)
    while end and not column.text(points[end - 1]):
        end -= 1
    return points if end == len(points) else points[:end]


def _place(part: Part, readings: list[Column], plate: str | None) -> None:
    """Give the series of a wide table their plate: that of their rows, or one of their labels."""
    labels = (label for label in readings[0].facts if heading_of(label) is Heading.PLATE)
    label = next((label for label in labels if "plate" in label.casefold()), None)
    if plate or label:
        for trace in part.traces:
            own = plate or trace.metadata.get(label or "")
            trace.update(plate=own and own[: limits.MAX_ID_LENGTH])
