"""Gompertz's curve: y = baseline + amplitude · exp(-exp(-rate · (x - center)))."""

import math

from ogive.models import sigmoid
from ogive.models.model import Model
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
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


def guess(curves: Curves) -> Floats:
    return sigmoid.starts_at_step(curves, START_RATES)


def measure(parameters: Floats) -> dict[str, Floats]:
    *_, rate, center = parameters.T
    return sigmoid.levels(parameters) | {"midpoint": center - math.log(math.log(2)) / rate}


GOMPERTZ = Model(
    "gompertz",
    sigmoid.PARAMETERS,
    evaluate,
    guess,
    measure,
    description="A rise or fall that starts quickly and ends slowly.",
    formula="baseline + amplitude * exp(-exp(-rate * (x - center)))",
    ranked=True,
    usual=sigmoid.USUAL,
    limits=sigmoid.LIMITS,
    monotone=True,
)
