"""The rates, lags and phases of the wells that grow. The work is on scaled curves."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogive.assays.growth.blanks import likely_inoculum
from ogive.assays.growth.rates import Tangent
from ogive.assays.intervals import estimate, phases_of
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.rises import CLEAR, Rises
from ogive.numerics.scaling import HIGH, LOW, STDERR, VALUE
from ogive.numerics.splines import Splines, at

LEAST_DEATH = 0.15  # of the rise
LEAST_INOCULUM = 0.001  # of the rise


class Medium(NamedTuple):
    """What is known of each well besides its readings, on their scale."""

    blank: Floats  # NaN if it is not known
    sterile: Floats
    spread: Floats
    zero: Floats  # a reading of 0, before any blank was subtracted
    least_growth: Floats
    hidden: Floats  # the share of the rise that the blank may hide, if it is only assumed

    def select(self, curves: Flags | Integers) -> "Medium":
        return Medium(*(values[curves] for values in self))


@dataclass(frozen=True)
class Cultures:
    """The wells that grow, from their rises and the media of all the wells."""

    rises: Rises
    media: Medium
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
        # A blank above the start is as far out for this well, or took the inoculum along.
        hidden = highest - np.fmax(medium.blank - start, medium.hidden * rise)
        lowest = np.fmax(medium.sterile - CLEAR * medium.spread, medium.zero)
        lowest = np.where(np.isnan(medium.blank) & (lowest < highest), lowest, hidden)
        reading = np.where(np.isnan(medium.blank), start - medium.zero, 0)
        likeliest = start - likely_inoculum(self.first, reading)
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
        splines, foot = self.first.splines, self.first.foot
        everyone = np.arange(foot.size)
        last = np.full(foot.size, splines.knots[-1])
        tangents = self._tangents(splines, everyone, (foot, last), 1.0)
        rate = self._rate(tangents)
        doubling = np.log(2) / rate[:, [VALUE, VALUE, HIGH, LOW]]
        doubling[:, STDERR] *= rate[:, STDERR] / rate[:, VALUE]
        # The lag ends with the first phase, even if a later one is faster.
        last = np.where(tangents[0].ends[0] < self.first.top, last, self.first.top)
        tangents = self._tangents(splines, everyone, (foot, last), 1.0)
        start, spread = at(splines.y, foot), tangents[0].spread
        doubt = np.hypot(at(splines.error, foot), spread)
        lags = [(each, *each.lag(foot, doubt)) for each in tangents]
        lag = _spanning([estimate(x, each.stderr(moves), self.level) for each, x, moves in lags])
        lag[:, [VALUE, LOW, HIGH]] = lag[:, [VALUE, LOW, HIGH]].clip(0, 1)
        # An inoculum that is lost in the noise may have been growing from the start.
        lag[start - tangents[0].blank < doubt, STDERR:HIGH] = np.nan, 0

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
        """As [rise, one of PHASE and then the rate, field]."""
        rises = self.rises
        cultures = np.searchsorted(self.first.curves, rises.curves)
        rate = self._rate(self._tangents(rises.splines, cultures, (rises.foot, rises.top), 1.0))
        return np.hstack([phases_of(rises, self.level), rate[:, None]])


def _spanning(estimates: list[Floats]) -> Floats:
    """The first, with an interval that takes in all. It has no standard error if they differ."""
    first, lows, highs = estimates[0].copy(), *np.array(estimates)[..., [LOW, HIGH]].T
    first[:, LOW], first[:, HIGH] = np.fmin.reduce(lows, axis=1), np.fmax.reduce(highs, axis=1)
    first[(first[:, LOW:] != estimates[0][:, LOW:]).any(axis=1), STDERR] = np.nan
    return first
