"""The landmarks of fitted curves within their readings, found numerically for any model.

Everything here is [curve, perturbation]: a value at the fitted parameters, and then with each one
moved in turn, from which the delta method takes its gradient. A landmark is searched for once. One
Newton step on each perturbed curve then says how it moves.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogive.fitting.fitted import FittedCurves
from ogive.fitting.tracing import settle, survey
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.solver.interface import prepared

NEWTON_STEPS = 2
CLOSE_UP_CELLS = 31


class Landmark(NamedTuple):
    x: Floats
    y: Floats
    slope: Floats
    is_inside: Flags  # by curve: it is not merely the first or the last reading


class Course:
    """Fitted curves over x from 0 to 1, on a grid that is finest where each is steepest."""

    def __init__(self, fit: FittedCurves, cells: int, *, antilog: bool = False) -> None:
        """With `antilog`, the x of a model of doses is the scaled dose, and not its logarithm."""
        (count, size), self._fit = fit.parameters.shape, fit
        spans = fit.scale.x_span.copy() if antilog else np.zeros(count)
        self._model = *prepared(fit.model.evaluate, fit.parameters, fit.constants), spans
        self.x, self._stretch = np.empty((2, count, cells + 1))
        self._curves, self._rows = np.arange(count), np.empty((count, size + 1, cells + 1))
        self._widths = survey(*self._model, self.x, self._stretch, self._rows)
        self.y = self._rows[:, -1]

    @cached_property
    def secants(self) -> Floats:
        secants: Floats = np.diff(self.y) / np.diff(self.x)
        return secants

    @cached_property
    def weights(self) -> Floats:
        """Of Simpson's rule on the grid."""
        simpson = np.ones(self.x.shape[1]) / 3
        simpson[1::2], simpson[2:-1:2] = 4 / 3, 2 / 3
        weights: Floats = self._stretch * simpson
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
        _, derivatives = self._settle([x[:, 0]] * 5, 0, 0)
        return _shifted(x[:, 0], derivatives, x - x[:, :1], (x[:, 0] > 0) & (x[:, 0] < 1))

    def close_up(self, cell: Integers) -> tuple[Floats, Floats]:
        """x and y on an even, finer grid over a cell and its neighbours."""
        low, high = self._bracket(cell, 1)
        x = low[:, None] + (high - low)[:, None] * np.linspace(0, 1, CLOSE_UP_CELLS + 1)
        return x, self._fit.rows(x)[:, -1]

    def _bracket(self, place: Integers, cells: int) -> tuple[Floats, Floats]:
        """One place before and one after some cells."""
        after = np.minimum(place + (cells + 1), self.x.shape[1] - 1)
        return self.place(np.maximum(place - 1, 0)), self.place(after)

    def summit(self, order: int, sign: Floats, place: Integers) -> Landmark:
        """Where `sign` times a derivative is highest, near a place in its differences."""
        low, high = self._bracket(place, order)
        middle = (self.place(place) + self.place(place + order)) / 2
        x, derivatives = self._settle([middle, low, high, 0 * low, sign], order + 1, NEWTON_STEPS)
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
        secant = self.secants[self._curves, cell]
        x = np.where(found, low + (level[:, 0] - self.y[self._curves, cell]) / secant, np.nan)
        x, derivatives = self._settle([x, low, high, level[:, 0], -np.sign(secant)], 0, 1)
        return _shifted(x, derivatives, (level - derivatives[0]) / derivatives[1], found)

    def _settle(self, goals: list[Floats], order: int, steps: int) -> tuple[Floats, Floats]:
        curves = *self._model, self._widths, self._fit.perturbations
        return settle(*curves, np.array(goals), order, steps)

    def _perturb(self, rows: Floats) -> Floats:
        """From a gradient and then its value, along the last axis."""
        value = rows[..., -1:]
        return np.concatenate([value, value + self._fit.perturbations * rows[..., :-1]], axis=-1)


def _shifted(x: Floats, derivatives: Floats, shift: Floats, is_inside: Flags) -> Landmark:
    y, slope = derivatives[:2] + derivatives[1:3] * shift
    return Landmark(x[:, None] + shift, y, slope, is_inside)
