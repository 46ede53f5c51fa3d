"""Fit one curve with sums of 1, 2, 3, ... components, each grown from the one before."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogive.models.scurve.descent import best_descent
from ogive.models.scurve.means import averaged, progress
from ogive.models.scurve.projection import FREE, HELD, X, evaluate_projected, new_table
from ogive.models.scurve.rules import WIDEST, Rules, spacing
from ogive.models.scurve.shape import HALF_WIDTH
from ogive.models.scurve.starts import guesses
from ogive.numerics.arrays import Floats
from ogive.numerics.solver.interface import by_address
from ogive.numerics.solver.levenberg_marquardt import Effort
from ogive.schemas.requests import Options

LEAST_PENALTY = 1e-7  # plain least squares: only keeps coinciding components apart from rounding
# The grid of candidates for a new component. Its rates are these powers of the fastest.
CENTER_QUANTILES = np.linspace(0, 1, 25)
FREE_RATE_STEPS, FIXED_RATE_STEPS = np.linspace(0, 1, 6), np.linspace(-0.4, 1, 12)
SPREAD_RATE = 8.0  # gives a half-width of a tenth of the way from one rise to the next
RANDOM_STARTS = 20
# Every start goes far enough to be ranked, and the best further.
ROUGH, THOROUGH, FINE = Effort(1e-4, 40), Effort(1e-5, 100), Effort(1e-6, 200)
# A long curve is searched as the means of up to twice this many stretches, and polished whole.
STRETCHES = 200
NONE, LONG = FINE._replace(steps=0), FINE._replace(steps=30)


class Sum(NamedTuple):
    """A fitted sum."""

    parameters: Floats  # as `shape.evaluate` takes them
    objective: float  # the weighted RSS plus the penalty
    rss: float
    correlation: float  # of each residual with the next
    converged: bool
    shapes: Floats

    @property
    def components(self) -> int:
        return self.shapes.size // 2


class Search:
    """The sums for one curve, whose x runs from 0 to 1 and whose weights are about 1."""

    def __init__(
        self,
        x: Floats,
        y: Floats,
        weight: Floats,
        rules: Rules,
        options: Options,
        components: int | None,
    ):
        """`components` is the size that the user asked for, if any."""
        self._rules, self._options, self._components = rules, options, components
        self._readings = np.array([x, weight, (y - (rules.offset or 0)) * weight])
        is_long = x.size > 4 * STRETCHES
        self._summary = averaged(self._readings, STRETCHES) if is_long else self._readings
        places = self._summary[X]
        self._centers = places[np.rint(CENTER_QUANTILES * (places.size - 1)).astype(int)]
        # The descent can go narrower than the spacing, but from there it would find no gradient.
        fastest = HALF_WIDTH / max(rules.narrowest, spacing(places) / 4)
        steps = FREE_RATE_STEPS if rules.centers is None else FIXED_RATE_STEPS
        self._rates = fastest**steps

    def sums(self, most: int) -> Iterator[Sum]:
        """The best sum of each size up to `most`, for as long as the caller asks."""
        options = self._options
        quick = best = Sum(np.zeros(1), math.inf, math.inf, 0.0, True, np.empty(0))
        random = np.random.default_rng(options.seed) if self._searches_on else None
        box = self._rules.box(most)
        for count in range(1, most + 1):
            table = self._table(self._summary, count)
            if count > (self._components or most):
                quick, random = best, None  # a sum that only widens intervals is not worth more
            starts = self._guesses(table, quick.shapes)[: options.starts]
            quick = found = self._best(table, starts, box, ROUGH)
            if random is not None:
                # A better small sum may grow into a worse large one, so both lines are kept.
                rival = self._search_on(table, box, best, random)
                found = min(quick, rival, key=lambda fit: fit.objective)
            best = found if found.rss <= best.rss else _padded(best, found)
            yield best

    @property
    def _searches_on(self) -> bool:
        return self._options.effort == "thorough" or self._options.starts is not None

    def _search_on(
        self, table: Floats, box: Floats, smaller: Sum, random: np.random.Generator
    ) -> Sum:
        """Add random starts, and then seek a better component in the place of each."""
        starts = self._guesses(table, smaller.shapes)[: self._options.starts]
        wanted = self._options.starts or len(starts) + RANDOM_STARTS
        draws = random.random((wanted - len(starts), starts.shape[1]))
        slowest = HALF_WIDTH / WIDEST
        draws[:, ::2] = slowest * (self._rates[-1] / slowest) ** draws[:, ::2]
        draws[:, 1::2] = np.interp(draws[:, 1::2], CENTER_QUANTILES, self._centers)
        best = self._best(table, np.concatenate([starts, draws]), box, THOROUGH)
        if self._options.effort != "thorough":
            return best
        others = [self._replacements(table, best, j) for j in range(0, best.shapes.size, 2)]
        return self._best(table, np.concatenate([[best.shapes], *others]), box, THOROUGH)

    def _replacements(self, table: Floats, fit: Sum, place: int) -> Floats:
        """Starts in which the component whose rate is at this place is a different one."""
        if self._rules.centers is None:
            return self._guesses(table, np.delete(fit.shapes, [place, place + 1]))
        starts = np.tile(fit.shapes, (self._rates[::4].size, 1))
        starts[:, place] = self._rates[::4]
        return starts

    def _table(self, readings: Floats, count: int) -> Floats:
        offset_penalty = FREE if self._rules.offset is None else HELD
        return new_table(readings, count, max(self._rules.penalty, LEAST_PENALTY), offset_penalty)

    def _guesses(self, table: Floats, known: Floats) -> Floats:
        if self._rules.centers is not None:
            return guesses(
                table, known, self._rules.centers[known.size // 2 :][:1], self._rates, False
            )
        starts = guesses(table, known, self._centers, self._rates, True)
        rises = known.size // 2
        return np.concatenate([starts, self._spread(rises)]) if rises > 1 else starts

    def _spread(self, rises: int) -> Floats:
        """A narrow component on each share of the change, and a wide one to cancel their tails.

        Growing one component at a time seldom arrives at this, the form of a staircase.
        """
        shapes = np.empty((1, 2 * rises + 2))
        shapes[0, :2] = 1.0, 0.5
        shapes[0, 2::2] = SPREAD_RATE * rises
        shapes[0, 3::2] = np.interp((np.arange(rises) + 0.5) / rises, *self._progress)
        return shapes

    @cached_property
    def _progress(self) -> tuple[Floats, Floats]:
        return progress(self._summary)

    def _best(self, table: Floats, starts: Floats, box: Floats, effort: Effort) -> Sum:
        evaluate = by_address(evaluate_projected)
        found = best_descent(evaluate, table, starts, box, effort, FINE)
        if self._summary is not self._readings:
            table = self._table(self._readings, starts.shape[1] // 2)
            found = best_descent(evaluate, table, starts[:1], box, NONE, LONG)
        found[0][0] += self._rules.offset or 0
        return Sum(*found, starts[0])


def _padded(smaller: Sum, larger: Sum) -> Sum:
    """The smaller sum with an idle component, where the penalty has let the RSS rise."""
    idle = larger.shapes[-2:]
    return smaller._replace(
        parameters=np.concatenate([smaller.parameters, [0.0], idle]),
        shapes=np.concatenate([smaller.shapes, idle]),
    )
