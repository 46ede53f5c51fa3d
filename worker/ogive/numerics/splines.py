"""Smoothed curves as matrices of [curve, knot], with the errors of whatever is read off them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ogive.numerics import banded, noise
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.smoother import smooth_all

# Readings are averaged in so many even bins. More add nothing, since their errors are correlated.
# It is prime, so that few of any evenly spaced readings fall on an edge.
MOST_KNOTS = 499
LEAST_KNOTS = 3
FINEST, COARSEST = 1e-4, 0.5  # the resolution of scaled readings is taken to be within these


@dataclass(frozen=True)
class Splines:
    x: Floats
    y: Floats
    readings: Floats  # their mean at each knot
    gain: Floats  # the change in y for a change of 1 in what was smoothed
    factors: Floats  # of the precision of that, and
    covariance: Floats  # of its covariance, as [curve, band, knot]

    def select(self, curves: Flags | Integers) -> "Splines":
        return Splines(*(getattr(self, name)[curves] for name in self.__dataclass_fields__))

    @cached_property
    def knots(self) -> Integers:
        return np.arange(self.x.shape[1])

    @cached_property
    def steps(self) -> Floats:
        return np.diff(self.x)

    @cached_property
    def slope(self) -> Floats:
        """Of each cell between two knots."""
        return np.diff(self.y) / self.steps

    @cached_property
    def error(self) -> Floats:
        """The standard error of y."""
        return self.gain * np.sqrt(self.covariance[:, 0, : self.knots.size])

    @cached_property
    def slope_error(self) -> Floats:
        shared = self.gain[:, 1:] * self.gain[:, :-1] * self.covariance[:, 1, : self.knots.size - 1]
        variance = self.error[:, 1:] ** 2 + self.error[:, :-1] ** 2 - 2 * shared
        error: Floats = np.sqrt(variance.clip(min=0)) / self.steps
        return error

    def unit(self, knots: Integers) -> Floats:
        """The gradient of each curve's y at its own knot."""
        gradient = np.zeros(self.x.shape)
        gradient[np.arange(knots.size), knots] = 1
        return gradient

    def through_slopes(self, gradient: Floats) -> Floats:
        """From a gradient in the slopes to one in y."""
        return -np.diff(gradient / self.steps, prepend=0, append=0)

    def stderr(self, gradient: Floats) -> Floats:
        """Of a quantity of each curve, from its gradient in y."""
        return np.sqrt(_variances(self.factors, gradient * self.gain))


def at(values: Floats, knots: Integers) -> Floats:
    """Each curve's value at its own knot."""
    return values[np.arange(knots.size), knots]


def smooth(curves: Curves, floor: Floats | None = None) -> Iterator[tuple[Integers, Splines]]:
    """Scaled curves, gathered by their number of knots; one with too few is left out.

    Given a `floor` below each curve, it is the logarithm of the height above it that is smoothed.
    """
    bins = np.floor(curves.x * MOST_KNOTS)
    is_first = curves.steps(bins) > 0
    is_first[curves.first] = True
    starts, weight = np.flatnonzero(is_first), curves.weight**2
    total = np.add.reduceat(weight, starts)
    x, y = (np.add.reduceat(each * weight, starts) / total for each in (curves.x, curves.y))
    sizes = curves.count(is_first)
    firsts, resolution = sizes.cumsum() - sizes, noise.resolutions(curves).clip(FINEST, COARSEST)
    for size in np.unique(sizes[sizes >= LEAST_KNOTS]).tolist():
        members = np.flatnonzero(sizes == size)
        knots = firsts[members, None] + np.arange(size)
        base = 0.0 if floor is None else floor[members, None]
        levels, factors, covariance = smooth_all(
            x[knots], y[knots] - base, total[knots], resolution[members], floor is not None
        )
        gain = np.ones_like(levels) if floor is None else levels
        yield members, Splines(x[knots], levels + base, y[knots], gain, factors, covariance)


def residuals(curves: Curves, smoothed: Iterable[tuple[Integers, Splines]]) -> Floats:
    """Of every reading; 0 where a curve was left out."""
    misses = np.zeros(curves.y.size)
    for members, splines in smoothed:
        for curve, x, y in zip(members.tolist(), splines.x, splines.y, strict=True):
            own = slice(*curves.offsets[curve : curve + 2])
            misses[own] = curves.y[own] - np.interp(curves.x[own], x, y)
    return misses


@kernel(allocates=True)
def _variances(factors: Floats, gradients: Floats) -> Floats:
    variances = np.empty(len(gradients))
    for curve in range(variances.size):
        variances[curve] = banded.inverse_form(factors[curve], gradients[curve])
    return variances
