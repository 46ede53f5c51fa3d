"""The covariance of fitted parameters, allowing for autocorrelated residuals.

With J = QR and residual correlations Σ, it is s²·R⁻¹·(QᵀΣQ)·R⁻ᵀ, where s² = RSS / (n - tr QᵀΣQ).
For Σ = I this is the usual s²·(JᵀJ)⁻¹, without squaring the condition number.
"""

import math

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.solver.interface import Bounds, Evaluate, prepared
from ogive.numerics.solver.linear_algebra import (
    new_rows,
    orthonormalise,
    row_product,
    whole_vectors,
)
from ogive.numerics.solver.multistart import Solution

# A prior this vague leaves a determined parameter alone, and gives an undetermined one a huge but
# finite variance that does not spill into the others through rounding.
PRIOR_DEVIATION = 1e3
LEAST_NOISE = 1e-10  # an exact fit must not make every parameter look determined


def covariance_root(
    evaluate: Evaluate,
    curves: Curves,
    bounds: Bounds,
    solution: Solution,
    correlation: Floats,
    constants: Floats | None = None,
) -> Floats:
    """Each curve's lower triangular A in AᵀA, for AR(1) residuals of this lag-one `correlation`.

    Where parameters cancel, the variance of what they make together is lost to rounding in that
    product, and kept if A is applied to its gradient first.
    """
    count, size = solution.parameters.shape
    free = bounds.lower < bounds.upper
    noise = np.sqrt(solution.rss / curves.lengths).clip(min=LEAST_NOISE)
    ridge = noise / PRIOR_DEVIATION
    chain = np.where(bounds.logarithmic, solution.parameters, 1.0) * free
    roots, shares = np.empty((count, size, size)), np.empty((count, size))
    model, arguments = prepared(evaluate, solution.parameters, constants)
    readings = curves.offsets, curves.x, curves.weight
    _factorise(model, arguments, *readings, chain, ridge, correlation, roots, shares)
    spare = np.maximum(curves.lengths - (shares * free).sum(axis=1), 1)
    roots *= (chain * (noise * np.sqrt(curves.lengths / spare))[:, None])[:, None, :]
    return roots


@kernel()
def _colour(rows: Floats, length: int, correlation: float) -> None:
    """Multiply the first `length` columns by the Cholesky factor of an AR(1) correlation matrix."""
    innovation = math.sqrt(1 - correlation * correlation)
    for j in range(len(rows)):
        later = 0.0
        for i in range(length - 1, -1, -1):
            later = rows[j, i] + correlation * later
            rows[j, i] = later * innovation
        rows[j, 0] = later


@kernel(allocates=True)
def _factorise(
    evaluate: Evaluate,
    arguments: Floats,
    offsets: Integers,
    x: Floats,
    weight: Floats,
    chain: Floats,
    ridge: Floats,
    correlation: Floats,
    roots: Floats,
    shares: Floats,
) -> None:
    """Fill `roots` with the triangular roots of R⁻¹·(QᵀΣQ)·R⁻ᵀ, and `shares` with diag QᵀΣQ."""
    count, size = chain.shape
    for curve in range(count):
        own = slice(offsets[curve], offsets[curve + 1])
        weights, length = weight[own], offsets[curve + 1] - offsets[curve]
        # The prior is one more reading for each parameter. Its part of Q is ridge · R⁻¹.
        rows = new_rows(size + 1, whole_vectors(length + size))
        evaluate(arguments[curve], x[own], rows)
        rows = rows[:size]
        for j in range(size):
            factor = chain[curve, j]
            for i in range(weights.size):
                rows[j, i] *= weights[i] * factor
            for i in range(length, rows.shape[1]):
                rows[j, i] = ridge[curve] if i == length + j else 0.0
        orthonormalise(rows)
        root = roots[curve]
        for j in range(size):
            shares[curve, j] = 1.0
            for k in range(size):
                root[j, k] = rows[j, length + k] / ridge[curve]
        if correlation[curve] != 0:
            _colour(rows, length, correlation[curve])
            for j in range(size):
                shares[curve, j] = row_product(rows, j, j)
            _absorb(rows, root)


@kernel()
def _absorb(rows: Floats, root: Floats) -> None:
    """Multiply `root` by Uᵀ, where the dot products of the `rows` are UUᵀ for an upper triangle U.

    This is Gram-Schmidt from the last row up, which keeps `root` lower triangular.
    """
    for j in range(len(rows) - 1, -1, -1):
        square = row_product(rows, j, j)
        for column in range(j + 1):
            root[j, column] *= square
        for k in range(j):
            overlap = row_product(rows, j, k)
            for i in range(rows.shape[1]):
                rows[k, i] -= overlap / square * rows[j, i]
            for column in range(k + 1):
                root[j, column] += overlap * root[k, column]
        for column in range(j + 1):
            root[j, column] /= math.sqrt(square)
