"""The errors and warnings of wells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from ogive.numerics.arrays import Flags, Integers
from ogive.numerics.curves import Curves
from ogive.schemas.results import Notice, name_some

OUT_OF_RANGE = (
    "out_of_range",
    "Some values do not fit a 64-bit number in these units, and are null.",
)


class Notices:
    """The error and the warnings of each well of a chunk, by its place."""

    def __init__(self, count: int) -> None:
        self.errors: dict[int, Notice] = {}
        self.warnings: dict[int, list[Notice]] = defaultdict(list)
        self._count = count

    def fail(self, wells: Integers, code: str, message: str) -> None:
        """Only a well's first error is kept."""
        for well in wells.tolist():
            self.errors.setdefault(well, Notice(code=code, message=message))

    def warn(self, wells: Integers, warnings: Iterable[tuple[int, Notice]]) -> None:
        """Each warning comes with a place in `wells`."""
        places = wells.tolist()
        for place, warning in warnings:
            self.warnings[places[place]].append(warning)

    def sound(self, wells: Integers) -> Flags:
        """Which of these wells have no error."""
        failed = np.zeros(self._count, dtype=bool)
        failed[list(self.errors)] = True
        return ~failed[wells]


def warnings_where(applies: Flags, code: str, message: str) -> Iterator[tuple[int, Notice]]:
    """The same warning for each of some curves, with the number of the curve."""
    for curve in applies.nonzero()[0].tolist():
        yield curve, Notice(code=code, message=message)


def outlier_warnings(readings: Curves, outliers: Flags) -> Iterator[tuple[int, Notice]]:
    for curve in np.flatnonzero(readings.count(outliers)).tolist():
        span = slice(*readings.offsets[curve : curve + 2])
        x = readings.x[span][outliers[span]]
        places = name_some([f"{value:.10g}" for value in x.tolist()])
        message = f"Left out as outliers: the readings at x = {places}. Check them in the plot."
        yield curve, Notice(code="outliers", message=message)


def extrapolation_warnings(
    readings: Curves, at: list[float] | None, among: Flags | bool = True
) -> Iterator[tuple[int, Notice]]:
    if at:
        outside = (min(at) < readings.x[readings.first]) | (max(at) > readings.x[readings.last])
        message = "Some of the x values in `at` lie outside the readings; do not rely on those."
        yield from warnings_where(outside & among, "extrapolation", message)
