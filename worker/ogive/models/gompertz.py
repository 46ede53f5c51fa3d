"""Gompertz's curve: y = baseline + amplitude · exp(-exp(-rate · (x - center)))."""

import math

from ogive.models import sigmoid
from ogive.models.metrics import LEVELS, Metric
from ogive.models.model import Model
from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import SATURATION, exp
from ogive.numerics.jit import kernel

START_RATES = (10.0, 70.0)


@kernel()
def evaluate(parameters: Floats, x: Floats, rows: Floats) -> None:
    baseline, amplitude, rate, center = parameters
    for i in range(x.size):
        s = x[i] - center
        deficit = min(exp(-rate * s), SATURATION)
        share = exp(-deficit)
        sigmoid.put_reading(rows, i, (baseline, amplitude), rate, s, share, share * deficit)


@kernel()
def measure(parameters: Floats, found: Floats) -> None:
    sigmoid.levels(parameters, found)
    for i in range(len(parameters)):
        _, _, rate, center = parameters[i]
        found[Metric.midpoint, i] = center - math.log(math.log(2)) / rate


GOMPERTZ = Model(
    "gompertz",
    sigmoid.PARAMETERS,
    evaluate,
    sigmoid.starts_at_step(START_RATES),
    measure,
    (*LEVELS, "midpoint"),
    description="A rise or fall that starts quickly and ends slowly.",
    formula="baseline + amplitude * exp(-exp(-rate * (x - center)))",
    ranked=True,
    usual=sigmoid.USUAL,
    limits=sigmoid.LIMITS,
    monotone=True,
)
