"""One bounded Levenberg-Marquardt descent.

Each step solves (JᵀJ + λD)·δ = Jᵀr, where D is the largest diagonal of JᵀJ met so far (Moré 1978)
and λ follows the ratio of actual to predicted gain (Nielsen 1999). A parameter at a bound is frozen
while the gradient points outward, and steps are clipped to the bounds. A logarithmic parameter,
such as a rate, takes its steps in its logarithm.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numba
import numpy as np

from ogive.batch import Flags, Floats
from ogive.jit import MATRIX, VECTOR, kernel
from ogive.solver.linear_algebra import gram, row_product, solve_positive

# evaluate(parameters, x, rows) writes the derivative by parameter j to rows[j], and the curve
# itself to the row after those. This is all that the solver knows of a model.
Evaluate = Callable[[Floats, Floats, Floats], None]
EVALUATE = numba.void(VECTOR, VECTOR, MATRIX)
EVALUATE_ARGUMENT = numba.types.FunctionType(EVALUATE)

FIRST_DAMPING = 1e-2
MAX_DAMPING = 1e12  # steps are below rounding error by then
MAX_LOG_STEP = 1.5  # a rate that leaps lands where the curve is a step and has no gradient
PATIENCE = 10  # a start is dropped if this many steps like its last would not catch the best
EXACT_RSS = 1e-28  # per reading: the rounding error of readings scaled to about 1


class Bounds(NamedTuple):
    """The box to search, for one curve or as [curve, parameter]. Equal bounds fix a parameter."""

    lower: Floats
    upper: Floats
    logarithmic: Flags


class Problem(NamedTuple):
    """One curve's readings, and scratch space that its descents share."""

    x: Floats
    y: Floats
    weight: Floats
    rows: Floats  # the weighted Jacobian, then the weighted residuals
    products: Floats  # of those rows: JᵀJ, bordered by Jᵀr
    damped: Floats
    diagonal: Floats
    step: Floats
    trial: Floats


@kernel(allocates=True)
def new_problem(x: Floats, y: Floats, weight: Floats, size: int) -> Problem:
    return Problem(
        x,
        y,
        weight,
        np.empty((size + 1, x.size)),
        np.empty((size + 1, size + 1)),
        np.empty((size, size)),
        np.empty(size),
        np.empty(size),
        np.empty(size),
    )


@kernel()
def weigh_residuals(problem: Problem) -> float:
    """Turn the curve that `evaluate` left into weighted residuals, and return their RSS."""
    rows, y, weight = problem.rows, problem.y, problem.weight
    size = problem.step.size
    for i in range(y.size):
        rows[size, i] = (y[i] - rows[size, i]) * weight[i]
    return row_product(rows, size, size)


@kernel()
def weigh_jacobian(problem: Problem, parameters: Floats, logarithmic: Flags) -> None:
    rows, weight = problem.rows, problem.weight
    for j in range(parameters.size):
        chain = parameters[j] if logarithmic[j] else 1.0
        for i in range(weight.size):
            rows[j, i] *= weight[i] * chain


@kernel()
def _propose(problem: Problem, parameters: Floats, bounds: Bounds, damping: float) -> float:
    """Put the next point in `problem.trial`, and return the gain in RSS that is expected there."""
    _, _, _, _, products, damped, diagonal, step, trial = problem
    lower, upper, logarithmic = bounds
    size = parameters.size
    for j in range(size):
        diagonal[j] = max(diagonal[j], products[j, j])
        step[j] = products[size, j]
        for k in range(j):
            damped[j, k] = products[j, k]
        damped[j, j] = products[j, j] + damping * diagonal[j]
    for j in range(size):
        blocked = parameters[j] >= upper[j] if step[j] > 0 else parameters[j] <= lower[j]
        if blocked or diagonal[j] == 0:
            for k in range(size):
                damped[j, k] = damped[k, j] = 0.0
            damped[j, j], step[j] = 1.0, 0.0
    if not solve_positive(damped, step):
        return -1.0

    for j in range(size):
        if logarithmic[j]:
            step[j] = min(max(step[j], -MAX_LOG_STEP), MAX_LOG_STEP)
            target = parameters[j] * math.exp(step[j])
        else:
            target = parameters[j] + step[j]
        trial[j] = min(max(target, lower[j]), upper[j])
        if trial[j] != target:
            moved = trial[j] - parameters[j]
            step[j] = math.log(trial[j] / parameters[j]) if logarithmic[j] else moved
    expected = 0.0
    for j in range(size):
        expected += 2 * step[j] * products[size, j]
        for k in range(size):
            expected -= step[j] * products[j, k] * step[k]
    return expected


@kernel()
def descend(
    evaluate: Evaluate,
    problem: Problem,
    parameters: Floats,
    bounds: Bounds,
    tolerance: float,
    max_steps: int,
    rival: float,
) -> tuple[float, bool]:
    """Move `parameters` downhill until a step gains less than `tolerance` of the RSS.

    Gives up once it is unlikely to get below the RSS of a `rival`. Returns the RSS, and whether
    the descent converged within `max_steps`.
    """
    evaluate(parameters, problem.x, problem.rows)
    rss = weigh_residuals(problem)
    if not math.isfinite(rss):
        return math.inf, False
    for j in range(parameters.size):
        problem.diagonal[j] = 0.0
    damping, growth, moved = FIRST_DAMPING, 2.0, True
    for _ in range(max_steps):
        if rss <= EXACT_RSS * problem.x.size or damping > MAX_DAMPING:
            return rss, True
        if moved:
            weigh_jacobian(problem, parameters, bounds.logarithmic)
            gram(problem.rows, problem.products)
        expected = _propose(problem, parameters, bounds, damping)
        if expected == 0:
            return rss, True
        trial_rss = math.inf
        if expected > 0:
            evaluate(problem.trial, problem.x, problem.rows)
            trial_rss = weigh_residuals(problem)
        gain = rss - trial_rss
        moved = gain > 0
        if moved:
            rss = trial_rss
            for j in range(parameters.size):
                parameters[j] = problem.trial[j]
            damping *= max(0.2, 1 - (2 * gain / expected - 1) ** 3)
            growth = 2.0
        else:
            damping *= growth
            growth *= 2
        if max(abs(gain), expected) <= tolerance * rss:
            return rss, True
        if moved and PATIENCE * max(gain, expected) < rss - rival:
            break
    return rss, False
