"""Fit the candidate models to each curve, and rank them by a BIC that allows for correlation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ogive.fitting.reporting import criteria_offset
from ogive.models.model import Family
from ogive.models.regression import Candidate, Regression
from ogive.models.sharing import fit_family
from ogive.numerics.arrays import Flags, Floats, nullable
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Scale
from ogive.schemas.models import ModelOptions
from ogive.schemas.results import Rank, assembled

# So much more BIC is hardly any evidence against a model, and so much is strong evidence.
WEAK_EXCESS, STRONG_EXCESS = 3.0, 6.0
LEAST_SHARE = 0.1  # more correlation than this is misfit, which does not excuse a worse one


class Contender(NamedTuple):
    """One model's fits to the curves for which it won, or is plausible."""

    family: Family
    regression: Regression
    curves: Flags  # among all
    won: Flags  # among its own, like the next
    reach: Floats  # the share of the way to its intervals that the winner's go; 0 for a winner


class Selection:
    def __init__(
        self,
        families: list[Family],
        curves: Curves,
        scale: Scale,
        options: ModelOptions,
        plain: Flags | None = None,
        fitted: Sequence[Candidate] = (),
    ):
        """`plain` is known where an assay gives the answers, and the fit is only a summary.

        A plain curve is given a flexible model only if every earlier one fits it poorly.
        `fitted` are the fits of a lone family, if they have been made already.
        """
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
            if plain is not None and len(families) > 1:
                found: Sequence[Candidate] = family.summarise(*some, options)
            else:
                found = fitted or fit_family(family, *some, options)
            for own, fit, is_rival in found:
                members, rivals = np.zeros((2, len(curves)), dtype=bool)
                members[tried], rivals[tried] = own, is_rival
                self._candidates.append((number, Candidate(members, fit, rivals)))
                bic = np.where(fit.exists, fit.correlated_bic, np.inf)
                self._bic[number, members & ~rivals] = bic[~rivals[members]]
        self.is_fitted: Flags = np.isfinite(self._bic).any(axis=0)
        self._winner = np.where(self.is_fitted, self._bic.argmin(axis=0), -1)

    def contenders(self) -> Iterator[Contender]:
        """The winners, the plausible runners-up, and the rivals that winners name."""
        plausibility = self._plausibility()
        for number, (members, fit, is_rival) in self._candidates:
            leads = self._winner == number
            won = members & leads & ~is_rival
            reach = np.where(is_rival, leads, np.where(leads, 0, plausibility[number]))
            curves = members & (won | (reach > 0))
            curves[members] &= fit.exists
            if curves.any():
                own = fit.select(curves[members])
                yield Contender(self._families[number], own, curves, won[curves], reach[curves])

    def _chosen(self) -> Iterator[tuple[int, Flags, Regression, Flags]]:
        """The members that each family chose: for which curves, and which of a fit's those are."""
        for number, (members, fit, is_rival) in self._candidates:
            if (curves := members & ~is_rival).any():
                yield number, curves, fit, curves[members]

    def _plausibility(self) -> Floats:
        """As [family, curve], from 0 to 1: how well each might be the true model.

        BIC takes every reading for an independent one, and so is too sure of a flexible model.
        """
        if len(self._families) == 1:
            return np.ones(self._bic.shape)
        share, counts = np.ones(len(self._curves)), np.zeros(self._bic.shape)
        for number, curves, fit, own in self._chosen():
            counts[number, curves] = fit["free_count"][own]
            if (won := self._winner[curves] == number).any():
                least = np.maximum(fit["independent_share"], LEAST_SHARE)
                share[curves] = np.where(won, least[own], share[curves])
        n = self._curves.lengths
        discounted = (self._bic - counts * np.log(n)) * share + counts * np.log1p(n * share)
        room = STRONG_EXCESS - (discounted - discounted.min(axis=0))
        plausibility: Floats = np.fmax(room / (STRONG_EXCESS - WEAK_EXCESS), 0).clip(max=1)
        return plausibility

    def best_fit(self) -> tuple[Floats, Floats]:
        """The winners at every reading, and their degrees of freedom; NaN where there is none."""
        curves = self._curves
        fitted, degrees = np.full(curves.y.size, np.nan), np.full(len(curves), np.nan)
        for number, members, fit, own in self._chosen():
            won = members & (self._winner == number)
            own[own] = won[members]
            fitted[curves.each(won)] = fit.solution.fitted[fit.curves.each(own)]
            degrees[won] = fit["degrees_of_freedom"][own]
        return fitted, degrees

    def rankings(self) -> list[list[Rank]]:
        """For each curve, the families that could be fitted, best first."""
        counts = np.zeros(self._bic.shape, dtype=int)
        for number, curves, fit, own in self._chosen():
            counts[number, curves] = fit["free_count"][own]
        excess, names = self._bic - self._bic.min(axis=0), [each.name for each in self._families]
        bics = self._bic + criteria_offset(self._curves.lengths, self._scale.y_span)
        columns = (
            excess.argsort(axis=0, kind="stable").T.tolist(),
            nullable(bics.T),
            nullable(excess.T),
        )
        rankings = (
            [
                {"model": names[i], "bic": bic[i], "delta_bic": delta[i], "parameters": count[i]}
                for i in order
                if delta[i] is not None
            ]
            for order, bic, delta, count in zip(*columns, counts.T.tolist(), strict=True)
        )
        return [assembled(Rank, ranks) for ranks in rankings]
