"""The fields of each curve's `Fit`, and the warnings that go with it."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ogive.batch import Flags, Floats
from ogive.estimates import Estimates
from ogive.fitted import Fitted
from ogive.schemas.results import EstimateRows, Notice
from ogive.units import Scale

# Plain dictionaries, because pydantic builds the models from them faster than Python could.
FitFields = dict[str, Any]


def report(estimates: Estimates) -> Iterator[tuple[FitFields, list[Notice]]]:
    fit, model = estimates.fit, estimates.fit.model
    quality = _quality(fit, estimates.scale)
    overflowed = (estimates.overflowed | ~np.isfinite(quality[:, 0])).tolist()
    names = [*model.parameters, *estimates.metric_names]
    unknown = _names_by_curve(estimates.undetermined, names)
    clipped = _names_by_curve(_at_bounds(fit), names)
    size, table = len(model.parameters), _boxed(estimates.table)
    parameter_places = {name: place for place, name in enumerate(model.parameters)}
    metric_places = {name: place for place, name in enumerate(estimates.metric_names)}
    columns = table[:, :size], table[:, size:], fit.solution.converged.tolist(), _curves(estimates)
    rows = zip(*columns, *nullable(quality.T), strict=True)
    for index, (parameters, metrics, converged, curve, rss, aic, bic, r_squared) in enumerate(rows):
        fields = {
            "model": model.name,
            "parameters": EstimateRows(parameter_places, parameters),
            "metrics": EstimateRows(metric_places, metrics),
            "rss": rss,
            "aic": aic,
            "bic": bic,
            "r_squared": r_squared,
            "converged": converged,
            "curve": curve,
        }
        warnings = []
        if index in unknown:
            message = f"The readings do not determine {unknown[index]}."
            warnings.append(Notice(code="undetermined", message=message))
        if index in clipped:
            message = f"The fit stopped at the limit set for {clipped[index]}."
            warnings.append(Notice(code="at_bound", message=message))
        if not converged:
            message = (
                "The fit was still creeping when it was stopped; the readings constrain it weakly."
            )
            warnings.append(Notice(code="not_converged", message=message))
        if overflowed[index]:
            message = "Some values do not fit a 64-bit number in these units, and are null."
            warnings.append(Notice(code="out_of_range", message=message))
        yield fields, warnings


def nullable(values: Floats) -> list[Any]:
    """Nested lists, with None for what is not finite."""
    lists: list[Any] = _boxed(values).tolist()
    return lists


def _boxed(values: Floats) -> NDArray[np.object_]:
    boxed = values.astype(object)
    boxed[~np.isfinite(values)] = None
    return boxed


def criteria_offset(fit: Fitted, scale: Scale) -> Floats:
    """What AIC and BIC gain on the way back to the user's units."""
    offset: Floats = np.log(scale.y_span) * 2 * fit.curves.lengths
    return offset


def _quality(fit: Fitted, scale: Scale) -> Floats:
    """Columns of RSS, AIC, BIC and R², in the user's units."""
    curves = fit.curves
    scaled_rss = curves.sum((curves.y - fit.solution.fitted) ** 2)
    total = curves.sum((curves.y - curves.each(curves.sum(curves.y) / curves.lengths)) ** 2)
    rss = scaled_rss * scale.y_span * scale.y_span
    rss[(rss == 0) & (scaled_rss > 0)] = np.nan  # underflow
    offset = criteria_offset(fit, scale)
    return np.array([rss, fit.aic + offset, fit.bic + offset, 1 - scaled_rss / total]).T


def _at_bounds(fit: Fitted) -> Flags:
    """Exactly one bound: a fixed parameter is at both."""
    parameters = fit.solution.parameters
    reached: Flags = (parameters == fit.bounds.lower) ^ (parameters == fit.bounds.upper)
    return reached


def _names_by_curve(flags: Flags, names: list[str]) -> dict[int, str]:
    flagged = np.flatnonzero(flags.any(axis=1))
    rows = zip(flagged.tolist(), flags[flagged].tolist(), strict=True)
    return {index: ", ".join(dict.fromkeys(compress(names, row))) for index, row in rows}


def _curves(estimates: Estimates) -> list[dict[str, Any] | None]:
    at = estimates.options.at
    if at is None:
        return [None] * len(estimates.table)
    return [
        {"x": at, "y": level, "slope": slope, "low": low, "high": high}
        for level, slope, low, high in nullable(estimates.curve)
    ]
