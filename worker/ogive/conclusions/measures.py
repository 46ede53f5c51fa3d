"""What the conclusions need of each chunk's results: a number for each well and metric."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ogive.experiment.blocks import blocks
from ogive.experiment.wells import Wells
from ogive.fitting.columns import MetricColumns
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.scaling import VALUE
from ogive.schemas.requests import XMode
from ogive.schemas.wells import OBSERVED_METRICS, AnalysedWell


@dataclass(frozen=True)
class Measures:
    wells: Wells
    outcomes: list[str]
    names: list[str]
    values: Floats  # [well, metric]; NaN where it is not known
    reported: Flags  # [well, metric]: whether the well's result lists it at all

    @property
    def ids(self) -> list[str]:
        return self.wells.ids

    @cached_property
    def contents(self) -> list[AnalysedWell]:
        return self.wells.mapped

    @cached_property
    def plates(self) -> dict[str | None, list[int]]:
        plates = defaultdict(list)
        for place, well in enumerate(self.contents):
            plates[well.plate].append(place)
        return plates

    def has(self, metric: str) -> bool:
        return metric in self.names and bool(self.reported[:, self.names.index(metric)].any())

    @property
    def are_cultures(self) -> bool:
        """Whether the assay `growth` has called them. A fit's own rate says nothing of that."""
        return self.has("inoculum")

    @cached_property
    def without_growth(self) -> Flags:
        """The cultures that were called, and have no rate."""
        if not self.are_cultures:
            return np.zeros(len(self.wells), dtype=bool)
        rate = self.names.index("growth_rate")
        flags: Flags = self.reported[:, rate] & np.isnan(self.values[:, rate])
        return flags

    @cached_property
    def table(self) -> Floats:
        """The values as every conclusion counts them: a culture without growth has a rate of 0."""
        is_rate = np.array(self.names) == "growth_rate"
        return np.where(self.without_growth[:, None] & is_rate, 0.0, self.values)

    def counted(self, metric: str) -> Floats:
        return self.table[:, self.names.index(metric)]

    @classmethod
    @np.errstate(all="ignore")
    def of(
        cls,
        wells: Wells,
        x_mode: XMode,
        outcomes: list[str],
        names: Iterable[str],
        metrics: Iterable[MetricColumns],
    ) -> Self:
        """Of two `metrics` with one name, the later stands."""
        names = [*OBSERVED_METRICS, *names]
        values = np.full((len(wells), len(names)), np.nan)
        reported = np.zeros(values.shape, dtype=bool)
        # These need no fit, and so exist for a well that does not grow.
        reported[:, : len(OBSERVED_METRICS)] = True
        for members, x, y in blocks(wells.placed(x_mode), range(len(wells))):
            areas = np.full(len(y), np.nan) if x_mode == "absent" else np.trapezoid(y, x)
            values[members, : len(OBSERVED_METRICS)] = np.c_[areas, y.max(axis=1), y[:, -1]]
        for each in metrics:
            cells = each.wells[:, None], np.array([names.index(name) for name in each.names], int)
            values[cells], reported[cells] = each.table[..., VALUE], True
        values[np.isinf(values)] = np.nan
        return cls(wells, outcomes, names, values, reported)

    @classmethod
    def join(cls, chunks: Sequence["Measures"]) -> "Measures":
        """One chunk keeps the facts of its plates, which a joint fit needs again."""
        if len(chunks) == 1:
            return chunks[0]
        return cls(
            Wells.join([chunk.wells for chunk in chunks]),
            [outcome for chunk in chunks for outcome in chunk.outcomes],
            chunks[0].names,
            np.vstack([chunk.values for chunk in chunks]),
            np.vstack([chunk.reported for chunk in chunks]),
        )
