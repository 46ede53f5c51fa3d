"""The series that one table has of one channel."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.readers.axis import Axis, Quantity
from ogive.readers.checks import Missing
from ogive.readers.columns import Column
from ogive.readers.description import Description
from ogive.readers.points import Readings
from ogive.readers.tables import Table
from ogive.readers.traces import Trace
from ogive.schemas.results import Notice


@dataclass(slots=True)
class Part:
    table: Table
    name: str | None
    x_unit: str | None
    traces: list[Trace] = field(default_factory=list)
    description: Description | None = None
    notices: list[Notice] = field(default_factory=list)
    quantity: Quantity = field(default_factory=Quantity)
    names_give_way: bool = False


def part_of(
    table: Table,
    axis: Axis | None,
    title: str | None,
    series: Iterable[tuple[str, Column, Integers]],
    values: Readings,
    gapped: Container[Column],
    sigma: Floats | None = None,
) -> Part:
    """Each series is a name, and some points of a column. Only the `gapped` lack readings."""
    part = Part(table, title, axis.unit if axis else None)
    part.quantity = axis.quantity if axis else part.quantity
    missing = Missing()
    shared = x = None
    start = axis.start if axis else None
    for name, column, points in series:
        y = values[column][points]
        if column in gapped:
            missing.add(name, column, points[np.flatnonzero(np.isnan(y))])
        if axis and points is not shared:
            shared, x = points, axis.values[points]
        own = None if sigma is None else sigma[points]
        part.traces.append(Trace(name, x, y, dict(column.facts), sigma=own, start=start))
    part.notices = missing.notices()
    return part
