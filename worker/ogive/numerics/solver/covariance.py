"""The covariance of fitted parameters, allowing for autocorrelated residuals.

With J = QR and residual correlations Σ, it is s²·R⁻¹·(QᵀΣQ)·R⁻ᵀ, where s² = RSS / (n - tr QᵀΣQ).
For Σ = I this is the usual s²·(JᵀJ)⁻¹, without squaring the condition number.
"""

import math

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel
from ogive.numerics.points import Points
from ogive.numerics.solver.interface import Bounds, Evaluate
from ogive.numerics.solver.linear_algebra import (
    new_rows,
    orthonormalise,
    row_product,
    whole_vectors,
)

# A prior this vague leaves a determined parameter alone, and gives an undetermined one a huge but
# finite variance that does not spill into the others through rounding.
PRIOR_DEVIATION = 1e3
LEAST_NOISE = 1e-10  # an exact fit must not make every parameter look determined


@kernel(allocates=True)
def covariance_root(
    evaluate: Evaluate,
    arguments: Floats,
    points: Points,
    bounds: Bounds,
    rss: float,
    correlation: float,
    root: Floats,
) -> None:
    """Fill in the lower triangular A in AᵀA, for AR(1) residuals of this lag-one `correlation`.

    Where parameters cancel, the variance of what they make together is lost to rounding in that
    product, and kept if A is applied to its gradient first.
    """
    # The prior is one more reading for each parameter. Its part of Q is ridge · R⁻¹.
    rows = new_rows(len(root) + 1, whole_vectors(points.x.size + len(root)))
    evaluate(arguments, points.x, rows)
    _factorise(rows[:-1], arguments, points.weight, bounds, rss, correlation, root)


@kernel()
def _factorise(
    rows: Floats,
    arguments: Floats,
    weight: Floats,
    bounds: Bounds,
    rss: float,
    correlation: float,
    root: Floats,
) -> None:
    """From the `rows` of the Jacobian, which have room for the prior."""
    size, length = len(root), weight.size
    noise = max(math.sqrt(rss / length), LEAST_NOISE)
    ridge = noise / PRIOR_DEVIATION
    for j in range(size):
        factor = _chain(arguments, bounds, j)
        for i in range(length):
            rows[j, i] *= weight[i] * factor
        for i in range(length, rows.shape[1]):
            rows[j, i] = ridge if i == length + j else 0.0
    orthonormalise(rows)
    for j in range(size):
        for k in range(size):
            root[j, k] = rows[j, length + k] / ridge
    if correlation != 0:
        _colour(rows, length, correlation)
    spare = float(length)
    for j in range(size):
        if bounds.lower[j] < bounds.upper[j]:
            spare -= row_product(rows, j, j) if correlation != 0 else 1.0
    if correlation != 0:
        _absorb(rows, root)
    deviation = noise * math.sqrt(length / max(spare, 1.0))
    for k in range(size):
        factor = _chain(arguments, bounds, k) * deviation
        for j in range(size):
            root[j, k] *= factor


@kernel(inline=True)
def _chain(parameters: Floats, bounds: Bounds, j: int) -> float:
    """The change in a parameter for a step of 1, as the solver takes them."""
    if not bounds.lower[j] < bounds.upper[j]:
        return 0.0
    return parameters[j] if bounds.logarithmic[j] else 1.0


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
