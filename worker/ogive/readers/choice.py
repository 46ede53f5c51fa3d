"""Which column of a table is x."""

import datetime as dt

import numpy as np

from ogive.experiment.positions import are_of_a_plate, well_position
from ogive.numerics.arrays import Floats
from ogive.readers import times
from ogive.readers.axis import read_axis, rises
from ogive.readers.cells import spells_doses
from ogive.readers.columns import Column, are_wells, first_with
from ogive.readers.messages import FileError, named, quoted
from ogive.readers.names import AXES, READ, TIME_AXES, Heading, names_a_temperature, unit_in
from ogive.readers.numbers import rough_number
from ogive.readers.sheets import text_of
from ogive.readers.tables import Table
from ogive.readers.times import DAY
from ogive.schemas.files import FileOptions

PROBED = 20  # cells of a column, by which it is judged
HOT = 46  # degrees, above what an incubator reaches
MIN_TIMES = 3
MIN_RAMP = 10  # degrees, which a melt spans and an incubator does not
SAME_TIME = 0.01  # of the run: two columns of times may differ by their rounding


def _probe(column: Column) -> list[str]:
    step = len(column.cells) // PROBED + 1
    return [text for text in map(text_of, column.cells[::step]) if text]


def _spells_times(column: Column) -> bool:
    if column.is_plain:
        return False
    cells = [cell for cell in column.cells[:PROBED] if text_of(cell)]
    return 2 * sum(map(times.is_time, cells)) > len(cells)


