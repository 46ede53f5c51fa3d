"""The double sigmoid of Caglar, Teufel and Wilke (2018, doi:10.7717/peerj.4251), on a baseline.

With s = x - center, the pulse g = expit(rate · s) · expit(-decline_rate · (s - distance)) has a
concave logarithm and so one peak. G is g scaled to 1 there, and

    y = baseline + amplitude · G                                      up to the peak,
    y = baseline + amplitude · (final_ratio + (1 - final_ratio) · G)  after it.
"""

import math

import numpy as np

from ogive.models import logistic, sigmoid
from ogive.models.metrics import TANGENT, Metric, put_levels, put_tangent
from ogive.models.model import TIME_COURSE, Model
from ogive.models.steps import best_box, best_step, cuts_of
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.elementary import expit
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, points_in, span_of
from ogive.numerics.scaling import Dimension

Shape = tuple[float, float, float]  # of the pulse: rate, decline_rate and distance

MAX_STEPS = 60
# These methods square and cube their errors, so a step this small leaves only rounding error.
LAST_NEWTON_STEP, LAST_HALLEY_STEP = 1e-7, 1e-4

STARTS = 6
EVEN, QUICK_RISE, QUICK_FALL, FALL_ONLY, SLOW, LATE = range(STARTS)
# The first three's rates for the rise and the decline, as multiples of 1 / (the width of the box).
BOX_RATES = (8.0, 8.0), (40.0, 3.0), (4.0, 40.0)
NO_START = (math.nan,) * 7
# A curve may only fall if it ends this far below its start, or if its box rises this early.
LEAST_FALL, EARLY = 0.1, 0.1


@kernel(inline=True)
def _peak(shape: Shape) -> float:
    """The s at which the rising and the falling term of (ln g)' are equal.

    At a distance t from the center of the steeper edge, with the rates' `ratio` at least 1,

        steep · t = ln(ratio - 1 + ratio · exp(gentle · (distance - t))).

    The right side is nearly a pair of straight lines, so Halley's method needs a step or two.
    """
    rate, decline_rate, distance = shape
    steep, gentle = max(rate, decline_rate), min(rate, decline_rate)
    floor, top = np.log(steep / gentle - 1), math.log(steep / gentle) + gentle * distance
    t = max(floor / steep, top / (steep + gentle))
    for _ in range(MAX_STEPS):
        line = top - gentle * t
        tail = math.exp(-abs(line - floor))
        pull = gentle * (1.0 if line > floor else tail) / (1 + tail)
        miss, slope = max(line, floor) + math.log(1 + tail) - steep * t, steep + pull
        step = miss * slope / (slope * slope - miss * pull * (gentle - pull) / 2)
        t += step
        if not abs(step) * steep > LAST_HALLEY_STEP:
            break
    return t if rate > decline_rate else distance - t


@kernel()
def evaluate(parameters: Floats, x: Floats, rows: Floats) -> None:
    baseline, amplitude, rate, center, decline_rate, distance, final_ratio = parameters
    peak = _peak((rate, decline_rate, distance))
    peak_rise, peak_fall = expit(rate * peak), expit(decline_rate * (distance - peak))
    to_unit_height = 1 / (peak_rise * peak_fall)
    for i in range(x.size):
        s = x[i] - center
        rise, fall = expit(rate * s), expit(decline_rate * (distance - s))
        pulse = rise * fall * to_unit_height
        declining = 1.0 if s > peak else 0.0
        floor = declining * final_ratio
        shape = floor + (1 - floor) * pulse
        # The derivatives of ln G times this. The peak's own movement adds nothing: g is flat there.
        height = amplitude * (1 - floor) * pulse
        rows[0, i] = 1.0
        rows[1, i] = shape
        rows[2, i] = height * ((1 - rise) * s - (1 - peak_rise) * peak)
        rows[3, i] = height * ((1 - fall) * decline_rate - (1 - rise) * rate)
        rows[4, i] = height * ((1 - fall) * (distance - s) - (1 - peak_fall) * (distance - peak))
        rows[5, i] = height * (peak_fall - fall) * decline_rate
        rows[6, i] = amplitude * declining * (1 - pulse)
        rows[7, i] = baseline + amplitude * shape


