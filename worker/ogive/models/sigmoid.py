"""What the models of one rise or fall share. Each begins baseline, amplitude, rate, center."""

import numpy as np
from numpy.typing import ArrayLike

from ogive.models.model import stack_starts
from ogive.models.steps import best_steps
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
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


def starts_at_step(curves: Curves, rates: ArrayLike, *shapes: ArrayLike) -> Floats:
    """One start for each rate, all at the best step through the readings."""
    low, high, up = best_steps(curves.offsets, curves.x, curves.y, curves.weight)[:, :, None]
    return stack_starts(low, high - low, rates, up, *shapes)


def levels(parameters: Floats) -> dict[str, Floats]:
    baseline, amplitude = parameters.T[:2]
    final = baseline + amplitude
    return {"baseline": baseline, "maximum": np.maximum(baseline, final), "final_level": final}
