"""Series in every form in which an interface takes them."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ogive.experiment.positions import ROW_NAMES

PLATE_COLUMNS, PLATE_WELLS = 24, 384


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


@dataclass(eq=False)
class Dataset:
    name: str
    series: int
    points: int
    # Gives x, which samples lack, and y with a row for each series. It is put off until needed,
    # since the largest takes 400 MB.
    make: Callable[[], tuple[np.ndarray | None, np.ndarray]]
    path: Path | None = None  # of a real file
    fields: dict[str, str] = field(default_factory=dict)  # the form fields that it needs
    period: int | None = None  # of a seasonal series, for the peer

    @cached_property
    def arrays(self):
        return self.make()

    @property
    def readings(self):
        return self.series * self.points

    @cached_property
    def order(self):
        """In which to sample the series. A real plate often begins with a row of blanks."""
        numbers = np.arange(self.series)
        return np.random.default_rng(0).permutation(numbers) if self.path else numbers

    @cached_property
    def ids(self):
        if self.series > PLATE_WELLS:
            return [f"#{number}" for number in range(self.series)]
        places = (divmod(number, PLATE_COLUMNS) for number in range(self.series))
        return [f"{ROW_NAMES[row]}{column + 1}" for row, column in places]

    def request(self, options):
        x, y = self.arrays
        series = [{"id": name, "y": row} for name, row in zip(self.ids, y.tolist(), strict=True)]
        return {"x": None if x is None else x.tolist(), "series": series, "options": options}

    def table(self):
        """A header, and then a row for each x."""
        x, y = self.arrays
        if x is None:
            return [self.ids, *y.T.tolist()]
        return [["x", *self.ids], *np.vstack([x, y]).T.tolist()]

    @cached_property
    def csv(self):
        return as_csv(self.table())

    def file(self):
        """The name and the bytes of what a user would send."""
        return (self.path.name, self.path.read_bytes()) if self.path else ("series.csv", self.csv)
