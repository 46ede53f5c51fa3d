"""Starting shapes for a sum, from the best sum with one component fewer."""

import math

import numpy as np

from ogive.models.scurve.projection import (
    BASIS,
    PENALTY,
    Readings,
    fill_component,
    fit_weights,
    new_table,
)
from ogive.models.scurve.shape import root
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import kernel
from ogive.numerics.solver.linear_algebra import new_rows, remove_span, row_product

BEST_CANDIDATES = 3
GUESSES = BEST_CANDIDATES + 2
# Candidates this few places apart on the grid would descend to the same fit.
NEAR_CENTERS, NEAR_RATES = 2, 1
STACK_LOG_RATES = 0.5, 2.5


@kernel(allocates=True)
def guesses(
    readings: Readings, members: Integers, known: Floats, centers: Floats, rates: Floats, free: bool
) -> Floats:
    """As [curve, start, shape]: the `known` shapes, and one more from a grid of centres and rates.

    An S-curve with flat ends is a difference of components on nearly one centre, which the grid
    does not find. Free centres therefore also try a twin of the heaviest component, and a stack.
    """
    size = known.shape[1]
    starts = np.empty((len(known), GUESSES if free and size else BEST_CANDIDATES, size + 2))
    gains = np.empty((centers.shape[1], rates.shape[1]))
    for curve in members:
        table, own = new_table(readings, curve, size // 2 + 1), starts[curve]
        rows = new_rows(size + 3 + rates.shape[1], table.shape[1])
        fit_weights(known[curve], table, rows)
        for start in range(len(own)):
            for j in range(size):
                own[start, j] = known[curve, j]
        _score(table, rows[size:], centers[curve], rates[curve], gains)
        for start in range(BEST_CANDIDATES):
            center, rate = _take_best(gains)
            own[start, size], own[start, size + 1] = rates[curve, rate], centers[curve, center]
        if free and size:
            _twin_and_stack(known[curve], rows[size], own[-2], own[-1])
    return starts


@kernel()
def _score(table: Floats, rows: Floats, centers: Floats, rates: Floats, gains: Floats) -> None:
    """The RSS that each candidate would remove from the misfit, which is the first of `rows`.

    The rest are scratch: one for each rate, and two for derivatives that nobody needs.
    """
    basis, place = table[BASIS:-1], len(table) - BASIS - 1
    for c in range(centers.size):
        for r in range(rates.size):
            fill_component(table, rates[r], centers[c], rows[r + 1], rows[-2], rows[-1])
            rows[r + 1, place] = table[PENALTY, place]
        remove_span(basis, rows[1:-2])
        for r in range(rates.size):
            overlap = row_product(rows, 0, r + 1)
            gains[c, r] = overlap * overlap / row_product(rows, r + 1, r + 1)


@kernel()
def _take_best(gains: Floats) -> tuple[int, int]:
    """The place of the largest gain, which is struck out with its neighbours."""
    center = rate = 0
    for c in range(gains.shape[0]):
        for r in range(gains.shape[1]):
            if gains[c, r] > gains[center, rate]:
                center, rate = c, r
    for c in range(gains.shape[0]):
        for r in range(gains.shape[1]):
            if abs(c - center) <= NEAR_CENTERS and abs(r - rate) <= NEAR_RATES:
                gains[c, r] = -1.0
    return center, rate


@kernel()
def _twin_and_stack(known: Floats, misfit: Floats, twin: Floats, stack: Floats) -> None:
    count = known.size // 2
    heaviest, steepest, top_slope = 0, 0.0, -1.0
    for j in range(count):
        # The penalty's share of the misfit is proportional to each scaled weight.
        if abs(misfit[j + 1]) > abs(misfit[heaviest + 1]):
            heaviest = j
        slope = 0.0
        for k in range(count):
            rate, distance = known[2 * k], known[2 * j + 1] - known[2 * k + 1]
            slope += misfit[k + 1] / root(rate)[0] * rate * root(rate * distance)[1]
        if abs(slope) > top_slope:
            steepest, top_slope = known[2 * j + 1], abs(slope)
    twin[-2], twin[-1] = known[2 * heaviest] / 2, known[2 * heaviest + 1]
    low, high = STACK_LOG_RATES
    for j in range(count + 1):
        stack[2 * j], stack[2 * j + 1] = math.exp(low + (high - low) * j / count), steepest
