"""Fit a formula to many curves, from the user's start and from the best of many others."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ogive.models.formulas.evaluation import AXES
from ogive.models.formulas.program import program_of
from ogive.models.formulas.starts import best_draws, plain_constants
from ogive.models.formulas.syntax import Formula
from ogive.models.statistics import CLOSE_FIT
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, points_in, span_of
from ogive.numerics.scaling import Scale
from ogive.numerics.significance import flat_rss
from ogive.numerics.solver.interface import Bounds, Evaluate, prepared
from ogive.numerics.solver.levenberg_marquardt import FIRST_DAMPING, Effort, descend, pose, room_for
from ogive.numerics.solver.predict import largest_slopes
from ogive.schemas.models import ModelOptions

QUICK_STARTS, BLIND_STARTS = 4, 32  # with a start for every parameter, and without
FINE, FURTHER, LMFIT_EVALUATIONS = Effort(1e-15, 500), Effort(1e-15, 1000), 1000
# Random starts go only far enough to be ranked, on an even selection of the readings.
RACE, BOLD_RACE, RACE_POINTS = Effort(1e-6, 100, caution=10.0), Effort(1e-6, 100), 128
# Operations for each stage of one series, with this many points' worth of overhead an evaluation.
BUDGET, OVERHEAD_POINTS = 1e9, 100
# Many formulas have equal optima, with terms swapped. The one from the user's start then stands.
CLEAR_GAIN, ROUNDING = 1e-6, 1e-13
SIGN_PENALTY = 1e-4
NOTABLE_GAIN = 0.01  # in noise variances: it moves a parameter by a tenth of its standard error
LEAST_VARIANCE = 1e-8  # of scaled readings: few instruments are more precise


class Optima(NamedTuple):
    """By curve and start, in the user's units. The RSS is infinite where the formula is not."""

    parameters: Floats
    rss: Floats
    converged: Flags


def search(
    formula: Formula, curves: Curves, scale: Scale, known: Floats, options: ModelOptions
) -> Optima:
    """One for each curve. `known` has rows of the user's starts, minima and maxima."""
    given, lower, upper = known
    unknown = np.isnan(given[lower < upper])
    count = options.start_count(None) or (BLIND_STARTS if unknown.any() else QUICK_STARTS)
    has_start = not unknown.all()
    draws = best_draws(formula, curves, scale, known, max(count - has_start, 1), options.seed)
    first = np.where(np.isnan(given), draws[:, :1], given)
    descend = _Descents(formula, _sized(formula, curves, scale, first[:, 0]), lower, upper)
    own = None
    if has_start:  # on all the readings, since it may be a peak that a selection would miss
        own = _finished(descend, curves, descend(curves, first, RACE).parameters, first)
        if count == 1:
            return own
    winners, least = _race(descend, curves, draws, RACE)
    # Cautious steps stay near a start, which is no help if it rises where the readings fall.
    if own and (poor := own.rss[:, 0] > CLOSE_FIT * flat_rss(curves)).any():
        starts = np.hstack([first, draws])[poor]
        others, merits = _race(descend.select(poor), curves.select(poor), starts, BOLD_RACE)
        winners[poor] = np.where((merits < least[poor])[:, None, None], others, winners[poor])
    best = _finished(descend, curves, winners, winners)
    if own:
        levels = curves.y + curves.each(scale.y_origin / scale.y_span)
        floor = curves.sum((ROUNDING * levels * curves.weight) ** 2)
        stands = ~(best.rss[:, 0] + floor < own.rss[:, 0] * (1 - CLEAR_GAIN))
        for field, values in zip(best, own, strict=True):
            field[stands] = values[stands]
    return best


def _race(
    descend: "_Descents", curves: Curves, starts: Floats, effort: Effort
) -> tuple[Floats, Floats]:
    """Where each curve's most promising start has got to, and its RSS with a slight penalty."""
    ends = descend(curves.thinned(RACE_POINTS), starts, effort).parameters
    # Of two mirror images, such as a rise and a fall run backward, people mean the positive.
    merits = descend(curves, ends, Effort(0.0, 0)).rss * (1 + SIGN_PENALTY * (ends < 0).sum(axis=2))
    return ends[np.arange(len(curves)), merits.argmin(axis=1), None], merits.min(axis=1)


