"""The way between the user's units and the scaled ones in which curves are fitted."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ogive.batch import Flags, Floats
from ogive.curves import Curves

# Scaled values are rounded to this grid. A change of units then leaves the very same numbers, where
# a difference in the last bit could send a search to another optimum and tip a close decision.
GRID = 2.0**-34


class Unit(Enum):
    POSITION = auto()  # on the x axis
    DISTANCE = auto()  # between two positions, which may coincide
    DURATION = auto()  # never 0
    RATE = auto()  # per unit of x
    LEVEL = auto()  # on the y axis
    HEIGHT = auto()
    SLOPE = auto()
    RATIO = auto()


METRIC_UNITS = {
    "baseline": Unit.LEVEL,
    "maximum": Unit.LEVEL,
    "x_at_maximum": Unit.POSITION,
    "midpoint": Unit.POSITION,
    "midpoint_level": Unit.LEVEL,
    "slope": Unit.SLOPE,
    "rise_time": Unit.DURATION,
    "lag": Unit.POSITION,
    "reach_maximum": Unit.POSITION,
    "decline_start": Unit.POSITION,
    "decline_midpoint": Unit.POSITION,
    "decline_midpoint_level": Unit.LEVEL,
    "decline_slope": Unit.SLOPE,
    "decline_time": Unit.DURATION,
    "decline_end": Unit.POSITION,
    "final_level": Unit.LEVEL,
}


@dataclass(frozen=True)
class Scale:
    """For each curve, the user's value is origin + span · scaled value."""

    x_origin: Floats
    x_span: Floats
    y_origin: Floats
    y_span: Floats

    def select(self, curves: Flags) -> "Scale":
        return Scale(*(values[curves] for values in vars(self).values()))

    def conversion(self, units: list[Unit]) -> tuple[Floats, Floats]:
        """The origin and factor, as [curve, unit], that lead back to the user's units."""
        zero, one = np.zeros_like(self.x_span), np.ones_like(self.x_span)
        conversions = {
            Unit.POSITION: (self.x_origin, self.x_span),
            Unit.DISTANCE: (zero, self.x_span),
            Unit.DURATION: (zero, self.x_span),
            Unit.RATE: (zero, 1 / self.x_span),
            Unit.LEVEL: (self.y_origin, self.y_span),
            Unit.HEIGHT: (zero, self.y_span),
            Unit.SLOPE: (zero, self.y_span / self.x_span),
            Unit.RATIO: (zero, one),
        }
        origin, factor = np.array([conversions[unit] for unit in units]).transpose(1, 2, 0)
        # A factor that has underflowed would report a false zero.
        return origin, np.where(factor > 0, factor, np.nan)


def scaled(readings: Curves, *, from_first_reading: bool) -> tuple[Curves, Scale]:
    """Curves whose y runs from 0 to 1, and whose x ends at 1."""
    x_origin = readings.x[readings.first] if from_first_reading else np.zeros(len(readings))
    x_span = readings.x[readings.last] - x_origin
    y_origin = readings.min(readings.y)
    y_span = readings.max(readings.y) - y_origin
    y_span[y_span == 0] = 1

    def on_grid(values: Floats, origin: Floats, span: Floats) -> Floats:
        steps: Floats = np.rint((values - readings.each(origin)) / readings.each(span) / GRID)
        return steps * GRID

    x, y = on_grid(readings.x, x_origin, x_span), on_grid(readings.y, y_origin, y_span)
    weight = readings.weight.astype(np.float32).astype(float)  # rounded for the same reason
    return Curves(readings.offsets, x, y, weight), Scale(x_origin, x_span, y_origin, y_span)
