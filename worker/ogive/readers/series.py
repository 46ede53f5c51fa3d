"""A table's columns as series."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from ogive import limits
from ogive.readers import long
from ogive.readers.axis import Axis, choose_axis, counts_rows, read_axis
from ogive.readers.messages import FileError, listed, named, quoted, too_large
from ogive.readers.names import Role
from ogive.readers.numbers import is_marker
from ogive.readers.points import Missing, first_repeat, restore_days, runs_of, usable_points
from ogive.readers.sheets import text_of
from ogive.readers.tables import Column, Table
from ogive.schemas.files import FileOptions, FileSeries
from ogive.schemas.results import Notice
from ogive.wells import well_position

XMode = Literal["required", "optional", "absent"]

_NOT_READINGS = (Role.TIME, Role.CYCLE, Role.AMBIENT)
_TEMPLATE = dict(FileSeries(id="", x=None, y=[]))


@dataclass(slots=True)
class Part:
    """The series that one table has of one channel."""

    table: Table
    name: str | None
    x_unit: str | None
    series: list[FileSeries] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def read_table(table: Table, options: FileOptions, x: XMode) -> list[Part]:
    column = None if x == "absent" else choose_axis(table, options, required=x == "required")
    # Tables that stand side by side each begin with their own x.
    starts = [at for at, other in enumerate(table.columns) if column and other.name == column.name]
    if len(starts) < 2 or column is None or not column.name:
        return _Reader(table, column, options, x).parts()
    sides = [
        (Table(table.sheet, table.columns[first:end], table.titles, table.breaks), first)
        for first, end in pairwise([0, *starts[1:], len(table.columns)])
    ]
    sides[0][0].notices += table.notices
    return [
        part
        for side, first in sides
        for part in _Reader(side, table.columns[first or starts[0]], options, x).parts()
    ]


class _Reader:
    def __init__(self, table: Table, x: Column | None, options: FileOptions, mode: XMode) -> None:
        self.table = table
        self.options = options
        self.mode = mode
        self.axis: Axis | None = read_axis(table, x, options.x_unit) if x else None
        self.others = [column for column in table.columns if column is not x]
        self.values: dict[Column, list[float | None]] = {}
        self.worded: list[Column] = []
        self.empty: list[Column] = []
        for column in self.others:
            self._sort(column)

    def _sort(self, column: Column) -> None:
        """Into columns of readings, of words and of nothing."""
        values = self.table.values(column)
        # all() is far quicker than a search for None among floats.
        if not all(values) and None in values:
            cells = zip(column.cells, values, strict=True)
            texts = [text for cell, value in cells if value is None and (text := text_of(cell))]
            numbers = len(values) - values.count(None)
            if not texts and not numbers:
                self.empty.append(column)
                return
            words = sum(not is_marker(text) for text in texts)
            if words > numbers and not (numbers and well_position(column.name)):
                self.worded.append(column)
                return
        self.values[column] = values

    def _notice(self, code: str, message: str) -> None:
        self.table.notices.append(Notice(code=code, message=message))

    def parts(self) -> list[Part]:
        table, axis, options = self.table, self.axis, self.options
        given = [table.column(name, "id_columns") for name in options.id_columns or ()]
        y = table.column(options.y_column, "y_column") if options.y_column else None
        timed = [at for at in range(table.length) if axis is None or axis.values[at] is not None]
        if axis and not timed:
            message = f"{quoted(axis.column.name)} holds neither numbers nor times; choose another"
            raise FileError("x_column", message, [column.name for column in self.values])
        labels = list(given)
        if axis:
            timed = [at for at in timed if any(text_of(c.cells[at]) for c in self.values)] or timed
            free = [c for c in self.others if c is not y and c not in given and c not in self.empty]
            labels += long.find_labels(free, self.worded, axis, timed)
        readings = self._readings(y, labels)
        points = usable_points(table, axis, {column: self.values[column] for column in readings})
        if not points:
            return []
        keys = given or (long.identifying(labels, axis, points) if axis and labels else [])
        wells = sum(well_position(column.name) is not None for column in readings[:100])
        if keys and not (wells > 1 and 2 * wells > len(readings[:100])):
            parts, used = self._long(readings, labels, keys, points)
        else:
            parts, used = self._wide(readings, labels, keys, points), labels
        self._report_unused({*readings, *used, *self.empty}, y)
        if table.numbers.doubt:
            self._notice(
                "assumed_decimal_mark",
                f"{table.numbers.doubt}, though nothing in the table shows its decimal mark.",
            )
        return parts

    def _readings(self, y: Column | None, labels: list[Column]) -> list[Column]:
        numeric = [column for column in self.values if column not in labels]
        if y is not None:
            if y not in numeric:
                names = [column.name for column in numeric]
                message = f"{quoted(y.name)} holds no readings; choose from {named(names)}"
                raise FileError("y_column", message, names)
            return [y]
        readings = [column for column in numeric if column.name and not counts_rows(column)]
        if self.mode != "absent":
            readings = [column for column in readings if not self._is_aside(column)] or readings
        if not (readings := readings or numeric):
            words = [
                f"; {quoted(text)} in {column.place(point)} is not a number"
                for column in self.worded[-1:]
                for point, text in enumerate(column.texts())
                if text
            ]
            message = f"the table has no column of readings{''.join(words[:1])}; add or correct one"
            raise FileError("file", message)
        return readings

    def _is_aside(self, column: Column) -> bool:
        if column.role is Role.BLANK:  # Bioscreen fills this with zeros if no blank was set
            return not any(self.values[column])
        return column.role in _NOT_READINGS

    def _report_unused(self, used: set[Column], y: Column | None) -> None:
        unused = [column for column in self.others if column not in used]
        if unused and y is None:
            names = [
                quoted(column.name) if column.name else f"the one at {column.place(0)}"
                for column in unused
            ]
            self._notice("ignored_columns", f"These were not read as series: {listed(names)}.")
        if empty := [column.name for column in self.empty if column.name]:
            self._notice("empty_series", f"These have no readings: {listed(empty)}.")

    def _wide(
        self, readings: list[Column], labels: list[Column], keys: list[Column], points: list[int]
    ) -> list[Part]:
        """Each column is a series, and labels beside the wells name channels."""
        groups = long.grouped(
            keys or [c for c in labels if c.role is Role.CHANNEL or c in self.worded], points
        )
        titles = iter(self.table.titles)
        parts = []
        for key, group in groups.items():
            self._restore_days([group])
            for run in runs_of(self.table, self.axis, group):
                name = "/".join(key) or next(titles, None)
                series = [
                    (column, run, {"id": column.name or "y", "metadata": dict(column.facts)})
                    for column in readings
                ]
                self._check_repeats([run])
                parts.append(self._part(name, series))
        return parts

    def _long(
        self, readings: list[Column], labels: list[Column], keys: list[Column], points: list[int]
    ) -> tuple[list[Part], list[Column]]:
        """Each combination of labels is a series, and each column of readings a channel."""
        signals = [column for column in labels if column.role is Role.CHANNEL and column in keys]
        if self.options.id_columns or signals == keys:
            signals = []
        keys = [column for column in keys if column not in signals]
        parts, used = [], list(signals)
        for signal, share in long.grouped(signals, points).items():
            groups = long.grouped(keys, share)
            if len(groups) * len(readings) > limits.MAX_SERIES:
                raise too_large("the file", limits.MAX_SERIES, "series")
            runs = list(groups.values())
            self._restore_days(runs)
            self._check_repeats(runs)
            fields, steady = long.describe(self.table, labels, runs)
            used += steady
            for column in readings:
                name = "/".join([*signal, column.name] if len(readings) > 1 else signal)
                series = [
                    (column, run, own | {"id": long.id_of(keys, key) or column.name or "y"})
                    for (key, run), own in zip(groups.items(), fields, strict=True)
                ]
                parts.append(self._part(name or next(iter(self.table.titles), None), series))
        return parts, used

    def _restore_days(self, runs: list[list[int]]) -> None:
        if self.axis is None:
            return
        changed = [at for run in runs if (at := restore_days(self.axis, run)) is not None]
        if changed:
            self._notice(
                "clock_passes_midnight",
                f"The time passes 24 h and starts again in {self.axis.column.place(changed[0])}; "
                "a day was added each time it does.",
            )

    def _check_repeats(self, runs: list[list[int]]) -> None:
        if self.axis is None or not self.axis.is_time:
            return
        repeats = [at for run in runs if (at := first_repeat(self.axis, run)) is not None]
        if repeats:
            self._notice(
                "repeated_x",
                f"The x in {self.axis.column.place(repeats[0])} comes twice in one series, and both "
                "readings were kept; set id_columns if they belong to different series.",
            )

    def _part(
        self, name: str | None, series: list[tuple[Column, list[int], dict[str, Any]]]
    ) -> Part:
        axis = self.axis
        part = Part(self.table, name, axis.unit if axis else None)
        missing = Missing()
        for column, points, fields in series:
            y = _picked(self.values[column], points)
            if not all(y) and None in y:
                while self.mode == "absent" and y and not text_of(column.cells[points[len(y) - 1]]):
                    y.pop()  # samples differ in size
                missing.add(fields["id"], column, points, y)
            x = _picked(axis.values, points) if axis else None
            fields = _TEMPLATE | fields | {"x": x, "y": y, "metadata": dict(fields["metadata"])}
            part.series.append(FileSeries.model_construct(**fields))
        part.notices = missing.notices()
        return part


def _picked(values: list[float | None], points: list[int]) -> list[float | None]:
    if points[-1] - points[0] + 1 == len(points):
        return values[points[0] : points[-1] + 1]
    return [values[point] for point in points]
