"""The record of fitted curves that all operations share and the store keeps.

It holds no readings, and using it needs neither numba nor SciPy.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ogive.models.model import Frame, Model
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.jit import indices, kernel
from ogive.numerics.scaling import Dimension, Scale
from ogive.numerics.solver.predict import predict

PERTURBATION = 1e-7  # the step of finite differences
# A standard error above this, in ranges of the data or in natural logarithms, says nothing.
UNDETERMINED = 2.0

VALUE, STDERR, LOW, HIGH = range(4)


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
        size = self.perturbations.shape[1]
        steps = np.eye(size + 1, size, -1) * self.perturbations[:, None, :]
        return self.parameters[:, None, :] + steps

    def closed_forms(self, formulas: Callable[[Floats], dict[str, Floats]]) -> dict[str, Floats]:
        """Functions of the parameters alone, as [curve, perturbation]."""
        count, _, size = self.perturbed.shape
        measured = formulas(self.perturbed.reshape(-1, size))
        return {name: values.reshape(count, -1) for name, values in measured.items()}

    def rows(self, x: Floats) -> Floats:
        """At scaled `x[curve, place]`, as [curve, row, place]: the gradient, and last the curve."""
        return predict(self.model.evaluate, self.parameters, x, self.constants)

    def stderr(self, gradient: Floats) -> Floats:
        """By the delta method, from [curve, parameter, quantity]."""
        return _errors(self.covariance_root, np.ascontiguousarray(gradient))

    def to_user(self, scaled: Floats, others: list[Dimension]) -> Floats:
        """Estimates as [curve, quantity, field], of the parameters and then of any others."""
        table = self.scale.estimates_to_user(scaled, [*self.model.parameters.values(), *others])
        if self.frame:
            own = table[:, : len(self.model.parameters)]
            own *= self.frame.size[..., None]
            own[..., [VALUE, LOW, HIGH]] += self.frame.origin[..., None]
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
def _errors(roots: Floats, gradients: Floats) -> Floats:
    """A matrix product would round a quantity's variance by how many others stand beside it."""
    count, size, quantities = gradients.shape
    variances, whitened = np.zeros((count, quantities)), np.empty(quantities)
    for curve in range(count):
        for row in range(size):
            for i in indices(whitened.size):
                whitened[i] = 0.0
            for column in range(row + 1):
                factor = roots[curve, row, column]
                for i in indices(whitened.size):
                    whitened[i] += factor * gradients[curve, column, i]
            for i in indices(whitened.size):
                variances[curve, i] += whitened[i] * whitened[i]
        for i in indices(whitened.size):
            variances[curve, i] = np.sqrt(variances[curve, i])
    return variances
