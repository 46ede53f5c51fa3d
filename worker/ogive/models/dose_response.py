"""The logistic, Richards' curve and the double sigmoid in the logarithm of the dose."""

from dataclasses import replace

from ogive.models import logistic, richards, sigmoid
from ogive.models.double_sigmoid import DOUBLE_SIGMOID
from ogive.models.model import DOSE_RESPONSE, Model
from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel
from ogive.numerics.scaling import Dimension

# A Hill slope of 1 is a rate of 7 over three decades of dose.
START_RATES = (7.0, 40.0)
SKEWED_RATES, SKEWED_SHAPES = (7.0, 25.0, -7.0, -25.0), (0.5, 3.0, 0.5, 3.0)


@kernel()
def _evaluate_five(parameters: Floats, x: Floats, rows: Floats) -> None:
    """A negative rate gives the other asymmetry. The baseline stays the response at dose 0."""
    richards.evaluate(parameters, x, rows)
    baseline, amplitude, rate, _, _ = parameters
    if rate < 0:
        for i in range(x.size):
            rows[1, i] = 1 - rows[1, i]
            rows[2, i], rows[3, i], rows[4, i] = -rows[2, i], -rows[3, i], -rows[4, i]
            rows[5, i] = baseline + amplitude * rows[1, i]


FOUR_PARAMETER = Model(
    "4pl",
    sigmoid.HEIGHTS | {"hill": Dimension.RATE, "ec50": Dimension.POSITION},
    logistic.evaluate,
    sigmoid.starts_at_step(START_RATES),
    logistic.measure,
    logistic.LOGISTIC.closed_forms,
    description="The four-parameter logistic of a dose, which may be 0.",
    formula="baseline + amplitude / (1 + (ec50 / x) ^ hill)",
    metrics=DOSE_RESPONSE,
    doses=True,
    usual=sigmoid.USUAL | {"hill": sigmoid.USUAL["rate"], "ec50": sigmoid.USUAL["center"]},
    limits=sigmoid.LIMITS | {"hill": sigmoid.LIMITS["rate"], "ec50": sigmoid.LIMITS["center"]},
    monotone=True,
)
FIVE_PARAMETER = Model(
    "5pl",
    sigmoid.HEIGHTS
    | {"hill": Dimension.SIGNED_RATE, "center": Dimension.POSITION, "shape": Dimension.SHAPE},
    _evaluate_five,
    sigmoid.starts_at_step(SKEWED_RATES, SKEWED_SHAPES),
    richards.measure,
    richards.RICHARDS.closed_forms,
    description="The asymmetric logistic of a dose. "
    "With a negative hill, 1 - S takes the place of S.",
    formula="baseline + amplitude * S, where S = (1 + shape * (center / x) ^ hill) ^ (-1 / shape)",
    metrics=DOSE_RESPONSE,
    doses=True,
    usual=sigmoid.USUAL | {"hill": (-60, 60), "shape": richards.USUAL_SHAPES},
    limits=sigmoid.LIMITS | {"hill": (-1e4, 1e4), "shape": richards.SHAPE_LIMITS},
    monotone=True,
)
BELL = replace(
    DOUBLE_SIGMOID,
    name="bell",
    description="The double sigmoid of the logarithm of a dose: a response that comes back.",
    metrics=("baseline", "maximum", "final_level", "ec50", "x_at_maximum", "decline_midpoint"),
    doses=True,
    ranked=False,
)
