"""Work out a formula, and its exact gradient by the chain rule."""

from typing import Any

import numpy as np

from ogive.models.formulas.functions import Function
from ogive.models.formulas.syntax import Formula
from ogive.numerics.arrays import Floats


def values(formula: Formula, parameters: Floats, x: Floats) -> Floats:
    """`parameters` has a row for each; the rows broadcast with x."""
    result: Floats = _forward(formula, parameters, x)[-1]
    return result


def values_and_gradient(formula: Formula, parameters: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The gradient has a row for each parameter. It is carried back from the last step."""
    results = _forward(formula, parameters, x)
    gradient = np.zeros((len(parameters), *results[-1].shape))
    pending: list[tuple[int, Any]] = [(len(results) - 1, 1.0)]
    while pending:
        place, effect = pending.pop()  # of this step's result on the formula's
        step, operands = formula.steps[place], formula.operands[place]
        if isinstance(step, Function):
            arguments = [results[operand] for operand in operands]
            pending += [
                (operand, effect * derivative(results[place], *arguments))
                for operand, derivative in zip(operands, step.derivatives, strict=True)
                if formula.varies[operand]
            ]
        else:
            # 0 times infinity, as in a power of dose 0 or a saturated sigmoid: the limit is 0.
            gradient[formula.parameters.index(step)] += np.where(np.isfinite(effect), effect, 0)
    return results[-1], gradient


def _forward(formula: Formula, parameters: Floats, x: Floats) -> list[Any]:
    """The result of each step."""
    names = dict(zip(formula.parameters, parameters, strict=True), x=x)
    results: list[Any] = []
    for step, operands in zip(formula.steps, formula.operands, strict=True):
        if isinstance(step, Function):
            results.append(step.apply(*(results[operand] for operand in operands)))
        else:
            results.append(names[step] if isinstance(step, str) else np.float64(step))
    return results
