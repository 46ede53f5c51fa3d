"""The best of many descents on one sum's shapes."""

import numpy as np

from ogive.models.scurve.projection import full_parameters
from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel
from ogive.numerics.solver.interface import Bounds, Evaluate
from ogive.numerics.solver.levenberg_marquardt import Effort, Problem, new_problem
from ogive.numerics.solver.multistart import NO_MARKS, best_of


@kernel(allocates=True)
def best_descent(
    evaluate: Evaluate, table: Floats, starts: Floats, box: Floats, rough: Effort, fine: Effort
) -> tuple[Floats, float, float, float, bool]:
    """As `best_of`. `box` has rows of lower and upper bounds, for at least as many shapes.

    Returns the full parameters, the RSS with and without the penalty, the lag-one correlation of
    the residuals, and whether it converged.
    """
    size, width = starts.shape[1], table.shape[1]
    zeros, ones, logarithmic = np.empty(width), np.empty(width), np.empty(size, np.bool_)
    for i in range(width):
        zeros[i], ones[i] = 0.0, 1.0
    for j in range(size):
        logarithmic[j] = j % 2 == 0
    problem = Problem(table.reshape(table.size), *new_problem(zeros, zeros, ones, size)[1:])
    bounds = Bounds(box[0, :size], box[1, :size], logarithmic)
    best, converged = best_of(evaluate, problem, starts, bounds, rough, fine, NO_MARKS)
    parameters = np.empty(size // 2 * 3 + 1)
    rss, correlation = full_parameters(starts[0], table, problem.rows, parameters)
    return parameters, best, rss, correlation, converged
