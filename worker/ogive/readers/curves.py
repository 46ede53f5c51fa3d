"""Long tables whose format says which column is x, which y, and whose each point is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

import numpy as np

from ogive.readers import facts
from ogive.readers.axis import read_axis
from ogive.readers.checks import check_decimal_mark, check_order, check_sizes, warn_of_empty
from ogive.readers.columns import Column
from ogive.readers.groups import grouped
from ogive.readers.messages import FileError, quoted, too_large
from ogive.readers.names import READ
from ogive.readers.parts import Part, part_of
from ogive.readers.points import usable_points, with_readings
from ogive.readers.sheets import Cell, Sheet
from ogive.readers.tables import Curve, Table, check_size, choice_meant
from ogive.schemas import limits
from ogive.schemas.files import FileOptions

Listed = tuple[str, Sequence[Cell], Sequence[Cell], dict[str, str]]
"""A well, its x and y, and what is known of it."""


def curves_in(table: Table, keys: list[Column], labels: dict[str, Column]) -> list[Curve]:
    """One for each combination of `keys`, of which the first is the well."""
    groups = grouped(keys, np.arange(table.length))
    if len(groups) > limits.MAX_SERIES:
        raise too_large("the file", limits.MAX_SERIES, "series")
    return [
        Curve(key[0], points, {name: column.text(points[0]) for name, column in labels.items()})
        for key, points in groups.items()
    ]


def read_numbers(table: Table) -> Column:
    """An x that counts the points of each curve."""
    numbers = np.zeros(table.length, int)
    for curve in table.curves:
        numbers[curve.points] = np.arange(len(curve.points))
    return Column(READ, list(map(str, numbers.tolist())), table.columns[0].place)


def table_of_curves(x_name: str, title: str, listed: Sequence[Listed]) -> Table:
    """For a document that has no rows and columns."""
    offsets = [0, *accumulate(len(x) for _, x, _, _ in listed)]
    check_size(offsets[-1], 2)
    owners = np.arange(len(listed)).repeat(np.diff(offsets))

    def place(point: int) -> str:
        return f"point {point - offsets[owners[point]] + 1} of well {listed[owners[point]][0]}"

    x = Column(x_name, list(chain.from_iterable(x for _, x, _, _ in listed)), place)
    y = Column(title, list(chain.from_iterable(y for _, _, y, _ in listed)), place)
    curves = [
        Curve(well, np.arange(*span), known)
        for (well, _, _, known), span in zip(listed, pairwise(offsets), strict=True)
    ]
    return Table(Sheet([]), [x, y], [title], x=x, y=y, curves=curves)


def with_columns_named(tables: list[Table], options: FileOptions) -> list[Table]:
    """Those that can give the x and y that were asked for. If none can, all, to be refused."""
    if not any(table.y for table in tables):
        return tables

    def having(name: str | None, columns_of: Iterable[Sequence[Column | None]]) -> list[Table]:
        names = ([column.name for column in columns if column] for columns in columns_of)
        return [t for t, own in zip(tables, names, strict=True) if choice_meant(name or "", own)]

    tables = having(options.x_column, (table.columns for table in tables)) or tables
    if own := having(options.y_column, ([table.y] for table in tables)):
        return own
    # Channels that are columns of the same rows would now all be the same.
    others = having(options.y_column, (table.columns for table in tables))
    return list({id(table.columns): table for table in reversed(others)}.values())[::-1] or tables


def read_curves(table: Table, options: FileOptions) -> list[Part]:
    assert table.x is not None
    assert table.y is not None
    x = table.column(options.x_column, "x_column") if options.x_column else table.x
    y = table.column(options.y_column, "y_column") if options.y_column else table.y
    axis = read_axis(table, x, options)
    values = {y: table.numbers.read(y)}
    tried = with_readings(values, np.ones(table.length, bool))
    curves = [curve for curve in table.curves if tried[curve.points].any()]
    if not curves:
        return []
    warn_of_empty(table, [curve.well for curve in table.curves if not tried[curve.points].any()])
    placed = ~np.isnan(axis.values)
    if not placed.all():
        usable_points(table, axis, values)  # for its warning
    curves = [curve._replace(points=curve.points[placed[curve.points]]) for curve in curves]
    if not (curves := [curve for curve in curves if curve.points.size]):
        return []
    runs = [curve.points for curve in curves]
    check_order(table, axis, runs, settled_by="id_columns")
    check_sizes(table, axis, {curve.well: len(curve.points) for curve in curves})
    names = _names(curves)
    if len(set(names)) < len(names):
        ((name, _),) = Counter(names).most_common(1)
        message = (
            f"the well {quoted(name)} comes again in one channel, and nothing tells the two apart"
        )
        raise FileError("file", f"{message}; export each plate or read as a file of its own")
    series = zip(names, [y] * len(runs), runs, strict=True)
    title = next(iter(table.titles), "").replace(table.y.name or "\0", y.name)
    gapped = [y] if np.isnan(values[y]).any() else []
    part = part_of(table, axis, title or y.name, series, values, gapped)
    for trace, curve in zip(part.traces, curves, strict=True):
        trace.metadata = {name: text for name, text in curve.facts.items() if text}
    facts.describe_part(part)
    check_decimal_mark(table)
    return [part]


def _names(curves: list[Curve]) -> list[str]:
    """The wells, and their targets too if any well has several."""
    if max(Counter(curve.well for curve in curves).values()) == 1:
        return [curve.well for curve in curves]
    return ["/".join(filter(None, [c.well, c.facts.get("target")])) for c in curves]


def channel_of(table: Table, y: Column, title: str) -> Table:
    """The same curves, with this column as their readings."""
    channel = replace(table, y=y, titles=[title], notices=list(table.notices))
    channel.numbers = table.numbers
    return channel
