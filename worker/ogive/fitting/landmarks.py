"""Each metric, defined once for every model by what is found along its curve.

All are on scaled x and y. `found` is [metric, perturbation] for one curve, and NaN where a metric
does not apply. A model's closed form, such as an asymptote, is there already and comes first.
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.fitting.course import (
    CURVATURE,
    DY,
    LEVEL,
    SLOPE,
    Course,
    X,
    Y,
    find_crossing,
    find_summit,
    new_course,
    put_integral,
    put_level,
    secant,
    steepest_cell,
    trace,
    visit,
)
from ogive.fitting.specific_rate import put_specific_rate
from ogive.models.metrics import METRICS, Metric
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.jit import kernel
from ogive.numerics.points import copy, extremes, fill, highest_place
from ogive.numerics.solver.interface import Evaluate

MONOTONE_CELLS, CELLS = 48, 512
STILL_MOVING = 1 / 3  # of the steepest slope, as a logistic is with 90 % of its rise made
MOVES_AT_START, MOVES_AT_END, STEEPEST_AT_EDGE = range(3)


class Survey(NamedTuple):
    """What is to be found of all the curves."""

    asked: Flags  # by metric, like the next
    closed: Flags
    shares: Floats  # of the whole change; where each is made fills one more row
    monotone: bool
    growth_column: int  # of the parameter that is the specific rate of a sparse culture, or -1


@kernel(allocates=True)
def measure_all(
    evaluate: Evaluate,
    arguments: Floats,
    perturbations: Floats,
    axes: Floats,
    log_x: bool,
    survey: Survey,
    blank: float,
    threshold: float,
    table: Floats,
) -> Flags:
    """Fill in [metric, curve, perturbation], given levels in the user's units or NaN.

    Returns how each curve meets the ends of its readings, as [curve, one of the three ways].
    """
    count, size = perturbations.shape
    room = new_course(size, MONOTONE_CELLS if survey.monotone else CELLS)
    found, edges = np.empty((len(table), size + 1)), np.empty((count, 3), np.bool_)
    for curve in range(count):
        x_span, y_origin, y_span = axes[1, curve], axes[2, curve], axes[3, curve]
        levels = -y_origin / y_span, (blank - y_origin) / y_span, (threshold - y_origin) / y_span
        fit = arguments[curve], perturbations[curve], x_span if log_x else 0.0
        _fetch(table, curve, survey, found)
        _measure(evaluate, fit, levels, survey, room, found, edges[curve])
        _file(found, survey, table, curve)
    return edges


@kernel()
def _fetch(table: Floats, curve: int, survey: Survey, found: Floats) -> None:
    for metric in range(METRICS):
        if survey.closed[metric]:
            copy(table[metric, curve], found[metric])


@kernel()
def _file(found: Floats, survey: Survey, table: Floats, curve: int) -> None:
    for metric in range(len(table)):
        if metric >= METRICS or _is_sought(survey, metric):
            copy(found[metric], table[metric, curve])


@kernel()
def _measure(
    evaluate: Evaluate,
    fit: tuple[Floats, Floats, float],
    levels: tuple[float, float, float],
    survey: Survey,
    room: Course,
    found: Floats,
    edges: Flags,
) -> None:
    (arguments, perturbations, log_span), (zero, blank, threshold) = fit, levels
    course = trace(evaluate, arguments, perturbations, 0.0, room)
    sign = _direction(course, survey.monotone)
    _levels(evaluate, course, survey, sign, found)
    _steepest(evaluate, course, survey, sign, found, edges)
    _crossings(evaluate, course, survey, zero, threshold, found)
    if _is_sought(survey, Metric.growth_rate) or _is_sought(survey, Metric.doubling_time):
        _growth(evaluate, course, survey, sign, blank, found)
    if _is_sought(survey, Metric.nonlinearity):
        _nonlinearity(course, found[Metric.nonlinearity])
    if _is_sought(survey, Metric.cq):
        if log_span:  # by the cycle itself, and not its logarithm
            course = trace(evaluate, arguments, perturbations, log_span, room)
        _cq(evaluate, course, sign, found[Metric.cq])


@kernel(inline=True)
def _is_sought(survey: Survey, metric: int) -> bool:
    return bool(survey.asked[metric] and not survey.closed[metric])


@kernel()
def _direction(course: Course, monotone: bool) -> float:
    """1 if it goes further above its first level than below, or else -1."""
    if monotone:
        return 1.0 if course.arguments[1] > 0 else -1.0  # the amplitude
    lowest, highest = extremes(course.rows[-1])
    return 1.0 if highest + lowest > 2 * course.rows[-1, 0] else -1.0


@kernel()
def _levels(evaluate: Evaluate, course: Course, survey: Survey, sign: float, found: Floats) -> None:
    y, landmark, half = course.rows[-1], course.landmark, course.spare[0]
    if not survey.closed[Metric.baseline]:
        put_level(course, 0, found[Metric.baseline])
    if not survey.closed[Metric.final_level]:
        put_level(course, y.size - 1, found[Metric.final_level])
    if _is_sought(survey, Metric.auc):
        put_integral(course, 1.0, 0.0, found[Metric.auc])
    if _is_sought(survey, Metric.maximum) or _is_sought(survey, Metric.x_at_maximum):
        find_summit(evaluate, course, LEVEL, 1.0, highest_place(y, 1.0))
        copy(landmark[Y], found[Metric.maximum])
        copy(landmark[X], found[Metric.x_at_maximum])
    needs_midpoint = survey.asked[Metric.midpoint] or survey.asked[Metric.slope]
    if needs_midpoint and not survey.closed[Metric.midpoint]:
        far = found[Metric.final_level]
        if not survey.monotone:
            find_summit(evaluate, course, LEVEL, sign, highest_place(y, sign))
            far = landmark[Y]
        for i in range(half.size):
            half[i] = (found[Metric.baseline, i] + far[i]) / 2
        find_crossing(evaluate, course, half, 0)
        copy(landmark[X], found[Metric.midpoint])
    if _is_sought(survey, Metric.slope):
        visit(evaluate, course, found[Metric.midpoint])
        copy(landmark[DY], found[Metric.slope])


@kernel()
def _steepest(
    evaluate: Evaluate, course: Course, survey: Survey, sign: float, found: Floats, edges: Flags
) -> None:
    """Of the main change, even if the way back is steeper."""
    x, y, landmark, cell = (
        course.grid[0],
        course.rows[-1],
        course.landmark,
        steepest_cell(course, sign),
    )
    moving = STILL_MOVING * abs(secant(x, y, cell))
    edges[MOVES_AT_START] = abs(secant(x, y, 0)) > moving
    edges[MOVES_AT_END] = abs(secant(x, y, x.size - 2)) > moving
    edges[STEEPEST_AT_EDGE] = False
    asked = survey.asked
    if asked[Metric.max_slope] or asked[Metric.x_at_max_slope] or asked[Metric.lag]:
        edges[STEEPEST_AT_EDGE] = not find_summit(evaluate, course, SLOPE, sign, cell)
        for i in range(found.shape[1]):
            place, climb, slope = (
                landmark[X, i],
                landmark[Y, i] - found[Metric.baseline, i],
                landmark[DY, i],
            )
            found[Metric.x_at_max_slope, i], found[Metric.max_slope, i] = place, slope
            found[Metric.lag, i] = place - climb / slope


@kernel()
def _crossings(
    evaluate: Evaluate, course: Course, survey: Survey, zero: float, threshold: float, found: Floats
) -> None:
    baseline, final, level = found[Metric.baseline], found[Metric.final_level], course.spare[0]
    if survey.asked[Metric.x_at_threshold]:
        fill(level, threshold)
        find_crossing(evaluate, course, level, 0)
        copy(course.landmark[X], found[Metric.x_at_threshold])
    if survey.asked[Metric.ic50]:  # half the response at dose 0
        for i in range(level.size):
            level[i] = (baseline[i] + zero) / 2
        find_crossing(evaluate, course, level, 0)
        copy(course.landmark[X], found[Metric.ic50])
    for row, share in enumerate(survey.shares, METRICS):
        for i in range(level.size):
            level[i] = baseline[i] + (final[i] - baseline[i]) * share
        find_crossing(evaluate, course, level, 0)
        copy(course.landmark[X], found[row])


@kernel()
def _growth(
    evaluate: Evaluate, course: Course, survey: Survey, sign: float, given: float, found: Floats
) -> None:
    """`given` is the blank, or NaN."""
    rate, column = found[Metric.growth_rate], survey.growth_column
    if sign < 0:
        fill(rate, math.nan)
    elif math.isnan(given) and column >= 0:
        fill(rate, course.arguments[column])
        rate[column + 1] += course.perturbations[column]
    else:
        y, blank, drift = course.rows[-1], course.spare[0], course.spare[1]
        peak = highest_place(y, 1.0)
        foot = highest_place(y[: peak + 1], -1.0)
        fill(blank, given)
        fill(drift, 0.0)
        if math.isnan(given) and survey.closed[Metric.baseline]:
            copy(found[Metric.baseline], blank)
        elif math.isnan(given):
            # The lowest level is more than the blank if the culture already grows there. In
            # exponential growth y' is a straight line in y, whose slope needs no blank.
            visit(evaluate, course, course.grid[0, foot : foot + 1])
            copy(course.landmark[Y], blank)
            if course.landmark[DY, 0] > 0:
                copy(course.landmark[DY], drift)
        put_specific_rate(evaluate, course, foot, peak, blank, drift, rate)
    for i in range(rate.size):
        found[Metric.doubling_time, i] = math.log(2) / rate[i]


@kernel()
def _cq(evaluate: Evaluate, course: Course, sign: float, cq: Floats) -> None:
    """The maximum of the second derivative."""
    x, y, place, top = course.grid[0], course.rows[-1], 0, -math.inf
    # The end of a decline bends upward too.
    for i in range(steepest_cell(course, 1.0) if sign > 0 else 0):
        bend = (secant(x, y, i + 1) - secant(x, y, i)) / (x[i + 2] - x[i])
        place, top = (i, bend) if bend > top else (place, top)
    fill(cq, math.nan)
    if place > 0 and find_summit(evaluate, course, CURVATURE, 1.0, place):
        span, bend_x = course.span, course.landmark[X]
        for i in range(cq.size):
            cq[i] = math.log1p(bend_x[i] * math.expm1(span)) / span if span else bend_x[i]


@kernel()
def _nonlinearity(course: Course, row: Floats) -> None:
    """The largest distance from the curve's own least-squares line, as a share of its range."""
    x, y, distances = course.grid[0], course.rows[-1], course.grid[2]
    mean, trend, top, bottom = course.spare[0], course.spare[1], course.spare[2], course.spare[3]
    put_integral(course, 1.0, 0.0, mean)
    put_integral(course, -6.0, 12.0, trend)
    for i in range(x.size):
        distances[i] = abs(y[i] - mean[0] - trend[0] * (x[i] - 0.5))
    far = highest_place(distances, 1.0)
    put_level(course, far, row)
    put_level(course, highest_place(y, 1.0), top)
    put_level(course, highest_place(y, -1.0), bottom)
    for i in range(row.size):
        row[i] = abs(row[i] - mean[i] - trend[i] * (x[far] - 0.5)) / (top[i] - bottom[i])
