"""Long tables, in which columns of labels tell whose reading each row is."""

from collections import Counter
from itertools import pairwise
from typing import Any

from ogive.readers import facts
from ogive.readers.axis import Axis
from ogive.readers.messages import FileError
from ogive.readers.names import Role
from ogive.readers.numbers import rough_number
from ogive.readers.tables import Column, Table
from ogive.wells import well_position

LABEL_ROLES = frozenset(
    {
        Role.WELL,
        Role.ROW,
        Role.COLUMN,
        Role.SAMPLE,
        Role.ID,
        Role.REPLICATE,
        Role.GROUP,
        Role.PLATE,
        Role.CHANNEL,
        Role.CONCENTRATION,
    }
)

Groups = dict[tuple[str, ...], list[int]]


def grouped(columns: list[Column], points: list[int]) -> Groups:
    """The points that have each combination of labels, in order of first appearance."""
    if not columns:
        return {(): points}
    labels = [map(column.texts().__getitem__, points) for column in columns]
    groups: Groups = {}
    for point, key in zip(points, zip(*labels, strict=True), strict=True):
        groups.setdefault(key, []).append(point)
    return groups


def find_labels(
    columns: list[Column], worded: set[Column], axis: Axis, points: list[int]
) -> list[Column]:
    """The columns that label series; none in a wide table. `worded` hold text, not readings."""
    x = [axis.values[point] or 0.0 for point in points]
    steps = len(set(x))
    in_order = steps == len(x) and x == sorted(x)
    # Wells that are read in turn never share a time.
    in_order = in_order and not any(
        column.role in LABEL_ROLES and 1 < len(set(column.texts())) <= len(points) // 2
        for column in worded
    )
    labels, constant = [], []
    for column in columns:
        is_named = column.role in LABEL_ROLES
        if column.role is Role.NOTE or (in_order and not (is_named and column in worded)):
            continue
        if column not in worded and well_position(column.name):
            continue
        if column in worded:
            _fill_down(column, axis, points)
        texts = column.texts()
        sizes = Counter(texts[point] for point in points)
        if len(sizes) == 1:
            constant += [column] if "" not in sizes else []
        elif len(sizes) == len(points) or (steps < len(x) and _follows(texts, axis, points)):
            continue
        elif column in worded:
            labels += [column] if is_named or 2 * sizes[""] < len(points) else []
        elif is_named and (column.role is Role.CONCENTRATION or all(map(_is_count, sizes))):
            # A series may be called "drug" or "low dose", but its readings seldom repeat.
            labels += [column] if 2 * len(sizes) <= len(points) else []
        elif steps > 1 and "" not in sizes and min(sizes.values()) > max(2, steps // 2):
            # Each level of a factor spans the x.
            spans = Counter(text for text, _ in {(texts[at], axis.values[at]) for at in points})
            labels += [column] if 2 * min(spans.values()) > steps < len(x) else []
    if not labels:
        constant = [column for column in constant if column in worded or column.role in LABEL_ROLES]
    return list(filter({*labels, *constant}.__contains__, columns))


def _is_count(text: str) -> bool:
    return (rough_number(text) or 0.0).is_integer()


def _follows(texts: list[str], axis: Axis, points: list[int]) -> bool:
    """Whether x decides the label, as it does a date or a phase."""
    labels: dict[float | None, str] = {}
    return all(labels.setdefault(axis.values[at], texts[at]) == texts[at] for at in points)


def _fill_down(column: Column, axis: Axis, points: list[int]) -> None:
    """A label that stands only where x starts again, as in merged cells, holds until the next."""
    texts = column.texts()
    if not texts[points[0]] or all(texts):
        return
    x = axis.values
    if any(texts[at] and (x[at] or 0) > (x[before] or 0) for before, at in pairwise(points)):
        return
    for before, at in pairwise(points):
        texts[at] = texts[at] or texts[before]
    column.refill(texts)


def identifying(labels: list[Column], axis: Axis, points: list[int]) -> list[Column]:
    """The well, with whatever else it takes to tell series apart; or else all labels that vary."""
    varying = [column for column in labels if len(grouped([column], points)) > 1]
    wells = [column for column in labels if column.role is Role.WELL]
    wells.sort(key=lambda column: well_position(column.texts()[points[0]]) is None)
    keys = wells[:1] or row_and_column(labels)
    if not keys:
        return varying or [column for column in labels if column.role in (Role.SAMPLE, Role.ID)][:1]
    for column in sorted(varying, key=lambda column: column.role not in LABEL_ROLES):
        if column not in keys and _distinct([*keys, column], axis, points) > _distinct(
            keys, axis, points
        ):
            keys.append(column)
    return [column for column in labels if column in keys]


def row_and_column(columns: list[Column]) -> list[Column]:
    pair = [facts.first_with(columns, role) for role in (Role.ROW, Role.COLUMN)]
    return [column for column in pair if column] if all(pair) else []


def _distinct(columns: list[Column], axis: Axis, points: list[int]) -> int:
    groups = grouped(columns, points).values()
    return sum(len({axis.values[point] for point in group}) for group in groups)


def id_of(keys: list[Column], labels: tuple[str, ...]) -> str:
    if row_and_column(keys) == keys and well_position("".join(labels)):
        return "".join(labels)
    return "/".join(labels)


def describe(
    table: Table, labels: list[Column], groups: list[list[int]]
) -> tuple[list[dict[str, Any]], list[Column]]:
    """The fields of each series, from the labels that hold throughout it; and those labels."""
    steady = [
        column
        for column in labels
        for texts in [column.texts()]
        if all(texts[point] == texts[group[0]] for group in groups for point in group)
    ]
    firsts = [column.part([group[0] for group in groups]) for column in steady]
    found = facts.Facts({}, {column.name: facts.echoed(table, column) for column in firsts})
    if sample := facts.first_with(firsts, Role.SAMPLE):
        found.fields["sample"] = facts.labels_of(sample)
    doses = [column for column in firsts if column.role is Role.CONCENTRATION]
    if len(doses) == 1:
        try:
            found.fields["concentration"] = facts.concentrations_of(table, doses[0])
        except FileError as error:
            message = f"No concentrations were set: {error.message}."
            table.warn("unread_concentrations", message)
    fields = [
        found.fields_at(at) | {"metadata": found.metadata_at(at)} for at in range(len(groups))
    ]
    return fields, steady
