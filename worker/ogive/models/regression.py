"""One model fitted to many scaled curves, with the residuals and their statistics."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ogive.models.model import Model
from ogive.models.statistics import STATISTICS, Statistics, describe_all, lack_signal
from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats, everything
from ogive.numerics.curves import Curves
from ogive.numerics.lazy import cached_property
from ogive.numerics.solver.interface import Bounds
from ogive.numerics.solver.multistart import Solution
from ogive.numerics.solver.predict import fitted_values

# A level counts as seen if the fitted curve comes within this share of the change to it.
SEEN = 0.1
WANDER = 0.95  # residuals more correlated than this hold a shape yet to be fitted
POOR_FIT = 0.05  # the RMS of the residuals beyond their noise, as a share of the range


class Joint(NamedTuple):
    """What curves that were fitted together have in common. Their noise is taken as independent."""

    columns: Floats  # [curve, row, parameter]: those of one root of the whole covariance
    degrees_of_freedom: int
    rss: float  # in the user's units
    separate_rss: float
    saved: int  # parameters, by sharing


@dataclass(frozen=True)
class Regression:
    model: Model
    bounds: Bounds
    curves: Curves
    solution: Solution
    constants: Floats | None = None  # [curve, constant], for a model that takes any
    joint: Joint | None = None
    described: Statistics | None = None  # its `statistics`, if they are known already

    @classmethod
    def at(
        cls,
        model: Model,
        curves: Curves,
        parameters: Floats,
        box: Floats,
        converged: Flags,
        constants: Floats | None = None,
    ) -> "Regression":
        """From a family's own search. `box` is [lower or upper, curve, parameter]."""
        fitted = fitted_values(model.evaluate, parameters, curves, constants)
        rss = curves.sum(((curves.y - fitted) * curves.weight) ** 2)
        bounds = Bounds(box[0], box[1], model.logarithmic)
        return cls(model, bounds, curves, Solution(parameters, rss, converged, fitted), constants)

    @cached_property
    def statistics(self) -> Statistics:
        if self.described is not None:
            return self.described
        # The means of four doses have the same 4PL as their replicates, though no intervals.
        spare = 0 if self.model.doses and self.model.monotone else 1
        _, rss, _, fitted = self.solution
        found = np.empty(rss.size, STATISTICS)
        describe_all(self.curves.packed, (fitted, rss), self.bounds[:2], spare, found)
        return found

    def __getitem__(self, statistic: str) -> NDArray[Any]:
        """One field of STATISTICS, by curve."""
        return self.statistics[statistic]

    @cached_property
    def exists(self) -> Flags:
        return self["exists"].copy()

    @property
    def correlated_bic(self) -> Floats:
        """With AR(1) noise if that is worth its parameter. A real well wanders about any model."""
        seen = np.fmax(self["seen_correlation"], 0)
        bic: Floats = self["bic"] + noise.correlation_allowance(self.curves.lengths, seen, WANDER)
        return bic

    def parameter(self, name: str) -> Floats:
        return self.solution.parameters[:, list(self.model.parameters).index(name)]

    @cached_property
    def is_poor(self) -> Flags:
        return (self["excess_error"] > POOR_FIT) & (self["degrees_of_freedom"] > 0)

    @cached_property
    def lacks_signal(self) -> Flags:
        return lack_signal(self.statistics)

    def select(self, chosen: Flags) -> "Regression":
        if everything(chosen):
            return self
        parameters, rss, converged, fitted = self.solution
        readings = chosen.repeat(self.curves.lengths)
        solution = Solution(parameters[chosen], rss[chosen], converged[chosen], fitted[readings])
        bounds = self.bounds._replace(
            lower=self.bounds.lower[chosen], upper=self.bounds.upper[chosen]
        )
        constants = None if self.constants is None else self.constants[chosen]
        joint = self.joint and self.joint._replace(columns=self.joint.columns[chosen])
        curves, statistics = self.curves.select(chosen), self.statistics[chosen]
        return Regression(self.model, bounds, curves, solution, constants, joint, statistics)

    def updated(self, chosen: Flags, refit: "Regression") -> "Regression":
        """With the `chosen` curves' fits replaced by those of `refit`, which holds just them."""
        old, new = self.solution, refit.solution
        solution = Solution(
            _put(old.parameters, chosen, new.parameters),
            _put(old.rss, chosen, new.rss),
            _put(old.converged, chosen, new.converged),
            _put(old.fitted, self.curves.each(chosen), new.fitted),
        )
        lower = _put(self.bounds.lower, chosen, refit.bounds.lower)
        upper = _put(self.bounds.upper, chosen, refit.bounds.upper)
        bounds = self.bounds._replace(lower=lower, upper=upper)
        return Regression(self.model, bounds, self.curves, solution)


class Candidate(NamedTuple):
    """The curves to which a family fitted the same member."""

    members: Flags  # among all the curves given; the regressions hold just these
    regression: Regression
    # Among all the curves: those for which the family chose another member, whose intervals are to
    # take in this one's.
    is_rival: Flags | np.bool_ = np.False_


def _put(values: NDArray[Any], places: Flags, new: NDArray[Any]) -> NDArray[Any]:
    values = values.copy()
    values[places] = new
    return values
