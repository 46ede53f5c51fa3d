"""The way between the user's units and the scaled ones in which curves are fitted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import lru_cache

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers, everything
from ogive.numerics.curves import Curves
from ogive.numerics.jit import indices, kernel
from ogive.numerics.lazy import cached_property
from ogive.numerics.points import Packed, extremes, points_in, span_of

# Scaled values are rounded to this grid. A change of units then leaves the very same numbers, where
# a difference in the last bit could send a search to another optimum and tip a close decision.
GRID = 2.0**-34
# Where an x of 0 is put among the scaled logarithms: so far down that every model is flat.
LOG_OF_ZERO = -1e4
BELOW_DOSES = -0.1  # where it is put instead for comparing neighbours


class Dimension(IntEnum):
    """How a quantity changes with the units of x and y."""

    POSITION = 0  # on the x axis
    DISTANCE = auto()  # between two positions, which may coincide
    DURATION = auto()  # never 0
    RATE = auto()  # per unit of x
    SIGNED_RATE = auto()
    LEVEL = auto()  # on the y axis
    HEIGHT = auto()
    PER_HEIGHT_SQUARED = auto()
    SLOPE = auto()
    AREA = auto()  # under the curve, over the span of x
    RATIO = auto()
    SHAPE = auto()  # a positive number without a unit
    PERCENT = auto()


POSITIVE_DIMENSIONS = (Dimension.RATE, Dimension.SHAPE)
DIMENSIONS = len(Dimension)
ORIGIN, FACTOR = range(2)
VALUE, STDERR, LOW, HIGH = range(4)  # the fields of an estimate


@lru_cache(maxsize=256)
def numbered(dimensions: tuple[Dimension, ...]) -> Integers:
    return np.array(dimensions, dtype=np.int64)


@dataclass(frozen=True)
class Scale:
    """For each curve, the user's value is origin + span · scaled value."""

    x_origin: Floats
    x_span: Floats
    y_origin: Floats
    y_span: Floats
    log_x: bool = False  # x stands for the logarithm of the user's

    def select(self, curves: Flags | Integers) -> "Scale":
        if curves.dtype == bool and everything(curves):
            return self
        x_axis = self.x_origin[curves], self.x_span[curves]
        return Scale(*x_axis, self.y_origin[curves], self.y_span[curves], self.log_x)

    @cached_property
    def axes(self) -> Floats:
        """As a kernel takes them: rows of the four."""
        return np.array([self.x_origin, self.x_span, self.y_origin, self.y_span], dtype=float)

    def scaled_x(self, x: Floats) -> Floats:
        """The user's x values as [curve, place]."""
        if not self.log_x:
            return (x - self.x_origin[:, None]) / self.x_span[:, None]
        return np.maximum(replace(self, log_x=False).scaled_x(np.log(x)), LOG_OF_ZERO)

    def from_user(self, value: float, dimension: Dimension) -> Floats:
        """One value, as each curve's scale has it."""
        if dimension is Dimension.POSITION:
            return self.scaled_x(np.array([max(value, 0) if self.log_x else value]))[:, 0]
        origin, factor = self.conversion([dimension])
        return ((value - origin) / factor)[:, 0]

    def estimates_to_user(self, scaled: Floats, dimensions: Iterable[Dimension]) -> Floats:
        """[curve, quantity, field]."""
        kinds = numbered(tuple(dimensions))
        return converted(np.ascontiguousarray(scaled), kinds, self.conversions[kinds], self.log_x)

    def conversion(self, dimensions: Iterable[Dimension]) -> tuple[Floats, Floats]:
        """The origin and factor, as [curve, dimension], that lead back to the user's units."""
        table = self.conversions[numbered(tuple(dimensions))]
        return table[:, ORIGIN].T, table[:, FACTOR].T

    @cached_property
    def conversions(self) -> Floats:
        """As [dimension, origin or factor, curve]."""
        return _conversions(self.axes)


