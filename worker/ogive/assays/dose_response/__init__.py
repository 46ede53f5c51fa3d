"""A response against a dose."""

from ogive.assays.assay import Assay, Survey, deferred
from ogive.assays.levels import Levels, percentile
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.scaling import Dimension
from ogive.schemas.requests import AssayOptions

STRONG = 95  # the percentile of a plate's changes that stands for its real effects


def _recognise(experiment: Experiment) -> str | None:
    """Negative doses are logarithms, which a plain logistic fits."""
    return (
        "x is a dose." if experiment.axis == "dose" and not (experiment.wells.x < 0).any() else None
    )


def _survey(plate: Wells, _: AssayOptions) -> Survey:
    return Survey({"effect": percentile(Levels.of(plate).change, STRONG), "series": len(plate)})


DOSE_RESPONSE = Assay(
    "dose_response",
    "A response against a dose: the EC50 and Hill slope of each effect that matters.",
    _recognise,
    headline=("ec50", "hill", "effect"),
    metrics={
        "ec50": Dimension.POSITION,
        "hill": Dimension.SHAPE,
        "effect": Dimension.HEIGHT,
        "second_ec50": Dimension.POSITION,
    },
    measure=deferred("ogive.assays.dose_response.measure:measure"),
    survey=_survey,
    logarithmic="x",
    fits_one_model=True,
)
