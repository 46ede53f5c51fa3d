"""Dense algebra for a handful of parameters, where a call into LAPACK costs more than the work."""

import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.extending import intrinsic

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import LANES, kernel

Four = tuple[float, float, float, float]


@intrinsic
def _optimise_for_size(_typing_context: Any) -> Any:
    def mark(_context: Any, builder: Any, *_: Any) -> None:
        builder.function.attributes.add("optsize")

    return numba.void(), mark


# Called first in a kernel whose loops run over a few parameters. LLVM would otherwise unroll and
# vectorise them, behind checks that take longer than the loops.
loops_are_short = cast(Callable[[], None], _optimise_for_size)


@kernel(inline=True)
def whole_vectors(length: int) -> int:
    """Rows are padded to this, since a loop's odd end costs as much as the rest."""
    return -(-length // LANES) * LANES


@kernel(allocates=True)
def new_rows(count: int, width: int) -> Floats:
    """They begin on a cache line, since a vector that straddles two takes twice as long."""
    memory = np.empty(count * width + LANES)
    first = -(np.int64(memory.ctypes.data) // memory.itemsize) % LANES
    return memory[first : first + count * width].reshape((count, width))


@kernel(sums=True)
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total


@kernel(inline=True)
def row_product(matrix: Floats, a: int, b: int) -> float:
    """The dot product of two rows."""
    return dot(matrix[a], matrix[b])


@kernel(inline=True)
def _four(rows: Floats, first: int, i: int) -> Four:
    """Column i of four rows. The last row stands in for any beyond it."""
    last = len(rows) - 1
    b, c, d = min(first + 1, last), min(first + 2, last), min(first + 3, last)
    return rows[first, i], rows[b, i], rows[c, i], rows[d, i]


@kernel(inline=True, sums=True)
def _add(sums: Four, factor: float, terms: Four) -> Four:
    a, b, c, d = terms
    return sums[0] + factor * a, sums[1] + factor * b, sums[2] + factor * c, sums[3] + factor * d


@kernel(sums=True)
def normal_equations(rows: Floats, weight: Floats, products: Floats) -> None:
    """Fill the lower triangle of `products` with the weighted dot products of pairs of rows.

    They are summed in tiles of four by four, which stay in registers. The tiles begin at row 1,
    since the last row's square is not wanted, and five rows then take just one.
    """
    count = len(rows)
    corner = 0.0
    for i in range(weight.size):
        corner += weight[i] * rows[0, i] * rows[0, i]
    products[0, 0] = corner
    for top in range(1, count, 4):
        for left in range(0, min(top + 4, count - 1), 4):
            first = second = third = fourth = (0.0, 0.0, 0.0, 0.0)
            for i in range(weight.size):
                a, b, c, d = _four(rows, top, i)
                w, across = weight[i], _four(rows, left, i)
                first, second = _add(first, w * a, across), _add(second, w * b, across)
                third, fourth = _add(third, w * c, across), _add(fourth, w * d, across)
            # `products` has room for the parts of a tile that overhang.
            for j, sums in enumerate((first, second, third, fourth)):
                for k in range(4):
                    products[top + j, left + k] = sums[k]


@kernel()
def orthonormalise(rows: Floats) -> None:
    """Modified Gram-Schmidt. Each row is taken from all the later ones, so that no sum waits."""
    for j in range(len(rows)):
        shrink = 1 / math.sqrt(row_product(rows, j, j))
        for i in range(rows.shape[1]):
            rows[j, i] *= shrink
        for k in range(j + 1, len(rows)):
            overlap = row_product(rows, k, j)
            for i in range(rows.shape[1]):
                rows[k, i] -= overlap * rows[j, i]


@kernel(sums=True)
def remove_span(basis: Floats, rows: Floats) -> None:
    """Leave only the part of each row that is orthogonal to an orthonormal basis."""
    # Four of the basis share each pass, and the rows take turns, so that no sum waits on another.
    for first in range(0, len(basis), 4):
        left = len(basis) - first
        for row in range(len(rows)):
            overlaps = (0.0, 0.0, 0.0, 0.0)
            for i in range(rows.shape[1]):
                overlaps = _add(overlaps, rows[row, i], _four(basis, first, i))
            on_a, on_b, on_c, on_d = overlaps
            on_b, on_c, on_d = on_b * (left > 1), on_c * (left > 2), on_d * (left > 3)
            for i in range(rows.shape[1]):
                a, b, c, d = _four(basis, first, i)
                rows[row, i] -= on_a * a + on_b * b + on_c * c + on_d * d


@kernel()
def solve_damped(products: Floats, damping: Floats, factors: Floats, step: Floats) -> bool:
    """Solve (A + diag(damping))·step = b, or return False if that is not positive definite.

    `products` holds the lower triangle of A, with b as one more row. This is Cholesky's method
    without square roots: `factors` gets L below its diagonal and DLᵀ above. An infinite damping
    holds its step at 0.
    """
    # For the sizes of the standard models, the compiler is shown how long each loop is.
    if step.size == 4:
        return _solve_damped(products, damping, factors, step, 4)
    if step.size == 5:
        return _solve_damped(products, damping, factors, step, 5)
    if step.size == 7:
        return _solve_damped(products, damping, factors, step, 7)
    return solve_of_any_size(products, damping, factors, step)


@kernel()
def solve_of_any_size(products: Floats, damping: Floats, factors: Floats, step: Floats) -> bool:
    loops_are_short()
    return _solve_damped(products, damping, factors, step, step.size)


@kernel(inline=True)
def _solve_damped(
    products: Floats, damping: Floats, factors: Floats, step: Floats, size: int
) -> bool:
    for column in range(size):
        reciprocal = 0.0
        for row in range(column, size + 1):
            rest = products[row, column]
            for k in range(column):
                rest -= factors[row, k] * factors[k, column]
            if row == column:
                reciprocal = 1 / (rest + damping[column])
            factors[column, row], factors[row, column] = rest, rest * reciprocal
        if not 0 <= reciprocal < math.inf:
            return False
    for column in range(size - 1, -1, -1):
        rest = factors[size, column]
        for row in range(size - 1, column, -1):  # the newest step last, not to wait for it
            rest -= factors[row, column] * step[row]
        step[column] = rest
    return True
