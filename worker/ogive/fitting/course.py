"""The landmarks of fitted curves within their readings, found numerically for any model.

Everything here is [curve, perturbation]: a value at the fitted parameters, and then with each one
moved in turn, from which the delta method takes its gradient. A landmark is searched for once. One
Newton step on each perturbed curve then says how it moves.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.jit import kernel

# Rows of the gradient by each parameter and then of the curve, from x as [curve, place].
Predict = Callable[[Floats], Floats]

SURVEY_CELLS = 16
SURVEYS = 2  # each finds the steepest part about 20 times more closely
NEWTON_STEPS = 2
CLOSE_UP_CELLS = 31
# Seven places, this share of the rise's width apart, give the curve and four derivatives.
STENCIL, STENCIL_STEP, ORDERS = np.arange(-3.0, 4.0), 1 / 200, 5
TO_DERIVATIVES = np.linalg.inv([STENCIL**n / math.factorial(n) for n in range(STENCIL.size)]).copy()


class Landmark(NamedTuple):
    x: Floats
    y: Floats
    slope: Floats
    is_inside: Flags  # by curve: it is not merely the first or the last reading


class Course:
    """Fitted curves over x from 0 to 1, on a grid that is finest where each is steepest."""

    def __init__(self, predict: Predict, perturbations: Floats, cells: int) -> None:
        self._predict, self._perturbations = predict, perturbations
        self._curves = np.arange(len(perturbations))
        x: Floats = np.tile(np.linspace(0, 1, SURVEY_CELLS + 1), (len(perturbations), 1))
        for next_cells in (*[SURVEY_CELLS] * (SURVEYS - 1), cells):
            y = predict(x)[:, -1]
            steepness = np.abs(np.diff(y) / np.diff(x))
            cell = steepness.argmax(axis=1)
            center = (x[self._curves, cell] + x[self._curves, cell + 1]) / 2
            self._width = np.fmax(
                np.fmin(np.ptp(y, axis=1) / steepness[self._curves, cell], 1), 1e-6
            )
            x, self._stretch = _grid(center, self._width / 4, next_cells)
        self.x, self._rows = x, predict(x)
        self.y = self._rows[:, -1]

    @cached_property
    def secants(self) -> Floats:
        return np.diff(self.y) / np.diff(self.x)

    @cached_property
    def weights(self) -> Floats:
        """Of Simpson's rule on the grid."""
        simpson = np.resize([2.0, 4.0], self.x.shape[1])
        simpson[[0, -1]] = 1
        weights: Floats = self._stretch * simpson / 3
        return weights

    def integral(self, factor: Floats | float = 1.0) -> Floats:
        """Of the curve times a `factor` that is given on the grid."""
        return self._perturb((self._rows @ (self.weights * factor)[..., None])[..., 0])

    def level(self, place: Integers | int) -> Floats:
        """At a place on the grid."""
        return self._perturb(self._rows[self._curves, :, place])

    def place(self, place: Integers) -> Floats:
        """The x of a place on the grid, by curve."""
        return self.x[self._curves, place]

    def at(self, x: Floats) -> Landmark:
        """The curve at an x that moves with the parameters or, as [curve, 1], stays."""
        derivatives = self._perturbed_derivatives(x[:, 0])
        return _shifted(x[:, 0], derivatives, x - x[:, :1], (x[:, 0] > 0) & (x[:, 0] < 1))

    def close_up(self, cell: Integers) -> tuple[Floats, Floats]:
        """x and y on an even, finer grid over a cell and its neighbours."""
        low, high = self._bracket(cell, 1)
        x = low[:, None] + (high - low)[:, None] * np.linspace(0, 1, CLOSE_UP_CELLS + 1)
        return x, self._predict(x)[:, -1]

    def _bracket(self, place: Integers, cells: int) -> tuple[Floats, Floats]:
        """One place before and one after some cells."""
        after = (place + cells + 1).clip(max=self.x.shape[1] - 1)
        return self.place((place - 1).clip(min=0)), self.place(after)

    def summit(self, order: int, sign: Floats, place: Integers) -> Landmark:
        """Where `sign` times a derivative is highest, near a place in its differences."""
        low, high = self._bracket(place, order)
        x = (self.place(place) + self.place(place + order)) / 2
        for _ in range(NEWTON_STEPS):
            gain, bend = sign * self._derivatives(x)[order + 1 : order + 3, :, -1]
            # Where it is not concave, go uphill as far as the bracket allows.
            x = np.clip(x + np.where(bend < 0, -gain / bend, np.sign(gain)), low, high)
        derivatives = self._perturbed_derivatives(x)
        shift = -derivatives[order + 1] / derivatives[order + 2]
        is_inside = (x > 0) & (x < 1)
        moves = is_inside & (np.abs(shift[:, 0]) < high - low)
        return _shifted(x, derivatives, np.where(moves[:, None], shift, 0), is_inside)

    def crossing(self, level: Floats, after: Integers | int = 0) -> Landmark:
        """Where the curve first passes a level, from a place on the grid on; NaN if it does not."""
        above = self.y >= level[:, :1]
        passes = above[:, 1:] != above[:, :-1]
        passes &= np.arange(passes.shape[1]) >= np.reshape(after, (-1, 1))
        cell = passes.argmax(axis=1)
        found = passes[self._curves, cell]
        low, high = self.place(cell), self.place(cell + 1)
        x = low + (level[:, 0] - self.y[self._curves, cell]) / self.secants[self._curves, cell]
        y, slope = self._derivatives(x)[:2, :, -1]
        x = np.where(found, np.clip(x + (level[:, 0] - y) / slope, low, high), np.nan)
        derivatives = self._perturbed_derivatives(x)
        return _shifted(x, derivatives, (level - derivatives[0]) / derivatives[1], found)

    def _derivatives(self, x: Floats) -> Floats:
        """As [order, curve, row]."""
        step = STENCIL_STEP * self._width
        return _differentiate(self._predict(x[:, None] + step[:, None] * STENCIL), step)

    def _perturbed_derivatives(self, x: Floats) -> Floats:
        return self._perturb(self._derivatives(x))

    def _perturb(self, rows: Floats) -> Floats:
        """From a gradient and then its value, along the last axis."""
        value = rows[..., -1:]
        return np.concatenate([value, value + self._perturbations * rows[..., :-1]], axis=-1)


