"""Standard errors and intervals by the delta method, in the user's units."""

import copy
import math
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from ogive.fitting.fitted import UNDETERMINED, FittedCurves, propagate
from ogive.numerics.arrays import Flags, Floats, Integers, everything
from ogive.numerics.intervals import interval, log_interval, put
from ogive.numerics.jit import kernel
from ogive.numerics.scaling import (
    FACTOR,
    HIGH,
    LOW,
    ORIGIN,
    POSITIVE_DIMENSIONS,
    STDERR,
    VALUE,
    Dimension,
    numbered,
    to_user,
)

# These cannot cross 0 and their errors are skewed, so their intervals are taken on a log scale.
_LOG_SCALE = (
    *POSITIVE_DIMENSIONS,
    Dimension.SLOPE,
    Dimension.DURATION,
    Dimension.PER_HEIGHT_SQUARED,
)
IS_ON_LOG_SCALE = np.isin(list(Dimension), _LOG_SCALE)
# A rate this uncertain cannot place what lies over this share of 1 / rate from its center.
VAGUE_RATE, LEAST_WIDTHS = 1.0, 0.1


class Quantities(NamedTuple):
    """Functions of the parameters: at the fitted ones, and then with each one moved in turn."""

    names: tuple[str, ...]
    dimensions: tuple[Dimension, ...]
    table: Floats  # [quantity, curve, perturbation], and NaN where one does not apply

    @classmethod
    def of(cls, values: Mapping[str, Floats], dimensions: Mapping[str, Dimension]) -> Self:
        kinds = tuple(dimensions[name] for name in values)
        return cls(tuple(values), kinds, np.array([*values.values()]))


NOTHING_MORE = Quantities((), (), np.empty((0, 0, 0)))


class Estimates:
    """One model's parameters and metrics for many curves.

    `table` is [curve, quantity, field], the parameters first. NaN is what cannot be known.
    """

    def __init__(
        self,
        fit: FittedCurves,
        metrics: Quantities = NOTHING_MORE,
        *,
        keep_undetermined: bool = False,
    ) -> None:
        self.fit, model, others = fit, fit.model, metrics.table
        self.parameter_names, self.metric_names = (
            [*model.parameters, *model.derived],
            [*metrics.names],
        )
        kinds = numbered((*model.parameters.values(), *model.derived.values(), *metrics.dimensions))
        if model.derive:
            count, points, size = fit.perturbed.shape
            derived = model.derive(fit.perturbed.reshape(-1, size)).values()
            others = np.array([*(each.reshape(count, points) for each in derived), *others])
        shape = fit.wells.size, kinds.size
        self.table, self.undetermined = np.empty((*shape, 4)), np.empty(shape, dtype=bool)
        self.overflowed = np.zeros(shape[0], dtype=bool)  # a number is too large for its units
        _estimate(
            (fit.parameters, fit.perturbations, fit.covariance_root, fit.critical_value),
            *(others, kinds, fit.conversions(kinds), fit.scale.log_x),
            *(len(self.parameter_names), model.redundant, keep_undetermined),
            np.empty((len(model.parameters) + 3, kinds.size)),
            (self.table, self.undetermined, self.overflowed),
        )

    def select(self, curves: Flags) -> "Estimates":
        if everything(curves):
            return self
        some = copy.copy(self)
        some.fit, some.table = self.fit.select(curves), self.table[curves]
        some.undetermined, some.overflowed = self.undetermined[curves], self.overflowed[curves]
        return some

    @property
    def metrics(self) -> Floats:
        """A view of their part of the table."""
        return self.table[:, len(self.parameter_names) :]


