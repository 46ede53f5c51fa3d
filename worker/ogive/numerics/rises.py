"""The separate rises of smoothed curves, and the steepest point of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.jit import kernel
from ogive.numerics.splines import Splines, at

# Between two rises, the slope falls below this share of the gentler one's, ...
LULL = 0.5
# ... and by this many standard errors. A rise itself must be as many.
CLEAR = 3.0
SUMMIT = 0.9  # the steepest point is the centre of the slope's peak above this share of its height


@dataclass(frozen=True)
class Rises:
    """From left to right. Each has a row of its own in `splines`."""

    curves: Integers  # the curve of each
    splines: Splines
    foot: Integers  # knots
    top: Integers

    @classmethod
    def of(cls, splines: Splines, least_share: float) -> Self:
        """Those that gain so much of their curve's largest."""
        curves, foot, top = _find(splines.y, splines.slope, splines.slope_error).T
        gain = splines.y[curves, top] - splines.y[curves, foot]
        doubt = np.hypot(splines.error[curves, top], splines.error[curves, foot])
        largest = np.zeros(len(splines.y))
        np.maximum.at(largest, curves, gain)
        kept = (gain >= least_share * largest[curves]) & (gain > CLEAR * doubt)
        return cls(curves[kept], splines.select(curves[kept]), foot[kept], top[kept])

    def select(self, rises: Flags | Integers) -> "Rises":
        curves, foot, top = self.curves[rises], self.foot[rises], self.top[rises]
        return Rises(curves, self.splines.select(rises), foot, top)

    def best(self, merit: Floats) -> Integers:
        """The place of the rise with most merit, for each curve that has any."""
        order = np.lexsort((-merit, self.curves))
        return order[np.unique(self.curves[order], return_index=True)[1]]

    @cached_property
    def gain(self) -> tuple[Floats, Floats]:
        """Like those below, as values and their gradients in y."""
        gradient = self.splines.unit(self.top) - self.splines.unit(self.foot)
        return (gradient * self.splines.y).sum(axis=1), gradient

    @cached_property
    def _slopes(self) -> Floats:
        cells = self.splines.knots[:-1]
        inside = (cells >= self.foot[:, None]) & (cells < self.top[:, None])
        return np.where(inside, self.splines.slope, 0)

    @cached_property
    def steepest_cell(self) -> Integers:
        cells: Integers = self._slopes.argmax(axis=1)
        return cells

    @cached_property
    def slope(self) -> tuple[Floats, Floats]:
        gradient = self.splines.through_slopes(self.splines.unit(self.steepest_cell)[:, :-1])
        return at(self._slopes, self.steepest_cell), gradient

    @cached_property
    def x(self) -> tuple[Floats, Floats]:
        """A centre of mass, since the very top of a flat peak lies wherever noise puts it."""
        splines = self.splines
        middles = splines.x[:, :-1] + splines.steps / 2
        masses = (self._slopes - SUMMIT * self.slope[0][:, None]).clip(min=0) * splines.steps
        total = masses.sum(axis=1, keepdims=True)
        center = (masses * middles).sum(axis=1, keepdims=True) / total
        pull = (masses > 0) * splines.steps * (middles - center) / total
        return center[:, 0], splines.through_slopes(pull)

    @cached_property
    def y(self) -> tuple[Floats, Floats]:
        splines, (x, moves) = self.splines, self.x
        cell = (splines.x[:, 1:-1] < x[:, None]).sum(axis=1)
        share = ((x - at(splines.x, cell)) / at(splines.steps, cell))[:, None]
        between = (1 - share) * splines.unit(cell) + share * splines.unit(cell + 1)
        return (between * splines.y).sum(axis=1), between + at(splines.slope, cell)[:, None] * moves


@kernel(allocates=True)
def _find(y: Floats, slope: Floats, error: Floats) -> Integers:
    """Rows of curve, foot and top."""
    found, count = np.empty((len(y) * (y.shape[1] // 2 + 1), 3), dtype=np.int64), 0
    cells = slope.shape[1]
    for curve in range(len(y)):
        pace, level = slope[curve], y[curve]
        start = peak = lull = 0
        for i in range(cells + 1):
            if i < cells:
                gentler = min(pace[peak], pace[i])
                is_parted = gentler > 0 and pace[lull] < LULL * gentler
                if not (is_parted and gentler - pace[lull] > CLEAR * error[curve, lull]):
                    peak = i if pace[i] > pace[peak] else peak
                    lull = i if peak == i or pace[i] < pace[lull] else lull
                    continue
            foot, top = peak, peak + 1
            for knot in range(start, (lull if i < cells else cells) + 1):
                foot = knot if knot < peak and level[knot] < level[foot] else foot
                top = knot if knot > peak and level[knot] > level[top] else top
            found[count, 0], found[count, 1], found[count, 2] = curve, foot, top
            count, start, peak, lull = count + 1, lull, i, i
    return found[:count]
