"""The assay of curves about which nothing is assumed. Their metrics are those of their fits."""

import numpy as np

from ogive.assays.assay import UNDECIDED, Assay, Call, Facts, Findings, Survey
from ogive.assays.levels import Levels, percentile
from ogive.experiment.wells import Wells
from ogive.numerics.curves import Curves
from ogive.schemas.requests import AssayOptions

# A well only drifts if it changes by less than this share of its plate's real signals, and by less
# than this share of its own level.
FAINT, DRIFT = 0.1, 0.5
KEPT = 0.75  # of its change: a faint well that ends so far up is left to be judged alone
STRONGEST = 98  # a percentile, since a screen has few hits

DRIFTS = Call(
    None, False, cause="the change is small beside both its own level and the plate's signals"
)


def _survey(plate: Wells, _: AssayOptions) -> Survey:
    levels = Levels.of(plate)
    level = np.abs((levels.lowest + levels.highest) / 2 + plate.subtracted())
    limit = np.minimum(FAINT * percentile(levels.change, STRONGEST), DRIFT * level)
    is_kept = levels.end - levels.start > KEPT * levels.change
    return Survey({"drifts": ((levels.change < limit) & ~is_kept) * 1.0})


def _measure(curves: Curves, facts: Facts, _: AssayOptions) -> Findings | None:
    if "drifts" not in facts:
        return None
    calls = [DRIFTS if drifts == 1 else UNDECIDED for drifts in facts["drifts"].tolist()]
    return Findings(np.empty((len(curves), 0, 4)), calls)


GENERAL = Assay(
    "general",
    "Any curve, measured on the scale on which it was sent.",
    recognise=lambda _: "Nothing marks the readings as those of a particular assay.",
    headline=("ec50", "x_at_threshold", "lag", "max_slope", "maximum", "slope"),
    metrics={},
    measure=_measure,
    survey=_survey,
)
