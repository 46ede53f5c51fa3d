"""Fit many curves, each from many starts, in one call into compiled code."""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, Points, copy, points_in, span_of
from ogive.numerics.solver.interface import Bounds, Evaluate, by_address
from ogive.numerics.solver.levenberg_marquardt import (
    FIRST_DAMPING,
    Effort,
    Problem,
    descend,
    pose,
    room_for,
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


PLAIN = Search()  # from the guesses alone


def solve(
    evaluate: Evaluate, curves: Curves, bounds: Bounds, guesses: Floats, search: Search = PLAIN
) -> Solution:
    """Fit each curve from its `guesses[curve]`. One that begins with NaN is passed over."""
    starts, seed, usual, last_gain = search
    box = bounds if usual is None else usual
    draws = draws_for(starts, seed, *guesses.shape[1:])
    guesses = np.ascontiguousarray(guesses[:, :starts])
    (count, guess_count, size), fitted = guesses.shape, np.empty(curves.x.size)
    solution = Solution(np.empty((count, size)), np.empty(count), np.empty(count, bool), fitted)
    plan = guesses, draws, box.lower, box.upper, np.empty((guess_count + len(draws), size))
    _solve(by_address(evaluate), curves.packed, bounds, plan, last_gain, solution)
    return solution


def draws_for(starts: int | None, seed: int, guess_count: int, size: int) -> Floats:
    """As shares of the ranges. All curves have the same, so that none depends on its place."""
    if starts is None or starts <= guess_count:
        return np.empty((0, size))
    return np.random.default_rng(seed).random((starts - guess_count, size))


@kernel()
def place_draws(draws: Floats, box: Bounds, starts: Floats) -> None:
    for start in range(len(draws)):
        for j in range(draws.shape[1]):
            lower, upper, share = box.lower[j], box.upper[j], draws[start, j]
            starts[start, j] = (
                lower * (upper / lower) ** share
                if box.logarithmic[j]
                else lower + (upper - lower) * share
            )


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
def fit_curve(
    evaluate: Evaluate,
    points: Points,
    starts: Floats,
    bounds: Bounds,
    rough: Effort,
    last_gain: float,
    marks: Marks,
    fitted: Floats,
) -> tuple[float, bool]:
    """As `best_of`, and fill in the curve at its readings."""
    size = starts.shape[1]
    fine = Effort(last_gain / fitted.size, FINE_STEPS, 0.0, 0.0)
    room = np.empty(size), room_for(fitted.size, size)
    return _fit_in(room, evaluate, points, starts, bounds, rough, fine, marks, fitted)


@kernel()
def _fit_in(
    room: tuple[Floats, tuple[Floats, Floats]],
    evaluate: Evaluate,
    points: Points,
    starts: Floats,
    bounds: Bounds,
    rough: Effort,
    fine: Effort,
    marks: Marks,
    fitted: Floats,
) -> tuple[float, bool]:
    """Apart, so that references to the parts of the problem need not be counted."""
    problem = pose(points, *room)
    found = best_of(evaluate, problem, starts, bounds, rough, fine, marks)
    evaluate(starts[0], problem.x, problem.rows)
    copy(problem.rows[-1, : fitted.size], fitted)
    return found


@kernel()
def _solve(
    evaluate: Evaluate,
    curves: Packed,
    all_bounds: Bounds,
    plan: tuple[Floats, Floats, Floats, Floats, Floats],
    last_gain: float,
    solution: Solution,
) -> None:
    (lower, upper, logarithmic), (guesses, draws, lowest, highest, starts) = all_bounds, plan
    for curve in range(len(guesses)):
        for start in range(guesses.shape[1]):
            copy(guesses[curve, start], starts[start])
        row = min(curve, len(lowest) - 1)
        place_draws(
            draws, Bounds(lowest[row], highest[row], logarithmic), starts[guesses.shape[1] :]
        )
        span, bounds = span_of(curves, curve), Bounds(lower[curve], upper[curve], logarithmic)
        points, fitted = points_in(curves, span), solution.fitted[span]
        found = fit_curve(evaluate, points, starts, bounds, ROUGH, last_gain, NO_MARKS, fitted)
        solution.rss[curve], solution.converged[curve] = found
        copy(starts[0], solution.parameters[curve])
