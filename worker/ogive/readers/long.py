"""Long tables, in which columns of labels tell whose reading each row is."""

import numpy as np

from ogive.experiment.positions import well_position
from ogive.numerics.arrays import Floats, Integers
from ogive.readers.axis import Axis, rises
from ogive.readers.cells import labels_of
from ogive.readers.columns import Column, first_with
from ogive.readers.description import Description, describe
from ogive.readers.groups import one_of_each
from ogive.readers.names import Heading
from ogive.readers.numbers import rough_number
from ogive.readers.points import Readings
from ogive.readers.replicates import only_counts
from ogive.readers.tables import Table

MIN_POINTS = 3  # of a series
TURNS = 0.75  # of the steps
LABEL_HEADINGS = frozenset(
    {
        Heading.WELL,
        Heading.ROW,
        Heading.COLUMN,
        Heading.SAMPLE,
        Heading.ID,
        Heading.REPLICATE,
        Heading.GROUP,
        Heading.PLATE,
        Heading.CHANNEL,
        Heading.TARGET,
        Heading.CONCENTRATION,
    }
)


def find_labels(
    columns: list[Column], numbers: Readings, axis: Axis, points: Integers
) -> list[Column]:
    """The columns that label series; none in a wide table. Those not in `numbers` hold words."""
    worded = {column for column in columns if column not in numbers}
    # Wells that are read in turn never share a time.
    if rises(axis.values[points]) and not any(
        column.heading in LABEL_HEADINGS and 1 < len(column.factor().levels) <= len(points) // 2
        for column in worded
    ):
        columns = [
            column for column in columns if column.heading in LABEL_HEADINGS and column in worded
        ]
    labels, constant = [], []
    for column in columns:
        if column.heading is Heading.NOTE:
            continue
        if column in worded:
            _fill_down(column, axis, points)
        elif _holds_readings(column, numbers[column][points], axis.steps[points]):
            continue
        codes = column.factor().codes[points]
        if (codes == codes[0]).all():
            constant += [column] if column.text(points[0]) else []
        elif _is_label(column, column in worded, codes, axis.steps[points]):
            labels.append(column)
    if not labels:
        constant = [
            column for column in constant if column in worded or column.heading in LABEL_HEADINGS
        ]
    return list(filter({*labels, *constant}.__contains__, columns))


def _holds_readings(column: Column, values: Floats, steps: Integers) -> bool:
    """Whether its name or its first value shows as much, which spares reading it as text."""
    if column.heading in LABEL_HEADINGS:
        return False
    repeats = np.count_nonzero(values == values[0])
    is_rare = 0 < repeats < min(_least_level(steps), len(values))
    return bool(is_rare or well_position(column.name))


