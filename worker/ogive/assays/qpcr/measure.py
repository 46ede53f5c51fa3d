"""One model and one rule for every well: a logistic on a sloping baseline, fitted to the take-off.

The plateau is left out. Its shape differs from well to well, and says nothing of the template.
"""

import numpy as np
from numpy.typing import ArrayLike

from ogive.assays.assay import Call, Facts, Findings
from ogive.fitting.estimates import Estimates, Quantities
from ogive.fitting.notices import warnings_where
from ogive.fitting.reporting import fitted_curves
from ogive.models import logistic, sigmoid
from ogive.models.least_squares import least_squares
from ogive.models.model import Model
from ogive.models.regression import Regression
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.elementary import expit
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import without_spikes
from ogive.numerics.points import Packed
from ogive.numerics.rises import largest_climb
from ogive.numerics.scaling import Dimension, Scale
from ogive.numerics.solver.multistart import Search
from ogive.numerics.splines import Splines, smooth, spline_of
from ogive.schemas.requests import AssayOptions

# Lengths are in cycles, which are the steps between readings, whatever x calls them.
UNSETTLED, PAST_STEEPEST, LEAST_FITTED, LEAST_BASELINE = 3, 4, 12, 2
RATES, USUAL_RATE = (0.2, 3.0), 0.6  # ln 2 is perfect doubling
BEND = np.log(2 + np.sqrt(3))  # a logistic bends most this far before its center, times its rate
# A well amplified if it leaves its baseline by so many times its noise, and by this share of the
# plate's real signals. A dim dye need not reach that, if it is so many times its noise.
CLEAR, FAINT, UNMISTAKABLE = 12.0, 0.1, 60.0
# Nor is a change of less than this share of the baseline any more than its drift.
DRIFT = 0.1
SLOW_RISE = 2.0  # a rise counts for no more than so many times what its take-off accounts for

AMPLIFIED = Call("amplified", True, "logistic", sigmoidal="The well amplified.")
NOT_AMPLIFIED = Call("not_amplified", False, "logistic", "the well did not amplify")


@kernel()
def _evaluate(parameters: Floats, x: Floats, rows: Floats) -> None:
    baseline, amplitude, rate, center, drift = parameters
    for i in range(x.size):
        s = x[i] - center
        share = expit(rate * s)
        heights = baseline + drift * x[i], amplitude
        sigmoid.put_reading(rows, i, heights, rate, s, share, share * (1 - share))
        rows[4, i] = x[i]


_TAKE_OFF = Model("take_off", logistic.LOGISTIC.parameters | {"drift": Dimension.SLOPE}, _evaluate)


def measure(readings: Curves, facts: Facts, options: AssayOptions) -> Findings:
    curves, scale, spikes = without_spikes(readings)
    cycle = 1 / (readings.distinct - 1)
    steepest, speeding = np.ones((2, len(curves)))
    _take_off(curves.packed, smooth(curves), steepest, speeding)
    height = 4 * speeding * cycle / USUAL_RATE  # of a usual logistic that does so
    fit = _fit(curves, cycle, steepest, height)
    fitted = fitted_curves(fit, np.arange(len(curves)), scale, options.level)
    rate, center = fitted.perturbed[..., 2], fitted.perturbed[..., 3]
    metrics = {"cq": center - BEND / rate, "efficiency": np.exp(rate * cycle[:, None])}
    dimensions = {"cq": Dimension.POSITION, "efficiency": Dimension.SHAPE}
    table = Estimates(fitted, Quantities.of(metrics, dimensions), keep_undetermined=True).metrics

    amplified = _has_amplified(fit, curves, scale, height, facts)
    amplified &= metrics["cq"][:, 0] > LEAST_BASELINE * cycle
    table[~amplified] = np.nan
    is_late = metrics["cq"][:, 0] > 1
    warnings = warnings_where(
        amplified & is_late,
        "late_amplification",
        "The well took off in the last cycles, so its Cq is extrapolated. Run more cycles.",
    )
    calls = [AMPLIFIED if each else NOT_AMPLIFIED for each in amplified.tolist()]
    return Findings(table, calls, spikes, warnings=list(warnings))


def _has_amplified(
    fit: Regression, curves: Curves, scale: Scale, height: Floats, facts: Facts
) -> Flags:
    baseline, amplitude, rate, center, drift = fit.solution.parameters.T
    end = fit.curves.x[fit.curves.last]
    fitted_rise = amplitude / (1 + np.exp(rate * (center - end)))
    # A falling baseline is not followed, lest a well that merely stops falling should rise.
    baseline = baseline + drift * np.where(drift > 0, 1, center.clip(max=1))
    rise = np.maximum(curves.y[curves.last] - baseline, fitted_rise)
    rise = np.minimum(rise, SLOW_RISE * height) * scale.y_span
    clarity = np.minimum(fitted_rise, SLOW_RISE * height) / np.sqrt(fit["variance"])
    level = np.abs(scale.y_origin + baseline * scale.y_span + np.nan_to_num(facts["subtracted"]))
    amplified: Flags = fit.exists & (clarity > CLEAR) & (rise > DRIFT * level)
    amplified &= ~(rise < FAINT * facts["signal"]) | (clarity > UNMISTAKABLE)
    return amplified


@kernel()
def _take_off(curves: Packed, splines: Splines, steepest: Floats, speeding: Floats) -> None:
    """Fill in where each curve has sped up most, and by how much."""
    for curve in range(steepest.size):
        if splines[0][curve]:
            spline = spline_of(splines, curves, curve)
            # Early cycles often climb as the block settles, and slow down from the very first.
            slowest, cell = largest_climb(spline.slope, 1.0)
            steepest[curve] = (spline.x[cell] + spline.x[cell + 1]) / 2
            speeding[curve] = spline.slope[cell] - spline.slope[slowest]


def _fit(curves: Curves, cycle: Floats, steepest: Floats, height: Floats) -> Regression:
    end = np.maximum(steepest + PAST_STEEPEST * cycle, (LEAST_FITTED - 0.5) * cycle)
    # A well that takes off early needs every cycle of its baseline.
    start = (np.minimum(end, 1) - LEAST_FITTED * cycle).clip(0, (UNSETTLED - 0.5) * cycle)
    is_inside = (curves.x >= curves.each(start)) & (curves.x <= curves.each(end))
    # Where readings are very uneven, that stretch may hold too few for a fit, or none.
    is_sparse = curves.count(is_inside) <= len(_TAKE_OFF.parameters)
    curves = curves.keep(is_inside | curves.each(is_sparse))
    ranges: dict[str, tuple[ArrayLike, ArrayLike]] = {
        "baseline": (-2, 2),
        "amplitude": (0, 20),
        "rate": (RATES[0] / cycle, RATES[1] / cycle),
        "center": (0, 1 + 2 * PAST_STEEPEST * cycle),
        "drift": (-20, 20),
    }
    guess = curves.y[curves.first], height, USUAL_RATE / cycle, steepest, np.zeros(len(curves))
    starts = np.column_stack(guess)[:, None]
    bounds = _TAKE_OFF.bounds(len(curves), ranges)
    return least_squares(_TAKE_OFF, curves, bounds, starts, Search(None, 0))
