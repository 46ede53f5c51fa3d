"""Standard errors and intervals by the delta method, in the user's units."""

from collections.abc import Mapping

import numpy as np

from ogive.fitting.fitted import STDERR, UNDETERMINED, VALUE, FittedCurves
from ogive.models.model import METRIC_DIMENSIONS
from ogive.numerics.arrays import Flags, Floats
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
        perturbed = np.stack([*np.moveaxis(fit.perturbed, -1, 0), *quantities], axis=-1)
        value = perturbed[:, 0]
        gradient = (perturbed[:, 1:] - value[:, None]) / fit.perturbations[..., None]
        stderr, critical = fit.stderr(gradient), fit.critical_value[:, None]
        on_log_scale = np.array([kind in LOG_SCALE_DIMENSIONS for kind in kinds])
        error = np.where(on_log_scale, stderr / np.abs(value), stderr)
        factor = np.exp(np.sign(value) * critical * error)
        low = np.where(on_log_scale, value / factor, value - critical * error)
        high = np.where(on_log_scale, value * factor, value + critical * error)
        self.table = fit.to_user(np.stack([value, stderr, low, high], -1), others)

        applies = ~np.isnan(value)
        is_position = np.array([kind is Dimension.POSITION for kind in kinds])
        self.undetermined: Flags = applies & ~(error < UNDETERMINED)
        self.undetermined |= is_position & self._rests_on_vague_rate(gradient, error)
        overflowed = ~np.isfinite(self.table).all(axis=-1) & applies & ~self.undetermined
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
