"""The phases of fitted sums: the peaks of their slope, as in diauxic growth."""

from itertools import pairwise
from typing import Any

import numpy as np

from ogive.batch import Flags, Floats
from ogive.course import Course
from ogive.estimates import HIGH, LOW, Estimates
from ogive.fitted import Fitted
from ogive.fitting.cautions import lacks_signal
from ogive.metrics import CELLS
from ogive.report import nullable
from ogive.schemas.results import Estimate
from ogive.scurve.slopes import CURVATURE, SLOPE, breaks, derivatives, prominent
from ogive.units import Unit

LEAST_CHANGE = 3  # in standard deviations of the noise: a smaller rise or fall is no phase
FIELDS = {"x": Unit.POSITION, "y": Unit.LEVEL, "slope": Unit.SLOPE}


def phases(estimates: Estimates, rivals: list[Fitted]) -> list[list[dict[str, Any]]]:
    """Each curve's phases from left to right, with intervals that take in the rivals'."""
    fit = estimates.fit
    noise = np.sqrt(fit.variance * fit.curves.lengths / fit.curves.sum(fit.curves.weight**2))
    least = np.where(lacks_signal(fit), np.inf, LEAST_CHANGE * noise)
    readings = np.split(np.array([fit.curves.x, fit.solution.fitted]), fit.curves.first[1:], axis=1)
    found = list(map(_stretches, fit.solution.parameters, readings, least))
    stretches = np.zeros((max(map(len, found)), len(found), 3))
    if not stretches.size:
        return [[] for _ in found]
    for curve, each in enumerate(found):
        stretches[: len(each), curve] = np.reshape(each, (-1, 3))
    table = _measure(fit, stretches, estimates)
    for rival in rivals:
        other = _measure(rival, stretches, estimates)
        np.copyto(table[..., LOW], other[..., LOW], where=other[..., LOW] < table[..., LOW])
        np.copyto(table[..., HIGH], other[..., HIGH], where=other[..., HIGH] > table[..., HIGH])
    return [
        [
            {name: Estimate(*fields) for name, fields in zip(FIELDS, phase, strict=True)}
            for phase in rows[: len(each)]
        ]
        for rows, each in zip(nullable(table), found, strict=True)
    ]


def _stretches(
    parameters: Floats, readings: Floats, least_change: float
) -> list[tuple[float, float, float]]:
    """For each prominent rise or fall: the x of the lulls on either side of it, and its sign."""
    x = np.union1d(breaks(parameters, CURVATURE), breaks(parameters, SLOPE))
    slope = derivatives(parameters, x)[1]
    # A sum rings beside a sharp step, but only between the readings.
    level = np.interp(x, readings[0], readings[1])
    stretches = []
    for sign in (1.0, -1.0):
        pace = sign * slope
        peaks = prominent(np.maximum(pace, 0).tolist(), np.abs(slope).max())
        lulls = [a + pace[a : b + 1].argmin() for a, b in pairwise([0, *peaks, x.size - 1])]
        for peak, (start, end) in zip(peaks, pairwise(lulls), strict=True):
            # From the lowest level before the peak to the highest after it, in a rise.
            change = (sign * level[peak : end + 1]).max() - (sign * level[start : peak + 1]).min()
            if change > least_change:
                stretches.append((x[peak], x[start], x[end], sign))
    return [stretch[1:] for stretch in sorted(stretches)]


def _measure(fit: Fitted, stretches: Floats, like: Estimates) -> Floats:
    """Where each curve is steepest in each stretch, as [curve, phase, quantity, field]."""
    course = Course(fit.predict_rows, fit.nudges, CELLS)
    values, units = {}, {}
    for phase, (start, end, sign) in enumerate(stretches.transpose(0, 2, 1)):
        within: Flags = (course.x[:, 1:] > start[:, None]) & (course.x[:, :-1] < end[:, None])
        place = np.where(within, sign[:, None] * course.secants, -np.inf).argmax(axis=1)
        summit = course.summit(1, sign, place)
        for name, unit in FIELDS.items():
            values[f"{name}_{phase}"], units[f"{name}_{phase}"] = getattr(summit, name), unit
    table = Estimates(fit, like.scale, like.options, values, units=units).table
    return table[:, -len(values) :].reshape(len(table), len(stretches), len(FIELDS), -1)
