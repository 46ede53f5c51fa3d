"""Evaluate many fitted curves in one call into compiled code."""

import numba
import numpy as np

from ogive.batch import Floats
from ogive.jit import MATRICES, MATRIX, by_address, kernel
from ogive.solver.levenberg_marquardt import EVALUATE_ARGUMENT, Evaluate


def predict(evaluate: Evaluate, parameters: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The curves at `x[curve, place]`, and their gradients as [curve, parameter, place]."""
    count, size = parameters.shape
    rows = np.empty((count, size + 1, x.shape[1]))
    _predict(by_address(evaluate), parameters, np.ascontiguousarray(x), rows)
    return rows[:, size], rows[:, :size]


@kernel(numba.void(EVALUATE_ARGUMENT, MATRIX, MATRIX, MATRICES))
def _predict(evaluate: Evaluate, parameters: Floats, x: Floats, rows: Floats) -> None:
    for curve in range(len(parameters)):
        evaluate(parameters[curve], x[curve], rows[curve])
