"""The logistic: y = baseline + amplitude · expit(rate · (x - center))."""

from ogive.models import sigmoid
from ogive.models.model import Model
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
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


def guess(curves: Curves) -> Floats:
    return sigmoid.starts_at_step(curves, START_RATES)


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
    return rise_metrics(baseline, amplitude, center, 4 / rate) | sigmoid.levels(parameters)


LOGISTIC = Model(
    "logistic",
    sigmoid.PARAMETERS,
    evaluate,
    guess,
    measure,
    description="A symmetric rise or fall.",
    formula="baseline + amplitude / (1 + exp(-rate * (x - center)))",
    ranked=True,
    usual=sigmoid.USUAL,
    limits=sigmoid.LIMITS,
    monotone=True,
    growth_parameter="rate",
)
