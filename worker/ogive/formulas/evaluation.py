"""Work out a formula, and its exact gradient by the chain rule."""

from typing import Any

import numpy as np

from ogive.batch import Floats
from ogive.formulas.functions import Function
from ogive.formulas.syntax import Formula


def values(formula: Formula, parameters: Floats, x: Floats) -> Floats:
    """`parameters` has a row for each; the rows broadcast with x."""
    result: Floats = _run(formula, parameters, x, None)[0]
    return result


def values_and_gradient(formula: Formula, parameters: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The gradient is [parameter, place]."""
    result, gradient = _run(formula, parameters, x, np.eye(len(parameters))[..., None])
    return result, np.broadcast_to(gradient, (len(parameters), x.size))


def _run(formula: Formula, parameters: Floats, x: Floats, seeds: Floats | None) -> tuple[Any, Any]:
    """Each item of the stack is a value and its gradient, or None if it has none."""
    names: dict[str, tuple[Any, Any]] = {"x": (x, None)}
    for row, name in enumerate(formula.parameters):
        names[name] = parameters[row], None if seeds is None else seeds[row]
    stack: list[tuple[Any, Any]] = []
    for step in formula.steps:
        if isinstance(step, Function):
            count = len(step.derivatives)
            stack[-count:] = [_apply(step, stack[-count:])]
        else:
            stack.append(names[step] if isinstance(step, str) else (np.float64(step), None))
    return stack[0]


def _apply(function: Function, operands: list[tuple[Any, Any]]) -> tuple[Any, Any]:
    arguments = [value for value, _ in operands]
    result, gradient = function.apply(*arguments), None
    for derivative, (_, inner) in zip(function.derivatives, operands, strict=True):
        if inner is not None:
            term = derivative(result, *arguments) * inner
            # 0 times infinity, as in a power of dose 0 or a saturated sigmoid: the limit is 0.
            term[~np.isfinite(term)] = 0
            gradient = term if gradient is None else gradient + term
    return result, gradient
