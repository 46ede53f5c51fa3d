"""What the rest of the library needs to know about a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ogive.batch import Floats
from ogive.curves import Curves
from ogive.solver.levenberg_marquardt import Bounds, Evaluate
from ogive.units import Unit


@dataclass(frozen=True, eq=False)
class Model:
    """A model of scaled curves: x and y both run from about 0 to 1."""

    name: str
    parameters: dict[str, Unit]
    evaluate: Evaluate
    guess: Callable[[Curves], Floats]  # [curve, start, parameter], the most promising start first
    measure: Callable[[Floats], dict[str, Floats]]  # metrics by name, from [curve, parameter]

    def bounds(self, count: int, ranges: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Bounds:
        """For `count` curves. Each end of a range is one number, or one for each curve."""
        lower, upper = np.empty((2, count, len(self.parameters)))
        for column, name in enumerate(self.parameters):
            lower[:, column], upper[:, column] = ranges[name]
        return Bounds(lower, upper, np.array([u is Unit.RATE for u in self.parameters.values()]))


def stack_starts(*parameters: ArrayLike) -> Floats:
    """As [curve, start, parameter], from parameters that broadcast to [curve, start]."""
    starts = np.empty((*np.broadcast(*parameters).shape, len(parameters)))
    for column, values in enumerate(parameters):
        starts[..., column] = values
    return starts
