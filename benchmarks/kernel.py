"""The solver beside its floor, and its vector code. Run as `python -m benchmarks.kernel`.

The floor is evaluations x points x the cost of one logistic, on the curves of `benchmarks.speed`.
"""

import ctypes
import re
from collections import Counter
from functools import partial
from unittest.mock import patch

import numba
import numpy as np

import ogive
from benchmarks.speed import POINTS, make_curves
from benchmarks.timing import median_seconds, one_core
from ogive.models import baranyi, double_sigmoid, gompertz, logistic, richards
from ogive.numerics.elementary import expit
from ogive.numerics.jit import Kernel
from ogive.numerics.solver import levenberg_marquardt, linear_algebra
from ogive.numerics.solver.interface import by_address
from ogive.operations.categorize import fitting

CURVES, REPEATS, TURNS = 2_000, 20_000, 15
LOGISTICS = {logistic.evaluate: 1, double_sigmoid.evaluate: 2}  # for each point

_VECTOR, _MATRIX = numba.float64[::1], numba.float64[:, ::1]
INNER_LOOPS = {
    **{
        model.__name__.rpartition(".")[2]: (model.evaluate, (_VECTOR, _VECTOR, _MATRIX))
        for model in (logistic, double_sigmoid, gompertz, richards, baranyi)
    },
    "residuals": (levenberg_marquardt.to_residuals, (_VECTOR,) * 3),
    "normal equations": (linear_algebra.normal_equations, (_MATRIX, _VECTOR, _MATRIX)),
}


def compiled_afresh(kernel, types):
    """numba cannot show the code of a kernel that it loaded from its cache."""
    return numba.njit(types, **kernel.options)(kernel.function)


def vector_width(compiled):
    """How many numbers the widest multiplication takes at once, on any processor."""
    (code,) = compiled.inspect_llvm().values()
    return max(map(int, re.findall(r"fmul [a-z ]*<(\d+) x double>", code)), default=1)


def print_vector_code():
    for name, loop in INNER_LOOPS.items():
        compiled = compiled_afresh(*loop)
        (code,) = compiled.inspect_asm().values()
        packed = Counter(re.findall(r"\bv(?:fn?madd\d+|fn?msub\d+|mul|div)pd\s.*%([xyz]mm)", code))
        print(f"{name:18}{vector_width(compiled)} wide; packed x86 products {dict(packed)}")


def solver_calls(x, rows):
    """The arguments of each entry into the kernel that guesses, fits and refits both models."""
    with patch.object(fitting, "_fit_all", wraps=fitting._fit_all) as solver:
        ogive.categorize(x, rows)
    return [call.args for call in solver.call_args_list]


def count_evaluations(evaluate, calls):
    ticks = []
    tick = ctypes.CFUNCTYPE(None)(lambda: ticks.append(None))

    def counting(parameters, x, rows):
        tick()
        evaluate(parameters, x, rows)

    counted = Kernel(counting, {})
    counted.compiled = numba.njit(counting)  # a callback cannot be cached
    for arguments in calls:
        swapped = (by_address(counted if each is evaluate else each) for each in LOGISTICS)
        fitting._fit_all(*swapped, *arguments[2:])
    return len(ticks)


@numba.njit(error_model="numpy", fastmath={"contract"})
def logistics(z, shares):
    for repeat in range(REPEATS):
        for i in range(z.size):
            shares[i] = expit(z[i] + 1e-6 * repeat)


def main():
    print_vector_code()
    x, rows = make_curves(2027)
    rows, z = rows[:CURVES], np.linspace(-20, 20, 1024)
    calls = solver_calls(x, rows)
    counts = {evaluate: count_evaluations(evaluate, calls) / CURVES for evaluate in LOGISTICS}
    timed = {
        "logistic": partial(logistics, z, np.empty_like(z)),
        "solver": lambda: [fitting._fit_all(*arguments) for arguments in calls],
        "whole": lambda: ogive.categorize(x, rows),
    }
    with one_core():
        seconds = median_seconds(timed, TURNS)
    one = seconds["logistic"] / REPEATS / z.size
    floor = one * POINTS * sum(LOGISTICS[evaluate] * count for evaluate, count in counts.items())
    single, double = counts.values()
    print(f"Evaluations a curve: {single:.1f} of the logistic, {double:.1f} of the double sigmoid")
    print(f"One logistic takes {one * 1e9:.2f} ns, so the floor is {floor * 1e6:.1f} µs a curve")
    for name in ("solver", "whole"):
        each = seconds[name] / CURVES
        print(f"{name:8}{each * 1e6:6.1f} µs a curve, {each / floor:.1f} times the floor")


if __name__ == "__main__":
    main()
