"""Symmetric positive definite matrices with two bands beside the diagonal.

Each is kept as [band, place], where band k at place i is the entry in row i + k and column i. The
arrays have two spare places of zeros at the end, so that no loop needs a special case there.
"""

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel

BANDS, SPARE = 3, 2


@kernel()
def factorise(matrix: Floats) -> None:
    """In place, into L·D·Lᵀ: D takes the diagonal, and L the bands."""
    # Here and below, what each place hands on is kept out of memory, not to wait for it.
    pivot, beside, next_pivot = matrix[0, 0], matrix[1, 0], matrix[0, 1]
    for i in range(matrix.shape[1] - SPARE):
        corner = matrix[2, i]
        near, far = beside / pivot, corner / pivot
        matrix[0, i], matrix[1, i], matrix[2, i] = pivot, near, far
        pivot, beside = next_pivot - near * beside, matrix[1, i + 1] - near * corner
        next_pivot = matrix[0, i + 2] - far * corner


@kernel()
def solve(factors: Floats, vector: Floats) -> None:
    """In place."""
    count = vector.size - SPARE
    entry, following = vector[0], vector[1]
    for i in range(count):
        vector[i] = entry / factors[0, i]
        entry, following = following - factors[1, i] * entry, vector[i + 2] - factors[2, i] * entry
    after = beyond = 0.0
    for i in range(count - 1, -1, -1):
        after, beyond = vector[i] - factors[2, i] * beyond - factors[1, i] * after, after
        vector[i] = after


@kernel()
def invert(factors: Floats, inverse: Floats) -> None:
    """The same bands of the inverse, by Takahashi's recursion."""
    after = between = beyond = 0.0  # the variances at the next two places, and their covariance
    for i in range(factors.shape[1] - SPARE - 1, -1, -1):
        near, far = factors[1, i], factors[2, i]
        between, corner = -near * after - far * between, -near * between - far * beyond
        after, beyond = 1 / factors[0, i] - far * corner - near * between, after
        inverse[0, i], inverse[1, i], inverse[2, i] = after, between, corner


@kernel()
def inverse_form(factors: Floats, vector: Floats) -> float:
    """vᵀ·A⁻¹·v, for a vector without spare places."""
    total = carried = carried_far = 0.0
    for i in range(vector.size):
        entry = vector[i] - carried
        total += entry * entry / factors[0, i]
        carried, carried_far = carried_far + factors[1, i] * entry, factors[2, i] * entry
    return total
