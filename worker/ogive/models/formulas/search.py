"""Fit a formula to one series with lmfit, from the user's start and the best of many others."""

from contextlib import suppress
from typing import Any, NamedTuple

import lmfit
import numpy as np

from ogive.models.formulas.evaluation import values, values_and_gradient
from ogive.models.formulas.race import race
from ogive.models.formulas.syntax import Formula
from ogive.numerics.arrays import Floats, Integers
from ogive.schemas.models import ModelOptions, Parameter

QUICK_STARTS, BLIND_STARTS = 4, 32  # with a start for every parameter, and without
DRAWS_PER_START, SCREENING_POINTS = 50, 50
SPREAD = 0.5  # of the draws around a start that the user gave, in natural logarithms
TOLERANCE, MOST_EVALUATIONS = 1e-15, 3000
# Random starts race in heats, on an even selection of the readings.
HEAT, RACE_POINTS, RACE_STEPS = 32, 128, 100
# Operations for one series, counting this many points' worth of overhead for each evaluation.
BUDGET, OVERHEAD_POINTS = 4e9, 1000
# Many formulas have equal optima, with terms swapped. The one from the user's start then stands.
CLEAR_GAIN, ROUNDING = 1e-6, 1e-13
SAME_CURVE = 0.03  # of the RSS: curves this close differ only by the readings that a race skips
SIGN_PENALTY = 1e-4
PLACE_SHARE = 0.15  # of the draws are an x, as for a midpoint


class Optimum(NamedTuple):
    parameters: Floats
    rss: float
    converged: bool


