"""Richards' curve: y = baseline + amplitude · (1 + shape · exp(-rate · (x - center)))^(-1/shape).

In this form `center` is the inflection whatever the shape, and Gompertz's curve is the limit at 0.
"""

import math

from ogive.models import sigmoid
from ogive.models.metrics import LEVELS, Metric
from ogive.models.model import Model
from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import LN2, exp, softplus
from ogive.numerics.jit import kernel
from ogive.numerics.scaling import Dimension

START_RATES, START_SHAPES = (15.0, 70.0, 60.0), (1.0, 0.3, 6.0)
USUAL_SHAPES, SHAPE_LIMITS = (0.05, 20), (1e-3, 100)


@kernel()
def evaluate(parameters: Floats, x: Floats, rows: Floats) -> None:
    baseline, amplitude, rate, center, shape = parameters
    log_shape, power = math.log(shape), 1 / shape
    for i in range(x.size):
        s = x[i] - center
        log_base, remaining = softplus(log_shape - rate * s)
        share = exp(-power * log_base)
        slope = share * remaining * power
        sigmoid.put_reading(rows, i, (baseline, amplitude), rate, s, share, slope)
        rows[4, i] = amplitude * share * (log_base - remaining) * power * power


@kernel()
def measure(parameters: Floats, found: Floats) -> None:
    sigmoid.levels(parameters, found)
    for i in range(len(parameters)):
        _, _, rate, center, shape = parameters[i]
        found[Metric.midpoint, i] = center - math.log(math.expm1(shape * LN2) / shape) / rate


RICHARDS = Model(
    "richards",
    sigmoid.PARAMETERS | {"shape": Dimension.SHAPE},
    evaluate,
    sigmoid.starts_at_step(START_RATES, START_SHAPES),
    measure,
    (*LEVELS, "midpoint"),
    description="A rise or fall of any asymmetry: the logistic at shape 1, "
    "and Gompertz's curve near 0.",
    formula="baseline + amplitude * (1 + shape * exp(-rate * (x - center))) ^ (-1 / shape)",
    ranked=True,
    usual=sigmoid.USUAL | {"shape": USUAL_SHAPES},
    limits=sigmoid.LIMITS | {"shape": SHAPE_LIMITS},
    monotone=True,
)
