"""Compiled searches along fitted curves, for `course`.

A curve is a model's `evaluate`, a row of its arguments, and a span. That is 0, or else the model is
one of a scaled logarithm with that span, and is followed along the scaled quantity itself.
"""

import math

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import log, unbounded_exp
from ogive.numerics.jit import LANES, kernel
from ogive.numerics.solver.interface import Evaluate

SURVEY_CELLS = 16
SURVEYS = 2  # each finds the steepest part about 20 times more closely
# Seven places, this share of the rise's width apart, give the curve and four derivatives. An eighth
# only fills the vector.
STENCIL, STENCIL_STEP, ORDERS = np.arange(-3.0, 4.0), 1 / 200, 5
TO_DERIVATIVES = np.linalg.inv([STENCIL**n / math.factorial(n) for n in range(STENCIL.size)]).copy()


@kernel(inline=True)
def _evaluate(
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


@kernel()
def _steepest(x: Floats, y: Floats) -> tuple[float, float]:
    """The middle of that cell, and the width over which its slope would make the whole range."""
    cell, top, lowest, highest = 0, 0.0, y[0], y[0]
    for i in range(x.size - 1):
        steepness = abs((y[i + 1] - y[i]) / (x[i + 1] - x[i]))
        cell, top = (i, steepness) if steepness > top else (cell, top)
        lowest, highest = min(lowest, y[i + 1]), max(highest, y[i + 1])
    width = (highest - lowest) / top
    return (x[cell] + x[cell + 1]) / 2, max(width, 1e-6) if width < 1 else 1.0


@kernel(allocates=True)
def survey(
    evaluate: Evaluate, arguments: Floats, spans: Floats, x: Floats, stretch: Floats, rows: Floats
) -> Floats:
    """Fill in each curve's grid and its rows there. Returns the widths of the steepest parts."""
    widths, scratch = np.empty(len(x)), np.empty(x.shape[1])
    places, outline = np.empty(SURVEY_CELLS + 1), np.empty((rows.shape[1], SURVEY_CELLS + 1))
    for curve in range(len(x)):
        for i in range(places.size):
            places[i] = i / SURVEY_CELLS
        for turn in range(SURVEYS):
            _evaluate(evaluate, arguments[curve], spans[curve], places, scratch, outline)
            center, widths[curve] = _steepest(places, outline[-1])
            finer = places if turn < SURVEYS - 1 else x[curve]
            _fill_grid(center, widths[curve] / 4, finer, stretch[curve])
        _evaluate(evaluate, arguments[curve], spans[curve], x[curve], scratch, rows[curve])
    return widths


@kernel(inline=True)
def _derivative(row: Floats, order: int) -> float:
    """By steps of the stencil."""
    total = 0.0
    for place in range(STENCIL.size):
        total += row[place] * TO_DERIVATIVES[place, order]
    return total


@kernel(allocates=True)
def settle(
    evaluate: Evaluate,
    arguments: Floats,
    spans: Floats,
    widths: Floats,
    perturbations: Floats,
    goals: Floats,
    order: int,
    steps: int,
) -> tuple[Floats, Floats]:
    """Take so many Newton steps toward where the derivative of this order passes a level.

    `goals` has rows of the first x, its lower and upper bounds, the level, and the sign of the
    derivative's excess before that place. Returns the last x, and the curve and its derivatives
    there as [order, curve, perturbation].
    """
    count, size = perturbations.shape
    ends, found = np.empty(count), np.empty((ORDERS, count, size + 1))
    places, scratch, rows = np.empty(LANES), np.empty(LANES), np.empty((size + 1, LANES))
    for curve in range(count):
        x, low, high = goals[0, curve], goals[1, curve], goals[2, curve]
        step, sign = STENCIL_STEP * widths[curve], goals[4, curve]
        for turn in range(steps + 1):
            for i in range(LANES):
                places[i] = x + step * (i + STENCIL[0])
            _evaluate(evaluate, arguments[curve], spans[curve], places, scratch, rows)
            if turn < steps:
                excess = sign * (_derivative(rows[size], order) - goals[3, curve] * step**order)
                change = sign * _derivative(rows[size], order + 1) / step
                # Where it moves away from the level, go as far as the bounds allow.
                x += -excess / change if change < 0 else np.sign(excess)
                x = low if x < low else high if x > high else x
        ends[curve], per_step = x, 1.0
        for each in range(ORDERS):
            value = found[each, curve, 0] = _derivative(rows[size], each) * per_step
            for j in range(size):
                gradient = _derivative(rows[j], each) * per_step
                found[each, curve, j + 1] = value + perturbations[curve, j] * gradient
            per_step /= step
    return ends, found
