"""All that a new model takes."""

import math

from ogive.models import sigmoid
from ogive.models.metrics import LEVELS
from ogive.models.model import Model
from ogive.numerics.jit import kernel


@kernel()
def evaluate(parameters, x, rows):
    baseline, amplitude, rate, center = parameters
    for i in range(x.size):
        s = x[i] - center
        share = (1 + math.erf(rate * s / math.sqrt(2))) / 2
        slope = math.exp(-((rate * s) ** 2) / 2) / math.sqrt(2 * math.pi)
        sigmoid.put_reading(rows, i, (baseline, amplitude), rate, s, share, slope)


PROBIT = Model(
    "probit",
    sigmoid.PARAMETERS,
    evaluate,
    sigmoid.starts_at_step((10, 60)),
    sigmoid.levels,
    LEVELS,
    description="The normal distribution function.",
    formula="baseline + amplitude * Phi(rate * (x - center))",
    usual=sigmoid.USUAL,
    limits=sigmoid.LIMITS,
    monotone=True,
    ranked=True,
)
