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
    for i in range(matrix.shape[1] - SPARE):
        near, far = matrix[1, i] / matrix[0, i], matrix[2, i] / matrix[0, i]
        matrix[0, i + 1] -= near * matrix[1, i]
        matrix[1, i + 1] -= near * matrix[2, i]
        matrix[0, i + 2] -= far * matrix[2, i]
        matrix[1, i], matrix[2, i] = near, far


@kernel()
def solve(factors: Floats, vector: Floats) -> None:
    """In place."""
    count = vector.size - SPARE
    for i in range(count):
        vector[i + 1] -= factors[1, i] * vector[i]
        vector[i + 2] -= factors[2, i] * vector[i]
    for i in range(count - 1, -1, -1):
        later = factors[1, i] * vector[i + 1] + factors[2, i] * vector[i + 2]
        vector[i] = vector[i] / factors[0, i] - later


@kernel()
def invert(factors: Floats, inverse: Floats) -> None:
    """The same bands of the inverse, by Takahashi's recursion."""
    for i in range(factors.shape[1] - SPARE - 1, -1, -1):
        near, far = factors[1, i], factors[2, i]
        inverse[2, i] = -near * inverse[1, i + 1] - far * inverse[0, i + 2]
        inverse[1, i] = -near * inverse[0, i + 1] - far * inverse[1, i + 1]
        inverse[0, i] = 1 / factors[0, i] - near * inverse[1, i] - far * inverse[2, i]


@kernel()
def inverse_form(factors: Floats, vector: Floats) -> float:
    """vᵀ·A⁻¹·v, for a vector without spare places."""
    total = carried = carried_far = 0.0
    for i in range(vector.size):
        entry = vector[i] - carried
        total += entry * entry / factors[0, i]
        carried, carried_far = carried_far + factors[1, i] * entry, factors[2, i] * entry
    return total
