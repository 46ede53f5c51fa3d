"""The growth curve of Baranyi and Roberts, for a y that is the logarithm of a count.

Their ln N is a difference of two softplus functions: one corner ends the lag, and the other begins
the plateau `growth` / `rate` later. With z = rate · (x - center),

    y = baseline + amplitude · (softplus(z + growth / 2) - softplus(z - growth / 2)) / growth.

For natural logarithms, amplitude equals growth. Leaving it free suits any base, and a count itself:
that is the logistic, the limit at a growth of 0.
"""

from ogive.models import sigmoid
from ogive.models.model import Model
from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import softplus
from ogive.numerics.jit import kernel
from ogive.numerics.scaling import Dimension

START_RATES, START_GROWTHS = (20.0, 25.0, 100.0), (4.0, 12.0, 6.0)


@kernel()
def evaluate(parameters: Floats, x: Floats, rows: Floats) -> None:
    baseline, amplitude, rate, center, growth = parameters
    per_growth = 1 / growth
    for i in range(x.size):
        s = x[i] - center
        grown, growing = softplus(rate * s + growth / 2)
        forgone, stopping = softplus(rate * s - growth / 2)
        share, slope = (grown - forgone) * per_growth, (growing - stopping) * per_growth
        sigmoid.put_reading(rows, i, (baseline, amplitude), rate, s, share, slope)
        rows[4, i] = amplitude * ((growing + stopping) / 2 - share) * per_growth


BARANYI = Model(
    "baranyi",
    sigmoid.PARAMETERS | {"growth": Dimension.SHAPE},
    evaluate,
    sigmoid.starts_at_step(START_RATES, START_GROWTHS),
    sigmoid.levels,
    # The baseline is left to the curve: without a lag, the inoculum is far above the asymptote.
    ("maximum", "final_level"),
    description="A lag, a straight phase and a plateau, as in the logarithm of a cell count.",
    formula="baseline + amplitude / growth * log((1 + exp(rate * (x - center) + growth / 2))"
    " / (1 + exp(rate * (x - center) - growth / 2)))",
    ranked=True,
    usual=sigmoid.USUAL | {"growth": (1, 25)},
    limits=sigmoid.LIMITS | {"growth": (0.1, 40)},
    monotone=True,
    growth_parameter="rate",
)
