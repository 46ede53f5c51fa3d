"""Warnings about fitted values that the readings do not bear out."""

from collections.abc import Iterator

import numpy as np

from ogive.fitting.fitted import FittedCurves
from ogive.fitting.landmarks import MOVES_AT_END, MOVES_AT_START, STEEPEST_AT_EDGE
from ogive.fitting.metrics import Metrics
from ogive.fitting.notices import warnings_where
from ogive.fitting.potency import BEYOND_DOSES
from ogive.models.regression import SEEN, Regression
from ogive.schemas.results import Notice


def shape_warnings(
    fit: Regression, metrics: Metrics, names: list[str], *, x_is_dose: bool
) -> Iterator[tuple[int, Notice]]:
    """Each with the number of its curve. `names` are those of the reported metrics."""
    flat = fit.lacks_signal
    yield from warnings_where(
        flat,
        "no_better_than_flat",
        "The fit is no better than a flat line, so the metrics of its shape are null. Take the "
        "series for flat, or try another model.",
    )
    yield from warnings_where(
        fit.is_poor,
        "poor_fit",
        "The readings depart from this model by more than noise. Look at the plot, and try "
        "the model scurve.",
    )
    # A model of doses has plateaus. To any other, doses are no run that began or ended too soon.
    if fit.model.doses or not x_is_dose:
        yield from _course_warnings(fit, metrics, names)
    if "ec50" in names:
        yield from warnings_where(
            (np.abs(metrics["ec50"][:, 0] - 0.5) > 0.5) & ~flat,
            "ec50_outside_doses",
            BEYOND_DOSES,
        )
    if "x_at_threshold" in names:
        yield from warnings_where(
            np.isnan(metrics["x_at_threshold"][:, 0]),
            "threshold_not_crossed",
            "The curve does not cross the threshold within the readings. Check its units.",
        )


def _course_warnings(
    fit: Regression, metrics: Metrics, names: list[str]
) -> Iterator[tuple[int, Notice]]:
    flat = fit.lacks_signal
    if "amplitude" in fit.model.parameters and not fit.model.frame:
        baseline, final = metrics["baseline"][:, 0], metrics["final_level"][:, 0]
        seen = SEEN * np.abs(fit.parameter("amplitude"))
        began_before, goes_on = (
            np.abs(fit["first"] - baseline) > seen,
            np.abs(fit["last"] - final) > seen,
        )
    else:
        began_before, goes_on = metrics.edges[:, MOVES_AT_START], metrics.edges[:, MOVES_AT_END]
    yield from warnings_where(
        began_before & ~flat,
        "baseline_not_seen",
        "The curve is already moving at the first reading, so its baseline was not observed. "
        "Start reading earlier, or fix the baseline.",
    )
    yield from warnings_where(
        goes_on & ~flat,
        "plateau_not_reached",
        "The curve is still moving at the last reading, so its plateau was not observed. "
        "Read for longer before you rely on the final level.",
    )
    if "lag" in names:
        yield from warnings_where(
            (metrics["lag"][:, 0] < 0) & ~flat,
            "negative_lag",
            "The lag comes out before the first reading: report that no lag was observed.",
        )
    if "max_slope" in names:
        yield from warnings_where(
            metrics.edges[:, STEEPEST_AT_EDGE] & ~flat,
            "max_slope_at_edge",
            "The curve is steepest at the first or last reading, so take max_slope as a bound.",
        )


def model_warnings(
    regression: Regression, fit: FittedCurves, at: list[float] | None
) -> Iterator[tuple[int, Notice]]:
    if fit.frame:
        yield from warnings_where(
            regression["autocorrelation"] != 0,
            "autocorrelated",
            "The residuals are autocorrelated. The intervals allow for that, but a parameter's "
            "stderr is the conventional one, which does not.",
        )
    if fit.model.components and at:
        x = fit.scale.scaled_x(np.array(at))
        yield from warnings_where(
            (x.min(axis=1) < 0) | (x.max(axis=1) > 1),
            "no_asymptotes",
            "A sum of S-curves levels off nowhere, so its values outside the readings mean little.",
        )
