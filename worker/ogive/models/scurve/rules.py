"""What the sums for one curve may be."""

from dataclasses import dataclass

import numpy as np

from ogive.models.scurve.shape import HALF_WIDTH
from ogive.numerics.arrays import Floats

WIDEST = 10.0  # half-width, in ranges of x
CUSP, LINE = 1e-6, 1e3  # half-widths, in steps and in ranges of x

_RANGE = np.array([[0.0], [1.0]])


@dataclass(frozen=True)
class Rules:
    """What the sums for one curve may be."""

    penalty: float
    narrowest: float  # half-width
    centers: Floats | None = None  # in the order of their use; None leaves them free
    offset: float | None = None  # None leaves it free
    widest: float = WIDEST

    def unknowns(self, components: int) -> int:
        return components * (3 if self.centers is None else 2) + (self.offset is None)

    def most_components(self, unknowns: int) -> int:
        return (unknowns - self.unknowns(0)) // (self.unknowns(1) - self.unknowns(0))

    @property
    def rates(self) -> tuple[float, float]:
        """The least and the greatest."""
        return HALF_WIDTH / self.widest, HALF_WIDTH / self.narrowest

    def box(self, components: int) -> Floats:
        """Rows of the lower and upper bounds on the shapes."""
        box = np.empty((2, 2 * components))
        box[0, ::2], box[1, ::2] = self.rates
        box[:, 1::2] = _RANGE if self.centers is None else self.centers[:components]
        return box


def median(values: Floats) -> float:
    """As np.median, at a tenth of its cost for short curves."""
    ordered = np.sort(values)
    return float(ordered[(values.size - 1) // 2] + ordered[values.size // 2]) / 2


def spacing(x: Floats) -> float:
    """The median step between different x, which are sorted."""
    steps = x[1:] - x[:-1]
    return median(steps[steps > 0])


def plain_rules(gap: float, centers: Floats | None, offset: float | None) -> Rules:
    """Plain least squares. On a fixed centre, the best component may be a cusp or a line."""
    if centers is None:
        return Rules(0.0, gap)
    return Rules(0.0, CUSP * gap, centers, offset, widest=LINE)
