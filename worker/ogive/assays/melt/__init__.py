"""Melt curves: a protein's, whose dye lights up as it unfolds, or DNA's, whose dye goes dark."""

import numpy as np

from ogive.assays.assay import Assay, Survey, deferred
from ogive.assays.levels import Levels
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.scaling import Dimension
from ogive.schemas.requests import AssayOptions

LEAST_RISE = 0.1  # of a well's range, for a protein to have unfolded in it
PROTEIN_SHARE = 0.25  # of a plate's summed ranges, in such wells, for it to be one of proteins


def _recognise(experiment: Experiment) -> str | None:
    return "x is a temperature." if experiment.axis == "temperature" else None


def _survey(plate: Wells, _: AssayOptions) -> Survey:
    """Among proteins, a well that only falls has none; among DNA, it is a melt."""
    levels = Levels.of(plate)
    rising = np.nansum(levels.change[levels.rise > LEAST_RISE * levels.change])
    return Survey({"direction": 1.0 if rising > PROTEIN_SHARE * np.nansum(levels.change) else -1.0})


MELT = Assay(
    "melt",
    "Thermal shifts and DNA melts: the melting temperature of each transition.",
    _recognise,
    headline=("tm",),
    metrics={"tm": Dimension.POSITION},
    measure=deferred("ogive.assays.melt.measure:measure"),
    survey=_survey,
    units={"x": "°C"},
)
