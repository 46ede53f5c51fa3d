"""The progress curves of an enzyme."""

import numpy as np

from ogive.assays.assay import UNDECIDED, Assay, Facts, Findings
from ogive.numerics.curves import Curves
from ogive.numerics.gaussian import critical_value
from ogive.numerics.scaling import Dimension, scaled
from ogive.schemas.requests import AssayOptions

# A parabola follows a reaction over this share of the change that is seen, or this many readings.
EARLY, LEAST_READINGS = 0.4, 6
PARAMETERS = 3


def _measure(readings: Curves, _: Facts, options: AssayOptions) -> Findings:
    curves, scale = scaled(readings)
    table = np.full((len(curves), 1, 4), np.nan)
    for curve in range(len(curves)):
        own = slice(*curves.offsets[curve : curve + 2])
        x, y, weight = curves.x[own], curves.y[own], curves.weight[own]
        # By counting, so that no single noisy reading ends the stretch.
        count = max(np.count_nonzero(np.abs(y - np.median(y[:3])) <= EARLY), LEAST_READINGS)
        x, y, weight = x[:count], y[:count], weight[:count]
        if np.unique(x).size > PARAMETERS:
            parabola, covariance = np.polyfit(x, y, PARAMETERS - 1, w=weight, cov=True)
            slope, stderr = parabola[1], np.sqrt(covariance[1, 1])
            margin = critical_value(options.level, x.size - PARAMETERS) * stderr
            table[curve, 0] = slope, stderr, slope - margin, slope + margin
    return Findings(scale.estimates_to_user(table, [Dimension.SLOPE]), [UNDECIDED] * len(curves))


KINETICS = Assay(
    "kinetics",
    "Enzyme progress curves: the slope at the first reading.",
    recognise=lambda _: None,  # nothing in a file tells an enzyme from a reporter
    headline=("initial_rate",),
    metrics={"initial_rate": Dimension.SLOPE},
    measure=_measure,
    dose_metric="initial_rate",
)