@kernel(inline=True)
def _put(starts: Floats, start: int, parameters: tuple[float, ...]) -> None:
    for j in range(len(parameters)):
        starts[start, j] = parameters[j]


@kernel()
def put_starts(cuts: Floats, rise: Floats, starts: Floats) -> None:
    """The first six, from the best box and from a logistic's parameters. NaN does not apply."""
    low, high, final, up, down = best_box(cuts)
    width = max(down - up, 1e-4)  # both cuts may fall among replicates
    height, final_ratio = high - low, (final - low) / (high - low)
    for start, (rate, decline_rate) in enumerate(BOX_RATES):
        _put(
            starts, start, (low, height, rate / width, up, decline_rate / width, width, final_ratio)
        )
    # A curve that only falls is a double sigmoid that rose before the first reading.
    _put(starts, FALL_ONLY, NO_START)
    if low - final >= LEAST_FALL or up <= EARLY:
        before, after, down = best_step(cuts, -1.0)
        _put(starts, FALL_ONLY, (after, before - after, 50.0, -0.2, 15.0, down + 0.2, 0.0))
    # The same rise, then a slow or a late, quick decline. No box shows so mild a one.
    baseline, amplitude, rate, center = rise[0], rise[1], rise[2], rise[3]
    left = max(1 - center, 0.05)
    _put(starts, SLOW, (baseline, amplitude, rate, center, 4 / left, 0.7 * left, 0.7))
    _put(starts, LATE, (baseline, amplitude, rate, center, 20 / left, 0.95 * left, 0.7))


@kernel()
def spare_starts(starts: Floats) -> None:
    """Order the first six for a search that may end early.

    The most unlike come first, so that it means something if they agree. A box that hardly falls
    keeps one start: on a plain sigmoid, the others would only fit noise.
    """
    if starts[EVEN, -1] > 1 - LEAST_FALL:
        _put(starts, QUICK_RISE, NO_START)
        _put(starts, QUICK_FALL, NO_START)
    for j in range(starts.shape[1]):
        column = starts[:, j]
        column[1], column[3], column[4], column[5] = (
            column[LATE],
            column[QUICK_RISE],
            column[FALL_ONLY],
            column[SLOW],
        )


def guess(curves: Curves) -> Floats:
    return _guess(curves.packed)


@kernel(allocates=True)
def _guess(curves: Packed) -> Floats:
    """Also two starts whose decline overlaps their rise, as many real curves' does."""
    starts, rise = np.empty((curves[0].size - 1, STARTS + 2, 7)), np.empty(4)
    for curve in range(len(starts)):
        cuts = cuts_of(points_in(curves, span_of(curves, curve)))
        (low, high, up), rate = best_step(cuts, 1.0), logistic.START_RATES[0]
        rise[0], rise[1], rise[2], rise[3] = low, high - low, rate, up
        put_starts(cuts, rise, starts[curve])
        distance = 0.1 * max(1 - up, 0.05)
        for start, decline_rate in enumerate((3.0, 40.0), STARTS):
            _put(starts[curve], start, (low, high - low, rate / 2, up, decline_rate, distance, 0.0))
    return starts


@kernel()
def _log_pulse(s: float, shape: Shape) -> tuple[float, float]:
    """ln g and its derivative, exact far into the tails, where the peak may lie."""
    rate, decline_rate, distance = shape
    up, down = rate * s, decline_rate * (distance - s)
    up_tail, down_tail = math.exp(-abs(up)), math.exp(-abs(down))
    rising = rate * (up_tail if up > 0 else 1.0) / (1 + up_tail)
    falling = decline_rate * (down_tail if down > 0 else 1.0) / (1 + down_tail)
    log_pulse = min(up, 0.0) + min(down, 0.0) - math.log((1 + up_tail) * (1 + down_tail))
    return log_pulse, rising - falling


