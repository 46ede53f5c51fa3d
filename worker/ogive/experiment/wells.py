"""Many wells packed end to end, so that compiled code is entered once for all of them."""

import builtins
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from ogive.numerics.arrays import Floats, Integers, repeated
from ogive.numerics.lazy import cached_property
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
_NO_METADATA: dict[str, Any] = {}  # one for all, since a result gets a copy


class _Shared:
    """A column that may be given once for all wells: as one well's values, or as one number.

    It is written out when it is first read. Until then, a screen takes a third of the memory.
    """

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __set__(self, wells: "Wells", values: Floats) -> None:
        vars(wells)[self._name] = values

    def __get__(self, wells: "Wells | None", _: type) -> Floats:
        if wells is None:
            raise AttributeError(self._name)  # which tells a dataclass that it has no default
        values: Floats = vars(wells)[self._name]
        if values.size != wells.y.size:
            if not values.size or wells.y.size % values.size:
                raise ValueError(f"{self._name} does not match the readings")
            values = vars(wells)[self._name] = repeated(values, wells.y.size)
        return values


@dataclass(frozen=True)
class Wells:
    """Well i is `offsets[i]:offsets[i + 1]` of x, y and sigma. NaN marks a missing value."""

    ids: list[str]
    metadata: list[dict[str, Any]]
    offsets: Integers
    x: _Shared = _Shared()
    y: Floats = field()  # type: ignore[misc]  # x has no default either
    sigma: _Shared = _Shared()  # all ones for a well that brought none
    contents: list[AnalysedWell | None] | None = None  # given a plate map
    as_read: Floats | None = None  # y, before any blank was subtracted from it
    # What was found of each well's plate, by name and then well. NaN for one that is judged alone.
    plate_facts: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def from_request(cls, request: Request[Any], first: int = 0) -> Self:
        """Wells without an id are named by position, from `first`."""
        return cls.from_series(request.ids(first), request.series, request.x)

    @classmethod
    def from_series(
        cls, ids: list[str], series: Sequence[Series], shared: Readings | None = None
    ) -> Self:
        """`shared` is the x of those that bring none."""
        offsets = np.cumsum([0, *(len(each.y) for each in series)])

        def column(own: list[Readings | None], usual: Sequence[float | None]) -> Floats:
            values = end_to_end([usual])
            if own.count(None) == len(own):
                return values
            return end_to_end(
                repeated(values, len(each.y)).tolist() if given is None else given
                for each, given in zip(series, own, strict=True)
            )

        x = column([each.x for each in series], [None] if shared is None else shared)
        y = end_to_end(each.y for each in series)
        sigma = column([each.sigma for each in series], [1.0])
        metadata = [each.metadata or _NO_METADATA for each in series]
        contents = list(map(contents_of, series))
        return cls(ids, metadata, offsets, x, y, sigma, _if_any(contents))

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
        return cls(ids, [_NO_METADATA] * count, np.arange(count + 1) * length, x, y, sigma)

    @classmethod
    def join(cls, parts: Iterable["Wells"]) -> Self:
        """Their ids, metadata, readings and contents. Each part is let go once it is read."""
        ids: list[str] = []
        metadata: list[dict[str, Any]] = []
        contents: list[AnalysedWell | None] = []
        lengths, x, y, sigma = [], _Growing(), bytearray(), _Growing()
        for part in parts:
            ids += part.ids
            metadata += part.metadata
            contents += part.contents or [None] * len(part)
            lengths.append(part.lengths)
            own_x, own_y, own_sigma = part.as_given()
            x.extend(own_x, part)
            y += np.ascontiguousarray(own_y, float).data  # grows in place, unlike an array
            sigma.extend(own_sigma, part)
        offsets = np.append(0, np.concatenate(lengths).cumsum())
        readings = x.values(), np.frombuffer(y), sigma.values()
        return cls(ids, metadata, offsets, *readings, _if_any(contents))

    def as_given(self) -> tuple[Floats, Floats, Floats]:
        """x, y and sigma, without writing out what the wells share."""
        return vars(self)["x"], self.y, vars(self)["sigma"]

    def __len__(self) -> int:
        return len(self.ids)

    def holding(self, contents: list[AnalysedWell | None]) -> Self:
        return replace(self, contents=_if_any(contents))

    @property
    def mapped(self) -> list[AnalysedWell]:
        """The contents of every well, if only NOTHING."""
        return [each or NOTHING for each in self.contents or [None] * len(self)]

    @property
    def lengths(self) -> Integers:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def x_of_readings(self) -> Floats:
        """NaN where the reading is missing."""
        is_missing = np.isnan(self.y)
        return np.where(is_missing, np.nan, self.x) if is_missing.any() else self.x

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

        x, y, sigma = (
            values[points] if values.size == self.y.size else values for values in self.as_given()
        )
        return Wells(
            chosen(self.ids),
            chosen(self.metadata),
            offsets,
            x,
            y,
            sigma,
            self.contents and chosen(self.contents),
            None if self.as_read is None else self.as_read[points],
            {name: values[wells] for name, values in self.plate_facts.items()},
        )


class _Growing:
    """A shared column of wells that come in parts. It stays short while they all do share it."""

    def __init__(self) -> None:
        self._bytes, self._size, self._is_short = bytearray(), 0, True

    def extend(self, values: Floats, part: Wells) -> None:
        given, size = values.astype(float).tobytes(), part.y.size
        if self._is_short and size:
            is_shared = values.size < size or len(part) == 1
            if is_shared and (not self._size or given == self._bytes):
                self._bytes[:] = given
            else:
                self._bytes = bytearray(repeated(self.values(), self._size).tobytes())
                self._is_short = False
        if not self._is_short:
            self._bytes += repeated(np.frombuffer(given), size).tobytes()
        self._size += size

    def values(self) -> Floats:
        return np.frombuffer(self._bytes)


def end_to_end(lists: Iterable[Sequence[float | None]]) -> Floats:
    """With NaN for None. Anything else that is no number raises `struct.error`."""
    packed = bytearray()
    for values in lists:
        pack = _layout(len(values)).pack  # three times as fast as NumPy
        try:
            packed += pack(*values)
        except struct.error:
            packed += pack(*(np.nan if each is None else each for each in values))
    return np.frombuffer(packed)


@lru_cache
def _layout(count: int) -> struct.Struct:
    return struct.Struct(f"{count}d")


def _if_any(contents: list[AnalysedWell | None]) -> list[AnalysedWell | None] | None:
    return contents if any(contents) else None
