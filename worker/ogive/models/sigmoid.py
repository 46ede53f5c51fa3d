"""What the models of one rise or fall share. Each begins baseline, amplitude, rate, center."""

from collections.abc import Callable

import numpy as np

from ogive.models.metrics import put_levels
from ogive.models.steps import best_step, cuts_of
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, points_in, span_of
from ogive.numerics.scaling import Dimension

HEIGHTS = {"baseline": Dimension.LEVEL, "amplitude": Dimension.HEIGHT}
PARAMETERS = HEIGHTS | {"rate": Dimension.RATE, "center": Dimension.POSITION}
USUAL = {"baseline": (-0.2, 1.2), "amplitude": (-1.5, 1.5), "rate": (2, 200), "center": (-0.1, 1.1)}
LIMITS = {"baseline": (-50, 50), "amplitude": (-100, 100), "rate": (0.1, 1e5), "center": (-5, 6)}


@kernel(inline=True)
def put_reading(
    rows: Floats, i: int, heights: tuple[float, float], rate: float, s: float, f: float, df: float
) -> None:
    """For y = baseline + amplitude · f(rate · s), with s = x - center and df the slope of f."""
    baseline, amplitude = heights
    rows[0, i] = 1.0
    rows[1, i] = f
    rows[2, i] = amplitude * df * s
    rows[3, i] = -amplitude * df * rate
    rows[len(rows) - 1, i] = baseline + amplitude * f


def starts_at_step(*columns: tuple[float, ...]) -> Callable[[Curves], Floats]:
    """A guess of one start for each rate, and for any shapes beside it, all at the best step."""
    shapes = np.transpose(np.array(columns, dtype=float)).copy()
    return lambda curves: _starts(curves.packed, shapes)


@kernel()
def put_step_starts(cuts: Floats, shapes: Floats, starts: Floats) -> None:
    low, high, up = best_step(cuts, 1.0)
    for start in range(len(shapes)):
        starts[start, 0], starts[start, 1] = low, high - low
        starts[start, 2], starts[start, 3] = shapes[start, 0], up
        for j in range(1, shapes.shape[1]):
            starts[start, j + 3] = shapes[start, j]


@kernel(allocates=True)
def _starts(curves: Packed, shapes: Floats) -> Floats:
    starts = np.empty((curves[0].size - 1, len(shapes), shapes.shape[1] + 3))
    for curve in range(len(starts)):
        put_step_starts(cuts_of(points_in(curves, span_of(curves, curve))), shapes, starts[curve])
    return starts


@kernel()
def levels(parameters: Floats, found: Floats) -> None:
    for i in range(len(parameters)):
        put_levels(found, i, parameters[i, 0], parameters[i, 0] + parameters[i, 1])
