"""What is reported of many wells, as columns. They become objects or JSON only when asked for."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from ogive.fitting.curve import as_curve
from ogive.fitting.estimates import Estimates
from ogive.fitting.fitted import FittedCurves
from ogive.numerics.arrays import Flags, Floats, Integers, boxed, everything, json_array, nullable
from ogive.schemas.results import Curve, Estimate, EstimateRows, Fit, Phase, assembled

_GAP = b"\0"  # which no JSON holds unescaped
_ESTIMATE = b'{"value":%b,"stderr":%b,"low":%b,"high":%b}' % ((_GAP,) * 4)


@dataclass(frozen=True)
class MetricColumns:
    wells: Integers
    names: list[str]
    table: Floats  # [well, metric, field]

    def rows(self) -> list[EstimateRows]:
        places = {name: place for place, name in enumerate(self.names)}
        return [EstimateRows(places, table) for table in _tables(self.table)]

    def texts(self) -> list[bytes]:
        """The JSON of `rows`."""
        return _filled(_named(self.names), self.table.reshape(len(self.table), -1))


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
    def parameters(self) -> MetricColumns:
        table = self.table[:, : len(self.parameter_names)]
        return MetricColumns(self.fit.wells, self.parameter_names, table)

    @property
    def metrics(self) -> MetricColumns:
        table = self.table[:, len(self.parameter_names) :]
        return MetricColumns(self.fit.wells, self.metric_names, table)

    def rows(self) -> list[Fit]:
        parameters = {name: place for place, name in enumerate(self.parameter_names)}
        metrics = {name: place for place, name in enumerate(self.metric_names, len(parameters))}
        curves: list[Curve | None] = [None] * len(self.table)
        if self.at is not None and self.curves is not None:
            curves = [as_curve(self.at, each) for each in self.curves]
        columns = _tables(self.table), self.converged.tolist(), curves, *nullable(self.quality)
        name = self.fit.model.name
        rows = [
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
        return assembled(Fit, rows)

    def texts(self) -> list[bytes]:
        """The JSON of `rows`."""
        model = to_json(self.fit.model.name)
        form = b'{"model":%b,"parameters":%b,"metrics":%b,' % (
            (model, _named(self.parameter_names), _named(self.metric_names))
        )
        form += b'"rss":%b,"aic":%b,"bic":%b,"r_squared":%b,"converged":' % ((_GAP,) * 4)
        numbers = np.hstack([self.table.reshape(len(self.table), -1), self.quality.T])
        curves = [b"null"] * len(numbers)
        if self.at is not None and self.curves is not None:
            curve = b'{"x":%b,"y":%%b,"slope":%%b,"low":%%b,"high":%%b}' % to_json(self.at)
            curves = [curve % tuple(map(json_array, each.T)) for each in self.curves]
        rows = zip(_filled(form, numbers), self.converged.tolist(), curves, strict=True)
        return [
            b'%b%b,"curve":%b}' % (start, b"true" if converged else b"false", curve)
            for start, converged, curve in rows
        ]


def as_phases(names: Collection[str], table: Floats) -> list[Phase]:
    """From [phase, one of `names`, field]."""
    rows = (starmap(Estimate, phase) for phase in nullable(table))
    return [Phase(**dict(zip(names, row, strict=True))) for row in rows]


def _tables(table: Floats) -> list[NDArray[Any]]:
    """Each well's. Only one that needs a None is turned into Python objects."""
    tables = list(table)
    if everything(is_finite := np.isfinite(table)):
        return tables
    has_null = np.flatnonzero(~is_finite.all(axis=(1, 2)))
    for well, objects in zip(has_null.tolist(), boxed(table[has_null]), strict=True):
        tables[well] = objects
    return tables


def _named(names: list[str]) -> bytes:
    """The JSON of estimates by name, with a gap for each number."""
    return b"{%b}" % b",".join(b"%b:%b" % (to_json(name), _ESTIMATE) for name in names)


def _filled(form: bytes, rows: Floats) -> list[bytes]:
    """The form, with each row's numbers in its gaps."""
    if not rows.size:
        return [form] * len(rows)
    texts, pieces = [], [piece for text in form.split(_GAP) for piece in (text, _GAP)][:-1]
    for row in rows:
        pieces[1::2] = json_array(row)[1:-1].split(b",")
        texts.append(b"".join(pieces))
    return texts
