"""The blank of a culture, and what its own curve says of that where nothing else does.

The first reading holds the inoculum too. Taking it for the blank inflates the rate severalfold.
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.numerics.jit import kernel
from ogive.numerics.points import extremes
from ogive.numerics.rises import CLEAR, Rise
from ogive.numerics.solver.linear_algebra import normal_equations, solve_of_any_size
from ogive.numerics.splines import Spline

PAST_LAG = 0.2  # of the steepest slope: from there on, the culture is taken to have left its lag
LEAST_CELLS = 4
# The least share of its first reading that is cells: more if a culture starts near its full pace.
SPARSE, DENSE, UNDER_WAY = 0.1, 0.5, 0.5
EARLY = 0.03  # of the rise: the part that is its start
LEAST_INOCULUM = 0.001  # of the rise


class Medium(NamedTuple):
    """What is known of a well besides its readings, on their scale."""

    blank: float  # NaN if it is not known
    sterile: float
    spread: float
    zero: float  # a reading of 0, before any blank was subtracted
    least_growth: float
    hidden: float  # the share of the rise that the blank may hide, if it is only assumed


class Blanks(NamedTuple):
    """So many of the levels are `tried`."""

    levels: tuple[
        float, float, float
    ]  # the likeliest, and the lowest and highest that are possible
    tried: int
    spread: float


@kernel()
def blanks_of(spline: Spline, first: Rise, medium: Medium) -> Blanks:
    """From a culture's first rise."""
    start, is_unknown = spline.y[first.foot], math.isnan(medium.blank)
    rise = extremes(spline.y)[1] - start
    highest = start - LEAST_INOCULUM * rise
    if medium.blank <= highest:
        return Blanks((medium.blank, medium.blank, medium.blank), 1, medium.spread)
    lowest = max(medium.zero, medium.sterile - CLEAR * medium.spread)
    if not (is_unknown and lowest < highest):
        # A blank above the start is as far out for this well, or took the inoculum along.
        lowest = highest - max(medium.hidden * rise, medium.blank - start)
    likeliest = medium.sterile
    if not likeliest < highest:
        likeliest = start - _likely_inoculum(
            spline, first, start - medium.zero if is_unknown else 0.0
        )
    return Blanks((min(max(likeliest, lowest), highest), lowest, highest), 3, medium.spread)


@kernel()
def _likely_inoculum(spline: Spline, first: Rise, reading: float) -> float:
    """Given the `reading` at the foot."""
    y, early_pace = spline.y, 0.0
    gain = y[first.top] - y[first.foot]
    for cell in range(first.top):
        early_pace = max(early_pace, spline.slope[cell])
        if cell >= first.foot and y[cell + 1] - y[first.foot] > EARLY * gain:
            break
    is_under_way = early_pace > UNDER_WAY * spline.slope[first.steepest]
    least = DENSE * reading if is_under_way else min(SPARSE * reading, SPARSE**2 * gain)
    return max(least, _from_shape(spline, first))


@kernel(allocates=True)
def _from_shape(spline: Spline, first: Rise) -> float:
    """How far below its foot the rise would have stood still; NaN if it does not show.

    While a culture grows freely its slope is μ·N, and as it begins to slow, μ·N·(1 - N/K). So the
    slope is a parabola in the reading, and that is 0 at the blank.
    """
    y, foot, steepest = spline.y, first.foot, first.steepest
    reach, used = (y[steepest] + y[steepest + 1]) / 2 - y[foot], 0
    rows, weight = np.ones((4, steepest - foot + 1)), np.zeros(steepest - foot + 1)
    for i, cell in enumerate(range(foot, steepest + 1)):
        height = ((y[cell] + y[cell + 1]) / 2 - y[foot]) / reach
        pace = spline.slope[cell] / spline.slope[steepest]
        rows[1, i], rows[2, i], rows[3, i] = height, height * height, pace
        if pace > PAST_LAG:  # errors grow with the slope
            weight[i], used = 1 / pace**2, used + 1
    products, vectors = np.empty((2, 7, 7)), np.zeros((2, 3))
    normal_equations(rows, weight, products[0])
    if used < LEAST_CELLS or not solve_of_any_size(
        products[0], vectors[0], products[1], vectors[1]
    ):
        return math.nan
    at_foot, slope, bend = vectors[1, 0], vectors[1, 1], vectors[1, 2]
    # A parabola that bends upward is that of a lag, and its straight part is the safer guide.
    depth = 2 * at_foot / (slope + math.sqrt(slope**2 - 4 * min(bend, 0.0) * at_foot))
    return depth * reach if slope > 0 else math.nan
