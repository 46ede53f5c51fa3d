"""Call each well, and measure those that grow. The work is on scaled curves."""

from dataclasses import replace

import numpy as np

from ogive.assays.assay import Call, Facts, Findings
from ogive.assays.growth import GROWTH
from ogive.assays.growth.cultures import Cultures, Medium
from ogive.assays.growth.plate import BLANK_UNKNOWN, BLANKED, LEAST_GROWTH
from ogive.assays.growth.rates import Tangent
from ogive.assays.intervals import PHASE, estimate, gathered
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.outliers import find_spikes, without_spikes
from ogive.numerics.rises import CLEAR, Rises
from ogive.numerics.scaling import VALUE, Dimension, Scale
from ogive.numerics.splines import Splines, at, residuals, smooth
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
_METRICS = list(GROWTH.metrics)
_PHASE = PHASE | {"growth_rate": Dimension.RATE}


def measure(readings: Curves, facts: Facts, options: AssayOptions) -> Findings:
    curves, scale, spikes = without_spikes(readings)
    medium, is_alone = _medium(curves, scale, facts, options), np.isnan(facts["spread"])
    table = np.full((len(curves), len(_METRICS), 4), np.nan)
    phases, declines = [], np.zeros(len(curves), dtype=bool)
    # The smoother wants a floor near the blank. No answer is counted from it.
    floor = np.where(np.isnan(medium.blank), medium.zero / 10, medium.blank)
    floor = floor.clip(-1, -BELOW_READINGS)
    smoothed = list(smooth(curves, floor))
    # A steep rise hides a spike from its neighbours, but not from the smoother.
    if (hidden := find_spikes(curves, residuals(curves, smoothed))).any():
        spikes[~spikes], smoothed = hidden, list(smooth(curves.keep(~hidden), floor))
    for members, splines in smoothed:
        own = medium.select(members)
        found = {"blank_level": estimate(own.blank, own.spread, options.level)}
        _fill(table, members, found | _yields(splines, own, options.level))
        rises, growing = Rises.of(splines, LEAST_PHASE), _grows(splines, own)
        if (falls := _declines(splines, own) & ~growing).any():
            declines[members[falls]] = True
            rate = _death_rate(splines.select(falls), own.select(falls), options.level)
            _fill(table, members[falls], {"death_rate": rate})
        if (rises := rises.select(growing[rises.curves])).curves.size:
            cultures = Cultures(rises, own, options.level)
            _fill(table, members[cultures.first.curves], cultures.metrics())
            has_rate = ~np.isnan(table[members[rises.curves], 0, VALUE])
            phases.append((members[rises.curves[has_rate]], cultures.phases()[has_rate]))

    grows = ~np.isnan(table[:, 0, VALUE])
    # The yields are of N, which is counted from the blank.
    origin = np.where(np.isnan(medium.blank), scale.y_origin, -medium.blank * scale.y_span)
    yields = [_METRICS.index(name) for name in ("maximum", "auc")]
    answers = scale.estimates_to_user(table, list(GROWTH.metrics.values()))
    answers[:, yields] = replace(scale, y_origin=origin).estimates_to_user(
        table[:, yields], [Dimension.LEVEL, Dimension.AREA]
    )
    unknown = np.flatnonzero(is_alone & grows & np.isnan(medium.blank)).tolist()
    return Findings(
        answers,
        [(NO_GROWTH, DECLINES, GROWS)[each] for each in np.where(grows, 2, declines).tolist()],
        spikes,
        gathered(phases, _PHASE, scale),
        [(curve, BLANK_UNKNOWN) for curve in unknown],
    )


def _medium(curves: Curves, scale: Scale, facts: Facts, options: AssayOptions) -> Medium:
    origin, span = scale.y_origin, scale.y_span
    own = np.where(origin < BLANKED, 0, np.nan) if options.blank is None else options.blank
    blank = np.where(np.isnan(facts["spread"]), own, facts["blank"])
    levels = blank, facts["sterile"], -np.nan_to_num(facts["subtracted"])
    blank, sterile, zero = ((level - origin) / span for level in levels)
    is_measured = (np.nan_to_num(facts["subtracted"]) != 0) | (options.blank is not None)
    spread, hidden = np.nan_to_num(facts["spread"]) / span, np.where(is_measured, 0, ZEROED)
    return Medium(blank, sterile, spread, zero, LEAST_GROWTH / span, hidden)


def _fill(table: Floats, curves: Integers, metrics: dict[str, Floats]) -> None:
    for name, estimates in metrics.items():
        table[curves, _METRICS.index(name)] = estimates


def _yields(splines: Splines, medium: Medium, level: float) -> dict[str, Floats]:
    """These mean something even for a well that does not grow."""
    peak = splines.y.argmax(axis=1)
    widths = np.pad(splines.steps, ((0, 0), (1, 1)))
    trapezoids = (widths[:, 1:] + widths[:, :-1]) / 2
    area = (trapezoids * splines.y).sum(axis=1)
    return {
        "maximum": estimate(
            at(splines.y, peak), np.hypot(at(splines.error, peak), medium.spread), level
        ),
        "auc": estimate(area, np.hypot(splines.stderr(trapezoids), medium.spread), level),
    }


def _grows(splines: Splines, medium: Medium) -> Flags:
    lowest = np.minimum.accumulate(splines.y, axis=1)
    top = (splines.y - lowest).argmax(axis=1)
    start = at(lowest, top)
    rise, kept = at(splines.y, top) - start, splines.y[:, -1] - start
    least = np.maximum(medium.least_growth, DRIFT * (start - medium.zero))
    scatter = np.sqrt(((splines.readings - splines.y) ** 2).mean(axis=1))
    only_slows = splines.slope[:, 0] > FULL_PACE * splines.slope.max(axis=1)
    settles = only_slows & (rise < SETTLING * (start - np.fmax(medium.blank, medium.zero)))
    grows: Flags = ((kept > least) | (rise > HUMP * least)) & (rise > CLEAR * scatter) & ~settles
    return grows


def _declines(splines: Splines, medium: Medium) -> Flags:
    """Whether a culture that is dense from the start is killed."""
    start, end = at(splines.y, (splines.x >= CLEARED).argmax(axis=1)), splines.y[:, -1]
    least = np.maximum(medium.least_growth, DRIFT * (end - medium.zero))
    return start - end > HUMP * least


def _death_rate(splines: Splines, medium: Medium, level: float) -> Floats:
    """NaN where the blank is not known, since nothing in a fall hints at it."""
    ends = splines.y.argmax(axis=1), splines.y.argmin(axis=1)
    tangent = Tangent(splines, medium.blank, medium.spread, *ends, sign=-1.0)
    return estimate(tangent.rate[0], tangent.rate_error, level, positive=True)
