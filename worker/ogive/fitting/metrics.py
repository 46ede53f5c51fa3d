"""The metrics of fitted curves, by name: from the model's closed forms, or else from its curve."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ogive.fitting.estimates import Quantities
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.landmarks import Survey, measure_all
from ogive.models.metrics import METRIC_DIMENSIONS, METRICS, Metric
from ogive.models.model import Model
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.scaling import Dimension
from ogive.numerics.solver.interface import prepared


class _Plan(NamedTuple):
    rows: Integers  # of the names, in the table that kernels fill
    dimensions: tuple[Dimension, ...]
    survey: Survey | None  # None if all have closed forms


class Metrics:
    """On scaled x and y. The `blank` and the `threshold` are in the user's units."""

    edges: Flags  # as `measure_all` gives them, if any of the names has no closed form

    def __init__(
        self,
        fit: FittedCurves,
        names: tuple[str, ...],
        blank: float | None = None,
        threshold: float | None = None,
    ) -> None:
        (count, size), model = fit.parameters.shape, fit.model
        rows, dimensions, survey = _plan(model, names)
        table = np.empty((METRICS + (survey.shares.size if survey else 0), count, size + 1))
        if model.measure:
            model.measure(fit.perturbed.reshape(-1, size), table.reshape(len(table), -1))
        if survey:
            curves = *prepared(model.evaluate, fit.parameters, fit.constants), fit.perturbations
            levels = _or_nan(blank), _or_nan(threshold)
            self.edges = measure_all(
                *curves, fit.scale.axes, fit.scale.log_x, survey, *levels, table
            )
        self.quantities = Quantities(names, dimensions, table.take(rows, axis=0))

    def __getitem__(self, name: str) -> Floats:
        """As [curve, perturbation]."""
        values: Floats = self.quantities.table[self.quantities.names.index(name)]
        return values


def _or_nan(level: float | None) -> float:
    return np.nan if level is None else float(level)


@lru_cache(maxsize=256)
def _plan(model: Model, names: tuple[str, ...]) -> _Plan:
    known = ["midpoint" if name == "ec50" else name for name in names]
    percents = [name for name in known if name not in Metric.__members__]
    rows = [METRICS + percents.index(name) if name in percents else Metric[name] for name in known]
    asked, closed = (np.isin([*Metric.__members__], each) for each in (known, model.closed_forms))
    survey = Survey(
        asked,
        closed,
        np.array([int(name.removeprefix("ec")) / 100 for name in percents]),
        model.monotone,
        [*model.parameters].index(model.growth_parameter) if model.growth_parameter else -1,
    )
    dimensions = tuple(METRIC_DIMENSIONS[name] for name in names)
    is_closed = {*known} <= {*model.closed_forms}
    return _Plan(np.array(rows, dtype=np.int64), dimensions, None if is_closed else survey)
