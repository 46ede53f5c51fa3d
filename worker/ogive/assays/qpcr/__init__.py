"""Amplification curves."""

from ogive.assays.assay import Assay, Survey, deferred
from ogive.assays.levels import Levels, percentile
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.scaling import Dimension
from ogive.schemas.requests import AssayOptions

STRONG = 90  # the percentile of a plate's rises that stands for its real signals


def _recognise(experiment: Experiment) -> str | None:
    return "x is the cycle." if experiment.axis == "cycle" else None


def _survey(plate: Wells, _: AssayOptions) -> Survey:
    return Survey({"signal": percentile(Levels.of(plate).rise, STRONG)})


QPCR = Assay(
    "qpcr",
    "Amplification curves: whether each well amplified, its Cq and its efficiency.",
    _recognise,
    headline=("cq", "efficiency"),
    metrics={"cq": Dimension.POSITION, "efficiency": Dimension.SHAPE},
    measure=deferred("ogive.assays.qpcr.measure:measure"),
    survey=_survey,
    standard_metric="cq",
    units={"x": "cycle"},
    fits_one_model=True,
)
