"""Evaluate many fitted curves in one call into compiled code."""

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, copy, points_in, span_of
from ogive.numerics.solver.interface import Evaluate, prepared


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
    """The rows that `evaluate` fills for each curve, end to end."""
    blocks = np.empty((parameters.shape[1] + 1) * x.size)
    if x.size:
        _evaluate_all(*prepared(evaluate, parameters, constants), offsets, x, blocks)
    return blocks


def at_readings(
    evaluate: Evaluate, parameters: Floats, curves: Curves, constants: Floats | None
) -> Floats:
    """As [row, reading]: the gradient's rows, and last the curves."""
    blocks = evaluate_all(evaluate, parameters, curves.offsets, curves.x, constants)
    return _side_by_side(blocks, curves.offsets)


def fitted_values(
    evaluate: Evaluate, parameters: Floats, curves: Curves, constants: Floats | None
) -> Floats:
    """At every reading. Only one curve's gradient is held at a time."""
    fitted, height = np.empty(curves.x.size), parameters.shape[1] + 1
    _fill_fitted(*prepared(evaluate, parameters, constants), curves.packed, height, fitted)
    return fitted


@kernel(allocates=True)
def _fill_fitted(
    evaluate: Evaluate, arguments: Floats, curves: Packed, height: int, fitted: Floats
) -> None:
    for curve in range(len(arguments)):
        span = span_of(curves, curve)
        rows = np.empty((height, span.stop - span.start))
        evaluate(arguments[curve], points_in(curves, span).x, rows)
        copy(rows[-1], fitted[span])


def largest_slopes(
    evaluate: Evaluate, parameters: Floats, curves: Curves, constants: Floats | None
) -> Floats:
    """As [curve, parameter]: the size of the derivative at the reading where that is largest."""
    gradient = np.abs(at_readings(evaluate, parameters, curves, constants)[:-1])
    return np.maximum.reduceat(gradient, curves.first, axis=1).T.copy()


@kernel(allocates=True)
def _side_by_side(blocks: Floats, offsets: Integers) -> Floats:
    rows = np.empty((blocks.size // offsets[-1], offsets[-1]))
    for curve in range(offsets.size - 1):
        block = block_of(blocks, offsets, curve)
        for row in range(len(rows)):
            own = rows[row, offsets[curve] :]
            for i in range(block.shape[1]):
                own[i] = block[row, i]
    return rows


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
