"""The logistic: y = baseline + amplitude · expit(rate · (x - center))."""

from ogive.models import sigmoid
from ogive.models.metrics import TANGENT, put_levels, put_tangent
from ogive.models.model import Model
from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import expit
from ogive.numerics.jit import kernel

START_RATES = (15.0, 100.0)  # rises over a quarter and a twenty-fifth of the run


@kernel()
def evaluate(parameters: Floats, x: Floats, rows: Floats) -> None:
    baseline, amplitude, rate, center = parameters
    for i in range(x.size):
        s = x[i] - center
        share = expit(rate * s)
        sigmoid.put_reading(rows, i, (baseline, amplitude), rate, s, share, share * (1 - share))


@kernel()
def measure(parameters: Floats, found: Floats) -> None:
    for i in range(len(parameters)):
        baseline, amplitude, rate, center = parameters[i]
        put_levels(found, i, baseline, baseline + amplitude)
        put_tangent(found, i, baseline, amplitude, center, 4 / rate)


LOGISTIC = Model(
    "logistic",
    sigmoid.PARAMETERS,
    evaluate,
    sigmoid.starts_at_step(START_RATES),
    measure,
    ("baseline", "maximum", *TANGENT, "final_level"),
    description="A symmetric rise or fall.",
    formula="baseline + amplitude / (1 + exp(-rate * (x - center)))",
    ranked=True,
    usual=sigmoid.USUAL,
    limits=sigmoid.LIMITS,
    monotone=True,
    growth_parameter="rate",
)
