"""The best of many descents on the shapes of each curve's sum."""

from typing import NamedTuple

import numpy as np

from ogive.models.scurve.projection import Readings, full_parameters, new_table
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.jit import kernel
from ogive.numerics.points import Points, copy, fill
from ogive.numerics.solver.interface import Bounds, Evaluate
from ogive.numerics.solver.levenberg_marquardt import Effort, Problem, pose, room_for
from ogive.numerics.solver.multistart import NO_MARKS, best_of


class Sums(NamedTuple):
    """Fitted sums of one size, by curve."""

    shapes: Floats
    parameters: Floats  # as `shape.evaluate` takes them
    objective: Floats  # the weighted RSS plus the penalty
    rss: Floats
    correlation: Floats  # of each residual with the next
    converged: Flags

    @classmethod
    def unfitted(cls, curves: int, components: int) -> "Sums":
        shapes, parameters = (
            np.ones((curves, 2 * components)),
            np.zeros((curves, 3 * components + 1)),
        )
        objective, rss, correlation = np.full((3, curves), np.inf)
        return cls(shapes, parameters, objective, rss, correlation, np.zeros(curves, dtype=bool))

    def unless(self, curves: Flags, others: "Sums") -> "Sums":
        """With the `others` for those curves."""
        pairs = zip(self, others, strict=True)
        return Sums(*(np.where(curves, theirs.T, ours.T).T.copy() for ours, theirs in pairs))


@kernel(allocates=True)
def best_descents(
    evaluate: Evaluate,
    readings: Readings,
    members: Integers,
    starts: Floats,
    box: Floats,
    rough: Effort,
    fine: Effort,
    found: Sums,
) -> None:
    """As `best_of`, for the curves that are `members`, from [curve, start, shape]."""
    size = starts.shape[2]
    logarithmic = np.empty(size, np.bool_)
    for j in range(size):
        logarithmic[j] = j % 2 == 0
    for curve in members:
        table, own = new_table(readings, curve, size // 2), starts[curve]
        zeros, ones = np.empty(table.shape[1]), np.empty(table.shape[1])
        fill(zeros, 0.0)
        fill(ones, 1.0)
        scratch = pose(Points(zeros, zeros, ones), np.empty(size), room_for(zeros.size, size))
        problem = Problem(table.reshape(table.size), *scratch[1:])
        bounds = Bounds(box[0, curve], box[1, curve], logarithmic)
        if rough.steps:
            found.objective[curve], found.converged[curve] = best_of(
                evaluate, problem, own, bounds, rough, fine, NO_MARKS
            )
        copy(own[0], found.shapes[curve])
        found.rss[curve], found.correlation[curve] = full_parameters(
            own[0], table, problem.rows, found.parameters[curve]
        )
