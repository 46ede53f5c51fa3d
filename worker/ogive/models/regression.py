"""One model fitted to many scaled curves, with the residuals and their statistics."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ogive.models.model import Model
from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.lazy import cached_property
from ogive.numerics.outliers import LEAST_READINGS
from ogive.numerics.significance import f_test, flat_rss
from ogive.numerics.solver.covariance import covariance_root
from ogive.numerics.solver.interface import Bounds
from ogive.numerics.solver.multistart import Solution
from ogive.numerics.solver.predict import at_readings, predict

# The p-values below which a fit is more than noise. Few readings can hardly reach the first.
SIGNAL, SIGNAL_IN_FEW_READINGS = 0.002, 0.05
# The means of a few doses can prove nothing. A fit that leaves under this share of their variance
# is kept all the same, and its wide intervals say the rest.
CLOSE_FIT = 0.1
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
        fitted = at_readings(model.evaluate, parameters, curves, constants)[-1].copy()
        rss = curves.sum(((curves.y - fitted) * curves.weight) ** 2)
        bounds = Bounds(box[0], box[1], model.logarithmic)
        return cls(model, bounds, curves, Solution(parameters, rss, converged, fitted), constants)

    @cached_property
    def free_count(self) -> Integers:
        count: Integers = (self.bounds.lower < self.bounds.upper).sum(axis=1)
        return count

    @cached_property
    def exists(self) -> Flags:
        """Whether each curve had readings enough for this model, and was fitted."""
        # The means of four doses have the same 4PL as their replicates, though no intervals.
        spare = 0 if self.model.doses and self.model.monotone else 1
        enough = self.curves.distinct >= self.free_count
        enough &= self.curves.lengths >= self.free_count + spare
        return enough & np.isfinite(self.solution.rss)

    @cached_property
    def residuals(self) -> Floats:
        """Weighted, one for each reading."""
        return (self.curves.y - self.solution.fitted) * self.curves.weight

    @cached_property
    def rss(self) -> Floats:
        """Weighted, and no lower than rounding error, so that exact fits can be compared."""
        return self.solution.rss.clip(min=1e-24 * self.curves.lengths)

    @cached_property
    def autocorrelation(self) -> Floats:
        return noise.autocorrelation(self.curves, self.residuals, self.free_count)

    @cached_property
    def possible_correlation(self) -> Floats:
        possible = noise.possible_correlation(self.curves, self.residuals, self.free_count)
        return np.fmax(possible, self.autocorrelation)

    @cached_property
    def metrics(self) -> dict[str, Floats]:
        return self.model.measure(self.solution.parameters)

    @cached_property
    def _deviance(self) -> Floats:
        """-2 times the Gaussian log-likelihood."""
        n = self.curves.lengths
        deviance: Floats = n * (np.log(2 * np.pi * self.rss / n) + 1) - 2 * self.curves.log_weight
        return deviance

    @cached_property
    def aic(self) -> Floats:
        return self._deviance + 2 * (self.free_count + 1)  # the noise is a parameter too

    @cached_property
    def bic(self) -> Floats:
        bic: Floats = self._deviance + np.log(self.curves.lengths) * (self.free_count + 1)
        return bic

    @cached_property
    def correlated_bic(self) -> Floats:
        """With AR(1) noise if that is worth its parameter. A real well wanders about any model."""
        seen = np.nan_to_num(noise.lagged_correlation(self.curves, self.residuals))
        return self.bic + noise.correlation_allowance(self.curves.lengths, seen, WANDER)

    @cached_property
    def degrees_of_freedom(self) -> Integers:
        return self.curves.lengths - self.free_count

    @cached_property
    def variance(self) -> Floats:
        return self.rss / self.degrees_of_freedom

    @cached_property
    def lowest(self) -> Floats:
        """The lowest fitted value at a reading."""
        return self.curves.min(self.solution.fitted)

    @cached_property
    def highest(self) -> Floats:
        return self.curves.max(self.solution.fitted)

    @cached_property
    def first_share(self) -> Floats:
        return self.share(self.solution.fitted[self.curves.first])

    @cached_property
    def last_share(self) -> Floats:
        return self.share(self.solution.fitted[self.curves.last])

    def share(self, level: Floats) -> Floats:
        """How far a level is along the way from the baseline to the maximum."""
        return (level - self.parameter("baseline")) / self.parameter("amplitude")

    def parameter(self, name: str) -> Floats:
        return self.solution.parameters[:, list(self.model.parameters).index(name)]

    def level_at(self, x: Floats) -> Floats:
        """Each curve at its own x."""
        rows = predict(self.model.evaluate, self.solution.parameters, x[:, None], self.constants)
        return rows[:, -1, 0]

    def covariance_root(self, correlation: Floats) -> Floats:
        if self.joint:  # reversed, so that the triangle is the lower one
            return np.flip(np.linalg.qr(self.joint.columns[..., ::-1]).R, (1, 2)).copy()
        return covariance_root(
            self.model.evaluate,
            self.curves,
            self.bounds,
            self.solution,
            correlation,
            self.constants,
        )

    @cached_property
    def is_poor(self) -> Flags:
        excess = noise.excess_error(self.curves, self.residuals, self.variance)
        return (excess > POOR_FIT) & (self.degrees_of_freedom > 0)

    @cached_property
    def flat_rss(self) -> Floats:
        return flat_rss(self.curves)

    @cached_property
    def lacks_signal(self) -> Flags:
        """Whether a flat line does about as well."""
        curves, flat = self.curves, self.flat_rss
        added = np.maximum(self.free_count - 1, 1)
        # A model of the wrong shape leaves correlated residuals, which are no sign of a flat line.
        correlation = self.autocorrelation.clip(max=noise.MAX_NOISE_CORRELATION)
        p = f_test(flat - self.rss, added, self.variance, self.degrees_of_freedom, correlation)
        unproven = p > np.where(curves.lengths < LEAST_READINGS, SIGNAL_IN_FEW_READINGS, SIGNAL)
        lacks: Flags = (unproven & ~(self.rss < CLOSE_FIT * flat)) | (flat == 0)
        return lacks

    def select(self, chosen: Flags) -> "Regression":
        if chosen.all():
            return self
        parameters, rss, converged, fitted = self.solution
        readings = chosen.repeat(self.curves.lengths)
        solution = Solution(parameters[chosen], rss[chosen], converged[chosen], fitted[readings])
        bounds = self.bounds._replace(
            lower=self.bounds.lower[chosen], upper=self.bounds.upper[chosen]
        )
        constants = None if self.constants is None else self.constants[chosen]
        joint = self.joint and self.joint._replace(columns=self.joint.columns[chosen])
        some = Regression(
            self.model, bounds, self.curves.select(chosen), solution, constants, joint
        )
        # What is already known of each curve need not be worked out again.
        known = ((name, each) for name, each in vars(self).items() if name not in vars(some))
        vars(some).update({n: each[chosen] for n, each in known if np.shape(each) == chosen.shape})
        return some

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
