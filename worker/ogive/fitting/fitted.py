"""The record of fitted curves that all operations share and the store keeps.

It holds no readings, and using it needs neither numba nor SciPy.
"""

from dataclasses import dataclass, replace

import numpy as np

from ogive.models.model import Frame, Model
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.jit import indices, kernel
from ogive.numerics.lazy import cached_property
from ogive.numerics.scaling import FACTOR, ORIGIN, Dimension, Scale
from ogive.numerics.solver.predict import predict

PERTURBATION = 1e-7  # the step of finite differences
# A standard error above this, in ranges of the data or in natural logarithms, says nothing.
UNDETERMINED = 2.0


@dataclass(frozen=True)
class FittedCurves:
    """One model's fits to many wells, as columns. The parameters are those of scaled curves."""

    model: Model
    wells: Integers  # rising: the place of each among the wells that were analysed together
    scale: Scale
    parameters: Floats  # [curve, parameter]
    covariance_root: Floats  # the lower triangular A in AᵀA, as [curve, row, parameter]
    critical_value: Floats  # the standard errors in half an interval
    constants: Floats | None = None  # [curve, constant], for a model that takes any

    def select(self, curves: Flags | Integers) -> "FittedCurves":
        return replace(
            self,
            wells=self.wells[curves],
            scale=self.scale.select(curves),
            parameters=self.parameters[curves],
            covariance_root=self.covariance_root[curves],
            critical_value=self.critical_value[curves],
            constants=None if self.constants is None else self.constants[curves],
        )

    @cached_property
    def frame(self) -> Frame | None:
        if self.model.frame is None or self.constants is None:
            return None
        return self.model.frame(self.constants)

    @cached_property
    def perturbations(self) -> Floats:
        """A small step in each parameter."""
        reach = self.frame.reach if self.frame else 1.0
        return PERTURBATION * np.where(self.model.logarithmic, self.parameters, reach)

    @cached_property
    def perturbed(self) -> Floats:
        """[curve, perturbation, parameter]: the fitted parameters, then each one moved in turn."""
        return _perturbed(self.parameters, self.perturbations)

    def rows(self, x: Floats) -> Floats:
        """At scaled `x[curve, place]`, as [curve, row, place]: the gradient, and last the curve."""
        return predict(self.model.evaluate, self.parameters, x, self.constants)

    def stderr(self, gradient: Floats) -> Floats:
        """By the delta method, from [curve, parameter, quantity]."""
        return _errors(self.covariance_root, np.ascontiguousarray(gradient))

    def conversions(self, dimensions: Integers) -> Floats:
        """As [quantity, origin or factor, curve]. The parameters must be the first quantities."""
        table = self.scale.conversions.take(dimensions, axis=0)
        if self.frame:
            own = table[: len(self.model.parameters)]
            own[:, ORIGIN], own[:, FACTOR] = self.frame.origin.T, self.frame.size.T
        return table

    def band(self, at: Floats) -> Floats:
        """In the user's units, as [curve, place, field]. STDERR is left for the slope."""
        rows = self.rows(self.scale.scaled_x(at))
        y, error = rows[:, -1], self.stderr(rows[:, :-1])
        margin = self.critical_value[:, None] * np.where(error > UNDETERMINED, np.nan, error)
        origin, factor = self.scale.conversion([Dimension.LEVEL])
        return origin[..., None] + factor[..., None] * np.dstack([y, y, y - margin, y + margin])

    def slope(self, at: Floats) -> Floats:
        """In the user's units, as [curve, place]."""
        x = self.scale.scaled_x(at)
        rise = self.rows(x + PERTURBATION)[:, -1] - self.rows(x - PERTURBATION)[:, -1]
        _, factor = self.scale.conversion([Dimension.SLOPE])
        return factor * rise / (2 * PERTURBATION) / (at if self.scale.log_x else 1)


@kernel(allocates=True)
def _perturbed(parameters: Floats, steps: Floats) -> Floats:
    count, size = parameters.shape
    points = np.empty((count, size + 1, size))
    for curve in range(count):
        for j in range(size):
            for point in range(size + 1):
                points[curve, point, j] = parameters[curve, j]
            points[curve, j + 1, j] += steps[curve, j]
    return points


@kernel()
def propagate(root: Floats, gradient: Floats, whitened: Floats, errors: Floats) -> None:
    """Fill in one curve's standard errors, from [parameter, quantity].

    A matrix product would round a quantity's variance by how many others stand beside it.
    """
    for i in indices(errors.size):
        errors[i] = 0.0
    for row in range(len(root)):
        for i in indices(errors.size):
            whitened[i] = 0.0
        for column in range(row + 1):
            factor = root[row, column]
            for i in indices(errors.size):
                whitened[i] += factor * gradient[column, i]
        for i in indices(errors.size):
            errors[i] += whitened[i] * whitened[i]
    for i in indices(errors.size):
        errors[i] = np.sqrt(errors[i])


@kernel(allocates=True)
def _errors(roots: Floats, gradients: Floats) -> Floats:
    count, _, quantities = gradients.shape
    errors, whitened = np.empty((count, quantities)), np.empty(quantities)
    for curve in range(count):
        propagate(roots[curve], gradients[curve], whitened, errors[curve])
    return errors
