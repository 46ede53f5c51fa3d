"""Call each well, and measure those that grow. The work is on scaled curves."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogive.assays.assay import Call, Facts, Findings, Phases
from ogive.assays.growth import GROWTH
from ogive.assays.growth.blanks import inoculum_from_shape
from ogive.assays.growth.plate import BLANK_UNKNOWN, BLANKED, LEAST_GROWTH
from ogive.assays.growth.rates import Tangent
from ogive.assays.intervals import STEEPEST, estimate, steepest_points
from ogive.fitting.fitted import HIGH, LOW, STDERR, VALUE
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.outliers import without_spikes
from ogive.numerics.rises import CLEAR, Rises
from ogive.numerics.scaling import Dimension, Scale
from ogive.numerics.splines import Splines, at, smooth
from ogive.schemas.requests import AssayOptions

DRIFT = 0.1  # of the reading at the start, with its blank: evaporation moves a sterile well so far
HUMP = 5  # a rise that is all lost again, as condensation's is, must be so many times larger
LEAST_PHASE = 0.2  # of the largest one's gain
LEAST_DEATH = 0.15  # of the rise
# Of the rise. The least inoculum that the readings show, and the most that zeroing has hidden.
LEAST_INOCULUM, HIDDEN_INOCULUM = 0.001, 0.1
USUAL_INOCULUM = 0.1  # of the first reading, where the blank is not known
BELOW_READINGS = 0.005  # of their range: how far the floor of the logarithm must lie

GROWS = Call("growth", True)
NO_GROWTH = Call(
    "no_growth", False, "logistic", "it rises by no more than noise, settling or drift would"
)
_METRICS = list(GROWTH.metrics)
_PHASE = STEEPEST | {"growth_rate": Dimension.RATE, "gain": Dimension.HEIGHT}


class _Medium(NamedTuple):
    """What is known of each well besides its readings, on their scale."""

    blank: Floats  # NaN if it is not known
    sterile: Floats
    spread: Floats
    zero: Floats  # a reading of 0, before any blank was subtracted
    least_growth: Floats

    def select(self, curves: Flags | Integers) -> "_Medium":
        return _Medium(*(values[curves] for values in self))


def measure(readings: Curves, facts: Facts, options: AssayOptions) -> Findings:
    curves, scale, spikes = without_spikes(readings)
    medium, is_alone = _medium(curves, scale, facts, options), np.isnan(facts["spread"])
    table = np.full((len(curves), len(_METRICS), 4), np.nan)
    owners, phases = [np.empty(0, dtype=int)], [np.empty((0, len(_PHASE), 4))]
    floor = np.where(np.isnan(medium.blank), USUAL_INOCULUM * medium.zero, medium.blank)
    for members, splines in smooth(curves, floor.clip(-1, -BELOW_READINGS)):
        own = medium.select(members)
        found = {"blank_level": estimate(own.blank, own.spread, options.level)}
        _fill(table, members, found | _yields(splines, own, options.level))
        rises = Rises.of(splines, LEAST_PHASE)
        if (rises := rises.select(_grows(splines, own)[rises.curves])).curves.size:
            cultures = _Cultures(rises, own, options.level)
            _fill(table, members[cultures.first.curves], cultures.metrics())
            owners.append(members[rises.curves])
            phases.append(cultures.phases())

    owner, grows = np.concatenate(owners), ~np.isnan(table[:, 0, VALUE])
    order = np.flatnonzero(grows[owner])[owner[grows[owner]].argsort(kind="stable")]
    by_phase = scale.select(owner[order]).estimates_to_user(
        np.concatenate(phases)[order], list(_PHASE.values())
    )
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
        [GROWS if each else NO_GROWTH for each in grows.tolist()],
        spikes,
        Phases(owner[order], list(_PHASE), by_phase),
        [(curve, BLANK_UNKNOWN) for curve in unknown],
    )


def _medium(curves: Curves, scale: Scale, facts: Facts, options: AssayOptions) -> _Medium:
    origin, span = scale.y_origin, scale.y_span
    own = np.where(origin < BLANKED, 0, np.nan) if options.blank is None else options.blank
    blank = np.where(np.isnan(facts["spread"]), own, facts["blank"])
    levels = blank, facts["sterile"], -np.nan_to_num(facts["subtracted"])
    blank, sterile, zero = ((level - origin) / span for level in levels)
    return _Medium(blank, sterile, np.nan_to_num(facts["spread"]) / span, zero, LEAST_GROWTH / span)


def _fill(table: Floats, curves: Integers, metrics: dict[str, Floats]) -> None:
    for name, estimates in metrics.items():
        table[curves, _METRICS.index(name)] = estimates


def _yields(splines: Splines, medium: _Medium, level: float) -> dict[str, Floats]:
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


def _grows(splines: Splines, medium: _Medium) -> Flags:
    lowest = np.minimum.accumulate(splines.y, axis=1)
    top = (splines.y - lowest).argmax(axis=1)
    start = at(lowest, top)
    rise, kept = at(splines.y, top) - start, splines.y[:, -1] - start
    least = np.maximum(medium.least_growth, DRIFT * (start - medium.zero))
    scatter = np.sqrt(((splines.readings - splines.y) ** 2).mean(axis=1))
    grows: Flags = ((kept > least) | (rise > HUMP * least)) & (rise > CLEAR * scatter)
    return grows


@dataclass(frozen=True)
class _Cultures:
    """The wells that grow, from their rises and the media of all the wells."""

    rises: Rises
    media: _Medium
    level: float

    @cached_property
    def first(self) -> Rises:
        """Each culture's, from its lowest level before that."""
        first = self.rises.select(self.rises.best(-self.rises.foot * 1.0))
        before = first.splines.knots <= first.foot[:, None]
        return replace(first, foot=np.where(before, first.splines.y, np.inf).argmin(axis=1))

    @cached_property
    def _blanks(self) -> tuple[Floats, Floats, Floats]:
        """The likeliest, and the lowest and highest that are possible."""
        medium, y = self.media.select(self.first.curves), self.first.splines.y
        start = at(y, self.first.foot)
        rise = y.max(axis=1) - start
        highest = start - LEAST_INOCULUM * rise
        if (is_known := medium.blank <= highest).all():
            return medium.blank, medium.blank, medium.blank
        # A blank above the start is wrong for this well, or the readings were zeroed on the first.
        hidden = start - HIDDEN_INOCULUM * rise
        lowest = np.fmax(medium.sterile - CLEAR * medium.spread, medium.zero)
        lowest = np.where(np.isnan(medium.blank) & (lowest < highest), lowest, hidden)
        usual = np.where(np.isnan(medium.blank), USUAL_INOCULUM * (start - medium.zero), 0)
        likeliest = start - np.fmax(inoculum_from_shape(self.first), np.minimum(usual, rise / 100))
        likeliest = np.where(medium.sterile < highest, medium.sterile, likeliest)
        blanks = likeliest.clip(lowest, highest), lowest, highest
        likeliest, lowest, highest = (np.where(is_known, medium.blank, each) for each in blanks)
        return likeliest, lowest, highest

    def _tangents(
        self, splines: Splines, cultures: Integers, ends: tuple[Integers, Integers], sign: float
    ) -> list[Tangent]:
        """One for each blank that differs. `cultures` are the places in `first` of the splines."""
        spread = self.media.spread[self.first.curves[cultures]]
        blanks = self._blanks[: 1 if self._blanks[1] is self._blanks[2] else None]
        return [Tangent(splines, blank[cultures], spread, *ends, sign) for blank in blanks]

    def _rate(self, tangents: list[Tangent]) -> Floats:
        rates = [(each.rate[0], each.rate_error) for each in tangents]
        return _spanning([estimate(*rate, self.level, positive=True) for rate in rates])

    def metrics(self) -> dict[str, Floats]:
        splines, foot, everyone = (
            self.first.splines,
            self.first.foot,
            np.arange(self.first.foot.size),
        )
        last = np.full(foot.size, splines.knots[-1])
        tangents = self._tangents(splines, everyone, (foot, last), 1.0)
        rate = self._rate(tangents)
        doubling = np.log(2) / rate[:, [VALUE, VALUE, HIGH, LOW]]
        doubling[:, STDERR] *= rate[:, STDERR] / rate[:, VALUE]
        lags = [(each, *each.lag(foot)) for each in tangents]
        lag = _spanning([estimate(at, each.stderr(moves), self.level) for each, at, moves in lags])
        lag[:, [VALUE, LOW, HIGH]] = lag[:, [VALUE, LOW, HIGH]].clip(0, 1)

        start, spread = at(splines.y, foot), tangents[0].spread
        doubt = np.hypot(at(splines.error, foot), spread)
        blanks = [each.blank for each in tangents]
        inocula = [estimate(start - each, doubt, self.level).clip(min=0) for each in blanks]
        return {
            "growth_rate": rate,
            "doubling_time": doubling,
            "lag": lag,
            "onset": self._onset(),
            "death_rate": self._death_rate(),
            "inoculum": _spanning(inocula),
            "blank_level": _spanning([estimate(each, spread, self.level) for each in blanks]),
        }

    def _onset(self) -> Floats:
        """The tangent is the first rise's, which no later noise can displace."""
        first, splines = self.first, self.first.splines
        cell, (slope, steepens) = first.steepest_cell, first.slope
        climb = splines.unit(cell) - splines.unit(first.foot)
        duration = (climb * splines.y).sum(axis=1) / slope
        stderr = splines.stderr((duration[:, None] * steepens - climb) / slope[:, None])
        return estimate(at(splines.x, cell) - duration, stderr, self.level)

    def _death_rate(self) -> Floats:
        splines = self.first.splines
        y = np.where(splines.knots >= self.first.foot[:, None], splines.y, -np.inf)
        losses = np.nan_to_num(np.maximum.accumulate(y, axis=1) - y)
        trough = losses.argmax(axis=1)
        peak = np.where(splines.knots <= trough[:, None], y, -np.inf).argmax(axis=1)
        rise = at(splines.y, peak) - at(splines.y, self.first.foot)
        doubt = np.hypot(at(splines.error, peak), at(splines.error, trough))
        dying = np.flatnonzero(at(losses, trough) > np.maximum(LEAST_DEATH * rise, CLEAR * doubt))
        rates = np.full((peak.size, 4), np.nan)
        if dying.size:
            ends = peak[dying], trough[dying]
            rates[dying] = self._rate(self._tangents(splines.select(dying), dying, ends, -1.0))
        return rates

    def phases(self) -> Floats:
        """As [rise, one of _PHASE, field]."""
        rises = self.rises
        cultures = np.searchsorted(self.first.curves, rises.curves)
        rate = self._rate(self._tangents(rises.splines, cultures, (rises.foot, rises.top), 1.0))
        gain = estimate(rises.gain[0], rises.splines.stderr(rises.gain[1]), self.level)
        return np.stack([*steepest_points(rises, self.level), rate, gain], axis=1)


def _spanning(estimates: list[Floats]) -> Floats:
    """The first, with an interval that takes in all. It has no standard error if they differ."""
    first, lows, highs = estimates[0].copy(), *np.array(estimates)[..., [LOW, HIGH]].T
    first[:, LOW], first[:, HIGH] = np.fmin.reduce(lows, axis=1), np.fmax.reduce(highs, axis=1)
    first[(first[:, LOW:] != estimates[0][:, LOW:]).any(axis=1), STDERR] = np.nan
    return first
