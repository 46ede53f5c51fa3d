"""Find each well's transitions on its smoothed curve. The steepest gives Tm."""

import math

import numpy as np

from ogive.assays.assay import Call, Facts, Findings
from ogive.assays.melt import LEAST_RISE
from ogive.assays.phases import Room, gathered, room_for
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.gaussian import critical_value
from ogive.numerics.intervals import put
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import without_spikes
from ogive.numerics.points import Packed, copy
from ogive.numerics.rises import (
    CLEAR,
    PHASE,
    Rise,
    X,
    find_rises,
    largest_climb,
    put_phase,
    rise_between,
)
from ogive.numerics.scaling import Dimension
from ogive.numerics.splines import Spline, Splines, smooth, spline_of
from ogive.schemas.requests import AssayOptions

LEAST_TRANSITION = 0.15  # of the largest one's gain
CALM = 0.75  # of its steepest slope: a transition starts more gently than this

MELTS = Call("transition", True)
NO_TRANSITION = Call("no_transition", False, "logistic", "it has no melting transition")


def measure(readings: Curves, facts: Facts, options: AssayOptions) -> Findings:
    curves, scale, spikes = without_spikes(readings)
    table = np.full((len(curves), 1, 4), np.nan)
    splines, critical = smooth(curves), float(critical_value(options.level))
    room = room_for(splines, PHASE)
    count = _find_transitions(curves.packed, splines, facts["direction"], critical, table, room)
    return Findings(
        scale.estimates_to_user(table, [Dimension.POSITION]),
        [NO_TRANSITION if none else MELTS for none in np.isnan(table[:, 0, 0]).tolist()],
        spikes,
        gathered(room, count, PHASE, scale),
    )


@kernel(allocates=True)
def _find_transitions(
    curves: Packed, splines: Splines, directions: Floats, critical: float, table: Floats, room: Room
) -> int:
    """Returns how many there are in all. The splines of melts that fall are turned over."""
    count = 0
    for curve in range(len(table)):
        if not splines[0][curve]:
            continue
        spline, falls, steepest = (
            spline_of(splines, curves, curve),
            directions[curve] < 0,
            -math.inf,
        )
        if math.isnan(directions[curve]):
            foot, top = largest_climb(spline.y, 1.0)
            falls = spline.y[top] - spline.y[foot] <= LEAST_RISE
        if falls:
            _negate(spline.y)
            _negate(spline.slope)
        ends = find_rises(spline, LEAST_TRANSITION)
        for row in range(len(ends)):
            rise, phase = rise_between(spline, ends[row, 0], ends[row, 1]), room[1][count]
            if _is_transition(spline, rise):
                put_phase(spline, rise, critical, phase)
                for name in range(X + 1, len(phase) if falls else 0):
                    value, stderr, low, high = phase[name]
                    put(phase[name], (-value, stderr, -high, -low))
                if spline.slope[rise.steepest] > steepest:
                    steepest = spline.slope[rise.steepest]
                    copy(phase[X], table[curve, 0])
                room[0][count], count = curve, count + 1
    return count


@kernel()
def _negate(values: Floats) -> None:
    for i in range(values.size):
        values[i] = -values[i]


@kernel()
def _is_transition(spline: Spline, rise: Rise) -> bool:
    """The slope must clearly build up to its peak, as that of a dye fading with heat never does."""
    calmest = math.inf
    for cell in range(rise.steepest):
        calmest = min(calmest, spline.slope[cell] + CLEAR * spline.slope_error[cell])
    is_passed = rise.steepest < spline.slope.size - 1
    return is_passed and bool(calmest < CALM * spline.slope[rise.steepest])
