"""The highest specific growth rate along a fitted curve."""

import math

import numpy as np

from ogive.fitting.course import DY, Course, Y, bracket, find_crossing, put_level, secant, visit
from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel
from ogive.numerics.points import fill
from ogive.numerics.solver.interface import Evaluate

CLOSE_UP_CELLS = 31
# Nearer the blank than this share of its growth, a culture's specific rate is mostly error.
DETECTION_SHARE = 0.05
LEAST_RATE = 1e-6  # a straight line has none, but for rounding error


@kernel(allocates=True)
def put_specific_rate(
    evaluate: Evaluate,
    course: Course,
    foot: int,
    peak: int,
    blank: Floats,
    drift: Floats,
    rate: Floats,
) -> None:
    """The highest y' / (y - blank), from where the culture stands clear of the blank."""
    grid, landmark, limit = course.grid[0], course.landmark, course.spare[2]
    put_level(course, peak, limit)
    for i in range(limit.size):
        limit[i] = blank[i] + DETECTION_SHARE * (limit[i] - blank[i])
    levels = blank[0], drift[0], limit[0]
    low, high = bracket(grid, _fastest_cell(grid, course.rows[-1], foot, peak, levels), 1)
    x, rows = np.empty(CLOSE_UP_CELLS + 1), np.empty((rate.size, CLOSE_UP_CELLS + 1))
    for i in range(x.size):
        x[i] = low + (high - low) * (i / CLOSE_UP_CELLS)
    evaluate(course.arguments, x, rows)
    cell = _fastest_cell(x, rows[-1], 0, x.size - 1, levels)
    x[0] = (x[cell] + x[cell + 1]) / 2
    visit(evaluate, course, x[:1])
    for i in range(rate.size):
        rate[i] = (landmark[DY, i] - drift[i]) / (landmark[Y, i] - blank[i])
    find_crossing(evaluate, course, limit, foot)
    if (landmark[DY, 0] - drift[0]) / (limit[0] - blank[0]) > rate[0]:
        for i in range(rate.size):
            rate[i] = (landmark[DY, i] - drift[i]) / (limit[i] - blank[i])
    if not (rate[0] > LEAST_RATE and limit[0] > blank[0]):
        fill(rate, math.nan)


@kernel()
def _fastest_cell(
    x: Floats, y: Floats, first: int, end: int, levels: tuple[float, float, float]
) -> int:
    (blank, drift, limit), fastest, top = levels, 0, -math.inf
    for cell in range(first, end):
        rate = (secant(x, y, cell) - drift) / ((y[cell] + y[cell + 1]) / 2 - blank)
        if y[cell] >= limit and rate > top:
            fastest, top = cell, rate
    return fastest
