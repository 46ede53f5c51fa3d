"""Starts for a formula: the best of many draws. A parameter may mean anything, so it tries every
scale that the readings have."""

import math

import numpy as np

from ogive.models.formulas.program import program_of
from ogive.models.formulas.syntax import Formula
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.scaling import Scale
from ogive.numerics.solver.interface import Evaluate, prepared
from ogive.numerics.solver.levenberg_marquardt import to_residuals

# The draws for each start, and the readings that judge them. Fewer do near a start for all.
BLIND, NEAR = (50, 64), (20, 32)
SPREAD = 0.5  # of the draws around a scale or a start that the user gave, in natural logarithms
PLACE_SHARE, PLACES = 0.15, 64  # of the draws are one of so many x, as for a midpoint


def plain_constants(scale: Scale, count: int) -> Floats:
    """Those under which so many parameters are in the user's units."""
    frame = np.tile(np.repeat([0.0, 1.0, 1.0], count), (scale.x_span.size, 1))
    return np.column_stack([scale.x_origin, scale.x_span, scale.y_origin, scale.y_span, frame])


def best_draws(
    formula: Formula, curves: Curves, scale: Scale, known: Floats, count: int, seed: int
) -> Floats:
    """As [curve, start, parameter]. `known` has rows of the user's starts, minima and maxima."""
    (given, lower, upper), scales = known, _scales(curves, scale)
    # All curves share the same draws, so that none depends on its place in the batch.
    random, is_given = np.random.default_rng(seed), np.nan_to_num(given) != 0
    draws, points = NEAR if is_given.all() else BLIND
    shape = count * draws, given.size
    kinds, spread = (
        random.integers(PLACES, scales.shape[1], shape),
        random.lognormal(0, SPREAD, shape),
    )
    factors = spread * random.choice([1, 1, 1, -1], shape)
    is_place = random.random(shape) < PLACE_SHARE
    kinds[is_place], factors[is_place] = random.integers(0, PLACES, is_place.sum()), 1
    kinds[:, is_given], factors[:, is_given] = PLACES, (given * spread)[:, is_given]
    inside = lower + (upper - lower) * random.random(shape)

    starts, some = np.empty((len(curves), count, given.size)), curves.thinned(points)
    constants = plain_constants(scale, given.size)
    model, arguments = prepared(program_of(formula, gradient=False), starts[:, 0], constants)
    readings = some.offsets, some.x, some.y, some.weight**2
    _screen(model, arguments, *readings, scales, kinds, factors, inside, lower, upper, starts)
    return starts


def _scales(curves: Curves, scale: Scale) -> Floats:
    """As [curve, kind]: the places, then 1, then the others."""
    ranks = np.linspace(0, 1, PLACES) * (curves.lengths[:, None] - 1)
    places = curves.x[curves.first[:, None] + np.rint(ranks).astype(int)]
    places = scale.x_origin + scale.x_span * places.T
    ends = scale.y_origin + scale.y_span * curves.y[[curves.first, curves.last]]
    span, height, one = scale.x_span, scale.y_span, np.ones(len(curves))
    others = one, one, *ends, height, places[PLACES // 2], span / 4, 4 / span, height / span
    return np.vstack([places, others]).T.copy()


@kernel(allocates=True)
def _screen(
    evaluate: Evaluate,
    arguments: Floats,
    offsets: Integers,
    x: Floats,
    y: Floats,
    precision: Floats,
    scales: Floats,
    kinds: Integers,
    factors: Floats,
    inside: Floats,
    lower: Floats,
    upper: Floats,
    starts: Floats,
) -> None:
    """A draw beyond the bounds gives way to the one `inside`, if they are both finite."""
    _, count, size = starts.shape
    least = np.empty(count)
    for curve in range(len(starts)):
        own, point, best = (
            slice(offsets[curve], offsets[curve + 1]),
            arguments[curve],
            starts[curve],
        )
        places, levels, precisions = x[own], y[own], precision[own]
        rows = np.empty((1, places.size))
        for draw in range(len(kinds)):
            for j in range(size):
                value = scales[curve, kinds[draw, j]] * factors[draw, j]
                if not lower[j] <= value <= upper[j] and math.isfinite(inside[draw, j]):
                    value = inside[draw, j]
                point[j] = min(max(value, lower[j]), upper[j])
            evaluate(point, places, rows)
            rss = to_residuals(levels, precisions, rows[0])
            place = min(draw, count)  # an insertion sort, which keeps only the best
            while place > 0 and rss < least[place - 1]:
                place -= 1
            for later in range(min(draw, count - 1), place - 1, -1):
                is_new = later == place
                least[later] = (rss if rss < math.inf else math.inf) if is_new else least[later - 1]
                for j in range(size):
                    best[later, j] = point[j] if is_new else best[later - 1, j]
