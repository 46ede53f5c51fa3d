"""One well's fit, as a value that outlives its request."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ogive.fitting.estimates import Estimates
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.metrics import Metrics
from ogive.fitting.rivals import Rival, predicted, widened
from ogive.numerics.arrays import Floats, nullable
from ogive.numerics.scaling import STDERR, VALUE, converted, numbered
from ogive.schemas.results import Curve, Estimate


def as_curve(at: list[float], table: Floats) -> Curve:
    """From one curve's [place, field] of `predicted`."""
    y, slope, low, high = nullable(table.T)
    return Curve(x=at, y=y, slope=slope, low=low, high=high)


@dataclass(frozen=True)
class FittedCurve:
    """All in the user's units. Nothing here fits again."""

    _fit: FittedCurves
    _rivals: list[Rival]

    @classmethod
    def of(cls, well: int, fits: Iterable[FittedCurves], rivals: Iterable[Rival]) -> Self | None:
        """That of a well, by its place among those that were analysed together."""
        own = [fit.select(fit.wells == well) for fit in fits if well in fit.wells]
        return cls(own[0], [each for each in rivals if well in each.fit.wells]) if own else None

    def __repr__(self) -> str:
        return f"FittedCurve({self.model}, {self.parameters})"

    @property
    def model(self) -> str:
        return self._fit.model.name

    @property
    def parameters(self) -> dict[str, float]:
        return dict(zip(self._fit.model.parameters, self._scaling[:, VALUE].tolist(), strict=True))

    @property
    def covariance(self) -> Floats:
        """Of the parameters, in their order. It allows for autocorrelated residuals."""
        root = self._fit.covariance_root[0] * self._scaling[:, STDERR]
        covariance: Floats = root.T @ root
        return covariance

    @np.errstate(all="ignore")
    def predict(self, x: ArrayLike) -> Curve:
        """The curve, its slope and its confidence band, as the option `at` gives them."""
        at = np.array(x, dtype=float).ravel()
        return as_curve(at.tolist(), predicted(self._fit, self._rivals, at)[0])

    @np.errstate(all="ignore")
    def invert(self, y: float) -> Estimate:
        """The x at which the curve first crosses a level, within the readings."""

        def crossing(fit: FittedCurves) -> Floats:
            return Estimates(fit, Metrics(fit, ("x_at_threshold",), threshold=y).quantities).metrics

        table = widened(
            crossing(self._fit),
            self._fit,
            self._rivals,
            lambda number, _, rows: crossing(self._rivals[number].fit.select(rows)),
        )
        return Estimate(*nullable(table[0, 0]))

    @property
    @np.errstate(all="ignore")
    def _scaling(self) -> Floats:
        """As [parameter, field]: each value, and the size of a scaled error of 1."""
        fit, kinds = self._fit, numbered(tuple(self._fit.model.parameters.values()))
        scaled = np.dstack([fit.parameters, *[np.ones_like(fit.parameters)] * 3])
        table: Floats = converted(scaled, kinds, fit.conversions(kinds), fit.scale.log_x)[0]
        return table