def _some(count: int, most: int) -> Integers:
    """Evenly spread places among so many readings."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)


class Search:
    def __init__(
        self, formula: Formula, x: Floats, y: Floats, weight: Floats, options: ModelOptions
    ):
        self._formula, self._x, self._y, self._options = formula, x, y, options
        self._weight = weight / np.ptp(y)  # so that no square overflows
        settings = [options.parameters.get(name, Parameter()) for name in formula.parameters]
        least, most = np.array([setting.limits for setting in settings], dtype=float).T
        self.lower = np.where(np.isnan(least), -np.inf, least)
        self.upper = np.where(np.isnan(most), np.inf, most)
        self._given = np.array([setting.start for setting in settings], dtype=float)
        self._free = self.lower < self.upper
        self._evaluations = int(BUDGET / formula.work_per_point / (x.size + OVERHEAD_POINTS))

    def run(self) -> Optimum:
        """The RSS is infinite if the formula is not finite at any start."""
        unknown = np.isnan(self._given[self._free])
        count = self._options.start_count(None) or (BLIND_STARTS if unknown.any() else QUICK_STARTS)
        best = Optimum(self._given, np.inf, False)
        if not unknown.all():
            first = np.where(np.isnan(self._given), self._starts(1)[0], self._given)
            best, count = self._descend(first), count - 1
        if count and not self._leads_to(best, winner := self._winner(self._starts(count))):
            rival = self._descend(winner)
            floor = np.sum((ROUNDING * self._y * self._weight) ** 2)
            if rival.rss + floor < best.rss * (1 - CLEAR_GAIN):
                return rival
        return best

    def _leads_to(self, known: Optimum, point: Floats) -> bool:
        """Whether a descent from `point` would only find the `known` optimum again."""
        if not known.converged or self._rss(point) < known.rss:
            return False
        apart = self._residuals(point) - self._residuals(known.parameters)
        return bool(apart @ apart < SAME_CURVE * known.rss)

    def _winner(self, starts: Floats) -> Floats:
        """Where the most promising start has got to."""
        some = _some(self._x.size, RACE_POINTS)
        x, y, weight = self._x[some], self._y[some], self._weight[some]

        def linearised(points: Floats) -> tuple[Floats, Floats]:
            level, gradient = values_and_gradient(self._formula, points.T[..., None], x)
            return (level - y) * weight, gradient.swapaxes(0, 1) * weight

        heats = np.split(starts, range(HEAT, len(starts), HEAT))
        # The race may take half of what is left of the budget.
        cost = len(heats) * (HEAT * x.size + OVERHEAD_POINTS) / (self._x.size + OVERHEAD_POINTS)
        steps = min(RACE_STEPS, int(self._evaluations / cost / 2))
        self._evaluations -= int(steps * cost)
        ends = np.vstack([race(linearised, heat, self.lower, self.upper, steps) for heat in heats])
        # Of two mirror images, such as a rise and a fall run backward, people mean the positive.
        penalties = 1 + SIGN_PENALTY * (ends < 0).sum(axis=1)
        winner: Floats = ends[np.argmin(penalties * list(map(self._rss, ends)))]
        return winner

    def _starts(self, count: int) -> Floats:
        """The best of many draws. A parameter may mean anything, so each tries every scale."""
        x, y = self._x, self._y
        rng = np.random.default_rng(self._options.seed)
        shape = count * DRAWS_PER_START, self._given.size
        span, height, middle = np.ptp(x), np.ptp(y), np.median(x)
        scales = np.array([1, 1, y[0], y[-1], height, middle, span / 4, 4 / span, height / span])
        draws = rng.choice(scales, shape) * rng.choice([1, 1, 1, -1], shape)
        factors = rng.lognormal(0, SPREAD, shape)
        draws = np.where(rng.random(shape) < PLACE_SHARE, rng.choice(x, shape), draws * factors)
        draws = np.where(np.nan_to_num(self._given) != 0, self._given * factors, draws)
        inside = self.lower + (self.upper - self.lower) * rng.random(shape)
        outside = (draws < self.lower) | (draws > self.upper)
        draws = np.where(outside & np.isfinite(inside), inside, draws).clip(self.lower, self.upper)

        some = _some(x.size, SCREENING_POINTS)
        errors = (values(self._formula, draws.T[..., None], x[some]) - y[some]) * self._weight[some]
        best: Floats = draws[np.argsort((errors**2).sum(axis=1), kind="stable")[:count]]
        return best

    def _rss(self, parameters: Floats) -> float:
        rss = np.sum(self._residuals(parameters) ** 2)
        return float(rss) if np.isfinite(rss) else np.inf

    def _residuals(self, parameters: Floats) -> Floats:
        return (values(self._formula, parameters, self._x) - self._y) * self._weight

    def _descend(self, start: Floats) -> Optimum:
        free, point = self._free, start.clip(self.lower, self.upper)
        # No one start may take all that is left of the budget.
        evaluations = min(MOST_EVALUATIONS, self._evaluations // 2)
        best = Optimum(point.copy(), self._rss(point), not free.any())
        if best.converged or best.rss == np.inf or evaluations < 2:
            return best
        # lmfit works on multiples of the start, under names of its own.
        size = np.where(point == 0, 1, np.abs(point))
        effect = np.abs(values_and_gradient(self._formula, point, self._x)[1] * self._weight).max(1)
        # In extreme units, an offset that starts near 1 has an effect whose square underflows.
        size = np.where((effect > 0) & (effect * size < 1e-100), 1 / effect, size)[free]
        unknowns = lmfit.Parameters()
        for row, ends in enumerate(
            np.array([point, self.lower, self.upper]).T[free] / size[:, None]
        ):
            unknowns.add(f"p{row}", ends[0], min=ends[1], max=ends[2])

        def moved(current: Any) -> Floats:
            point[free] = size * [unknown.value for unknown in current.values()]
            return point

        def residuals(current: Any) -> Floats:
            nonlocal best
            self._evaluations -= 1
            errors = self._residuals(moved(current))
            # When lmfit runs out of evaluations it returns the last point, which need not be best.
            if (rss := float(errors @ errors)) < best.rss:
                best = Optimum(point.copy(), rss, False)
            return errors

        def jacobian(current: Any) -> Floats:
            gradient = values_and_gradient(self._formula, moved(current), self._x)[1]
            return (gradient[free] * self._weight).T * size

        # SciPy refuses a Jacobian that has overflowed.
        with suppress(ValueError, np.linalg.LinAlgError):
            search = lmfit.Minimizer(residuals, unknowns, nan_policy="propagate")
            found = search.least_squares(
                max_nfev=evaluations,
                jac=jacobian,
                ftol=TOLERANCE,
                xtol=TOLERANCE,
                gtol=None,
                x_scale="jac",
            )
            return best._replace(converged=bool(found.success) and not found.aborted)
        return best
