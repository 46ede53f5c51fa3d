"""Compiled searches along one fitted curve within its readings, for any model.

What they find is a row over the perturbations: a value at the fitted parameters, and then with each
one moved in turn, from which the delta method takes its gradient. A landmark is searched for once.
One Newton step on each perturbed curve then says how it moves.
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import log, unbounded_exp
from ogive.numerics.jit import LANES, kernel
from ogive.numerics.points import highest_place
from ogive.numerics.solver.interface import Evaluate

SURVEY_CELLS = 16
SURVEYS = 2  # each finds the steepest part about 20 times more closely
# Seven places, this share of the rise's width apart, give the curve and four derivatives. An eighth
# only fills the vector.
STENCIL, STENCIL_STEP, ORDERS = np.arange(-3.0, 4.0), 1 / 200, 5
TO_DERIVATIVES = np.linalg.inv([STENCIL**n / math.factorial(n) for n in range(STENCIL.size)]).copy()
NEWTON_STEPS = 2
LEVEL, SLOPE, CURVATURE = range(3)  # orders of derivative
X, Y, DY = range(3)  # the rows of a landmark
SPARE_ROWS = 4


class Course(NamedTuple):
    """A curve over x from 0 to 1, on a grid that is finest where it is steepest."""

    arguments: Floats
    perturbations: Floats
    # 0, or else the model is one of a scaled logarithm with this span, and is followed along the
    # scaled quantity itself.
    span: float
    width: float  # of the steepest part
    grid: Floats  # rows of x, of dx for each step, and of scratch
    rows: Floats  # the gradient on the grid, and last the curve
    near: Floats  # the same on the stencil
    derivatives: Floats  # [order, perturbation], where the last search ended
    landmark: Floats  # what that search found
    spare: Floats  # rows for the searcher's own use


@kernel(inline=True)
def fill_rows(
    evaluate: Evaluate, arguments: Floats, span: float, x: Floats, scratch: Floats, rows: Floats
) -> None:
    if span:
        factor = math.expm1(span)
        for i in range(x.size):
            scratch[i] = log(1 + x[i] * factor) / span
    evaluate(arguments, scratch[: x.size] if span else x, rows)


@kernel()
def _fill_grid(center: float, width: float, x: Floats, stretch: Floats) -> None:
    """x = center + width · sinh(t) from 0 to 1 for evenly spaced t, and dx for each step in t."""
    left, right = center / width, (1 - center) / width
    first = -math.log(left + math.sqrt(left * left + 1))
    step = (math.log(right + math.sqrt(right * right + 1)) - first) / (x.size - 1)
    for i in range(x.size):
        growth = unbounded_exp(first + step * i)
        x[i] = center + width / 2 * (growth - 1 / growth)
        stretch[i] = width / 2 * step * (growth + 1 / growth)
    x[0], x[-1] = 0.0, 1.0


@kernel(inline=True)
def secant(x: Floats, y: Floats, cell: int) -> float:
    return float((y[cell + 1] - y[cell]) / (x[cell + 1] - x[cell]))


@kernel()
def _steepest(x: Floats, y: Floats) -> tuple[float, float]:
    """The middle of that cell, and the width over which its slope would make the whole range."""
    cell, top, lowest, highest = 0, 0.0, y[0], y[0]
    for i in range(x.size - 1):
        steepness = abs(secant(x, y, i))
        cell, top = (i, steepness) if steepness > top else (cell, top)
        lowest, highest = min(lowest, y[i + 1]), max(highest, y[i + 1])
    width = (highest - lowest) / top
    return (x[cell] + x[cell + 1]) / 2, max(width, 1e-6) if width < 1 else 1.0


@kernel(allocates=True)
def new_course(size: int, cells: int) -> Course:
    """Room for that of a model with so many parameters."""
    grid, rows = np.empty((3, cells + 1)), np.empty((size + 1, cells + 1))
    found = np.empty((ORDERS, size + 1)), np.empty((3, size + 1)), np.empty((SPARE_ROWS, size + 1))
    return Course(grid[0], grid[0], 0.0, 0.0, grid, rows, np.empty((size + 1, LANES)), *found)


@kernel()
def trace(
    evaluate: Evaluate, arguments: Floats, perturbations: Floats, span: float, room: Course
) -> Course:
    """In the `room` of another course."""
    x, stretch, scratch = room.grid[0], room.grid[1], room.grid[2]
    places, width = x[: SURVEY_CELLS + 1], 1.0
    for i in range(places.size):
        places[i] = i / SURVEY_CELLS
    for turn in range(SURVEYS):
        fill_rows(evaluate, arguments, span, places, scratch, room.rows)
        center, width = _steepest(places, room.rows[-1])
        _fill_grid(center, width / 4, places if turn < SURVEYS - 1 else x, stretch)
    fill_rows(evaluate, arguments, span, x, scratch, room.rows)
    return Course(arguments, perturbations, span, width, *room[4:])


@kernel(inline=True)
def perturb(course: Course, value: float, row: Floats) -> None:
    """From a gradient, which `row` holds after its first place."""
    row[0] = value
    for j in range(course.perturbations.size):
        row[j + 1] = value + course.perturbations[j] * row[j + 1]


@kernel()
def put_level(course: Course, place: int, row: Floats) -> None:
    """At a place on the grid."""
    for j in range(row.size - 1):
        row[j + 1] = course.rows[j, place]
    perturb(course, course.rows[-1, place], row)


@kernel(sums=True)
def put_integral(course: Course, constant: float, slope: float, row: Floats) -> None:
    """Of the curve times a straight line, by Simpson's rule."""
    x, stretch, weights = course.grid[0], course.grid[1], course.grid[2]
    for i in range(x.size):
        simpson = 1 if i == 0 or i == x.size - 1 else 2 + 2 * (i % 2)
        weights[i] = simpson / 3 * stretch[i] * (constant + slope * x[i])
    total = 0.0
    for j in range(row.size):
        total = 0.0
        for i in range(x.size):
            total += course.rows[j, i] * weights[i]
        if j + 1 < row.size:
            row[j + 1] = total
    perturb(course, total, row)