def _least_level(steps: Integers) -> int:
    """The points that each level must have, if numbers under an unknown name are to be a factor."""
    return max(2, _count(steps) // 2) + 1


def _count(codes: Integers) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def _is_label(column: Column, is_worded: bool, codes: Integers, steps: Integers) -> bool:
    levels = column.factor().levels
    points, step_count = len(codes), _count(steps)
    sizes = np.bincount(codes, minlength=len(levels))
    used = np.flatnonzero(sizes)
    empty = sizes[levels.index("")] if "" in levels else 0
    spans = np.bincount(codes[one_of_each(codes, steps)])[used]  # the steps at which each stands
    # As a date or a phase does. So do wells and channels that are read in turn, but those return.
    follows_x = spans.sum() == step_count < points and not _take_turns(codes, steps)
    if len(used) == points or follows_x:
        return False
    is_named = column.heading in LABEL_HEADINGS
    if is_worded:
        return bool(is_named or 2 * empty < points)
    counts = (_is_count(levels[at]) for at in used)
    if is_named and (column.heading is Heading.CONCENTRATION or all(counts)):
        # A series may be called "drug" or "low dose", but its readings seldom repeat.
        return 2 * len(used) <= points
    # Each level of a factor spans the x.
    is_common = sizes[used].min() >= _least_level(steps)
    return bool(not empty and is_common and 1 < step_count < min(2 * spans.min(), points))


def _take_turns(codes: Integers, *order: Integers) -> bool:
    """Whether the label changes at nearly every step, among levels that each come back."""
    firsts = codes[one_of_each(*order)]
    changes = np.count_nonzero(np.diff(firsts))
    return bool(changes > TURNS * (len(firsts) - 1) and MIN_POINTS * _count(codes) <= len(firsts))


def _is_count(text: str) -> bool:
    return (rough_number(text) or 0.0).is_integer()


def _fill_down(column: Column, axis: Axis, points: Integers) -> None:
    """A label that stands only where x starts again, as in merged cells, holds until the next."""
    levels, codes = column.factor()
    if "" not in levels:
        return
    filled, x = codes[points] != levels.index(""), axis.values[points]
    if filled[0] and not (filled[1:] & (x[1:] > x[:-1])).any():
        codes = codes.copy()
        codes[points] = codes[points[filled]][filled.cumsum() - 1]
        column.refill([levels[code] for code in codes.tolist()])


def identifying(labels: list[Column], axis: Axis, points: Integers) -> list[Column]:
    """The well, with whatever else it takes to tell series apart; or else all labels that vary."""
    codes = {column: column.factor().codes[points] for column in labels}
    varying = [column for column in labels if np.ptp(codes[column])]
    wells = [column for column in labels if column.heading is Heading.WELL]
    wells.sort(key=lambda column: well_position(column.text(points[0])) is None)
    keys = wells[:1] or row_and_column(labels)
    if not keys:
        return (
            varying
            or [column for column in labels if column.heading in (Heading.SAMPLE, Heading.ID)][:1]
        )

    def told_apart(columns: list[Column]) -> int:
        return len(one_of_each(axis.steps[points], *(codes[column] for column in columns)))

    def parts_wells(column: Column) -> bool:
        """As channels do that are read in turn, and so never at the same time."""
        before, after = (
            len(one_of_each(*(codes[each] for each in columns)))
            for columns in (keys, [*keys, column])
        )
        return before < after <= len(points) // MIN_POINTS and (
            column.heading in (Heading.CHANNEL, Heading.TARGET)
            or _take_turns(codes[column], axis.steps[points], *(codes[key] for key in keys))
        )

    for column in sorted(varying, key=lambda column: column.heading not in LABEL_HEADINGS):
        if column not in keys and (
            told_apart([*keys, column]) > told_apart(keys) or parts_wells(column)
        ):
            keys.append(column)
    return [column for column in labels if column in keys]


def row_and_column(columns: list[Column]) -> list[Column]:
    pair = [first_with(columns, heading) for heading in (Heading.ROW, Heading.COLUMN)]
    return [column for column in pair if column] if all(pair) else []


def plate_among(labels: list[Column]) -> Column | None:
    """A run or an experiment is a plate if it is only numbered, and otherwise a factor."""
    plates = [column for column in labels if column.heading is Heading.PLATE]
    named = (column for column in plates if "plate" in column.name.casefold())
    return next(named, None) or next(filter(only_counts, plates), None)


def name_of(keys: list[Column], labels: tuple[str, ...], plate: Column | None) -> tuple[str, bool]:
    """Of one series, and whether that holds its plate, as it does if no well is named."""
    if len(keys) == 1 and plate is None:
        return labels[0], False
    own = {key: label for key, label in zip(keys, labels, strict=True) if key is not plate}
    if row_and_column(keys) == list(own) and well_position("".join(own.values())):
        return "".join(own.values()), False
    if first_with(keys, Heading.WELL):
        return "/".join(own.values()), False
    return "/".join(labels), plate in keys


def describe_runs(
    table: Table, labels: list[Column], runs: list[Integers]
) -> tuple[Description, list[Column]]:
    """Each series, from the labels that hold throughout it; and those labels."""
    members, starts = np.concatenate(runs), np.array([run[0] for run in runs])
    leaders = starts.repeat([len(run) for run in runs])
    steady = [c for c in labels if (c.factor().codes[members] == c.factor().codes[leaders]).all()]
    if not steady:
        return Description(len(runs)), []
    firsts = [column.part(starts) for column in steady]
    plate = plate_among(firsts)
    found = describe(table, firsts, plate, is_map=False, has_sample=False)
    if plate:
        found.fields["plate"] = labels_of(plate)
    if found.fields.keys().isdisjoint({"sample", "concentration", "group"}):
        # Labels that are the series' ids and no more would make a group of each.
        for name, levels in list(found.factors.items()):
            if len(set(levels)) == len(runs):
                del found.factors[name]
                found.columns = [column for column in found.columns if column.name != name]
    return found, steady
