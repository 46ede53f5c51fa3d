"""Standard errors and intervals by the delta method, in the user's units."""

import copy
from collections.abc import Mapping

import numpy as np

from ogive.fitting.fitted import HIGH, LOW, STDERR, UNDETERMINED, VALUE, FittedCurves
from ogive.models.model import METRIC_DIMENSIONS
from ogive.numerics.arrays import Flags, Floats, all_finite
from ogive.numerics.elementary import unbounded_exp
from ogive.numerics.jit import kernel
from ogive.numerics.scaling import POSITIVE_DIMENSIONS, Dimension

# These cannot cross 0 and their errors are skewed, so their intervals are taken on a log scale.
LOG_SCALE_DIMENSIONS = frozenset(
    {*POSITIVE_DIMENSIONS, Dimension.SLOPE, Dimension.DURATION, Dimension.PER_HEIGHT_SQUARED}
)
# A rate this uncertain cannot place what lies over this share of 1 / rate from its center.
VAGUE_RATE, LEAST_WIDTHS = 1.0, 0.1


class Estimates:
    """One model's parameters and metrics for many curves.

    `table` is [curve, quantity, field], the parameters first. NaN is what cannot be known.
    """

    def __init__(
        self,
        fit: FittedCurves,
        metrics: Mapping[str, Floats],
        *,
        dimensions: Mapping[str, Dimension] = METRIC_DIMENSIONS,
        keep_undetermined: bool = False,
    ) -> None:
        """Each of `metrics` is [curve, perturbation], and NaN where it does not apply."""
        self.fit, model = fit, fit.model
        self.parameter_names, self.metric_names = [*model.parameters, *model.derived], [*metrics]
        others = [*model.derived.values(), *(dimensions[name] for name in metrics)]
        kinds = [*model.parameters.values(), *others]

        quantities = *fit.closed_forms(model.derive).values(), *metrics.values()
        perturbed = np.concatenate(
            [fit.perturbed.transpose(2, 0, 1), *(q[None] for q in quantities)]
        )
        value, gradient = perturbed[..., 0].T, _gradient(perturbed, fit.perturbations)
        stderr, critical = fit.stderr(gradient), fit.critical_value[:, None]
        on_log_scale = np.array([kind in LOG_SCALE_DIMENSIONS for kind in kinds])
        scaled, error = _intervals(perturbed, stderr, fit.critical_value, on_log_scale)
        self.table = fit.to_user(scaled, others)

        applies = ~np.isnan(value)
        is_position = np.array([kind is Dimension.POSITION for kind in kinds])
        self.undetermined: Flags = applies & ~(error < UNDETERMINED)
        self.undetermined |= is_position & self._rests_on_vague_rate(gradient, error)
        overflowed = ~all_finite(self.table) & applies & ~self.undetermined
        self.overflowed = overflowed.any(axis=1)
        self.table[self.undetermined | (stderr == 0), STDERR:] = np.nan  # 0 is a fixed value's
        # Redundant parameters are nearly always undetermined, but together they are the curve.
        first = 0 if model.redundant else len(model.parameters)
        self.undetermined[:, first : len(self.parameter_names)] = False
        if not keep_undetermined:
            # A step between two readings has no known slope, but its place is known to that gap.
            is_placed = is_position & (value > 0) & (value < 1)
            is_exact = np.isnan(critical)  # no reading is left over to tell the error by
            self.table[self.undetermined & ~is_placed & ~is_exact, VALUE] = np.nan

    def select(self, curves: Flags) -> "Estimates":
        if curves.all():
            return self
        some = copy.copy(self)
        some.fit, some.table = self.fit.select(curves), self.table[curves]
        some.undetermined, some.overflowed = self.undetermined[curves], self.overflowed[curves]
        return some

    @property
    def metrics(self) -> Floats:
        """A view of their part of the table."""
        return self.table[:, len(self.parameter_names) :]

    def _rests_on_vague_rate(self, gradient: Floats, error: Floats) -> Flags:
        """Which places are set by the width of a rise that the readings hardly show.

        The fit is then often a step, whose tangent promises a precise lag that a much gentler
        curve, about as likely, belies.
        """
        rests = np.zeros(error.shape, dtype=bool)
        if self.fit.model.redundant:
            return rests
        for column, dimension in enumerate(self.fit.model.parameters.values()):
            if dimension is Dimension.RATE and (vague := error[:, column, None] > VAGUE_RATE).any():
                rate = self.fit.parameters[:, column, None]
                rests |= vague & (np.abs(gradient[:, column]) * rate**2 > LEAST_WIDTHS)
        return rests


@kernel(allocates=True)
def _gradient(perturbed: Floats, perturbations: Floats) -> Floats:
    """From [quantity, curve, perturbation] to [curve, parameter, quantity]."""
    count, size = perturbations.shape
    gradient = np.empty((count, size, len(perturbed)))
    for curve in range(count):
        for j in range(size):
            per_step = 1 / perturbations[curve, j]
            for i in range(len(perturbed)):
                gradient[curve, j, i] = (
                    perturbed[i, curve, j + 1] - perturbed[i, curve, 0]
                ) * per_step
    return gradient


@kernel(allocates=True)
def _intervals(
    perturbed: Floats, stderr: Floats, critical: Floats, on_log_scale: Flags
) -> tuple[Floats, Floats]:
    """The table of scaled estimates, and each one's error on the scale of its interval."""
    count, quantities = stderr.shape
    table, errors = np.empty((count, quantities, 4)), np.empty((count, quantities))
    for curve in range(count):
        for i in range(quantities):
            value, error = perturbed[i, curve, 0], stderr[curve, i]
            table[curve, i, VALUE], table[curve, i, STDERR] = value, error
            low, high = value - critical[curve] * error, value + critical[curve] * error
            if on_log_scale[i]:
                factor = unbounded_exp(critical[curve] * error / value)
                low, high, error = value / factor, value * factor, error / abs(value)
            table[curve, i, LOW], table[curve, i, HIGH], errors[curve, i] = low, high, error
    return table, errors
