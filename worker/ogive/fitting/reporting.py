"""From a regression to its fitted curves, and on to the columns and warnings of its fits."""

import math
from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from ogive.fitting.columns import FitColumns
from ogive.fitting.estimates import Estimates
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.notices import OUT_OF_RANGE, warnings_where
from ogive.fitting.rivals import Rival, predicted
from ogive.models.regression import Regression
from ogive.models.statistics import Statistics
from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.gaussian import critical_value
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, points_in, span_of
from ogive.numerics.scaling import Scale
from ogive.numerics.solver.covariance import covariance_root
from ogive.numerics.solver.interface import Bounds, Evaluate, prepared
from ogive.numerics.special import t_quantile
from ogive.schemas.results import Notice

_NOT_CONVERGED = (
    "not_converged",
    "The fit was still creeping when it was stopped. Try more `effort`, or a simpler model.",
)


def fitted_curves(fit: Regression, wells: Integers, scale: Scale, level: float) -> FittedCurves:
    roots, critical = uncertainty(fit, level)
    parameters = fit.solution.parameters
    return FittedCurves(fit.model, wells, scale, parameters, roots, critical, fit.constants)


def uncertainty(fit: Regression, level: float, *, correlated: bool = True) -> tuple[Floats, Floats]:
    """Each curve's covariance root and critical value, as `FittedCurves` holds them."""
    if fit.joint:  # reversed, so that the triangle is the lower one
        roots = np.flip(np.linalg.qr(fit.joint.columns[..., ::-1]).R, (1, 2)).copy()
        return roots, np.full(len(roots), critical_value(level, fit.joint.degrees_of_freedom))
    model, arguments = prepared(fit.model.evaluate, fit.solution.parameters, fit.constants)
    count, size = fit.solution.parameters.shape
    found = np.empty((count, size, size)), np.empty(count)
    _uncertainty(
        model, arguments, fit.curves.packed, fit.bounds, fit.statistics, level, correlated, found
    )
    return found


@kernel()
def _uncertainty(
    evaluate: Evaluate,
    arguments: Floats,
    curves: Packed,
    all_bounds: Bounds,
    fits: Statistics,
    level: float,
    correlated: bool,
    found: tuple[Floats, Floats],
) -> None:
    (lower, upper, logarithmic), (roots, critical) = all_bounds, found
    for curve, fit in enumerate(fits):
        points = points_in(curves, span_of(curves, curve))
        bounds = Bounds(lower[curve], upper[curve], logarithmic)
        # A standard error allows for proven correlation, and an interval for the possible too.
        proven = fit.autocorrelation if correlated else 0.0
        rss = fit.rss if fit.degrees_of_freedom else math.nan  # it passes through every reading
        covariance_root(evaluate, arguments[curve], points, bounds, rss, proven, roots[curve])
        allowance = math.sqrt(noise.independent_share(proven) / fit.independent_share)
        effective = noise.effective_degrees_of_freedom(
            fit.degrees_of_freedom, fit.possible_correlation
        )
        critical[curve] = -t_quantile((1 - level) / 2, effective) * allowance


def fit_columns(
    fit: Regression, estimates: Estimates, at: list[float] | None, rivals: list[Rival]
) -> FitColumns:
    curves = None if at is None else predicted(estimates.fit, rivals, np.array(at))
    quality = _quality(fit.statistics, estimates.fit.scale.axes)
    return FitColumns.of(estimates, quality, fit.solution.converged, at, curves)


def fit_warnings(
    fit: Regression, estimates: Estimates, columns: FitColumns
) -> Iterator[tuple[int, Notice]]:
    """Each with the number of its curve."""
    names = [*estimates.parameter_names, *estimates.metric_names]
    for curve, some in _names_by_curve(estimates.undetermined, names):
        message = f"The readings do not determine {some}. Read more often, or use a simpler model."
        yield curve, Notice(code="undetermined", message=message)
    # A sum's limits are no concern of users'.
    for curve, some in [] if fit.model.redundant else _names_by_curve(_at_bounds(fit), names):
        message = f"The fit stopped at the limit set for {some}. Widen it, or try another model."
        yield curve, Notice(code="at_bound", message=message)
    yield from warnings_where(~fit.solution.converged, *_NOT_CONVERGED)
    yield from warnings_where(
        estimates.overflowed | ~np.isfinite(columns.quality[0]), *OUT_OF_RANGE
    )


def criteria_offset(length: Any, y_span: Any) -> Any:
    """What AIC and BIC gain on the way back to the user's units, for one curve or for many."""
    return 2 * length * np.log(y_span)


_criteria_offset = kernel(inline=True)(criteria_offset)


@kernel(allocates=True)
def _quality(fits: Statistics, axes: Floats) -> Floats:
    """Rows of RSS, AIC, BIC and R², in the user's units."""
    quality = np.empty((4, fits.size))
    for curve, fit in enumerate(fits):
        y_span = axes[3, curve]
        rss = fit.plain_rss * y_span * y_span
        offset = _criteria_offset(fit.length, y_span)
        quality[0, curve] = math.nan if rss == 0 < fit.plain_rss else rss  # underflow
        quality[1, curve], quality[2, curve] = fit.aic + offset, fit.bic + offset
        quality[3, curve] = fit.r_squared
    return quality


def _at_bounds(fit: Regression) -> Flags:
    """Exactly one bound: a fixed parameter is at both."""
    parameters = fit.solution.parameters
    reached: Flags = (parameters == fit.bounds.lower) ^ (parameters == fit.bounds.upper)
    return reached


def _names_by_curve(flags: Flags, names: list[str]) -> list[tuple[int, str]]:
    if not np.count_nonzero(flags):
        return []
    flagged = np.flatnonzero(flags.any(axis=1))
    rows = zip(flagged.tolist(), flags[flagged].tolist(), strict=True)
    return [(curve, ", ".join(dict.fromkeys(compress(names, row)))) for curve, row in rows]
