"""From a regression to its fitted curves, and on to the columns and warnings of its fits."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from ogive.fitting.columns import FitColumns
from ogive.fitting.estimates import Estimates
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.notices import OUT_OF_RANGE, warnings_where
from ogive.fitting.rivals import Rival, predicted
from ogive.models.regression import Regression
from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.gaussian import critical_value
from ogive.numerics.scaling import Scale
from ogive.schemas.results import Notice


def fitted_curves(fit: Regression, wells: Integers, scale: Scale, level: float) -> FittedCurves:
    # A standard error allows for proven correlation, and an interval for the possible too.
    proven, possible = fit.autocorrelation, fit.possible_correlation
    allowance = np.sqrt(noise.independent_share(proven) / noise.independent_share(possible))
    effective = noise.effective_degrees_of_freedom(fit.degrees_of_freedom, possible)
    critical = critical_value(level, effective) * allowance
    parameters, root = fit.solution.parameters, fit.covariance_root(proven)
    if fit.joint:
        critical = np.full(wells.size, critical_value(level, fit.joint.degrees_of_freedom))
    else:
        root[fit.degrees_of_freedom == 0] = np.nan  # it passes through every reading
    return FittedCurves(fit.model, wells, scale, parameters, root, critical, fit.constants)


def fit_columns(
    fit: Regression, estimates: Estimates, at: list[float] | None, rivals: list[Rival]
) -> FitColumns:
    curves = None if at is None else predicted(estimates.fit, rivals, np.array(at))
    quality = _quality(fit, estimates.fit.scale)
    return FitColumns.of(estimates, quality, fit.solution.converged, at, curves)


def fit_warnings(
    fit: Regression, estimates: Estimates, columns: FitColumns
) -> Iterator[tuple[int, Notice]]:
    """Each with the number of its curve."""
    names = [*estimates.parameter_names, *estimates.metric_names]
    for curve, some in _names_by_curve(estimates.undetermined, names):
        message = f"The readings do not determine {some}. Read more often, or use a simpler model."
        yield curve, Notice(code="undetermined", message=message)
    for curve, some in _names_by_curve(_at_bounds(fit), names):
        message = f"The fit stopped at the limit set for {some}. Widen it, or try another model."
        yield curve, Notice(code="at_bound", message=message)
    yield from warnings_where(
        ~fit.solution.converged,
        "not_converged",
        "The fit was still creeping when it was stopped. Try more `effort`, or a simpler model.",
    )
    yield from warnings_where(
        estimates.overflowed | ~np.isfinite(columns.quality[0]), *OUT_OF_RANGE
    )


def criteria_offset(curves: Curves, scale: Scale) -> Floats:
    """What AIC and BIC gain on the way back to the user's units."""
    offset: Floats = np.log(scale.y_span) * 2 * curves.lengths
    return offset


def _quality(fit: Regression, scale: Scale) -> Floats:
    """Rows of RSS, AIC, BIC and R², in the user's units."""
    curves = fit.curves
    scaled_rss = curves.sum((curves.y - fit.solution.fitted) ** 2)
    total = curves.sum((curves.y - curves.each(curves.sum(curves.y) / curves.lengths)) ** 2)
    rss = scaled_rss * scale.y_span * scale.y_span
    rss[(rss == 0) & (scaled_rss > 0)] = np.nan  # underflow
    offset = criteria_offset(curves, scale)
    return np.array([rss, fit.aic + offset, fit.bic + offset, 1 - scaled_rss / total])


def _at_bounds(fit: Regression) -> Flags:
    """Exactly one bound: a fixed parameter is at both. A sum's limits are no concern of users'."""
    parameters = fit.solution.parameters
    reached: Flags = (parameters == fit.bounds.lower) ^ (parameters == fit.bounds.upper)
    return reached & (not fit.model.redundant)


def _names_by_curve(flags: Flags, names: list[str]) -> list[tuple[int, str]]:
    flagged = np.flatnonzero(flags.any(axis=1))
    rows = zip(flagged.tolist(), flags[flagged].tolist(), strict=True)
    return [(curve, ", ".join(dict.fromkeys(compress(names, row)))) for curve, row in rows]