@kernel(allocates=True)
def _conversions(axes: Floats) -> Floats:
    table = np.empty((DIMENSIONS, 2, axes.shape[1]))
    for i in indices(axes.shape[1]):
        x_origin, x_span, y_origin, y_span = axes[0, i], axes[1, i], axes[2, i], axes[3, i]
        for dimension, origin, factor in (
            (Dimension.POSITION, x_origin, x_span),
            (Dimension.DISTANCE, 0.0, x_span),
            (Dimension.DURATION, 0.0, x_span),
            (Dimension.RATE, 0.0, 1 / x_span),
            (Dimension.SIGNED_RATE, 0.0, 1 / x_span),
            (Dimension.LEVEL, y_origin, y_span),
            (Dimension.HEIGHT, 0.0, y_span),
            (Dimension.PER_HEIGHT_SQUARED, 0.0, (1 / y_span) ** 2),
            (Dimension.SLOPE, 0.0, y_span / x_span),
            (Dimension.AREA, y_origin * x_span, y_span * x_span),
            (Dimension.RATIO, 0.0, 1.0),
            (Dimension.SHAPE, 0.0, 1.0),
            (Dimension.PERCENT, 0.0, 100.0),
        ):
            table[dimension, ORIGIN, i] = origin
            # A factor that has underflowed would report a false zero; 0 / 0 makes it NaN.
            table[dimension, FACTOR, i] = factor / (factor > 0)
    return table


@kernel(inline=True)
def to_user(estimate: Floats, origin: float, factor: float, is_logarithm: bool) -> None:
    """One estimate, in place."""
    for field in (VALUE, LOW, HIGH):
        value = estimate[field] * factor + origin
        # A level fixed at 0 must not come back as the rounding error of its origin.
        value = 0.0 if abs(value) < 1e-15 * abs(origin) else value
        estimate[field] = np.exp(value) if is_logarithm else value
    estimate[STDERR] *= factor * estimate[VALUE] if is_logarithm else factor


@kernel(allocates=True)
def converted(scaled: Floats, dimensions: Integers, conversions: Floats, log_x: bool) -> Floats:
    """`conversions` are [quantity, origin or factor, curve]."""
    table = scaled.copy()
    for curve in range(len(table)):
        for i in range(dimensions.size):
            origin, factor = conversions[i, ORIGIN, curve], conversions[i, FACTOR, curve]
            to_user(table[curve, i], origin, factor, log_x and dimensions[i] == Dimension.POSITION)
    return table


def scaled(
    readings: Curves, *, from_first_reading: bool = True, log_x: bool = False, exact: bool = False
) -> tuple[Curves, Scale]:
    """Curves whose y runs from 0 to 1, and whose x ends at 1. Unless `exact`, they are on GRID."""
    if log_x:
        is_zero = readings.x == 0
        lowest = readings.each(readings.min(np.where(is_zero, np.inf, readings.x)))
        curves, scale = scaled(replace(readings, x=np.log(np.maximum(readings.x, lowest))))
        curves.x[is_zero] = LOG_OF_ZERO
        return curves, replace(scale, log_x=True)
    rows, axes = np.empty((3, readings.x.size)), np.empty((4, len(readings)))
    curves = Curves(readings.offsets, rows[0], rows[1], rows[2])
    _scale_all(readings.packed, from_first_reading, exact, curves.packed, axes)
    return curves, Scale(axes[0], axes[1], axes[2], axes[3])


@kernel()
def _scale_all(
    readings: Packed, from_first_reading: bool, exact: bool, curves: Packed, axes: Floats
) -> None:
    for curve in range(axes.shape[1]):
        span = span_of(readings, curve)
        given, points = points_in(readings, span), points_in(curves, span)
        x_origin = given.x[0] if from_first_reading else 0.0
        y_origin, top = extremes(given.y)
        x_span, y_span = given.x[-1] - x_origin, top - y_origin if top > y_origin else 1.0
        axes[0, curve], axes[1, curve] = x_origin, x_span
        axes[2, curve], axes[3, curve] = y_origin, y_span
        _fill_shares(given.x, x_origin, x_span, exact, points.x)
        _fill_shares(given.y, y_origin, y_span, exact, points.y)
        for i in range(given.x.size):
            points.weight[i] = np.float32(given.weight[i])  # rounded for the sake of GRID


@kernel()
def _fill_shares(values: Floats, origin: float, span: float, exact: bool, shares: Floats) -> None:
    for i in range(values.size):
        share = (values[i] - origin) / span
        shares[i] = share if exact else np.rint(share * (1 / GRID)) * GRID
