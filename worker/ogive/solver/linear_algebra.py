"""Dense algebra for a handful of parameters, where a call into LAPACK costs more than the work."""

import math

from ogive.batch import Floats
from ogive.jit import kernel


@kernel(sums=True)
def row_product(matrix: Floats, a: int, b: int) -> float:
    """The dot product of two rows."""
    total = 0.0
    for i in range(matrix.shape[1]):
        total += matrix[a, i] * matrix[b, i]
    return total


@kernel(sums=True)
def gram(matrix: Floats, products: Floats) -> None:
    """Fill `products` with the dot products of all pairs of rows."""
    last = matrix.shape[0] - 1
    for a in range(last + 1):
        # Four sums share each pass, since one alone would wait on its own additions.
        for b in range(0, a + 1, 4):
            c, d, e = min(b + 1, a), min(b + 2, a), min(b + 3, a)
            ab = ac = ad = ae = 0.0
            for i in range(matrix.shape[1]):
                ab += matrix[a, i] * matrix[b, i]
                ac += matrix[a, i] * matrix[c, i]
                ad += matrix[a, i] * matrix[d, i]
                ae += matrix[a, i] * matrix[e, i]
            products[a, b] = products[b, a] = ab
            products[a, c] = products[c, a] = ac
            products[a, d] = products[d, a] = ad
            products[a, e] = products[e, a] = ae


@kernel()
def orthonormalise(rows: Floats) -> None:
    """Modified Gram-Schmidt."""
    for j in range(len(rows)):
        for k in range(j):
            overlap = row_product(rows, j, k)
            for i in range(rows.shape[1]):
                rows[j, i] -= overlap * rows[k, i]
        shrink = 1 / math.sqrt(row_product(rows, j, j))
        for i in range(rows.shape[1]):
            rows[j, i] *= shrink


@kernel()
def solve_positive(matrix: Floats, vector: Floats) -> bool:
    """Overwrite `vector` with matrix⁻¹·vector, or return False if not positive definite.

    Gaussian elimination of the lower triangle, in place: Cholesky's method without square roots.
    """
    size = vector.size
    for pivot in range(size):
        if not matrix[pivot, pivot] > 0:
            return False
        reciprocal = matrix[pivot, pivot] = 1 / matrix[pivot, pivot]
        for a in range(pivot + 1, size):
            factor = matrix[a, pivot] * reciprocal
            vector[a] -= factor * vector[pivot]
            for b in range(pivot + 1, a + 1):
                matrix[a, b] -= factor * matrix[b, pivot]
    for a in range(size - 1, -1, -1):
        rest = vector[a]
        for b in range(a + 1, size):
            rest -= matrix[b, a] * vector[b]
        vector[a] = rest * matrix[a, a]
    return True
