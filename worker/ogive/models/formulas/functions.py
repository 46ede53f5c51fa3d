"""Everything that a formula can do: each operation, its derivatives, and how it is carried out."""

import math
from enum import IntEnum, auto
from functools import partial
from typing import Any

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import log, unbounded_exp
from ogive.numerics.jit import indices, kernel


class Operation(IntEnum):
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    POWER = auto()
    NEGATE = auto()
    EXP = auto()
    EXPM1 = auto()
    LOG = auto()
    LOG1P = auto()
    LOG2 = auto()
    LOG10 = auto()
    SQRT = auto()
    ABS = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ARCSIN = auto()
    ARCCOS = auto()
    ARCTAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()
    ERF = auto()
    MIN = auto()
    MAX = auto()
    # Only derivatives use these.
    AT_MOST = auto()  # 1 or 0
    FINITE = auto()  # 0 in place of what is not


# By each argument. They are formulas themselves, of the arguments a and b and the result f.
DERIVATIVES = {
    Operation.ADD: ("1", "1"),
    Operation.SUBTRACT: ("1", "-1"),
    Operation.MULTIPLY: ("b", "a"),
    Operation.DIVIDE: ("1 / b", "-f * (1 / b)"),
    Operation.POWER: ("b * a ^ (b - 1)", "f * log(a)"),
    Operation.NEGATE: ("-1",),
    Operation.EXP: ("f",),
    Operation.EXPM1: ("f + 1",),
    Operation.LOG: ("1 / a",),
    Operation.LOG1P: ("1 / (1 + a)",),
    Operation.LOG2: ("1 / (a * log(2))",),
    Operation.LOG10: ("1 / (a * log(10))",),
    Operation.SQRT: ("0.5 / f",),
    Operation.ABS: ("a / f",),
    Operation.SIN: ("cos(a)",),
    Operation.COS: ("-sin(a)",),
    Operation.TAN: ("1 + f * f",),
    Operation.ARCSIN: ("1 / cos(f)",),
    Operation.ARCCOS: ("-1 / sin(f)",),
    Operation.ARCTAN: ("1 / (1 + a * a)",),
    Operation.SINH: ("cosh(a)",),
    Operation.COSH: ("sinh(a)",),
    Operation.TANH: ("1 - f * f",),
    Operation.ERF: ("2 / sqrt(pi) * exp(-a * a)",),
    Operation.MIN: ("at_most(a, b)", "1 - at_most(a, b)"),
    Operation.MAX: ("at_most(b, a)", "1 - at_most(b, a)"),
}
FUNCTIONS = {each.name.lower(): each for each in DERIVATIVES if each >= Operation.EXP}
FUNCTIONS["ln"] = Operation.LOG


def argument_count(operation: Operation) -> int:
    return 2 if operation is Operation.AT_MOST else len(DERIVATIVES[operation])


@kernel(inline=True)
def apply(operation: int, a: Floats, b: Floats, f: Floats) -> None:
    """Each common operation has a loop of its own, which vectorises."""
    if operation == Operation.MULTIPLY:
        for i in indices(f.size):
            f[i] = a[i] * b[i]
    elif operation == Operation.ADD:
        for i in indices(f.size):
            f[i] = a[i] + b[i]
    elif operation == Operation.SUBTRACT:
        for i in indices(f.size):
            f[i] = a[i] - b[i]
    elif operation == Operation.NEGATE:
        for i in indices(f.size):
            f[i] = -a[i]
    elif operation == Operation.DIVIDE:
        for i in indices(f.size):
            f[i] = a[i] / b[i]
    elif operation == Operation.FINITE:
        for i in indices(f.size):
            f[i] = _finite(a[i])
    elif operation == Operation.EXP:
        for i in indices(f.size):
            f[i] = unbounded_exp(a[i])
    elif operation == Operation.LOG:
        for i in indices(f.size):
            f[i] = log(a[i])
    elif operation == Operation.POWER:
        _power(a, b, f)
    else:
        for i in indices(f.size):
            f[i] = _uncommon(operation, a[i], b[i])


@kernel(inline=True, plain=partial(np.nan_to_num, posinf=0, neginf=0))
def _finite(a: float) -> float:
    return a if abs(a) < math.inf else 0.0


@kernel(plain=np.power)
def _power(a: Floats, b: Floats, f: Floats) -> None:
    for i in range(f.size):
        f[i] = unbounded_exp(b[i] * log(a[i]))
    for i in range(f.size):
        if math.isnan(f[i]):  # as for a negative base, which has whole powers
            f[i] = a[i] ** b[i]


@kernel(inline=True, plain=np.vectorize(math.erf, otypes=[float]))
def _erf(a: float) -> float:
    return math.erf(a)


@kernel(inline=True)
def _uncommon(operation: int, a: float, b: float) -> Any:
    if operation == Operation.MIN:
        return np.minimum(a, b)
    if operation == Operation.MAX:
        return np.maximum(a, b)
    if operation == Operation.AT_MOST:
        return 1.0 * (a <= b)
    if operation == Operation.ABS:
        return abs(a)
    if operation == Operation.SQRT:
        return np.sqrt(a)
    if operation == Operation.EXPM1:
        return np.expm1(a)
    if operation == Operation.LOG1P:
        return np.log1p(a)
    if operation == Operation.LOG2:
        return np.log2(a)
    if operation == Operation.LOG10:
        return np.log10(a)
    if operation == Operation.SIN:
        return np.sin(a)
    if operation == Operation.COS:
        return np.cos(a)
    if operation == Operation.TAN:
        return np.tan(a)
    if operation == Operation.ARCSIN:
        return np.arcsin(a)
    if operation == Operation.ARCCOS:
        return np.arccos(a)
    if operation == Operation.ARCTAN:
        return np.arctan(a)
    if operation == Operation.SINH:
        return np.sinh(a)
    if operation == Operation.COSH:
        return np.cosh(a)
    if operation == Operation.TANH:
        return np.tanh(a)
    return _erf(a)