@kernel(allocates=True)
def _differentiate(rows: Floats, step: Floats) -> Floats:
    """From [curve, row, place on the stencil] to [order, curve, row]."""
    count, height, _ = rows.shape
    derivatives = np.empty((ORDERS, count, height))
    for curve in range(count):
        per_step = 1.0
        for order in range(ORDERS):
            for row in range(height):
                total = 0.0
                for place in range(STENCIL.size):
                    total += rows[curve, row, place] * TO_DERIVATIVES[place, order]
                derivatives[order, curve, row] = total * per_step
            per_step /= step[curve]
    return derivatives


def _shifted(x: Floats, derivatives: Floats, shift: Floats, is_inside: Flags) -> Landmark:
    y, slope = derivatives[:2] + derivatives[1:3] * shift
    return Landmark(x[:, None] + shift, y, slope, is_inside)


def _grid(center: Floats, width: Floats, cells: int) -> tuple[Floats, Floats]:
    """x = center + width · sinh(t) from 0 to 1 for evenly spaced t, and dx for each step in t."""
    first, last = np.arcsinh(-center / width), np.arcsinh((1 - center) / width)
    step = ((last - first) / cells)[:, None]
    growth = np.exp(first[:, None] + step * np.arange(cells + 1))
    shrinkage, half = 1 / growth, width[:, None] / 2
    x = center[:, None] + half * (growth - shrinkage)
    x[:, 0], x[:, -1] = 0, 1
    return x, half * step * (growth + shrinkage)
