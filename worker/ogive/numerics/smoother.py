"""A smoother that assumes no shape, and knows its own errors.

The slope of the curve, or of its logarithm, takes a random walk, and the readings scatter about
the curve. That is the model of a Kalman smoother, solved here as one banded system, in time linear
in the readings. How far the slope walks and the readings scatter is learnt along the curve, by
MacKay's fixed point of the marginal likelihood, so a sharp corner does not roughen a straight part.
"""

import math

import numpy as np

from ogive.numerics import banded
from ogive.numerics.arrays import Floats
from ogive.numerics.banded import BANDS, SPARE
from ogive.numerics.elementary import log, unbounded_exp
from ogive.numerics.jit import kernel

ROUNDS = 6
# Variances are pooled over so many places on either side, and with so many degrees of freedom of
# the whole curve's.
REACH, NOISE_PRIOR, WALK_PRIOR = 10, 2.0, 0.1
FIRST_NOISE, FIRST_WALK = 1e-4, 1e3  # on scaled curves; both are soon forgotten
# Plate readers' errors are correlated by about 0.5, which leaves three readings the worth of one.
DEPENDENCE = 3.0
NOISE_FLOOR = 0.2  # on a log scale, noise grows in proportion to the level plus this
# In standard deviations. A reading further from the curve than the first counts for less, and one
# further than the second adds no more to the noise.
STRAY, WILD = 3.0, 5.0
LARGEST_STEP = 2.0  # in the logarithm, in one round


@kernel(allocates=True)
def smooth_levels(
    x: Floats,
    y: Floats,
    weight: Floats,
    least_noise: float,
    logarithmic: bool,
    level: Floats,
    matrix: Floats,
    covariance: Floats,
) -> None:
    """Fill in the levels, and their precision's factors and covariance's bands.

    The spare places of those must hold zeros.
    If `logarithmic`, y must be positive, and the last two are those of the levels' logarithms.
    """
    size = x.size
    state, bends = np.zeros(size + SPARE), _bends(x)
    noise, walk = np.full(size, FIRST_NOISE), np.full(size - 2, FIRST_WALK)
    precision, spread = np.empty(size), np.empty(size)
    squares, freedom, scratch = np.empty(size), np.empty(size), np.empty((3, size + 2 * REACH))
    for i in range(size):
        level[i] = (y[max(i - 1, 0)] + y[i] + y[min(i + 1, size - 1)]) / 3
    for _ in range(ROUNDS):
        for i in range(size):
            spread[i] = ((level[i] + NOISE_FLOOR) ** 2 if logarithmic else 1.0) / weight[i]
            stray = (y[i] - level[i]) ** 2 / STRAY**2
            precision[i] = 1 / (DEPENDENCE * max(noise[i] * spread[i], least_noise, stray))
        for i in range(size):
            if logarithmic:  # a Gauss-Newton step, so a reading near the blank counts for little
                precision[i] *= level[i] ** 2
                state[i] = precision[i] * (log(level[i]) + min(y[i] / level[i] - 1, LARGEST_STEP))
            else:
                state[i] = precision[i] * y[i]
        _assemble(bends, precision, walk, matrix, scratch[0])
        banded.factorise(matrix)
        banded.solve(matrix, state)
        banded.invert(matrix, covariance)

        for i in range(size):
            level[i] = unbounded_exp(state[i]) if logarithmic else state[i]
        for i in range(size):
            squares[i] = min((y[i] - level[i]) ** 2 / spread[i], WILD**2 * noise[i])
            freedom[i] = 1 - covariance[0, i] * precision[i]
        _pool(squares, freedom, NOISE_PRIOR, noise, scratch)
        for i in range(size - 2):
            a, b, c = bends[0, i], bends[1, i], bends[2, i]
            squares[i] = (a * state[i] + b * state[i + 1] + c * state[i + 2]) ** 2
            doubt = a * (a * covariance[0, i] + 2 * b * covariance[1, i] + 2 * c * covariance[2, i])
            doubt += b * (b * covariance[0, i + 1] + 2 * c * covariance[1, i + 1])
            freedom[i] = 1 - (doubt + c * c * covariance[0, i + 2]) / walk[i]
        _pool(squares, freedom, WALK_PRIOR, walk, scratch)
        for i in range(size - 2):  # much stiffer, and rounding would lose the readings
            walk[i] = max(walk[i], 1e-10 * bends[1, i] ** 2 / precision[i + 1])


@kernel(allocates=True)
def _bends(x: Floats) -> Floats:
    """Rows of the weights of three levels in the change of slope, over the root of its time."""
    bends = np.empty((3, x.size - 2))
    for i in range(x.size - 2):
        root = math.sqrt((x[i + 2] - x[i]) / 2)
        before, after = 1 / (root * (x[i + 1] - x[i])), 1 / (root * (x[i + 2] - x[i + 1]))
        bends[0, i], bends[1, i], bends[2, i] = before, -before - after, after
    return bends


@kernel()
def _assemble(
    bends: Floats, precision: Floats, walk: Floats, matrix: Floats, stiffness: Floats
) -> None:
    for i in range(precision.size):
        matrix[0, i], matrix[1, i], matrix[2, i] = precision[i], 0.0, 0.0
    for i in range(walk.size):
        stiffness[i] = 1 / walk[i]
    for first in range(BANDS):
        for second in range(first, BANDS):
            band, ours, theirs = matrix[second - first, first:], bends[first], bends[second]
            for i in range(walk.size):
                band[i] += stiffness[i] * ours[i] * theirs[i]


@kernel(sums=True)
def _pool(
    squares: Floats, freedom: Floats, prior: float, variance: Floats, scratch: Floats
) -> None:
    """At each place, the nearby sum of squares over its degrees of freedom."""
    all_squares, all_freedom = 0.0, 1e-9
    for i in range(variance.size):
        all_squares, all_freedom = all_squares + squares[i], all_freedom + max(freedom[i], 0.0)
    near_squares, near_freedom = scratch[0, : variance.size], scratch[1, : variance.size]
    _sum_nearby(squares, near_squares, scratch[2])
    _sum_nearby(freedom, near_freedom, scratch[2])
    usual = prior * all_squares / all_freedom
    for i in range(variance.size):
        variance[i] = (usual + near_squares[i]) / (prior + max(near_freedom[i], 0.0))


@kernel()
def _sum_nearby(values: Floats, sums: Floats, padded: Floats) -> None:
    """Each afresh: a running sum would lose a quiet stretch in the rounding of a loud one."""
    for i in range(padded.size):
        padded[i] = 0.0
    for i in range(sums.size):
        padded[i + REACH] = values[i]
    for i in range(sums.size):
        total = 0.0
        for j in range(2 * REACH + 1):
            total += padded[i + j]
        sums[i] = total
