"""The trend by which the paper divides a series: a shifted power or an exponential.

g(t) = a + b · (exp(r · w) - 1) / r, with w = ln(1 + c · t) / ln(1 + c) and t from 0 to 1 over the
history. This one family holds the powers, the logarithm (r = 0) and the exponential (c = 0).
"""

import math

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.solver.interface import Bounds
from ogive.numerics.solver.multistart import solve
from ogive.numerics.solver.predict import predict

MAX_GROWTH = 60.0  # of r
LEAST_BEND, MAX_BEND = 1e-9, 1e4  # of c
START_GROWTHS, START_BENDS = (-6.0, 1.0, 8.0), (1.0, 10.0)
NEARLY_ZERO = 1e-7
MAX_READINGS = 1_000


@kernel()
def _evaluate(parameters: Floats, t: Floats, rows: Floats) -> None:
    """The rise is scaled to b over the history, which leaves b and r nearly independent."""
    a, b, r, c = parameters
    r = r if abs(r) > NEARLY_ZERO else NEARLY_ZERO
    whole_warp, whole_rise = math.log1p(c), math.expm1(r)
    for i in range(t.size):
        w = math.log1p(c * t[i]) / whole_warp
        grown = math.expm1(r * w)
        shape, steepness = grown / whole_rise, b * (grown + 1) / whole_rise
        rows[0, i] = 1.0
        rows[1, i] = shape
        rows[2, i] = steepness * w - b * shape * (whole_rise + 1) / whole_rise
        rows[3, i] = steepness * r * (t[i] / (1 + c * t[i]) - w / (1 + c)) / whole_warp
        rows[4, i] = a + b * shape


def trend(u: Floats, steps: int) -> Floats:
    """Over the history and `steps` beyond it. BIC chooses between a power and an exponential."""
    t = np.arange(u.size + steps) / (u.size - 1)
    stride = math.ceil(u.size / MAX_READINGS)
    used = slice((u.size - 1) % stride, u.size, stride)
    n = t[used].size
    twice = Curves(np.arange(3) * n, np.tile(t[used], 2), np.tile(u[used], 2), np.ones(2 * n))
    bounds = Bounds(
        np.array([[-np.inf, -np.inf, -MAX_GROWTH, LEAST_BEND]] * 2),
        np.array([[np.inf, np.inf, MAX_GROWTH, bend] for bend in (LEAST_BEND, MAX_BEND)]),
        np.array([False, False, False, True]),
    )
    starts = [(u[0], u[-1] - u[0], r, c) for r in START_GROWTHS for c in START_BENDS]
    guesses = np.array([starts] * 2)
    guesses[0, 1::2] = np.nan  # without a bend, these repeat the others
    fits = solve(_evaluate, twice, bounds, guesses)
    exponential, power = fits.rss
    chosen = int(power * n ** (1 / n) < exponential)
    return predict(_evaluate, fits.parameters[chosen : chosen + 1], t[None])[:, -1].ravel()