def _may_be_times(column: Column, cycles: list[Column]) -> bool:
    """Whatever its name. A gene is called 18S and a treatment 24h, but they have few levels."""
    if column.heading in (Heading.TARGET, Heading.CONCENTRATION) or not _spells_times(column):
        return False
    levels = [text for text in column.factor().levels if text]
    least = max([min(MIN_TIMES, len(column.cells)), *(len(c.factor().levels) // 2 for c in cycles)])
    return 2 * sum(map(times.is_time, levels)) > len(levels) >= least


def _holds_values(column: Column) -> bool:
    return any(map(times.is_value, column.cells)) or spells_doses(column)


def is_time_course(table: Table) -> bool:
    """Whether it is an instrument's export, and so no table with a sample in each column."""
    columns = table.columns[:PROBED]
    timed = any(c.heading in TIME_AXES or _spells_times(c) for c in columns)
    return (timed and are_wells(columns)) if table.rows else (timed or are_wells(columns))


def mark_counters(table: Table) -> None:
    """A column "Reading" may hold the readings, or only number them."""
    for column in table.columns[:PROBED]:
        if column.name.casefold() == "reading" and column.text(0) == "1":
            levels = [level for level in column.factor().levels if level]
            if levels == list(map(str, range(1, len(levels) + 1))) and len(table.columns) > 2:
                column.heading = Heading.CYCLE


def choose_axis(table: Table, options: FileOptions, required: bool) -> Column | None:
    if options.x_column is not None:
        return table.column(options.x_column, "x_column")
    if table.x is not None:
        return table.x
    taken = [table.column(name, "id_columns") for name in options.id_columns or ()]
    taken += [table.column(options.y_column, "y_column")] if options.y_column else []
    free = [column for column in table.columns if column not in taken]
    by_heading = {
        heading: [column for column in free if column.heading is heading and _holds_values(column)]
        for heading in AXES
    }
    if len(table.columns) > 1:
        if by_heading[Heading.TIME]:
            return _choose_time(table, by_heading[Heading.TIME], by_heading[Heading.CYCLE], options)
        spelt = [
            column for column in free[:PROBED] if _may_be_times(column, by_heading[Heading.CYCLE])
        ]
        for candidates in (spelt, *by_heading.values()):
            if len({column.name for column in candidates}) > 1:
                raise _which(candidates, "several columns could be x")
            if candidates:
                return candidates[0]
    numeric = [column for column in free if _holds_values(column)]
    # After a column that may be x, a temperature that rises is an incubator's.
    may_follow = first_with(free, Heading.WELL) or not all(
        is_ordered(table, column, strictly=False) for column in numeric[:1]
    )
    for column in numeric if may_follow else numeric[:1]:
        if _is_a_ramp(table, column):
            return column
    measured = [column for column in numeric if column.heading is not Heading.AMBIENT]
    is_plate = len(measured) > 1 and are_of_a_plate([column.name for column in measured])
    has_times = any(column.heading is Heading.TIME and any(column.texts()) for column in free)
    if has_times and is_plate:
        raise _unreadable(table, next(c for c in free if c.heading is Heading.TIME))
    if measured and (
        (is_plate and well_position(measured[0].name))
        or (options.interval and not counts_rows(measured[0]))
    ):
        return Column(READ, list(map(str, range(table.length))), measured[0].place)
    return _first_if_ordered(table, numeric, bool(taken), required)


def _unreadable(table: Table, x: Column) -> FileError:
    return FileError(
        "file",
        f"{quoted(x.text(-1))} in {x.place(table.length - 1)} is not a number; write x as plain "
        "numbers, with any unit in the header",
    )


def _is_a_ramp(table: Table, column: Column) -> bool:
    if not names_a_temperature(column.name):
        return False
    values = table.numbers.read(column)
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    return bool(steps.size and np.ptp(values) > MIN_RAMP and 4 * (steps < 0).sum() <= steps.size)


def _which(candidates: list[Column], cause: str) -> FileError:
    names = [column.name for column in candidates if column.name]
    return FileError("x_column", f"{cause}; set x_column to one of {named(names)}", names)


def _choose_time(
    table: Table, candidates: list[Column], cycles: list[Column], options: FileOptions
) -> Column:
    first_of_name = list({column.name: column for column in reversed(candidates)}.values())[::-1]
    varying = [column for column in first_of_name if len(set(_probe(column))) > 1] or first_of_name
    known = [column for column in varying if unit_in(column.name) or _spells_times(column)]
    if not known and cycles and options.x_unit is None and _is_of_a_cycler(table, cycles[0]):
        message = (
            f"{quoted(cycles[0].name)} was taken as x, since {quoted(varying[0].name)} has no "
            "unit; set x_column to choose another."
        )
        table.warn("assumed_x", message)
        return cycles[0]
    rivals = known or varying
    if len(rivals) == 2 and (clock := _clock_beside_dates(*sorted(rivals, key=_is_dates))):
        return clock
    # A time since the start is surer than a stamp, whose day and month may be swapped.
    rivals = [column for column in rivals if not _is_stamped(column)] or rivals
    if len(rivals) > 1:
        scratch = Table(table.sheet, table.columns)
        axes = [read_axis(scratch, column, options).values for column in rivals]
        if not all(_agree(axes[0], other) for other in axes[1:]):
            raise _which(rivals, "several columns hold times that differ")
    return rivals[0]


def _is_of_a_cycler(table: Table, cycles: Column) -> bool:
    """Plate readers too list each well's cycles beside a clock, but they are not as hot."""
    degrees = [rough_number(c.cells[0]) or 0 for c in table.columns if c.heading is Heading.AMBIENT]
    return 2 * len(cycles.factor().levels) <= table.length and min(degrees, default=HOT) >= HOT


def _is_stamped(column: Column) -> bool:
    return all(map(times.is_date, _probe(column)))


def _is_dates(column: Column) -> bool:
    dates = [times.date_of(text) or times.date_of(text, day_first=False) for text in _probe(column)]
    return all(date is not None and date.time() == dt.time() for date in dates)


def _clock_beside_dates(clock: Column, dates: Column) -> Column | None:
    """A time of day is joined to its date. A time since the start, which passes 24 h, is not."""
    if not _is_dates(dates) or _is_dates(clock):
        return None
    seconds = [times.seconds_of(cell) for cell in clock.cells if text_of(cell)]
    if all(value is not None and value < DAY for value in seconds) and seconds[0] != 0:
        pairs = zip(dates.texts(), clock.texts(), strict=True)
        joined = [f"{day.removesuffix(' 00:00:00')} {time}" for day, time in pairs]
        clock.refill(joined)
    return clock


def _agree(first: Floats, second: Floats) -> bool:
    both = ~np.isnan(first) & ~np.isnan(second)
    span = np.abs(first[both]).max(initial=0)
    return np.allclose(first[both], second[both], rtol=0, atol=SAME_TIME * span)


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
    if len(numeric) > 2 and counts_rows(numeric[0]) and is_ordered(table, numeric[1], True):
        numeric = numeric[1:]
    if len(numeric) < 2 - y_is_given:
        if not required:
            return None
        for column in reversed(table.columns):
            if column.heading in AXES and column not in numeric:
                raise _unreadable(table, column)
        cause = "the table has only one column of numbers; add a column of x, such as the time"
        raise FileError("file", cause)
    if not is_ordered(table, numeric[0], strictly=not required):
        if not required:
            return None
        raise _which(numeric, "no column is named as a time, and the first is not in order")
    message = (
        f"The first column of numbers, {quoted(numeric[0].name)}, was taken as x; set x_column to "
        "choose another."
    )
    table.warn("assumed_x", message)
    return numeric[0]


def is_ordered(table: Table, column: Column, strictly: bool) -> bool:
    values = table.numbers.read(column)
    values = values[~np.isnan(values)]
    ups, downs = values[1:] > values[:-1], values[1:] < values[:-1]
    return rises(values) if strictly else bool(ups.any() != downs.any())
