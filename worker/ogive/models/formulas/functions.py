"""Everything that a formula can do: each operation with its derivatives."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Function(NamedTuple):
    apply: Callable[..., Any]
    # One for each argument. Each takes the result and then the arguments.
    derivatives: tuple[Callable[..., Any], ...]


def _of_one(apply: Callable[..., Any], derivative: Callable[..., Any]) -> Function:
    return Function(apply, (derivative,))


def _erf(a: Any) -> Any:
    from scipy.special import erf  # the API checks formulas without loading SciPy

    return erf(a)


ADD = Function(np.add, (lambda f, a, b: 1, lambda f, a, b: 1))
SUBTRACT = Function(np.subtract, (lambda f, a, b: 1, lambda f, a, b: -1))
MULTIPLY = Function(np.multiply, (lambda f, a, b: b, lambda f, a, b: a))
DIVIDE = Function(np.divide, (lambda f, a, b: 1 / b, lambda f, a, b: -f / b))
POWER = Function(np.power, (lambda f, a, b: b * a ** (b - 1), lambda f, a, b: f * np.log(a)))
NEGATE = _of_one(np.negative, lambda f, a: -1)

FUNCTIONS = {
    "exp": _of_one(np.exp, lambda f, a: f),
    "expm1": _of_one(np.expm1, lambda f, a: f + 1),
    "log": _of_one(np.log, lambda f, a: 1 / a),
    "log1p": _of_one(np.log1p, lambda f, a: 1 / (1 + a)),
    "log2": _of_one(np.log2, lambda f, a: 1 / (a * math.log(2))),
    "log10": _of_one(np.log10, lambda f, a: 1 / (a * math.log(10))),
    "sqrt": _of_one(np.sqrt, lambda f, a: 0.5 / f),
    "abs": _of_one(np.abs, lambda f, a: np.sign(a)),
    "sin": _of_one(np.sin, lambda f, a: np.cos(a)),
    "cos": _of_one(np.cos, lambda f, a: -np.sin(a)),
    "tan": _of_one(np.tan, lambda f, a: 1 + f * f),
    "arcsin": _of_one(np.arcsin, lambda f, a: 1 / np.cos(f)),
    "arccos": _of_one(np.arccos, lambda f, a: -1 / np.sin(f)),
    "arctan": _of_one(np.arctan, lambda f, a: 1 / (1 + a * a)),
    "sinh": _of_one(np.sinh, lambda f, a: np.cosh(a)),
    "cosh": _of_one(np.cosh, lambda f, a: np.sinh(a)),
    "tanh": _of_one(np.tanh, lambda f, a: 1 - f * f),
    "erf": _of_one(_erf, lambda f, a: 2 / math.sqrt(math.pi) * np.exp(-a * a)),
    "min": Function(np.minimum, (lambda f, a, b: a <= b, lambda f, a, b: a > b)),
    "max": Function(np.maximum, (lambda f, a, b: a >= b, lambda f, a, b: a < b)),
}
FUNCTIONS["ln"] = FUNCTIONS["log"]
