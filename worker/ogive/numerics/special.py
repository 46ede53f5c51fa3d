"""SciPy's distribution functions, for kernels to call."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite.binding import add_symbol
from numba.extending import get_cython_function_address
from scipy import LowLevelCallable
from scipy.special import cython_special

from ogive.numerics.jit import kernel


def _bound(name: str, arity: int) -> Callable[..., float]:
    """By a symbol, since machine code that held an address could not be kept for the next run."""
    signature = f"double ({'double, ' * arity}int __pyx_skip_dispatch)"
    # The name of the version for doubles has a prefix that differs between releases.
    exports: Any = cython_special.__pyx_capi__
    (export,) = (
        export
        for export, capsule in exports.items()
        if export.endswith(name) and LowLevelCallable(capsule).signature == signature
    )
    add_symbol(f"ogive_{name}", get_cython_function_address(cython_special.__name__, export))
    types = numba.float64(*[numba.float64] * arity, numba.intc)
    return cast(Callable[..., float], numba.types.ExternalFunction(f"ogive_{name}", types))


_fdtrc, _stdtr, _stdtrit = _bound("fdtrc", 3), _bound("stdtr", 2), _bound("stdtrit", 2)


@kernel(inline=True)
def f_tail(statistic: float, numerator_degrees: float, denominator_degrees: float) -> float:
    """The chance of a larger F; 1 where there is no freedom or no variation."""
    return min(1.0, _fdtrc(numerator_degrees, denominator_degrees, statistic, 0))


@kernel(inline=True)
def t_below(statistic: float, degrees_of_freedom: float) -> float:
    """The chance of a smaller t, likewise."""
    return min(1.0, _stdtr(degrees_of_freedom, statistic, 0))


@kernel(inline=True)
def t_quantile(share: float, degrees_of_freedom: float) -> float:
    return _stdtrit(degrees_of_freedom, share, 0)