def _finished(descend: "_Descents", curves: Curves, points: Floats, starts: Floats) -> Optima:
    """From the `points` that the `starts` have reached. lmfit takes what the solver cannot finish.

    That is a descent which still gains notably. Any other that does not converge has parameters
    that run away together, which no solver can finish.
    """
    found = descend(curves, points, FINE)
    if not (slow := ~found.converged[:, 0] & (found.rss[:, 0] < np.inf)).any():
        return found
    before = found.rss.copy()
    further = descend.select(slow)(curves.select(slow), found.parameters[slow], FURTHER)
    for field, values in zip(found, further, strict=True):
        field[slow] = values
    variance = np.maximum(found.rss / curves.lengths[:, None], LEAST_VARIANCE)
    is_far = before - found.rss > NOTABLE_GAIN * variance
    for curve in np.flatnonzero(is_far & ~found.converged):
        one = np.arange(len(curves)) == curve
        rival = descend.select(one).by_lmfit(curves.select(one), starts[curve, 0])
        if rival[1] < found.rss[curve, 0]:
            found.parameters[curve], found.rss[curve], found.converged[curve] = rival
    return found


def _sized(formula: Formula, curves: Curves, scale: Scale, starts: Floats) -> Floats:
    """Constants under which each parameter is a multiple of its start, so no square overflows."""
    count = starts.shape[1]
    constants, size = plain_constants(scale, count), np.where(starts == 0, 1, np.abs(starts))
    effect = largest_slopes(program_of(formula), starts, curves, constants)
    # In extreme units, an offset that starts near 1 has an effect whose square underflows.
    is_lost = (effect * size < 1e-100) & (effect * scale.y_span[:, None] > 1e-20)
    size = np.where(is_lost, 1 / effect, size)
    # A power of two rounds nothing.
    constants[:, AXES + count : AXES + 2 * count] = np.ldexp(0.5, np.frexp(size)[1])
    return constants


@dataclass(frozen=True)
class _Descents:
    formula: Formula
    constants: Floats
    lower: Floats
    upper: Floats

    @property
    def _size(self) -> Floats:
        return self.constants[:, AXES + self.lower.size : AXES + 2 * self.lower.size]

    def select(self, curves: Flags) -> "_Descents":
        return replace(self, constants=self.constants[curves])

    def _affordable(self, curves: Curves, starts: int, most: int) -> Integers:
        work = self.formula.work_per_point * starts * (curves.lengths + OVERHEAD_POINTS)
        steps: Integers = np.minimum(BUDGET // work, most).astype(np.int64)
        return steps

    def by_lmfit(self, curve: Curves, start: Floats) -> tuple[Floats, float, bool]:
        from ogive.models.formulas.trust_region import by_lmfit  # lmfit takes a second to import

        known = np.array([start.clip(self.lower, self.upper), self.lower, self.upper]) / self._size
        most = max(int(self._affordable(curve, 1, LMFIT_EVALUATIONS)[0]), 1)
        model = program_of(self.formula), self.constants[0]
        point, rss, converged = by_lmfit(*model, curve, known, most)
        return point * self._size[0], rss, converged

    def __call__(self, curves: Curves, starts: Floats, effort: Effort) -> Optima:
        """From each of [curve, start, parameter]."""
        size, steps = self._size, self._affordable(curves, starts.shape[1], effort.steps)
        points = starts.clip(self.lower, self.upper) / size[:, None]
        found = Optima(points, np.empty(points.shape[:2]), np.empty(points.shape[:2], dtype=bool))
        model, arguments = prepared(program_of(self.formula), points[:, 0], self.constants)
        bounds = Bounds(self.lower / size, self.upper / size, np.zeros(size.shape[1], dtype=bool))
        _descend_all(model, arguments, curves.packed, bounds, effort, steps, found)
        return found._replace(parameters=points * size[:, None])


@kernel(allocates=True)
def _descend_all(
    evaluate: Evaluate,
    arguments: Floats,
    curves: Packed,
    all_bounds: Bounds,
    most: Effort,
    steps: Integers,
    found: Optima,
) -> None:
    _, count, size = found.parameters.shape
    for curve in range(len(arguments)):
        points = points_in(curves, span_of(curves, curve))
        problem = pose(points, arguments[curve], room_for(points.x.size, size))
        bounds = Bounds(all_bounds.lower[curve], all_bounds.upper[curve], all_bounds.logarithmic)
        effort = Effort(most.tolerance, steps[curve], most.nearness, most.caution)
        for start in range(count):
            point = found.parameters[curve, start]
            found.rss[curve, start], found.converged[curve, start], _ = descend(
                evaluate, problem, point, bounds, effort, np.inf, FIRST_DAMPING
            )
