"""Fit many curves, each from many starts, in one call into compiled code."""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.solver.interface import Bounds, Evaluate, by_address
from ogive.numerics.solver.levenberg_marquardt import (
    FIRST_DAMPING,
    Effort,
    Problem,
    descend,
    new_problem,
)

# Every start is run only far enough to rank it; the best one is then polished.
ROUGH = Effort(1e-3, 40)
# Not for a model with parameters to spare: its starts pass close by one optimum to a better one.
HASTY = ROUGH._replace(nearness=0.2)
# In noise variances: a step that gains less moves no parameter by 0.01 of its standard error.
FINE_GAIN, FINE_STEPS = 1e-4, 200


class Marks(NamedTuple):
    """Two values of the RSS that let a search end early."""

    rival: float  # a descent that will not get below this is of no use, and is left unfinished
    enough: float  # a fit below this leaves only noise, and will do once a second start finds it


NO_MARKS = Marks(math.inf, 0.0)


class Solution(NamedTuple):
    """The best fit to each curve."""

    parameters: Floats
    rss: Floats  # weighted
    converged: Flags
    fitted: Floats  # at every reading


class Search(NamedTuple):
    """How hard to search."""

    starts: int | None = None  # the guesses are cut to so many, or filled with random points
    seed: int = 0
    usual: Bounds | None = None  # one row for all curves: where those are drawn, if not the bounds
    last_gain: float = FINE_GAIN
    rough: Effort = ROUGH
    marks: Floats | None = None  # a row of the fields of `Marks` for each curve


PLAIN = Search()  # from the guesses alone


def solve(
    evaluate: Evaluate, curves: Curves, bounds: Bounds, guesses: Floats, search: Search = PLAIN
) -> Solution:
    """Fit each curve from its `guesses[curve]`. One that begins with NaN is passed over."""
    starts, seed, usual, last_gain, rough, marks = search
    count, guess_count, size = guesses.shape
    # All curves share the same draws, so that none depends on its place in the batch.
    draws = np.empty((0, size))
    if starts is not None and starts > guess_count:
        draws = np.random.default_rng(seed).random((starts - guess_count, size))
    solution = Solution(
        parameters=np.empty((count, size)),
        rss=np.empty(count),
        converged=np.empty(count, dtype=bool),
        fitted=np.empty(curves.x.size),
    )
    shape = bounds.lower.shape
    box = (
        bounds
        if usual is None
        else usual._replace(
            lower=np.resize(usual.lower, shape), upper=np.resize(usual.upper, shape)
        )
    )
    guesses = np.ascontiguousarray(guesses[:, :starts])
    marks = np.tile(NO_MARKS, (count, 1)) if marks is None else marks
    readings = curves.offsets, curves.x, curves.y, curves.weight
    model = by_address(evaluate)
    _solve(model, *readings, bounds, guesses, draws, box, rough, last_gain, marks, solution)
    return solution


@kernel()
def best_of(
    evaluate: Evaluate,
    problem: Problem,
    starts: Floats,
    bounds: Bounds,
    rough: Effort,
    fine: Effort,
    marks: Marks,
) -> tuple[float, bool]:
    """Rank the starts by a `rough` descent, and put the best, after a `fine` one, in the first.

    Returns its RSS, and whether it converged. A start that begins with NaN is passed over.
    """
    best, least, damping = problem.best, math.inf, FIRST_DAMPING
    for start in range(len(starts)):
        point = starts[start]
        if math.isnan(point[0]):
            continue
        for j in range(point.size):
            point[j] = min(max(point[j], bounds.lower[j]), bounds.upper[j])
        to_beat = min(least, marks.rival)
        rss, ended, last = descend(evaluate, problem, point, bounds, rough, to_beat, FIRST_DAMPING)
        agrees = ended and rss > (1 - rough.tolerance) * least
        if rss < least:
            least, damping = rss, min(last, FIRST_DAMPING)
            for j in range(point.size):
                best[j] = point[j]
        if agrees and least < marks.enough:
            break
    winner = starts[0]
    for j in range(winner.size):
        winner[j], best[j] = best[j], math.nan  # it must not take itself for a rival
    # With its damping back at the start, a descent would stall in a narrow valley.
    rss, converged, _ = descend(evaluate, problem, winner, bounds, fine, marks.rival, damping)
    return rss, converged


@kernel(allocates=True)
def _solve(
    evaluate: Evaluate,
    offsets: Integers,
    x: Floats,
    y: Floats,
    weight: Floats,
    all_bounds: Bounds,
    guesses: Floats,
    draws: Floats,
    box: Bounds,
    rough: Effort,
    last_gain: float,
    marks: Floats,
    solution: Solution,
) -> None:
    curve_count, guess_count, size = guesses.shape
    starts, trial = np.empty((guess_count + len(draws), size)), np.empty(size)
    for curve in range(curve_count):
        for j in range(size):
            for start in range(guess_count):
                starts[start, j] = guesses[curve, start, j]
            lower, upper = box.lower[curve, j], box.upper[curve, j]
            for start in range(len(draws)):
                share = draws[start, j]
                starts[guess_count + start, j] = (
                    lower * (upper / lower) ** share
                    if box.logarithmic[j]
                    else lower + (upper - lower) * share
                )
        own = slice(offsets[curve], offsets[curve + 1])
        fitted = solution.fitted[own]
        problem = new_problem(x[own], y[own], weight[own], size, trial)
        bounds = Bounds(all_bounds.lower[curve], all_bounds.upper[curve], all_bounds.logarithmic)
        fine = Effort(last_gain / fitted.size, FINE_STEPS, 0.0, 0.0)
        solution.rss[curve], solution.converged[curve] = best_of(
            evaluate, problem, starts, bounds, rough, fine, Marks(marks[curve, 0], marks[curve, 1])
        )
        for j in range(size):
            solution.parameters[curve, j] = starts[0, j]
        evaluate(starts[0], problem.x, problem.rows)
        for i in range(fitted.size):
            fitted[i] = problem.rows[size, i]
