"""Estimates of what is read off a smoothed curve."""

import numpy as np
from scipy.special import ndtri

from ogive.numerics.arrays import Floats
from ogive.numerics.rises import Rises
from ogive.numerics.scaling import Dimension

STEEPEST = {"x": Dimension.POSITION, "y": Dimension.LEVEL, "slope": Dimension.SLOPE}


def estimate(value: Floats, stderr: Floats, level: float, *, positive: bool = False) -> Floats:
    """As [curve, field]. The interval of a `positive` quantity is taken on a log scale."""
    margin = ndtri((1 + level) / 2) * stderr
    if positive:
        factor = np.exp(margin / value)
        return np.stack([value, stderr, value / factor, value * factor], axis=-1)
    return np.stack([value, stderr, value - margin, value + margin], axis=-1)


def steepest_points(rises: Rises, level: float) -> list[Floats]:
    """The estimates of STEEPEST."""
    splines = rises.splines
    x, y, slope = (
        (value, splines.stderr(gradient)) for value, gradient in (rises.x, rises.y, rises.slope)
    )
    # A peak of one cell is known only to lie somewhere in it.
    cell = splines.steps[np.arange(rises.curves.size), rises.steepest_cell]
    x = x[0], np.hypot(x[1], cell / np.sqrt(12))
    return [estimate(*x, level), estimate(*y, level), estimate(*slope, level)]
