"""Series on even steps of x."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.resampling import Resampling, resampling
from ogive.schemas.results import Notice


@dataclass(frozen=True)
class Grid:
    """The last of `y` is at the last x that was read."""

    y: Floats
    read: Flags  # the others are interpolated
    end: float
    step: float
    notice: Notice | None

    def x(self, steps: Floats) -> Floats:
        """Of steps counted from the last reading."""
        return self.end + self.step * steps


def as_curves(rows: Floats, read: Flags | None = None) -> Curves:
    """Of rows of evenly spaced values, or those that were `read`, with x from 0 to 1."""
    x = np.arange(rows.shape[1]) / (rows.shape[1] - 1)
    if read is not None:
        x, rows = x[read], rows[:, read]
    offsets = np.arange(len(rows) + 1) * x.size
    return Curves(offsets, np.tile(x, len(rows)), rows.flatten(), np.ones(rows.size))


def on_grids(curves: Curves) -> Iterator[Grid]:
    """The wells of a plate mostly share their x, whose steps are then found once."""
    plans: dict[bytes, tuple[Resampling, Notice | None]] = {}
    for first, end in pairwise(curves.offsets.tolist()):
        x, weight = curves.x[first:end], curves.weight[first:end]
        if (key := x.tobytes() + weight.tobytes()) not in plans:
            plan = resampling(x, weight)
            plans[key] = plan, None if plan.was_even else _notice(x.size, plan)
        plan, notice = plans[key]
        yield Grid(plan.apply(curves.y[first:end]), plan.read, float(x[-1]), plan.step, notice)


def _notice(readings: int, plan: Resampling) -> Notice:
    message = (
        f"The {readings} readings are not evenly spaced, and were resampled to {plan.read.size} at "
        f"a step of {plan.step:.6g}; {np.count_nonzero(~plan.read)} of these had no reading nearby."
    )
    return Notice(code="resampled", message=message)
