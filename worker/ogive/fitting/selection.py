"""Fit the candidate models to each curve, and rank them by a BIC that allows for correlation."""

from collections.abc import Iterator

import numpy as np

from ogive.fitting.reporting import criteria_offset
from ogive.models.model import Family
from ogive.models.regression import Candidate, Regression
from ogive.models.sharing import fit_family
from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats, nullable
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Scale
from ogive.schemas.models import ModelOptions
from ogive.schemas.results import Rank

# So much more BIC is hardly any evidence against a model, and so much is strong evidence.
WEAK_EXCESS, STRONG_EXCESS = 3.0, 6.0
LEAST_SHARE = 0.1  # more correlation than this is misfit, which does not excuse a worse one


class Selection:
    def __init__(
        self,
        families: list[Family],
        curves: Curves,
        scale: Scale,
        options: ModelOptions,
        plain: Flags | None = None,
    ):
        """A `plain` curve is given a flexible model only if every earlier one fits it poorly."""
        self._families, self._curves, self._scale = families, curves, scale
        self._candidates: list[tuple[int, Candidate]] = []
        self._bic = np.full((len(families), len(curves)), np.inf)
        for number, family in enumerate(families):
            tried = np.ones(len(curves), dtype=bool)
            if family.flexible and plain is not None and plain.any():
                for _, (members, fit, _) in self._candidates:
                    tried[members] &= fit.is_poor | ~plain[members]
            if not tried.any():
                continue
            some = curves.select(tried), scale.select(tried)
            for own, fit, others in fit_family(family, *some, options):
                members = tried.copy()
                members[tried] = own
                self._candidates.append((number, Candidate(members, fit, others)))
                self._bic[number, members] = np.where(fit.exists, fit.correlated_bic, np.inf)
        self.is_fitted: Flags = np.isfinite(self._bic).any(axis=0)
        self._winner = np.where(self.is_fitted, self._bic.argmin(axis=0), -1)

    def winners(self) -> Iterator[tuple[Family, Regression, Flags]]:
        """Each with the curves that chose it."""
        for number, (members, fit, _) in self._candidates:
            if (won := members & (self._winner == number)).any():
                yield self._families[number], fit.select(won[members]), won

    def rivals(self) -> Iterator[tuple[Family, Regression, Flags, Floats]]:
        """The plausible runners-up and those that winners name, with their curves and reach."""
        plausibility = self._plausibility()
        for number, (members, own, others) in self._candidates:
            won = self._winner == number
            runner_up = np.where(won, 0, plausibility[number])
            for fit, reach in ((own, runner_up), *((other, 1.0 * won) for other in others)):
                curves = members & (reach > 0)
                curves[members] &= fit.exists
                if curves.any():
                    yield self._families[number], fit.select(curves[members]), curves, reach[curves]

    def _plausibility(self) -> Floats:
        """As [family, curve], from 0 to 1: how well each might be the true model.

        BIC takes every reading for an independent one, and so is too sure of a flexible model.
        """
        if len(self._families) == 1:
            return np.ones(self._bic.shape)
        share, counts = np.ones(len(self._curves)), np.zeros(self._bic.shape)
        for number, (members, fit, _) in self._candidates:
            counts[number, members] = fit.free_count
            least = np.maximum(noise.independent_share(fit.possible_correlation), LEAST_SHARE)
            share[members] = np.where(self._winner[members] == number, least, share[members])
        n = self._curves.lengths
        discounted = (self._bic - counts * np.log(n)) * share + counts * np.log1p(n * share)
        room = STRONG_EXCESS - (discounted - discounted.min(axis=0))
        plausibility: Floats = np.fmax(room / (STRONG_EXCESS - WEAK_EXCESS), 0).clip(max=1)
        return plausibility

    def best_fit(self) -> tuple[Floats, Floats]:
        """The winners at every reading, and their degrees of freedom; NaN where there is none."""
        curves = self._curves
        fitted, degrees = np.full(curves.y.size, np.nan), np.full(len(curves), np.nan)
        for _, fit, won in self.winners():
            fitted[curves.each(won)], degrees[won] = fit.solution.fitted, fit.degrees_of_freedom
        return fitted, degrees

    def rankings(self) -> list[list[Rank]]:
        """For each curve, the families that could be fitted, best first."""
        rankings: list[list[Rank]] = [[] for _ in range(len(self._curves))]
        excess = self._bic - self._bic.min(axis=0)
        for number, (members, fit, _) in self._candidates:
            bics = fit.correlated_bic + criteria_offset(fit, self._scale.select(members))
            rows = nullable(np.array([bics, excess[number, members]]).T)
            places = zip(members.nonzero()[0], rows, fit.free_count.tolist(), strict=True)
            for curve, (bic, delta), count in places:
                if delta is not None:
                    rank = Rank(model=fit.model.name, bic=bic, delta_bic=delta, parameters=count)
                    rankings[curve].append(rank)
        return [sorted(ranking, key=lambda rank: rank.delta_bic) for ranking in rankings]
