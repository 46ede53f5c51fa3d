"""Call each well, and measure those that grow. The work is on scaled curves."""

import math
from dataclasses import replace

import numpy as np

from ogive.assays.assay import Call, Facts, Findings
from ogive.assays.growth import GROWTH
from ogive.assays.growth.blanks import Blanks, Medium, blanks_of
from ogive.assays.growth.cultures import (
    AUC,
    BLANK,
    DEATH,
    MAXIMUM,
    RATE,
    measure_culture,
    rate_between,
)
from ogive.assays.growth.plate import BLANK_UNKNOWN, BLANKED, LEAST_GROWTH
from ogive.assays.phases import Room, gathered, room_for
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.gaussian import critical_value
from ogive.numerics.intervals import interval, put
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import without_spikes
from ogive.numerics.points import Packed, extremes, highest_place
from ogive.numerics.rises import CLEAR, PHASE, find_rises, largest_climb, put_phase, rise_between
from ogive.numerics.scaling import VALUE, Dimension, Scale
from ogive.numerics.splines import Spline, Splines, smooth_growth, spline_of, stderr_of
from ogive.schemas.requests import AssayOptions

DRIFT = 0.1  # of the reading at the start, with its blank: evaporation moves a sterile well so far
HUMP = 5  # a rise that is all lost again, as condensation's is, must be so many times larger
SETTLING = 0.5  # of the start: what a rise must gain if it never speeds up, as a culture does
FULL_PACE = 0.8  # of the steepest slope
CLEARED = 0.05  # of the run: condensation that was there at the start is gone by then
LEAST_PHASE = 0.2  # of the largest one's gain
ZEROED = 0.1  # of the rise: the most inoculum that is lost if readings were zeroed on the first
BELOW_READINGS = 0.005  # of their range: how far the floor of the logarithm must lie

GROWS = Call("growth", True)
NO_GROWTH = Call(
    "no_growth", False, "logistic", "it rises by no more than noise, settling or drift would"
)
DECLINES = Call("declines", None)
_PHASE = PHASE | {"growth_rate": Dimension.RATE}


def measure(readings: Curves, facts: Facts, options: AssayOptions) -> Findings:
    curves, scale, spikes = without_spikes(readings)
    media = _media(scale, facts, options)
    blank, _, _, zero, _, _ = media
    # The smoother wants a floor near the blank. No answer is counted from it.
    floor = np.where(np.isnan(blank), zero / 10, blank).clip(-1, -BELOW_READINGS)
    splines, spikes[~spikes] = smooth_growth(curves, floor)
    table, room = np.full((len(curves), len(GROWTH.metrics), 4), np.nan), room_for(splines, _PHASE)
    declines, critical = np.zeros(len(curves), dtype=bool), float(critical_value(options.level))
    count = _measure_all(curves.packed, splines, media.T.copy(), critical, table, declines, room)

    grows = ~np.isnan(table[:, RATE, VALUE])
    # The yields are of N, which is counted from the blank.
    origin = np.where(np.isnan(blank), scale.y_origin, -blank * scale.y_span)
    answers = scale.estimates_to_user(table, GROWTH.metrics.values())
    answers[:, [MAXIMUM, AUC]] = replace(scale, y_origin=origin).estimates_to_user(
        table[:, [MAXIMUM, AUC]], [Dimension.LEVEL, Dimension.AREA]
    )
    unknown = np.flatnonzero(np.isnan(facts["spread"]) & grows & np.isnan(blank)).tolist()
    return Findings(
        answers,
        [(NO_GROWTH, DECLINES, GROWS)[each] for each in np.where(grows, 2, declines).tolist()],
        spikes,
        gathered(room, count, _PHASE, scale),
        [(curve, BLANK_UNKNOWN) for curve in unknown],
    )


def _media(scale: Scale, facts: Facts, options: AssayOptions) -> Floats:
    """As [field of a Medium, curve]."""
    origin, span = scale.y_origin, scale.y_span
    own = np.where(origin < BLANKED, 0, np.nan) if options.blank is None else options.blank
    subtracted = np.where(np.isnan(facts["subtracted"]), 0, facts["subtracted"])
    levels = np.where(np.isnan(facts["spread"]), own, facts["blank"]), facts["sterile"], -subtracted
    blank, sterile, zero = ((level - origin) / span for level in levels)
    hidden = np.where((subtracted != 0) | (options.blank is not None), 0, ZEROED)
    return np.array(
        [blank, sterile, np.fmax(facts["spread"], 0) / span, zero, LEAST_GROWTH / span, hidden]
    )


