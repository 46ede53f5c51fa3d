"""Turn scaled fits into reported ones: the user's units, standard errors, intervals and bands."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
from scipy.special import stdtrit

from ogive import noise
from ogive.batch import Flags, Floats
from ogive.fitted import Fitted
from ogive.schemas.requests import Options
from ogive.schemas.results import Estimate, Notice
from ogive.solver.covariance import covariance
from ogive.units import METRIC_UNITS, Scale, Unit

# These cannot cross 0 and their errors are skewed, so their intervals are taken on a log scale.
LOG_SCALE_UNITS = (Unit.RATE, Unit.SLOPE, Unit.DURATION)
# A standard error above this, in ranges of the data or in natural logarithms, says nothing.
UNDETERMINED = 2.0
DIFFERENCE_STEP = 1e-7

# Plain dictionaries, because pydantic builds the models from them faster than Python could.
FitFields = dict[str, Any]


def report(
    fit: Fitted, scale: Scale, options: Options, *, keep_undetermined: bool
) -> Iterator[tuple[FitFields, list[Notice]]]:
    """The fields of each curve's `Fit`, and the warnings that go with it."""
    model, solution = fit.model, fit.solution
    spread = covariance(model.evaluate, fit.curves, fit.bounds, solution, fit.autocorrelation)
    freedom = noise.effective_freedom(fit.freedom, fit.autocorrelation)
    t = -stdtrit(freedom, (1 - options.level) / 2)[:, None]

    names = [*model.parameters, *fit.metrics]
    units = [*model.parameters.values(), *(METRIC_UNITS[name] for name in fit.metrics)]
    value, gradient = _values_and_gradients(fit)
    stderr = _delta_method(gradient, spread)
    on_log_scale = np.array([unit in LOG_SCALE_UNITS for unit in units])
    error = np.where(on_log_scale, stderr / np.abs(value), stderr)
    undetermined = ~(error < UNDETERMINED)
    ends = [
        np.where(
            on_log_scale,
            value * np.exp(sign * np.sign(value) * t * error),
            value + sign * t * error,
        )
        for sign in (-1, 1)
    ]
    origin, factor = scale.conversion(units)
    table = np.stack([value, stderr, *ends], axis=-1) * factor[..., None]
    table[..., [0, 2, 3]] += origin[..., None]
    overflowed = (~np.isfinite(table).all(axis=-1) & ~undetermined).any(axis=1)
    table[undetermined | (stderr == 0), 1:] = np.nan  # 0 belongs to a fixed value
    if not keep_undetermined:
        # A step between two readings has no known slope, but its place is known to that gap.
        is_position = np.array([unit is Unit.POSITION for unit in units])
        table[undetermined & ~(is_position & (value > 0) & (value < 1)), 0] = np.nan

    quality = _quality(fit, scale)
    overflowed |= ~np.isfinite(quality[:, 0])
    curves = _curves(fit, scale, options.at, spread, t)
    size = len(model.parameters)
    unknown_metrics = _names_by_curve(undetermined[:, size:], names[size:])
    clipped = _names_by_curve(_at_bounds(fit), names[:size])
    estimates = map(Estimate, *nullable(table.reshape(-1, 4).T))
    rows = zip(nullable(quality), solution.converged.tolist(), curves, strict=True)
    for index, ((rss, aic, bic, r_squared), converged, curve) in enumerate(rows):
        fields = {
            "model": model.name,
            "parameters": dict(zip(model.parameters, estimates, strict=False)),
            "metrics": dict(zip(fit.metrics, estimates, strict=False)),
            "rss": rss,
            "aic": aic,
            "bic": bic,
            "r_squared": r_squared,
            "converged": converged,
            "curve": curve,
        }
        warnings = []
        if index in unknown_metrics:
            message = f"The readings do not determine {unknown_metrics[index]}."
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
    boxed = values.astype(object)
    boxed[~np.isfinite(values)] = None
    lists: list[Any] = boxed.tolist()
    return lists


def _values_and_gradients(fit: Fitted) -> tuple[Floats, Floats]:
    """Parameters and metrics as [curve, quantity], and [curve, parameter, quantity] derivatives."""
    parameters = fit.solution.parameters
    count, size = parameters.shape
    step = DIFFERENCE_STEP * np.where(fit.bounds.logarithmic, parameters, 1)
    # The first of each curve's rows is not moved.
    moved = parameters[:, None, :] + np.eye(size + 1, size, -1) * step[:, None, :]
    metrics = np.array(list(fit.model.measure(moved.reshape(-1, size)).values()))
    values = np.concatenate([moved, metrics.T.reshape(count, size + 1, -1)], axis=-1)
    return values[:, 0], (values[:, 1:] - values[:, :1]) / step[..., None]


def _delta_method(gradient: Floats, spread: Floats) -> Floats:
    stderr: Floats = np.sqrt(((spread @ gradient) * gradient).sum(axis=1))
    return stderr


def _quality(fit: Fitted, scale: Scale) -> Floats:
    """Columns of RSS, AIC, BIC and R², in the user's units."""
    curves = fit.curves
    scaled_rss = curves.sum((curves.y - fit.solution.fitted) ** 2)
    total = curves.sum((curves.y - curves.each(curves.sum(curves.y) / curves.lengths)) ** 2)
    rss = scaled_rss * scale.y_span * scale.y_span
    rss[(rss == 0) & (scaled_rss > 0)] = np.nan  # underflow
    units = 2 * curves.lengths * np.log(scale.y_span)
    return np.array([rss, fit.aic + units, fit.bic + units, 1 - scaled_rss / total]).T


def _at_bounds(fit: Fitted) -> Flags:
    """A bound of 0 is a natural one, which cuts nothing off."""
    parameters = fit.solution.parameters
    reached: Flags = (parameters == fit.bounds.lower) | (parameters == fit.bounds.upper)
    reached[parameters == 0] = False
    return reached


def _names_by_curve(flags: Flags, names: list[str]) -> dict[int, str]:
    flagged = np.flatnonzero(flags.any(axis=1)).tolist()
    return {index: ", ".join(compress(names, flags[index])) for index in flagged}


def _curves(
    fit: Fitted, scale: Scale, at: list[float] | None, spread: Floats, t: Floats
) -> list[dict[str, Any] | None]:
    if at is None:
        return [None] * len(fit.curves)
    x = (np.array(at) - scale.x_origin[:, None]) / scale.x_span[:, None]
    y, gradient = fit.predict(x)
    rise = fit.predict(x + DIFFERENCE_STEP)[0] - fit.predict(x - DIFFERENCE_STEP)[0]
    margin = t * _delta_method(gradient, spread)
    margin[margin > t * UNDETERMINED] = np.nan
    origin, factor = scale.conversion([Unit.LEVEL, Unit.SLOPE, Unit.LEVEL, Unit.LEVEL])
    scaled = np.stack([y, rise / (2 * DIFFERENCE_STEP), y - margin, y + margin], axis=1)
    return [
        {"x": at, "y": level, "slope": slope, "low": low, "high": high}
        for level, slope, low, high in nullable(origin[..., None] + factor[..., None] * scaled)
    ]
