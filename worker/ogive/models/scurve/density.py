"""A fitted sum F as a distribution on [0, 1]."""

from functools import cached_property

import numpy as np

from ogive.models.scurve.slopes import CURVATURE, SLOPE, breaks, derivatives
from ogive.numerics.arrays import Floats


class RawDensity:
    """F and its slope as they are, which may leave [0, 1] and go negative."""

    def __init__(self, parameters: Floats) -> None:
        self.parameters = parameters
        # F is monotonic between these.
        self.turns = breaks(parameters, SLOPE)
        self.levels: Floats = derivatives(parameters, self.turns)[0]
        self.negative_mass = float(np.maximum(-np.diff(self.levels), 0).sum())

    @cached_property
    def landmarks(self) -> Floats:
        """The density is monotonic between these."""
        return breaks(self.parameters, CURVATURE)

    def at(self, x: Floats) -> tuple[Floats, Floats]:
        """The CDF and the density."""
        level, slope = derivatives(self.parameters, x)
        return level, slope


class ValidDensity(RawDensity):
    """(1 - ε) · max(F', 0) / Z + ε, where Z is the total rise of F.

    The even share ε, one value's worth, keeps the CDF rising, so that every quantile is unique.
    """

    def __init__(self, parameters: Floats, sample_size: int) -> None:
        super().__init__(parameters)
        self.floor = 1 / (sample_size + 1)
        self._risen = np.append(0, np.maximum(np.diff(self.levels), 0).cumsum())

    def at(self, x: Floats) -> tuple[Floats, Floats]:
        inside = x.clip(0, 1)
        level, slope = super().at(inside)
        piece = np.searchsorted(self.turns[1:-1], inside)
        risen = self._risen[piece] + np.maximum(level - self.levels[piece], 0)
        share = (1 - self.floor) / self._risen[-1]
        cdf = np.where(x >= 1, 1.0, np.minimum(share * risen + self.floor * inside, 1))
        return cdf, np.where(x == inside, share * np.maximum(slope, 0) + self.floor, 0.0)


def evaluate_cdf(arguments: Floats, x: Floats, rows: Floats) -> None:
    """As a model, whose one constant is the size of the sample. It has no gradient."""
    rows[:-1] = np.nan
    rows[-1] = ValidDensity(arguments[:-1], int(arguments[-1])).at(x)[0]