@kernel()
def _estimate(
    fits: tuple[Floats, Floats, Floats, Floats],
    others: Floats,
    kinds: Integers,
    conversions: Floats,
    log_x: bool,
    first_metric: int,
    redundant: bool,
    keep_undetermined: bool,
    scratch: Floats,
    found: tuple[Floats, Flags, Flags],
) -> None:
    (parameters, perturbations, roots, critical), (table, undetermined, overflowed) = fits, found
    (count, size), quantities = parameters.shape, kinds.size
    values, stderr, errors, gradient = scratch[0], scratch[1], scratch[2], scratch[3:]
    for curve in range(count):
        _differentiate(parameters[curve], perturbations[curve], others, curve, values, gradient)
        propagate(roots[curve], gradient, errors, stderr)
        for i in range(quantities):
            estimate, is_position = table[curve, i], kinds[i] == Dimension.POSITION
            errors[i] = _put_interval(estimate, values[i], stderr[i], critical[curve], kinds[i])
            origin, factor = conversions[i, ORIGIN, curve], conversions[i, FACTOR, curve]
            to_user(estimate, origin, factor, log_x and is_position)
        for i in range(quantities):
            estimate, is_position = table[curve, i], kinds[i] == Dimension.POSITION
            applies = not math.isnan(values[i])
            is_vague = applies and not errors[i] < UNDETERMINED
            if is_position and not redundant:
                is_vague |= _rests_on_vague_rate(parameters[curve], kinds, errors, gradient, i)
            overflowed[curve] |= applies and not is_vague and not _is_finite(estimate)
            if is_vague or stderr[i] == 0:  # 0 is a fixed value's
                estimate[STDERR] = estimate[LOW] = estimate[HIGH] = math.nan
            # Redundant parameters are nearly always undetermined, but together they are the curve.
            is_telling = i >= first_metric or (i < size and not redundant)
            undetermined[curve, i] = is_vague and is_telling
            # A step between two readings has no known slope, but its place is known to that gap.
            is_placed = is_position and 0 < values[i] < 1
            is_exact = math.isnan(critical[curve])  # no reading is left over to tell the error by
            if undetermined[curve, i] and not (keep_undetermined or is_placed or is_exact):
                estimate[VALUE] = math.nan


@kernel(inline=True)
def _differentiate(
    parameters: Floats, steps: Floats, others: Floats, curve: int, values: Floats, gradient: Floats
) -> None:
    size = parameters.size
    for j in range(size):
        values[j], per_step = parameters[j], 1 / steps[j]
        for i in range(size):
            gradient[j, i] = 0.0
        # Rounded as that of a metric which equals the parameter, so that they have one interval.
        gradient[j, j] = (parameters[j] + steps[j] - parameters[j]) * per_step
        for i in range(len(others)):
            gradient[j, size + i] = (others[i, curve, j + 1] - others[i, curve, 0]) * per_step
    for i in range(len(others)):
        values[size + i] = others[i, curve, 0]


@kernel(inline=True)
def _put_interval(
    estimate: Floats, value: float, stderr: float, critical: float, kind: int
) -> float:
    """Returns the error on the scale of the interval."""
    if IS_ON_LOG_SCALE[kind]:
        put(estimate, log_interval(value, stderr, critical))
        return stderr / abs(value)
    put(estimate, interval(value, stderr, critical))
    return stderr


@kernel(inline=True)
def _is_finite(estimate: Floats) -> bool:
    value, stderr, low, high = estimate[VALUE], estimate[STDERR], estimate[LOW], estimate[HIGH]
    return math.isfinite(value) & math.isfinite(stderr) & math.isfinite(low) & math.isfinite(high)


@kernel(inline=True)
def _rests_on_vague_rate(
    parameters: Floats, kinds: Integers, errors: Floats, gradient: Floats, place: int
) -> bool:
    """Whether a place is set by the width of a rise that the readings hardly show.

    The fit is then often a step, whose tangent promises a precise lag that a much gentler curve,
    about as likely, belies.
    """
    for j in range(parameters.size):
        is_vague_rate = kinds[j] == Dimension.RATE and errors[j] > VAGUE_RATE
        if is_vague_rate and abs(gradient[j, place]) * parameters[j] ** 2 > LEAST_WIDTHS:
            return True
    return False
