"""Evaluate many fitted curves in one call into compiled code."""

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import Kernel, kernel
from ogive.numerics.solver.interface import Evaluate, by_address


def predict(
    evaluate: Evaluate, parameters: Floats, x: Floats, constants: Floats | None = None
) -> Floats:
    """At `x[curve, place]`, as [curve, row, place]: the gradient's rows, and last the curve."""
    count, places = x.shape
    blocks = evaluate_all(evaluate, parameters, np.arange(count + 1) * places, x.ravel(), constants)
    return blocks.reshape(count, parameters.shape[1] + 1, places)


def evaluate_all(
    evaluate: Evaluate,
    parameters: Floats,
    offsets: Integers,
    x: Floats,
    constants: Floats | None = None,
) -> Floats:
    """The rows that `evaluate` fills for each curve, end to end. It need not be compiled.

    It finds a curve's `constants`, if there are any, after its parameters.
    """
    blocks = np.empty((parameters.shape[1] + 1) * x.size)
    arguments = parameters if constants is None else np.hstack([parameters, constants])
    if isinstance(evaluate, Kernel) and not Kernel.interpreted:
        _evaluate_all(by_address(evaluate), arguments, offsets, x, blocks)
    elif x.size:
        vars(_evaluate_all)["function"](evaluate, arguments, offsets, x, blocks)
    return blocks


@kernel(allocates=True)
def block_of(blocks: Floats, offsets: Integers, curve: int) -> Floats:
    """One curve's rows."""
    height = blocks.size // max(offsets[-1], 1)
    first, end = offsets[curve], offsets[curve + 1]
    return blocks[height * first : height * end].reshape((height, end - first))


@kernel(allocates=True)
def _evaluate_all(
    evaluate: Evaluate, parameters: Floats, offsets: Integers, x: Floats, blocks: Floats
) -> None:
    for curve in range(len(parameters)):
        places = x[offsets[curve] : offsets[curve + 1]]
        evaluate(parameters[curve], places, block_of(blocks, offsets, curve))
