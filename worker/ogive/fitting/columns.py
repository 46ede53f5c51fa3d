"""What is reported of many wells, as columns. They become objects only when they are asked for."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ogive.fitting.curve import as_curve
from ogive.fitting.estimates import Estimates
from ogive.fitting.fitted import FittedCurves
from ogive.numerics.arrays import Flags, Floats, Integers, boxed, nullable
from ogive.schemas.results import Curve, Estimate, EstimateRows, Phase


@dataclass(frozen=True)
class MetricColumns:
    wells: Integers
    names: list[str]
    table: Floats  # [well, metric, field]

    def rows(self) -> list[EstimateRows]:
        places = {name: place for place, name in enumerate(self.names)}
        return [EstimateRows(places, table) for table in _tables(self.table)]


@dataclass(frozen=True)
class FitColumns:
    """The fields of a `Fit`, for all the wells of one model."""

    fit: FittedCurves
    parameter_names: list[str]
    metric_names: list[str]
    table: Floats  # [curve, quantity, field], the parameters first
    quality: Floats  # rows of RSS, AIC, BIC and R²
    converged: Flags
    at: list[float] | None = None
    curves: Floats | None = None  # [curve, place, field], with the slope for STDERR

    @classmethod
    def of(
        cls,
        estimates: Estimates,
        quality: Floats,
        converged: Flags,
        at: list[float] | None,
        curves: Floats | None,
    ) -> "FitColumns":
        names = estimates.parameter_names, estimates.metric_names
        return cls(estimates.fit, *names, estimates.table, quality, converged, at, curves)

    @property
    def metrics(self) -> MetricColumns:
        table = self.table[:, len(self.parameter_names) :]
        return MetricColumns(self.fit.wells, self.metric_names, table)

    def rows(self) -> list[dict[str, Any]]:
        """Plain dictionaries, from which pydantic builds each `Fit` faster than Python could."""
        parameters = {name: place for place, name in enumerate(self.parameter_names)}
        metrics = {name: place for place, name in enumerate(self.metric_names, len(parameters))}
        curves: list[Curve | None] = [None] * len(self.table)
        if self.at is not None and self.curves is not None:
            curves = [as_curve(self.at, each) for each in self.curves]
        columns = _tables(self.table), self.converged.tolist(), curves, *nullable(self.quality)
        name = self.fit.model.name
        return [
            {
                "model": name,
                "parameters": EstimateRows(parameters, table),
                "metrics": EstimateRows(metrics, table),
                "rss": rss,
                "aic": aic,
                "bic": bic,
                "r_squared": r_squared,
                "converged": converged,
                "curve": curve,
            }
            for table, converged, curve, rss, aic, bic, r_squared in zip(*columns, strict=True)
        ]


def as_phases(names: Collection[str], table: Floats) -> list[Phase]:
    """From [phase, one of `names`, field]."""
    rows = (starmap(Estimate, phase) for phase in nullable(table))
    return [Phase(**dict(zip(names, row, strict=True))) for row in rows]


def _tables(table: Floats) -> list[NDArray[Any]]:
    """Each well's. Only one that needs a None is turned into Python objects."""
    tables = list(table)
    has_null = np.flatnonzero(~np.isfinite(table).all(axis=(1, 2)))
    for well, objects in zip(has_null.tolist(), boxed(table[has_null]), strict=True):
        tables[well] = objects
    return tables
