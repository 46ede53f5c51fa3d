"""The phases of fitted sums: the peaks of their slope, as in diauxic growth."""

from itertools import pairwise

import numpy as np

from ogive.fitting.estimates import Estimates, Quantities
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.rivals import Rival, widened
from ogive.models.regression import Regression
from ogive.models.scurve.slopes import CURVATURE, SLOPE, breaks, derivatives, steepest_points
from ogive.numerics.arrays import Floats
from ogive.numerics.peaks import PROMINENCE, prominent
from ogive.numerics.scaling import Dimension

# A rise or fall is no phase under so many standard deviations of the noise, or this share of the
# range, by which a real plateau wanders.
LEAST_CHANGE, LEAST_SHARE = 3, 0.1
FIELDS = {"x": Dimension.POSITION, "y": Dimension.LEVEL, "slope": Dimension.SLOPE}


def find_phases(sums: Regression, fit: FittedCurves, rivals: list[Rival]) -> list[Floats]:
    """Each curve's, from left to right, as [phase, one of FIELDS, field].

    The intervals take in the steepest points that the larger sums among the rivals have there.
    """
    none: list[Floats] = [np.empty(0)] * fit.wells.size
    if not fit.model.redundant:  # a straight line
        return none
    curves = sums.curves
    noise = np.sqrt(sums["variance"] / sums["mean_square_weight"])
    least = np.where(sums.lacks_signal, np.inf, np.maximum(LEAST_CHANGE * noise, LEAST_SHARE))
    readings = np.split(np.array([curves.x, sums.solution.fitted]), curves.first[1:], axis=1)
    found = list(map(_stretches, fit.parameters, readings, least))
    if not (most := max(map(len, found))):
        return none
    stretches = np.array([each + [(0.0, 0.0, 0.0)] * (most - len(each)) for each in found])
    larger = [rival for rival in rivals if rival.fit.model.redundant]
    table = widened(
        _steepest(fit, stretches),
        fit,
        larger,
        lambda number, ours, theirs: _steepest(larger[number].fit.select(theirs), stretches[ours]),
    ).reshape(len(found), most, len(FIELDS), -1)
    return [phases[: len(each)] for phases, each in zip(table, found, strict=True)]


def _steepest(fit: FittedCurves, stretches: Floats) -> Floats:
    """The estimates of the steepest point of each stretch, as [curve, quantity, field]."""
    rows = steepest_points(fit.parameters, stretches)
    rows[..., 1:] = rows[..., :1] + rows[..., 1:] * fit.perturbations
    dimensions = {f"{name}_{i}": kind for i in range(len(rows)) for name, kind in FIELDS.items()}
    values = dict(zip(dimensions, rows.reshape(-1, *rows.shape[2:]), strict=True))
    return Estimates(fit, Quantities.of(values, dimensions)).metrics


def _stretches(
    parameters: Floats, readings: Floats, least_change: float
) -> list[tuple[float, float, float]]:
    """For each prominent rise or fall: the x of the lulls on either side of it, and its sign."""
    x = np.sort(np.concatenate([breaks(parameters, CURVATURE), breaks(parameters, SLOPE)[1:-1]]))
    slope = derivatives(parameters, x)[SLOPE]
    # A sum rings beside a sharp step, but only between the readings.
    level = np.interp(x, readings[0], readings[1])
    stretches = []
    for sign in (1.0, -1.0):
        pace = sign * slope
        peaks = prominent(np.maximum(pace, 0).tolist(), PROMINENCE * np.abs(slope).max())
        lulls = [a + pace[a : b + 1].argmin() for a, b in pairwise([0, *peaks, x.size - 1])]
        for peak, (start, end) in zip(peaks, pairwise(lulls), strict=True):
            # From the lowest level before the peak to the highest after it, in a rise.
            change = (sign * level[peak : end + 1]).max() - (sign * level[start : peak + 1]).min()
            if change > least_change:
                stretches.append((x[peak], x[start], x[end], sign))
    return [stretch[1:] for stretch in sorted(stretches)]
