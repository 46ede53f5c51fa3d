"""The metrics of fitted curves, defined once for every model.

Each is on scaled x and y, as [curve, perturbation] (see `course`), and NaN where it does not
apply. A model's closed form, such as an asymptote, comes before what is found within the readings.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ogive.fitting.course import Course, Landmark
from ogive.fitting.fitted import FittedCurves
from ogive.numerics.arrays import Flags, Floats

MONOTONE_CELLS, CELLS = 48, 512
# Nearer the blank than this share of its growth, a culture's specific rate is mostly error.
DETECTION_SHARE = 0.05


class Metrics:
    def __init__(
        self, fit: FittedCurves, blank: float | None = None, threshold: float | None = None
    ) -> None:
        self.fit, self._scale, self._blank, self._threshold = fit, fit.scale, blank, threshold
        self.closed_forms = fit.closed_forms(fit.model.measure)
        self._up = np.ones(len(fit.wells))

    def named(self, names: Iterable[str]) -> dict[str, Floats]:
        return {name: self[name] for name in names}

    def __getitem__(self, name: str) -> Floats:
        if name in self.closed_forms:
            return self.closed_forms[name]
        if name.startswith("ec"):
            change = self["final_level"] - self["baseline"]
            return self.course.crossing(self["baseline"] + change * int(name[2:]) / 100).x
        values: Floats = getattr(self, name)
        return values

    @property
    def ic50(self) -> Floats:
        """Where the response is half of that at dose 0."""
        return self.course.crossing((self["baseline"] + self._scaled_level(0)) / 2).x

    @cached_property
    def course(self) -> Course:
        cells = MONOTONE_CELLS if self.fit.model.monotone else CELLS
        return Course(self.fit, cells)

    @cached_property
    def direction(self) -> Floats:
        """By curve: 1 if it goes further above its first level than below, or else -1."""
        if self.fit.model.monotone:
            amplitude = self.fit.parameters[:, list(self.fit.model.parameters).index("amplitude")]
            return np.where(amplitude > 0, 1.0, -1.0)
        y = self.course.y
        return np.where(y.max(axis=1) + y.min(axis=1) > 2 * y[:, 0], 1.0, -1.0)

    def _if_rising(self, values: Floats, also: Flags | bool = True) -> Floats:
        return np.where(((self.direction > 0) & also)[:, None], values, np.nan)

    def _scaled_level(self, level: float) -> Floats:
        scaled = (level - self._scale.y_origin) / self._scale.y_span
        return np.broadcast_to(scaled[:, None], self.fit.perturbed.shape[:2])

    @cached_property
    def baseline(self) -> Floats:
        return self.course.level(0)

    @cached_property
    def final_level(self) -> Floats:
        return self.course.level(-1)

    def _extreme(self, sign: Floats) -> Landmark:
        return self.course.summit(0, sign, (sign[:, None] * self.course.y).argmax(axis=1))

    @cached_property
    def _peak(self) -> Landmark:
        return self._extreme(self._up)

    @property
    def maximum(self) -> Floats:
        return self._peak.y

    @property
    def x_at_maximum(self) -> Floats:
        return self._peak.x

    @cached_property
    def midpoint(self) -> Floats:
        far = self["final_level"] if self.fit.model.monotone else self._extreme(self.direction).y
        return self.course.crossing((self["baseline"] + far) / 2).x

    @property
    def slope(self) -> Floats:
        return self.course.at(self["midpoint"]).slope

    @cached_property
    def steepest(self) -> Landmark:
        """Of the main change, even if the way back is steeper."""
        sign = self.direction
        return self.course.summit(1, sign, (sign[:, None] * self.course.secants).argmax(axis=1))

    @property
    def max_slope(self) -> Floats:
        return self.steepest.slope

    @property
    def x_at_max_slope(self) -> Floats:
        return self.steepest.x

    @cached_property
    def lag(self) -> Floats:
        x, y, slope, _ = self.steepest
        return x - (y - self["baseline"]) / slope

    @property
    def auc(self) -> Floats:
        return self.course.integral()

    @cached_property
    def growth_rate(self) -> Floats:
        """The highest y' / (y - blank), from where the culture stands clear of the blank."""
        model, course = self.fit.model, self.course
        if self._blank is None and model.growth_parameter:
            column = list(model.parameters).index(model.growth_parameter)
            return self._if_rising(self.fit.perturbed[..., column])
        places = np.arange(course.y.shape[1])
        peak = course.y.argmax(axis=1)
        foot = np.where(places <= peak[:, None], course.y, np.inf).argmin(axis=1)
        if self._blank is not None:
            blank, drift = self._scaled_level(self._blank), np.zeros(1)
        elif "baseline" in self.closed_forms:
            blank, drift = self["baseline"], np.zeros(1)
        else:
            # The lowest level is more than the blank if the culture already grows there. In
            # exponential growth y' is a straight line in y, whose slope needs no blank.
            start = course.at(course.place(foot)[:, None])
            blank, drift = start.y, np.where(start.slope[:, :1] > 0, start.slope, 0)

        limit = blank + DETECTION_SHARE * (course.level(peak) - blank)
        seen = (course.y >= limit[:, :1]) & (places >= foot[:, None]) & (places < peak[:, None])

        def rates(x: Floats, y: Floats) -> Floats:
            middles = (y[:, 1:] + y[:, :-1]) / 2
            return (np.diff(y) / np.diff(x) - drift[..., :1]) / (middles - blank[:, :1])

        cell = np.where(seen[:, :-1], rates(course.x, course.y), -np.inf).argmax(axis=1)
        x, y = course.close_up(cell)
        place = np.where(y[:, :-1] >= limit[:, :1], rates(x, y), -np.inf).argmax(axis=1)[:, None]
        best = course.at(np.take_along_axis(x, place, axis=1) + np.diff(x[:, :2]) / 2)
        later = (best.slope - drift) / (best.y - blank)
        first = (course.crossing(limit, after=foot).slope - drift) / (limit - blank)
        rate = np.where(first[:, :1] > later[:, :1], first, later)
        return self._if_rising(rate, (rate[:, 0] > 0) & (limit[:, 0] > blank[:, 0]))

    @property
    def doubling_time(self) -> Floats:
        doubling: Floats = np.log(2) / self.growth_rate
        return doubling

    @property
    def cq(self) -> Floats:
        """The maximum of the second derivative, by the cycle itself and not its logarithm."""
        if not self._scale.log_x:
            return self._bend(self.course)
        bend, span = self._bend(Course(self.fit, MONOTONE_CELLS, antilog=True)), self._scale.x_span
        logarithm: Floats = np.log1p(bend * np.expm1(span)[:, None]) / span[:, None]
        return logarithm

    def _bend(self, course: Course) -> Floats:
        bends = np.diff(course.secants) / (course.x[:, 2:] - course.x[:, :-2])
        # The end of a decline bends upward too.
        before_steepest = np.arange(bends.shape[1]) < course.secants.argmax(axis=1)[:, None]
        place = np.where(before_steepest, bends, -np.inf).argmax(axis=1)
        bend = course.summit(2, self._up, place)
        return self._if_rising(bend.x, bend.is_inside & (place > 0))

    @property
    def x_at_threshold(self) -> Floats:
        assert self._threshold is not None
        return self.course.crossing(self._scaled_level(self._threshold)).x

    @property
    def nonlinearity(self) -> Floats:
        """The largest distance from the curve's own least-squares line, in % of its range."""
        course = self.course
        mean, trend = course.integral(), 12 * course.integral(course.x - 0.5)
        line = mean[:, :1] + trend[:, :1] * (course.x - 0.5)
        far = np.abs(course.y - line).argmax(axis=1)
        distance = course.level(far) - mean - trend * (course.place(far)[:, None] - 0.5)
        span = course.level(course.y.argmax(axis=1)) - course.level(course.y.argmin(axis=1))
        return np.abs(distance) / span
