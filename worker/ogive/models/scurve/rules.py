"""What the sums for each curve may be."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ogive.models.scurve.shape import HALF_WIDTH
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.schemas.limits import MAX_COMPONENTS

WIDEST = 10.0  # half-width, in ranges of x
CUSP, LINE = 1e-6, 1e3  # half-widths, in steps and in ranges of x
RIVALS = 2  # sums larger than the chosen one: they end the search, and widen the intervals


@dataclass(frozen=True)
class Rules:
    """By curve."""

    penalty: Floats
    narrowest: Floats  # half-width
    centers: Floats | None = None  # [curve, component]; None leaves them free
    offset: Floats | None = None  # None leaves it free
    widest: float = WIDEST

    def unknowns(self, components: Any) -> Any:
        return components * (3 if self.centers is None else 2) + (self.offset is None)

    def most_components(self, unknowns: Integers) -> Integers:
        most: Integers = (unknowns - self.unknowns(0)) // (self.unknowns(1) - self.unknowns(0))
        return most

    def box(self, components: int) -> Floats:
        """The bounds on the shapes, as [lower or upper, curve, shape]."""
        box = np.empty((2, self.penalty.size, 2 * components))
        box[0, :, ::2], box[1, :, ::2] = (
            HALF_WIDTH / self.widest,
            HALF_WIDTH / self.narrowest[:, None],
        )
        box[..., 1::2] = [[[0]], [[1]]] if self.centers is None else self.centers[:, :components]
        return box


def plain_rules(gap: Floats, centers: Floats | None, offset: Floats | None) -> Rules:
    """Plain least squares. On a fixed centre, the best component may be a cusp or a line."""
    if centers is None:
        return Rules(0 * gap, gap)
    return Rules(0 * gap, CUSP * gap, centers, offset, widest=LINE)


def fixed_centers(ranked: Iterable[Floats], anchored: bool) -> tuple[Floats, Floats | None]:
    """The `centers` and `offset` of rules, from each curve's rows of x and y in order of use."""
    x, y = np.array(
        [[np.resize(row, MAX_COMPONENTS + RIVALS) for row in rows] for rows in ranked]
    ).swapaxes(0, 1)
    return x, y[:, 0].copy() if anchored else None


def medians(curves: Curves, values: Floats, counted: Flags) -> Floats:
    """Of each curve's values at the `counted` readings, or NaN. np.median is far slower."""
    counts = curves.count(counted)
    offsets, values = np.append(0, counts.cumsum()), np.append(values[counted], np.nan)
    for first, end in pairwise(offsets.tolist()):
        values[first:end].sort()
    middles = np.where(counts, offsets[:-1] + np.array([counts - 1, counts]) // 2, -1)
    found: Floats = values[middles].sum(axis=0) / 2
    return found


def spacing(curves: Curves) -> Floats:
    """The median step between different x."""
    steps = curves.steps(curves.x)
    return medians(curves, steps, steps > 0)
