"""All that the solver knows of a model: a function, and a box to search."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.jit import Kernel

# evaluate(parameters, x, rows) writes the derivative by parameter j to rows[j], and the curve
# itself to the row after those.
Evaluate = Callable[[Floats, Floats, Floats], None]


@dataclass(frozen=True, eq=False)
class Closure:
    """A kernel that serves many models, and the constants that make it one of them."""

    evaluate: Evaluate
    constants: Floats

    def __call__(self, arguments: Floats, x: Floats, rows: Floats) -> None:
        self.evaluate(np.append(arguments, self.constants), x, rows)


class Bounds(NamedTuple):
    """For one curve, or as [curve, parameter]. Equal bounds fix a parameter."""

    lower: Floats
    upper: Floats
    logarithmic: Flags


def prepared(
    evaluate: Evaluate, parameters: Floats, constants: Floats | None
) -> tuple[Any, Floats]:
    """A model as a kernel takes it, and a row of arguments for each curve.

    They are its parameters, then its own `constants` if it has any, and then a closure's.
    """
    columns = [parameters] if constants is None else [parameters, constants]
    if isinstance(evaluate, Closure):
        shared, evaluate = evaluate.constants, evaluate.evaluate
        columns.append(np.broadcast_to(shared, (len(parameters), shared.size)))
    arguments = np.ascontiguousarray(np.hstack(columns) if columns[1:] else parameters)
    return evaluate if Kernel.interpreted else by_address(evaluate), arguments


@cache
def by_address(evaluate: Any) -> Any:
    """A model's kernel as an argument. All have one type, so the solver is compiled only once."""
    import numba

    vector, matrix = numba.float64[::1], numba.float64[:, ::1]
    signature = numba.void(vector, vector, matrix)
    evaluate.compiled.compile(signature)
    address = numba.types.CompileResultWAP(evaluate.compiled.overloads[signature.args])
    # Without this attribute, the type is worked out in Python on every call.
    vars(address)["_numba_type_"] = numba.types.FunctionType(signature)
    return address
