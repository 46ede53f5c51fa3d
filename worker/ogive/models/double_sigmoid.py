"""The double sigmoid of Caglar, Teufel and Wilke (2018, doi:10.7717/peerj.4251), on a baseline.

With s = x - center, the pulse g = expit(rate · s) · expit(-decline_rate · (s - distance)) has a
concave logarithm and so one peak. G is g scaled to 1 there, and

    y = baseline + amplitude · G                                      up to the peak,
    y = baseline + amplitude · (final_ratio + (1 - final_ratio) · G)  after it.
"""

import math

import numpy as np

from ogive.models import logistic, sigmoid
from ogive.models.model import TIME_COURSE, Model, stack_starts
from ogive.models.steps import best_boxes, best_steps
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.elementary import expit
from ogive.numerics.jit import kernel
from ogive.numerics.scaling import Dimension

Shape = tuple[float, float, float]  # of the pulse: rate, decline_rate and distance

MAX_STEPS = 60
# These methods square and cube their errors, so a step this small leaves only rounding error.
LAST_NEWTON_STEP, LAST_HALLEY_STEP = 1e-7, 1e-4

# Each start's rates for the rise and the decline, as multiples of 1 / (the width of the box).
START_RATES = np.array([[8.0, 8.0], [40.0, 3.0], [4.0, 40.0]])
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


def guess_from_box(curves: Curves) -> Floats:
    boxes = best_boxes(curves.offsets, curves.x, curves.y, curves.weight)
    low, high, final, up, down = boxes[:, :, None]
    width = np.maximum(down - up, 1e-4)  # both cuts may fall among replicates
    rate, decline_rate = START_RATES.T[:, None] / width
    final_ratio = (final - low) / (high - low)
    from_box = stack_starts(low, high - low, rate, up, decline_rate, width, final_ratio)
    # A curve that only falls is a double sigmoid that rose before the first reading.
    from_fall = np.full_like(from_box[:, :1], np.nan)
    if (may_fall := ((low - final >= LEAST_FALL) | (up <= EARLY))[:, 0]).any():
        some = curves.select(may_fall)
        before, after, down = best_steps(some.offsets, some.x, -some.y, some.weight)[:, :, None]
        from_fall[may_fall] = stack_starts(-after, after - before, 50, -0.2, 15, down + 0.2, 0)
    return np.hstack([from_box, from_fall])


def extend(logistic_parameters: Floats) -> Floats:
    """Two more starts from a fitted logistic: the same rise, then a slow or a late, quick decline.

    They find the mild declines that no box shows.
    """
    baseline, amplitude, rate, center = logistic_parameters.T[:, :, None]
    remaining = np.maximum(1 - center, 0.05)
    decline_rate, distance = np.array([4.0, 20.0]) / remaining, np.array([0.7, 0.95]) * remaining
    return stack_starts(baseline, amplitude, rate, center, decline_rate, distance, 0.7)


def sparing(guesses: Floats) -> Floats:
    """The starts from the box and then the logistic, for a search that may end early.

    The most unlike come first, so that it means something if they agree. A box that hardly falls
    keeps one start: on a plain sigmoid, the others would only fit noise.
    """
    even, quick_rise, quick_fall, fall_only, slow, late = guesses.transpose(1, 0, 2).copy()
    is_slight = even[:, -1] > 1 - LEAST_FALL
    quick_rise[is_slight] = quick_fall[is_slight] = np.nan
    return np.stack([even, late, quick_fall, quick_rise, fall_only, slow], axis=1)


def guess(curves: Curves) -> Floats:
    """Also two starts whose decline overlaps their rise, as many real curves' does."""
    step = logistic.guess(curves)[:, 0]
    baseline, amplitude, rate, center = step.T[:, :, None]
    distance = 0.1 * np.maximum(1 - center, 0.05)
    early = stack_starts(baseline, amplitude, rate / 2, center, (3.0, 40.0), distance, 0.0)
    return np.hstack([guess_from_box(curves), extend(step), early])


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


@kernel(allocates=True)
def _landmarks(parameters: Floats) -> Floats:
    """Rows of the peak, then the place and duration of the rise, then those of the decline."""
    landmarks = np.empty((5, len(parameters)))
    known = (0.0, 0.0, 0.0)
    peak = up = up_slope = down = down_slope = 0.0
    for curve in range(len(parameters)):
        _, _, rate, center, decline_rate, distance, _ = parameters[curve]
        shape = rate, decline_rate, distance
        if shape != known:  # a perturbation to a height changes none
            known, peak = shape, _peak(shape)
            log_half = _log_pulse(peak, shape)[0] - math.log(2)
            before, after = min(0.0, peak - 1 / rate), max(distance, peak + 1 / decline_rate)
            up, up_slope = _half_height(before, log_half, shape)
            down, down_slope = _half_height(after, log_half, shape)
        values = center + peak, center + up, 2 / up_slope, center + down, -2 / down_slope
        for row in range(5):
            landmarks[row, curve] = values[row]
    return landmarks


def measure(parameters: Floats) -> dict[str, Floats]:
    baseline, amplitude, *_, final_ratio = parameters.T
    peak, midpoint, rise_time, decline_midpoint, decline_time = _landmarks(parameters)
    rise = logistic.rise_metrics(baseline, amplitude, midpoint, rise_time)
    loss = amplitude * (1 - final_ratio)
    final = rise["maximum"] - loss
    is_dip = amplitude < 0
    return rise | {
        "maximum": np.where(is_dip, np.maximum(baseline, final), rise["maximum"]),
        "reach_maximum": np.minimum(rise["reach_maximum"], peak),
        "x_at_maximum": np.where(is_dip, np.nan, peak),
        "decline_start": np.maximum(decline_midpoint - decline_time / 2, peak),
        "decline_midpoint": decline_midpoint,
        "decline_midpoint_level": rise["maximum"] - loss / 2,
        "decline_slope": -loss / decline_time,
        "decline_time": decline_time,
        "decline_end": decline_midpoint + decline_time / 2,
        "final_level": final,
    }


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