@kernel(inline=True)
def _derivative(row: Floats, order: int) -> float:
    """By steps of the stencil."""
    total = 0.0
    for place in range(STENCIL.size):
        total += row[place] * TO_DERIVATIVES[place, order]
    return total


@kernel()
def _look_around(evaluate: Evaluate, course: Course, x: float) -> None:
    places = course.grid[2, :LANES]
    for i in range(LANES):
        places[i] = x + STENCIL_STEP * course.width * (i + STENCIL[0])
    fill_rows(evaluate, course.arguments, course.span, places, course.grid[2, LANES:], course.near)


@kernel()
def _approach(
    evaluate: Evaluate, course: Course, x: float, order: int, level: float, sign: float
) -> float:
    """A Newton step toward where a derivative, by steps of the stencil, passes a level.

    Before that place, its excess has this `sign`.
    """
    _look_around(evaluate, course, x)
    step, curve = STENCIL_STEP * course.width, course.near[-1]
    excess = sign * (_derivative(curve, order) - level)
    change = sign * _derivative(curve, order + 1) / step
    # Where it moves away from the level, go as far as the bounds allow.
    return float(x + (-excess / change if change < 0 else np.sign(excess)))


@kernel()
def _expand(evaluate: Evaluate, course: Course, x: float, highest_order: int) -> None:
    """Fill in the derivatives at x."""
    _look_around(evaluate, course, x)
    near, per_step = course.near, 1.0
    for order in range(highest_order + 1):
        row = course.derivatives[order]
        for j in range(row.size - 1):
            row[j + 1] = _derivative(near[j], order) * per_step
        perturb(course, _derivative(near[-1], order) * per_step, row)
        per_step /= STENCIL_STEP * course.width


@kernel(inline=True)
def _mark(course: Course, perturbation: int, x: float, shift: float) -> None:
    derivatives, landmark = course.derivatives[:, perturbation], course.landmark[:, perturbation]
    landmark[X] = x + shift
    landmark[Y] = derivatives[LEVEL] + derivatives[SLOPE] * shift
    landmark[DY] = derivatives[SLOPE] + derivatives[CURVATURE] * shift


@kernel()
def visit(evaluate: Evaluate, course: Course, x: Floats) -> None:
    """Mark an x that moves with the parameters or, as one number, stays."""
    _expand(evaluate, course, x[0], CURVATURE)
    for i in range(course.landmark.shape[1]):
        _mark(course, i, x[0], x[min(i, x.size - 1)] - x[0])


@kernel(inline=True)
def bracket(x: Floats, place: int, cells: int) -> tuple[float, float]:
    """One place before and one after some cells."""
    return x[max(place - 1, 0)], x[min(place + cells + 1, x.size - 1)]


@kernel()
def find_summit(evaluate: Evaluate, course: Course, order: int, sign: float, place: int) -> bool:
    """Mark where `sign` times a derivative is highest, near a place in its differences.

    Returns whether that is inside, and not merely the first or the last reading.
    """
    grid, derivatives = course.grid[0], course.derivatives
    (low, high), x = bracket(grid, place, order), (grid[place] + grid[place + order]) / 2
    for _ in range(NEWTON_STEPS):
        x = min(max(_approach(evaluate, course, x, order + 1, 0.0, sign), low), high)
    _expand(evaluate, course, x, order + 2)
    is_inside: bool = 0 < x < 1
    moves = is_inside and abs(derivatives[order + 1, 0] / derivatives[order + 2, 0]) < high - low
    for i in range(derivatives.shape[1]):
        _mark(
            course, i, x, -derivatives[order + 1, i] / derivatives[order + 2, i] if moves else 0.0
        )
    return is_inside


@kernel()
def find_crossing(evaluate: Evaluate, course: Course, level: Floats, after: int) -> None:
    """Mark where the curve first passes a level, from a place on the grid on, or else NaN."""
    grid, y, derivatives, x = course.grid[0], course.rows[-1], course.derivatives, math.nan
    for cell in range(after, grid.size - 1):
        if (y[cell + 1] >= level[0]) != (y[cell] >= level[0]):
            slope = secant(grid, y, cell)
            x = grid[cell] + (level[0] - y[cell]) / slope
            x = _approach(evaluate, course, x, LEVEL, level[0], -np.sign(slope))
            x = min(max(x, grid[cell]), grid[cell + 1])
            break
    _expand(evaluate, course, x, CURVATURE)
    for i in range(level.size):
        _mark(course, i, x, (level[i] - derivatives[LEVEL, i]) / derivatives[SLOPE, i])


@kernel()
def steepest_cell(course: Course, sign: float) -> int:
    x, y, slopes = course.grid[0], course.rows[-1], course.grid[2, :-1]
    for cell in range(slopes.size):
        slopes[cell] = secant(x, y, cell)
    return highest_place(slopes, sign)
