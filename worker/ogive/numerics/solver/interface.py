"""All that the solver knows of a model: a function, and a box to search."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from ogive.numerics.arrays import Flags, Floats

# evaluate(parameters, x, rows) writes the derivative by parameter j to rows[j], and the curve
# itself to the row after those.
Evaluate = Callable[[Floats, Floats, Floats], None]


class Bounds(NamedTuple):
    """For one curve, or as [curve, parameter]. Equal bounds fix a parameter."""

    lower: Floats
    upper: Floats
    logarithmic: Flags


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
