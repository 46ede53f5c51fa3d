"""The way between the user's units and the scaled ones in which curves are fitted."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel

# Scaled values are rounded to this grid. A change of units then leaves the very same numbers, where
# a difference in the last bit could send a search to another optimum and tip a close decision.
GRID = 2.0**-34
# Where an x of 0 is put among the scaled logarithms: so far down that every model is flat.
LOG_OF_ZERO = -1e4
BELOW_DOSES = -0.1  # where it is put instead for comparing neighbours


class Dimension(Enum):
    """How a quantity changes with the units of x and y."""

    POSITION = auto()  # on the x axis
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


@dataclass(frozen=True)
class Scale:
    """For each curve, the user's value is origin + span · scaled value."""

    x_origin: Floats
    x_span: Floats
    y_origin: Floats
    y_span: Floats
    log_x: bool = False  # x stands for the logarithm of the user's

    def select(self, curves: Flags | Integers) -> "Scale":
        axes = self.x_origin, self.x_span, self.y_origin, self.y_span
        x_origin, x_span, y_origin, y_span = (values[curves] for values in axes)
        return Scale(x_origin, x_span, y_origin, y_span, self.log_x)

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

    def estimates_to_user(self, scaled: Floats, dimensions: list[Dimension]) -> Floats:
        """[curve, quantity, field], where the fields are value, stderr, low and high."""
        origin, factor = (each.T for each in self.conversion(dimensions))
        table = _converted(np.ascontiguousarray(scaled), origin, factor)
        if self.log_x:
            is_position = np.array([dimension is Dimension.POSITION for dimension in dimensions])
            places = np.exp(table[:, is_position])
            places[..., 1] = places[..., 0] * table[:, is_position, 1]
            table[:, is_position] = places
        return table

    def conversion(self, dimensions: list[Dimension]) -> tuple[Floats, Floats]:
        """The origin and factor, as [curve, dimension], that lead back to the user's units."""
        rows = [dimension.value - 1 for dimension in dimensions]
        return self._conversions[rows, 0].T, self._conversions[rows, 1].T

    @cached_property
    def _conversions(self) -> Floats:
        """As [dimension, origin or factor, curve]."""
        zero, one = np.zeros_like(self.x_span), np.ones_like(self.x_span)
        conversions = {
            Dimension.POSITION: (self.x_origin, self.x_span),
            Dimension.DISTANCE: (zero, self.x_span),
            Dimension.DURATION: (zero, self.x_span),
            Dimension.RATE: (zero, 1 / self.x_span),
            Dimension.SIGNED_RATE: (zero, 1 / self.x_span),
            Dimension.LEVEL: (self.y_origin, self.y_span),
            Dimension.HEIGHT: (zero, self.y_span),
            Dimension.PER_HEIGHT_SQUARED: (zero, self.y_span**-2.0),
            Dimension.SLOPE: (zero, self.y_span / self.x_span),
            Dimension.AREA: (self.y_origin * self.x_span, self.y_span * self.x_span),
            Dimension.RATIO: (zero, one),
            Dimension.SHAPE: (zero, one),
            Dimension.PERCENT: (zero, 100 * one),
        }
        table: Floats = np.array([conversions[dimension] for dimension in Dimension])
        # A factor that has underflowed would report a false zero.
        table[:, 1][~(table[:, 1] > 0)] = np.nan
        return table


@kernel(allocates=True)
def _converted(scaled: Floats, origins: Floats, factors: Floats) -> Floats:
    table = np.empty(scaled.shape)
    for curve in range(len(table)):
        for i in range(len(origins)):
            origin, factor = origins[i, curve], factors[i, curve]
            for field in range(4):
                value = scaled[curve, i, field] * factor + origin
                # A level fixed at 0 must not come back as the rounding error of its origin.
                table[curve, i, field] = 0.0 if abs(value) < 1e-15 * abs(origin) else value
            table[curve, i, 1] = scaled[curve, i, 1] * factor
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
    x_origin = readings.x[readings.first] if from_first_reading else np.zeros(len(readings))
    x_span = readings.x[readings.last] - x_origin
    y_origin = readings.min(readings.y)
    y_span = readings.max(readings.y) - y_origin
    y_span[y_span == 0] = 1

    x = _shares(readings.offsets, readings.x, x_origin, x_span, exact)
    y = _shares(readings.offsets, readings.y, y_origin, y_span, exact)
    weight = readings.weight.astype(np.float32).astype(float)  # rounded for the same reason
    return Curves(readings.offsets, x, y, weight), Scale(x_origin, x_span, y_origin, y_span)


@kernel(allocates=True)
def _shares(offsets: Integers, values: Floats, origin: Floats, span: Floats, exact: bool) -> Floats:
    shares = np.empty(values.size)
    for curve in range(origin.size):
        own = slice(offsets[curve], offsets[curve + 1])
        given, scaled = values[own], shares[own]
        for i in range(given.size):
            share = (given[i] - origin[curve]) / span[curve]
            scaled[i] = share if exact else np.rint(share * (1 / GRID)) * GRID
    return shares
