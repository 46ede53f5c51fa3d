"""The logistic: y = baseline + amplitude · expit(rate · (x - center))."""

import numpy as np

from ogive.batch import Floats
from ogive.curves import Curves
from ogive.jit import kernel
from ogive.models.expit import expit
from ogive.models.model import Model, stack_starts
from ogive.models.steps import best_steps
from ogive.solver.levenberg_marquardt import EVALUATE
from ogive.units import Unit

START_RATES = np.array([15.0, 100.0])  # rises over a quarter and a twenty-fifth of the run


@kernel(EVALUATE)
def evaluate(parameters: Floats, x: Floats, rows: Floats) -> None:
    baseline, amplitude, rate, center = parameters
    for i in range(x.size):
        shape = expit(rate * (x[i] - center))
        steepness = amplitude * shape * (1 - shape)
        rows[0, i] = 1.0
        rows[1, i] = shape
        rows[2, i] = steepness * (x[i] - center)
        rows[3, i] = -steepness * rate
        rows[4, i] = baseline + amplitude * shape


def guess(curves: Curves) -> Floats:
    low, high, up = best_steps(curves.offsets, curves.x, curves.y, curves.weight)[:, :, None]
    return stack_starts(low, high - low, START_RATES, up)


def rise_metrics(
    baseline: Floats, amplitude: Floats, midpoint: Floats, rise_time: Floats
) -> dict[str, Floats]:
    """The landmarks of the tangent at a rise's midpoint, which climbs it in `rise_time`."""
    return {
        "baseline": baseline,
        "maximum": baseline + amplitude,
        "midpoint": midpoint,
        "midpoint_level": baseline + amplitude / 2,
        "slope": amplitude / rise_time,
        "rise_time": rise_time,
        "lag": midpoint - rise_time / 2,
        "reach_maximum": midpoint + rise_time / 2,
    }


def measure(parameters: Floats) -> dict[str, Floats]:
    baseline, amplitude, rate, center = parameters.T
    return rise_metrics(baseline, amplitude, center, 4 / rate)


LOGISTIC = Model(
    name="logistic",
    parameters={
        "baseline": Unit.LEVEL,
        "amplitude": Unit.HEIGHT,
        "rate": Unit.RATE,
        "center": Unit.POSITION,
    },
    evaluate=evaluate,
    guess=guess,
    measure=measure,
)
