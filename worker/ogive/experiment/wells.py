"""Many wells packed end to end, so that compiled code is entered once for all of them."""

import builtins
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.schemas.fields import Readings
from ogive.schemas.requests import Request, Series, XMode
from ogive.schemas.wells import AnalysedWell, Well

NOTHING = AnalysedWell()  # what is known of a well that no map names


def contents_of(well: Well) -> AnalysedWell | None:
    """The plate map's fields of a series, unless none of them says anything."""
    if _FIELDS.isdisjoint(well.model_fields_set):
        return None
    fields = {name: getattr(well, name) for name in _FIELDS}
    if well.blank or well.role == "blank":
        fields |= {"blank": True, "role": "blank"}
    contents = NOTHING.model_copy(update=fields)
    return None if vars(contents) == vars(NOTHING) else contents


_FIELDS = frozenset(Well.model_fields)


@dataclass(frozen=True)
class Wells:
    """Well i is `offsets[i]:offsets[i + 1]` of x, y and sigma. NaN marks a missing value."""

    ids: list[str]
    metadata: list[dict[str, Any]]
    offsets: Integers
    x: Floats
    y: Floats
    sigma: Floats  # all ones for a well that brought none
    contents: list[AnalysedWell | None] | None = None  # given a plate map
    as_read: Floats | None = None  # y, before any blank was subtracted from it
    # What was found of each well's plate, by name and then well. NaN for one that is judged alone.
    plate_facts: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def from_request(cls, request: Request[Any]) -> Self:
        return cls.from_series(request.ids(), request.series, request.x)

    @classmethod
    def from_series(
        cls, ids: list[str], listed: Sequence[Series], shared: Readings | None = None
    ) -> Self:
        """`shared` is the x of those that bring none."""
        offsets = np.cumsum([0, *(len(series.y) for series in listed)])
        x, y, sigma = np.ones((3, offsets[-1]))
        shared_x = np.array(np.nan if shared is None else shared, dtype=float)
        for series, start, end in zip(listed, offsets[:-1], offsets[1:], strict=True):
            x[start:end] = shared_x if series.x is None else series.x
            y[start:end] = series.y
            if series.sigma is not None:
                sigma[start:end] = series.sigma
        metadata = [series.metadata for series in listed]
        return cls(ids, metadata, offsets, x, y, sigma).holding(list(map(contents_of, listed)))

    @classmethod
    def from_references(cls, references: Sequence[Series]) -> Self | None:
        """One without an id is named after no series."""
        ids = [each.id or "" for each in references]
        return cls.from_series(ids, references) if references else None

    @classmethod
    def from_rows(cls, table: Floats, first: int = 0) -> Self:
        """From x, y and sigma as [well, reading]. Wells are named by position, from `first`."""
        _, count, length = table.shape
        x, y, sigma = np.ascontiguousarray(table).reshape(3, -1)
        ids = [str(position) for position in range(first, first + count)]
        return cls(ids, [{}] * count, np.arange(count + 1) * length, x, y, sigma)

    @classmethod
    def join(cls, parts: Sequence["Wells"]) -> Self:
        """Their ids, metadata, readings and contents."""
        ids = [name for part in parts for name in part.ids]
        metadata = [each for part in parts for each in part.metadata]
        offsets = np.append(0, np.concatenate([part.lengths for part in parts]).cumsum())
        x, y, sigma = np.hstack([(part.x, part.y, part.sigma) for part in parts])
        contents = [each for part in parts for each in part.contents or [None] * len(part)]
        return cls(ids, metadata, offsets, x, y, sigma).holding(contents)

    def __len__(self) -> int:
        return len(self.ids)

    def holding(self, contents: list[AnalysedWell | None]) -> Self:
        return replace(self, contents=contents if any(contents) else None)

    @property
    def mapped(self) -> list[AnalysedWell]:
        """The contents of every well, if only NOTHING."""
        return [each or NOTHING for each in self.contents or [None] * len(self)]

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    def points(self, well: int) -> builtins.slice:
        return builtins.slice(self.offsets[well], self.offsets[well + 1])

    def placed(self, x_mode: XMode) -> Self:
        """With an x for wells that need none: 0 throughout a sample, and else 0, 1, 2 and so on."""
        if x_mode != "optional":
            return self if x_mode == "required" else replace(self, x=np.zeros(self.x.size))
        owner = np.arange(len(self)).repeat(self.lengths)
        has_x = np.bincount(owner[~np.isnan(self.x)], minlength=len(self)) > 0
        return replace(
            self, x=np.where(has_x[owner], self.x, np.arange(owner.size) - self.offsets[owner])
        )

    def subtracted(self) -> Floats:
        """The level of the blank that was taken off each well, or 0."""
        if self.contents is None:
            return np.zeros(len(self))
        return np.array([well.subtracted or 0.0 for well in self.mapped])

    def slice(self, start: int, stop: int) -> "Wells":
        """Wells `start` to `stop`, sharing this memory."""
        offsets = self.offsets[start : stop + 1]
        return self._part(slice(start, stop), slice(offsets[0], offsets[-1]), offsets - offsets[0])

    def select(self, wells: Integers) -> "Wells":
        lengths = self.offsets[wells + 1] - self.offsets[wells]
        offsets = np.append(0, lengths.cumsum())
        points = np.arange(offsets[-1]) + (self.offsets[wells] - offsets[:-1]).repeat(lengths)
        return self._part(wells, points, offsets)

    def _part(
        self, wells: builtins.slice | Integers, points: builtins.slice | Integers, offsets: Integers
    ) -> "Wells":
        def chosen(items: list[Any]) -> list[Any]:
            return items[wells] if isinstance(wells, slice) else [items[i] for i in wells]

        return Wells(
            chosen(self.ids),
            chosen(self.metadata),
            offsets,
            self.x[points],
            self.y[points],
            self.sigma[points],
            self.contents and chosen(self.contents),
            None if self.as_read is None else self.as_read[points],
            {name: values[wells] for name, values in self.plate_facts.items()},
        )
