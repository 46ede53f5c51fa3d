"""Fit curves with sums of 1, 2, 3, ... components, each grown from the one before."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogive.models.scurve.descent import Sums, best_descents
from ogive.models.scurve.means import averaged, progress
from ogive.models.scurve.projection import FREE, HELD, Readings, evaluate_projected
from ogive.models.scurve.rules import WIDEST, Rules, spacing
from ogive.models.scurve.shape import HALF_WIDTH
from ogive.models.scurve.starts import guesses
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.solver.interface import by_address
from ogive.numerics.solver.levenberg_marquardt import Effort
from ogive.schemas.requests import Options

LEAST_PENALTY = 1e-7  # plain least squares: only keeps coinciding components apart from rounding
# The rates of the candidates for a new component are these powers of the fastest.
FIXED_RATE_STEPS = np.linspace(-0.4, 1, 12)
SPREAD_RATE = 8.0  # gives a half-width of a tenth of the way from one rise to the next
RANDOM_STARTS = 20
THOROUGH = Effort(1e-5, 100)
# A long curve is searched as the means of up to twice this many stretches, and polished whole.
STRETCHES = 200


class Care(NamedTuple):
    """How closely the optimum is sought."""

    rough: Effort = Effort(1e-4, 40)  # for every start, to rank it
    fine: Effort = Effort(1e-6, 200)  # for the best
    polish: Effort = Effort(1e-6, 30)  # on all the readings, after a search on their means
    stretches: float = np.inf  # to the narrowest half-width: no more are needed
    grid: tuple[int, int] = (25, 6)  # the centres and rates of the candidates for a free component
    all_guesses: bool = True  # or only the best of those, and the one most unlike it


FULL_CARE = Care()
# Only the chosen sum is then finished. With looser tolerances, or on means, real fits get worse.
BRISK = Care(Effort(1e-3, 40), Effort(1e-5, 200), grid=(25, 4))


class Search:
    """The sums for curves whose x runs from 0 to 1 and whose weights are about 1."""

    def __init__(
        self,
        curves: Curves,
        rules: Rules,
        options: Options,
        components: int | None,
        care: Care = FULL_CARE,
    ):
        """`components` is the size that the user asked for, if any."""
        self._rules, self._options, self._components, self._care = rules, options, components, care
        needed = care.stretches / rules.narrowest
        self._is_long = curves.lengths > 2 * np.minimum(needed, 2 * STRETCHES)
        counts = np.ceil(np.minimum(needed, STRETCHES)).astype(int)
        self._summary = summary = averaged(curves, counts * self._is_long)
        self._whole, self._means = self._readings(curves), self._readings(summary)
        self._quantiles = np.linspace(0, 1, care.grid[0])
        ranks = np.rint(self._quantiles * (summary.lengths[:, None] - 1)).astype(int)
        self._centers = summary.x[summary.first[:, None] + ranks]
        # The descent can go narrower than the spacing, but from there it would find no gradient.
        fastest = HALF_WIDTH / np.fmax(rules.narrowest, spacing(summary) / 4)
        steps = np.linspace(0, 1, care.grid[1]) if rules.centers is None else FIXED_RATE_STEPS
        self._rates = np.exp(np.log(fastest)[:, None] * steps)
        self._quick = self._best = Sums.unfitted(len(curves), 0)
        searches_on = options.effort == "thorough" or options.starts is not None
        self._random = np.random.default_rng(options.seed) if searches_on else None

    def _readings(self, curves: Curves) -> Readings:
        offset, penalty = self._rules.offset, np.maximum(self._rules.penalty, LEAST_PENALTY)
        y = curves.y if offset is None else curves.y - curves.each(offset)
        held = FREE if offset is None else HELD
        return Readings(curves.offsets, curves.x, y, curves.weight, penalty, held)

    def grow(self, going: Flags) -> Sums:
        """The best sums with one more component, for curves that have been `going` all along."""
        members, best = going.nonzero()[0], self._best
        if self._components and best.shapes.shape[1] >= 2 * self._components:
            self._quick, self._random = best, None  # they only widen intervals
        starts = self._guesses(members, self._quick.shapes)[:, : self._options.starts]
        self._quick = found = self._descend(members, starts, self._care.rough)
        if self._random is not None:
            # A better small sum may grow into a worse large one, so both lines are kept.
            rival = self._search_on(members, self._random)
            found = found.unless(rival.objective < found.objective, rival)
        if (is_worse := going & (found.rss > best.rss)).any():
            found = found.unless(is_worse, _padded(best, found))
        self._best = found
        return found

    def finish(self, sums: Sums, chosen: Flags) -> None:
        """Descend with full care on all the readings, in place. The offset must be free."""
        if (members := chosen.nonzero()[0]).size:
            starts, box = sums.shapes[:, None].copy(), self._rules.box(sums.shapes.shape[1] // 2)
            evaluate, effort = by_address(evaluate_projected), FULL_CARE.fine
            best_descents(evaluate, self._whole, members, starts, box, effort, effort, sums)

    def _search_on(self, members: Integers, random: np.random.Generator) -> Sums:
        """Add random starts, and then seek a better component in the place of each."""
        starts = self._guesses(members, self._best.shapes)[:, : self._options.starts]
        count, known, size = starts.shape
        shares = random.random(((self._options.starts or known + RANDOM_STARTS) - known, size))
        draws, slowest = np.ones((count, *shares.shape)), HALF_WIDTH / WIDEST
        for curve in members:
            draws[curve, :, ::2] = slowest * (self._rates[curve, -1] / slowest) ** shares[:, ::2]
            draws[curve, :, 1::2] = np.interp(
                shares[:, 1::2], self._quantiles, self._centers[curve]
            )
        best = self._descend(members, np.hstack([starts, draws]), THOROUGH)
        if self._options.effort != "thorough":
            return best
        others = [self._replacements(members, best.shapes, j) for j in range(0, size, 2)]
        return self._descend(members, np.hstack([best.shapes[:, None], *others]), THOROUGH)

    def _replacements(self, members: Integers, shapes: Floats, place: int) -> Floats:
        """Starts in which the component whose rate is at this place is a different one."""
        if self._rules.centers is None:
            return self._guesses(members, np.delete(shapes, [place, place + 1], axis=1).copy())
        rates = self._rates[:, ::4]
        starts = shapes[:, None].repeat(rates.shape[1], axis=1)
        starts[..., place] = rates
        return starts

    def _guesses(self, members: Integers, known: Floats) -> Floats:
        rises = known.shape[1] // 2
        if self._rules.centers is not None:
            centers = self._rules.centers[:, rises, None].copy()
            return guesses(self._means, members, known, centers, self._rates, False)
        starts = guesses(self._means, members, known, self._centers, self._rates, True)
        starts = np.hstack([starts, self._spread(rises)]) if rises > 1 else starts
        return starts if self._care.all_guesses else starts[:, [0, -1]]

    def _spread(self, rises: int) -> Floats:
        """A narrow component on each share of the change, and a wide one to cancel their tails.

        Growing one component at a time seldom arrives at this, the form of a staircase.
        """
        shares, made = (np.arange(rises) + 0.5) / rises, self._progress[:, 0]
        after = (made[:, None, :-1] <= shares[:, None]).sum(axis=2)
        ends = (np.take_along_axis(self._progress, each[:, None], 2) for each in (after - 1, after))
        (low, left), (high, right) = (each.swapaxes(0, 1) for each in ends)
        shapes = np.empty((len(made), 1, 2 * rises + 2))
        shapes[..., :2], shapes[..., 2::2] = (1.0, 0.5), SPREAD_RATE * rises
        shapes[:, 0, 3::2] = np.fmin(left + (right - left) * (shares - low) / (high - low), right)
        return shapes

    @cached_property
    def _progress(self) -> Floats:
        return progress(self._summary)

    def _descend(self, members: Integers, starts: Floats, effort: Effort) -> Sums:
        count, _, size = starts.shape
        found, box = Sums.unfitted(count, size // 2), self._rules.box(size // 2)
        evaluate, care = by_address(evaluate_projected), self._care
        starts = np.ascontiguousarray(starts)
        best_descents(evaluate, self._means, members, starts, box, effort, care.fine, found)
        if (long := members[self._is_long[members]]).size:
            starts, polish = found.shapes[:, None].copy(), care.polish
            best_descents(evaluate, self._whole, long, starts, box, polish, polish, found)
        if self._rules.offset is not None:
            found.parameters[:, 0] += self._rules.offset
        return found


def _padded(smaller: Sums, larger: Sums) -> Sums:
    """The smaller sums with an idle component, for where the penalty has let the RSS rise."""
    idle = larger.shapes[:, -2:]
    return smaller._replace(
        parameters=np.hstack([smaller.parameters, np.zeros((len(idle), 1)), idle]),
        shapes=np.hstack([smaller.shapes, idle]),
    )
