"""The one kernel that works out every formula, by following its program over a row of x at a time.

Its arguments are the parameters, the curve's constants, and then the program. The constants are
the curve's scale (x_origin, x_span, y_origin, y_span) and the rows of its `Frame`.
"""

import numpy as np

from ogive.models.formulas.functions import apply
from ogive.numerics.arrays import Floats
from ogive.numerics.jit import indices, kernel
from ogive.numerics.points import fill

# An instruction is an operation and the places of the two instructions whose results it takes.
# These only fetch a number or deliver a row.
NUMBER, PARAMETER, X, VALUE, DERIVATIVE = range(0, -5, -1)
AXES = 4
STRIDE, BLOCK = 32, 256  # of x: an odd end costs as much as the rest, and more leave the cache


@kernel(allocates=True)
def evaluate(arguments: Floats, x: Floats, rows: Floats) -> None:
    """A program ends in its number of parameters, and of first instructions that need no x."""
    count, width = int(arguments[-2]), min(-(-x.size // STRIDE) * STRIDE, BLOCK)
    program = arguments[4 * count + AXES : -2]
    _run(program, arguments, x, rows, np.empty((program.size // 3, width)))


@kernel()
def _run(program: Floats, arguments: Floats, x: Floats, rows: Floats, results: Floats) -> None:
    count, scalars = int(arguments[-2]), int(arguments[-1])
    x_origin, x_span, y_origin, y_span = arguments[count : count + AXES]
    origins, sizes = arguments[count + AXES :], arguments[2 * count + AXES :]
    for first in range(0, x.size, BLOCK):
        places = x[first : first + BLOCK]
        width = -(-places.size // STRIDE) * STRIDE
        for place in range(scalars if first else 0, len(results)):
            operation = int(program[3 * place])
            a, b = int(program[3 * place + 1]), int(program[3 * place + 2])
            result = results[place, : 1 if place < scalars else width]
            if operation > 0:
                apply(operation, results[a, : result.size], results[b, : result.size], result)
            elif operation == NUMBER:
                result[0] = program[3 * place + 1]
            elif operation == PARAMETER:
                result[0] = origins[a] + sizes[a] * arguments[a]
            elif operation == X:
                fill(result, x_origin + x_span * places[-1])
                _rescale(places, x_span, x_origin, result)
            elif operation == VALUE:
                _rescale(results[a, : places.size], 1.0, -y_origin, result)
                _rescale(result[: places.size], 1 / y_span, 0.0, rows[-1, first:])
            else:
                _rescale(results[a, : places.size], sizes[b] / y_span, 0.0, rows[b, first:])
            if place < scalars:
                fill(results[place], result[0])


@kernel(inline=True)
def _rescale(row: Floats, factor: float, offset: float, target: Floats) -> None:
    for i in indices(row.size):
        target[i] = factor * row[i] + offset
