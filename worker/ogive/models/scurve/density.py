"""A fitted sum F as a distribution on [0, 1].

A valid density is (1 - ε) · max(F', 0) / Z + ε, where Z is the total rise of F. The even share ε,
one value's worth, keeps the CDF rising, so that every quantile is unique. A raw one is F' as it
is, which may go negative, and its CDF may leave [0, 1].
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.models.scurve.slopes import SLOPE, breaks, derivatives
from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel

RAW = 0.0  # as the even share


class Density(NamedTuple):
    parameters: Floats
    even_share: float
    turns: Floats  # F is monotonic between these
    levels: Floats  # of F there
    risen: Floats  # how far it has risen by then
    negative_mass: float  # how far it falls in all


@kernel(allocates=True)
def density_of(parameters: Floats, share: float) -> Density:
    turns = breaks(parameters, SLOPE)
    levels, risen, fallen = derivatives(parameters, turns)[0], np.empty(turns.size), 0.0
    risen[0] = 0.0
    for i in range(1, turns.size):
        change = levels[i] - levels[i - 1]
        risen[i], fallen = risen[i - 1] + max(change, 0.0), fallen + max(-change, 0.0)
    return Density(parameters, share, turns, levels, risen, fallen)


@kernel(allocates=True)
def cdf_and_density(density: Density, x: Floats) -> Floats:
    """As the first two rows."""
    parameters, even, turns, levels, risen, _ = density
    rows = derivatives(parameters, x)
    share = (1 - even) / risen[-1]
    for i in range(0 if even == RAW else x.size):
        piece = 0
        while piece < turns.size - 2 and turns[piece + 1] < x[i]:
            piece += 1
        cdf = share * (risen[piece] + max(rows[0, i] - levels[piece], 0.0)) + even * x[i]
        rows[0, i] = 1.0 if x[i] >= 1 else 0.0 if x[i] <= 0 else min(cdf, 1.0)
        rows[1, i] = share * max(rows[1, i], 0.0) + even if 0 <= x[i] <= 1 else 0.0
    return rows


@kernel(allocates=True)
def evaluate_cdf(arguments: Floats, x: Floats, rows: Floats) -> None:
    """As a model, whose one constant is the size of the sample. It has no gradient."""
    cdf = cdf_and_density(density_of(arguments[:-1], 1 / (arguments[-1] + 1)), x)[0]
    for row in range(len(rows)):
        for i in range(x.size):
            rows[row, i] = cdf[i] if row == len(rows) - 1 else math.nan
