"""The way between the user's units and the scaled ones in which curves are fitted."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ogive.batch import Flags, Floats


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
