"""One bounded Levenberg-Marquardt descent.

Each step solves (JᵀJ + λD)·δ = Jᵀr, where D is the largest diagonal of JᵀJ met so far (Moré 1978)
and λ follows the ratio of actual to predicted gain (Nielsen 1999). A parameter at a bound is frozen
while the gradient points outward, and steps are clipped to the bounds. A logarithmic parameter,
such as a rate, takes its steps in its logarithm.
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.jit import kernel
from ogive.numerics.points import Points
from ogive.numerics.solver.interface import Bounds, Evaluate
from ogive.numerics.solver.linear_algebra import (
    loops_are_short,
    new_rows,
    normal_equations,
    solve_damped,
    whole_vectors,
)

FIRST_DAMPING = 1e-2
MAX_DAMPING = 1e12  # steps are below rounding error by then
MAX_LOG_STEP = 1.5  # a rate that leaps lands where the curve is a step and has no gradient
PATIENCE = 10  # a start is dropped if this many steps like its last would not catch the best
EXACT_RSS = 1e-28  # per reading: the rounding error of readings scaled to about 1


class Effort(NamedTuple):
    tolerance: float  # a descent ends when a step gains less than this share of the RSS
    steps: int
    # It also ends on heading this near the best point so far, as a share of the RSS there.
    nearness: float = 0.0
    # For parameters without bounds. D is at least what makes doubling one cost so many times the
    # first RSS, or one that hardly matters would leap to where it has no gradient.
    caution: float = 0.0


class Problem(NamedTuple):
    """One curve's readings, and scratch space that its descents share."""

    x: Floats
    y: Floats
    precision: Floats  # the square of a reading's weight
    rows: Floats  # the Jacobian, then the residuals
    products: Floats  # of those rows: JᵀJ, bordered by Jᵀr
    factors: Floats
    diagonal: Floats
    damping: Floats
    step: Floats
    trial: Floats  # the parameters to evaluate, and after them any constants of the model
    best: Floats  # where the best descent so far ended, or NaN


@kernel(allocates=True)
def room_for(length: int, size: int) -> tuple[Floats, Floats]:
    """For a problem with so many readings and parameters."""
    return new_rows(size + 4, whole_vectors(length)), np.empty((3, size + 4, size + 4))


@kernel()
def pose(points: Points, arguments: Floats, room: tuple[Floats, Floats]) -> Problem:
    """Readings without weight fill the last vector. The model's `arguments` become its trial."""
    (x, y, weight), (table, small) = points, room
    for i in range(x.size):
        table[0, i], table[1, i], table[2, i] = x[i], y[i], weight[i] * weight[i]
    for i in range(x.size, table.shape[1]):
        table[0, i], table[1, i], table[2, i] = x[-1], 0.0, 0.0
    size, vectors = len(table) - 4, small[2]
    for j in range(size):
        vectors[3, j] = math.nan
    return Problem(
        *(table[0], table[1], table[2], table[3:]),
        *(small[0], small[1]),
        *(vectors[0, :size], vectors[1, :size], vectors[2, :size], arguments, vectors[3, :size]),
    )


@kernel(sums=True)
def to_residuals(y: Floats, precision: Floats, curve: Floats) -> float:
    """Overwrite the curve with its residuals, and return their weighted RSS."""
    rss = 0.0
    for i in range(y.size):
        residual = curve[i] = y[i] - curve[i]
        rss += precision[i] * residual * residual
    return rss


@kernel(inline=True)
def _linearise(problem: Problem, parameters: Floats, logarithmic: Flags) -> None:
    """Set up the normal equations at the point that was last evaluated."""
    loops_are_short()
    products, size = problem.products, parameters.size
    normal_equations(problem.rows, problem.precision, products)
    for j in range(size):
        if logarithmic[j]:
            for k in range(size + 1):
                products[max(j, k), min(j, k)] *= parameters[j]
            products[j, j] *= parameters[j]
        problem.diagonal[j] = max(problem.diagonal[j], products[j, j])


@kernel(inline=True)
def _propose(problem: Problem, parameters: Floats, bounds: Bounds, damping: float) -> float:
    """Put the next point in `problem.trial`, and return the gain in RSS that is expected there."""
    loops_are_short()
    products, diagonal = problem.products, problem.diagonal
    step, trial = problem.step, problem.trial
    lower, upper, logarithmic = bounds
    size = parameters.size
    for j in range(size):
        blocked = parameters[j] >= upper[j] if products[size, j] > 0 else parameters[j] <= lower[j]
        problem.damping[j] = math.inf if blocked or diagonal[j] == 0 else damping * diagonal[j]
    if not solve_damped(products, problem.damping, problem.factors, step):
        return -1.0

    expected = 0.0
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
        slope = products[size, j] - products[j, j] * step[j] / 2
        for k in range(j):
            slope -= products[j, k] * step[k]
        expected += 2 * step[j] * slope
    return expected


@kernel(inline=True)
def _distance_to_best(problem: Problem, logarithmic: Flags) -> float:
    """The RSS that parts the trial from the best point, if no parameter made up for another."""
    loops_are_short()
    trial, best, total = problem.trial, problem.best, 0.0
    for j in range(best.size):
        apart = (trial[j] - best[j]) / (min(trial[j], best[j]) if logarithmic[j] else 1.0)
        total += problem.products[j, j] * apart * apart
    return total


@kernel()
def descend(
    evaluate: Evaluate,
    problem: Problem,
    parameters: Floats,
    bounds: Bounds,
    effort: Effort,
    rival: float,
    damping: float,
) -> tuple[float, bool, float]:
    """Move `parameters` downhill. Gives up once it is unlikely to get below the RSS of a `rival`.

    Returns the RSS, whether the descent converged, and the damping with which to go on.
    """
    loops_are_short()
    curve = problem.rows[parameters.size]
    for j in range(parameters.size):
        problem.trial[j] = parameters[j]
    evaluate(problem.trial, problem.x, problem.rows)
    rss = to_residuals(problem.y, problem.precision, curve)
    if not math.isfinite(rss):
        return math.inf, False, damping
    for j in range(parameters.size):
        is_cautious = effort.caution > 0 and parameters[j] != 0
        problem.diagonal[j] = effort.caution * rss / parameters[j] ** 2 if is_cautious else 0.0
    growth, moved, near = 2.0, True, effort.nearness * rival
    for _ in range(effort.steps):
        if rss <= EXACT_RSS * problem.x.size or damping > MAX_DAMPING:
            return rss, True, damping
        if moved:
            _linearise(problem, parameters, bounds.logarithmic)
        expected = _propose(problem, parameters, bounds, damping)
        if expected == 0:
            return rss, True, damping
        trial_rss = math.inf
        if expected > 0:
            if rss > rival + expected and expected <= effort.tolerance * rss:
                break
            if rss > rival and _distance_to_best(problem, bounds.logarithmic) < near:
                return rss, True, damping  # as good as converged, to a point that is known
            evaluate(problem.trial, problem.x, problem.rows)
            trial_rss = to_residuals(problem.y, problem.precision, curve)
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
        if max(abs(gain), expected) <= effort.tolerance * rss:
            return rss, True, damping
        if moved and PATIENCE * max(gain, expected) < rss - rival:
            break
    return rss, False, damping