@kernel(allocates=True)
def _measure_all(
    curves: Packed,
    splines: Splines,
    media: Floats,
    critical: float,
    table: Floats,
    declines: Flags,
    room: Room,
) -> int:
    """Returns how many phases there are in all."""
    count = 0
    for curve in range(len(table)):
        if not splines[0][curve]:
            continue
        blank, sterile, spread, zero, least_growth, hidden = media[curve]
        medium = Medium(blank, sterile, spread, zero, least_growth, hidden)
        spline, found = spline_of(splines, curves, curve), table[curve]
        put(found[BLANK], interval(blank, spread, critical))
        _put_yields(spline, spread, critical, found)
        if _grows(spline, medium):
            phases = _measure_rises(spline, medium, critical, found, room[1][count:])
            for _ in range(phases):
                room[0][count], count = curve, count + 1
        elif _declines(spline, medium):
            # NaN where the blank is not known, since nothing in a fall hints at it.
            declines[curve], blanks = True, Blanks((blank, blank, blank), 1, spread)
            peak, trough = highest_place(spline.y, 1.0), highest_place(spline.y, -1.0)
            put(found[DEATH], rate_between(spline, blanks, peak, trough, -1.0, critical)[0])
    return count


@kernel(allocates=True)
def _measure_rises(
    spline: Spline, medium: Medium, critical: float, found: Floats, phases: Floats
) -> int:
    """Returns how many of the `phases` it has filled in."""
    ends = find_rises(spline, LEAST_PHASE)
    if not len(ends):
        return 0
    first = rise_between(spline, highest_place(spline.y[: ends[0, 0] + 1], -1.0), ends[0, 1])
    blanks = blanks_of(spline, first, medium)
    measure_culture(spline, first, blanks, critical, found)
    count = 0 if math.isnan(found[RATE, VALUE]) else len(ends)
    for row in range(count):
        rise = rise_between(spline, ends[row, 0], ends[row, 1])
        put_phase(spline, rise, critical, phases[row])
        put(phases[row, -1], rate_between(spline, blanks, rise.foot, rise.top, 1.0, critical)[0])
    return count


@kernel(allocates=True)
def _put_yields(spline: Spline, spread: float, critical: float, found: Floats) -> None:
    """These mean something even for a well that does not grow."""
    x, y, peak, area = spline.x, spline.y, highest_place(spline.y, 1.0), 0.0
    put(found[MAXIMUM], interval(y[peak], math.hypot(spline.error[peak], spread), critical))
    trapezoids = np.empty(x.size)
    for i in range(x.size):
        trapezoids[i] = (x[min(i + 1, x.size - 1)] - x[max(i - 1, 0)]) / 2
        area += trapezoids[i] * y[i]
    put(found[AUC], interval(area, math.hypot(stderr_of(spline, trapezoids), spread), critical))


@kernel()
def _grows(spline: Spline, medium: Medium) -> bool:
    y, (foot, top), squares = spline.y, largest_climb(spline.y, 1.0), 0.0
    start, rise = y[foot], y[top] - y[foot]
    least = max(medium.least_growth, DRIFT * (start - medium.zero))
    for i in range(y.size):
        squares += (spline.readings[i] - y[i]) ** 2
    is_clear = rise > CLEAR * math.sqrt(squares / y.size)
    only_slows = spline.slope[0] > FULL_PACE * extremes(spline.slope)[1]
    settles = only_slows and rise < SETTLING * (start - max(medium.zero, medium.blank))
    return bool((y[-1] - start > least or rise > HUMP * least) and is_clear and not settles)


@kernel()
def _declines(spline: Spline, medium: Medium) -> bool:
    """Whether a culture that is dense from the start is killed."""
    cleared, end = 0, spline.y[-1]
    while spline.x[cleared] < CLEARED and cleared < spline.x.size - 1:
        cleared += 1
    least = max(medium.least_growth, DRIFT * (end - medium.zero))
    return bool(spline.y[cleared] - end > HUMP * least)
