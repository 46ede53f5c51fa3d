"""Estimates of what is read off a smoothed curve."""

import numpy as np

from ogive.assays.assay import Phases
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.gaussian import critical_value
from ogive.numerics.rises import Rises
from ogive.numerics.scaling import Dimension, Scale
from ogive.numerics.splines import at

PHASE = {
    "x": Dimension.POSITION,
    "y": Dimension.LEVEL,
    "slope": Dimension.SLOPE,
    "gain": Dimension.HEIGHT,
}


def estimate(value: Floats, stderr: Floats, level: float, *, positive: bool = False) -> Floats:
    """As [curve, field]. The interval of a `positive` quantity is taken on a log scale."""
    margin = critical_value(level) * stderr
    if positive:
        factor = np.exp(margin / value)
        return np.stack([value, stderr, value / factor, value * factor], axis=-1)
    return np.stack([value, stderr, value - margin, value + margin], axis=-1)


def gathered(
    parts: list[tuple[Integers, Floats]], dimensions: dict[str, Dimension], scale: Scale
) -> Phases:
    """In order and in the user's units, from some scaled phases at a time and their curves."""
    curves = np.concatenate([np.empty(0, dtype=int), *(curves for curves, _ in parts)])
    table = np.concatenate([np.empty((0, len(dimensions), 4)), *(table for _, table in parts)])
    order = curves.argsort(kind="stable")
    table = scale.select(curves[order]).estimates_to_user(table[order], list(dimensions.values()))
    return Phases(curves[order], list(dimensions), table)


def phases_of(rises: Rises, level: float) -> Floats:
    """As [rise, one of PHASE, field]."""
    splines, found = rises.splines, (rises.x, rises.y, rises.slope, rises.gain)
    errors = [splines.stderr(gradient) for _, gradient in found]
    # A peak of one cell is known only to lie somewhere in it.
    errors[0] = np.hypot(errors[0], at(splines.steps, rises.steepest_cell) / np.sqrt(12))
    return estimate(np.transpose([value for value, _ in found]), np.transpose(errors), level)