@kernel()
def _half_height(s: float, log_half: float, shape: Shape) -> tuple[float, float]:
    """Where ln g is `log_half` on the same side of the peak as s, and (ln g)' there.

    Newton's method needs no safeguard here, because ln g is concave.
    """
    excess = math.inf
    for _ in range(MAX_STEPS):
        log_pulse, log_slope = _log_pulse(s, shape)
        if not abs(excess) > LAST_NEWTON_STEP:
            break
        excess = log_pulse - log_half
        s -= excess / log_slope
    return s, log_slope


@kernel()
def _landmarks(shape: Shape) -> tuple[float, float, float, float, float]:
    """The peak, then the place and duration of the rise, then those of the decline."""
    (rate, decline_rate, distance), peak = shape, _peak(shape)
    log_half = _log_pulse(peak, shape)[0] - math.log(2)
    up, up_slope = _half_height(min(0.0, peak - 1 / rate), log_half, shape)
    down, down_slope = _half_height(max(distance, peak + 1 / decline_rate), log_half, shape)
    return peak, up, 2 / up_slope, down, -2 / down_slope


@kernel()
def measure(parameters: Floats, found: Floats) -> None:
    known, landmarks = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0, 0.0)
    for i in range(len(parameters)):
        baseline, amplitude, rate, center, decline_rate, distance, final_ratio = parameters[i]
        if (rate, decline_rate, distance) != known:  # a perturbation to a height changes none
            known = rate, decline_rate, distance
            landmarks = _landmarks(known)
        peak, up, rise_time, down, decline_time = landmarks
        peak, down = center + peak, center + down
        top, loss, is_dip = baseline + amplitude, amplitude * (1 - final_ratio), amplitude < 0
        put_levels(found, i, baseline, top - loss)
        put_tangent(found, i, baseline, amplitude, center + up, rise_time)
        if not is_dip:
            found[Metric.maximum, i] = top
        found[Metric.reach_maximum, i] = min(found[Metric.reach_maximum, i], peak)
        found[Metric.x_at_maximum, i] = math.nan if is_dip else peak
        found[Metric.decline_start, i] = max(down - decline_time / 2, peak)
        found[Metric.decline_midpoint, i] = down
        found[Metric.decline_midpoint_level, i] = top - loss / 2
        found[Metric.decline_slope, i] = -loss / decline_time
        found[Metric.decline_time, i] = decline_time
        found[Metric.decline_end, i] = down + decline_time / 2


_DECLINE = ("decline_start", "decline_midpoint", "decline_slope", "decline_end")
DOUBLE_SIGMOID = Model(
    "double_sigmoid",
    sigmoid.PARAMETERS
    | {
        "decline_rate": Dimension.RATE,
        "distance": Dimension.DISTANCE,
        "final_ratio": Dimension.RATIO,
    },
    evaluate,
    guess,
    measure,
    (
        *("baseline", "maximum", *TANGENT, "x_at_maximum", "decline_start", "decline_midpoint"),
        *("decline_midpoint_level", "decline_slope", "decline_time", "decline_end", "final_level"),
    ),
    description="A rise and then a decline, or a dip. G is the product of a logistic at `center` "
    "and a reversed one `distance` later, scaled to 1 at its peak.",
    formula="baseline + amplitude * G up to the peak, "
    "then baseline + amplitude * (final_ratio + (1 - final_ratio) * G)",
    metrics=(*TIME_COURSE, "x_at_maximum", *_DECLINE),
    ranked=True,
    workload=6,
    usual=sigmoid.USUAL | {"decline_rate": (2, 200), "distance": (0, 1), "final_ratio": (0, 1)},
    limits=sigmoid.LIMITS
    | {
        "center": (-0.5, 1.5),
        "decline_rate": (0.1, 1e5),
        "distance": (0, 3),
        "final_ratio": (-20, 1),
    },
)
