"""The registry of assays, which hold what a field knows of its own experiments."""

from ogive.assays.assay import Assay
from ogive.assays.dose_response import DOSE_RESPONSE
from ogive.assays.endpoint import ENDPOINT
from ogive.assays.general import GENERAL
from ogive.assays.growth import GROWTH
from ogive.assays.kinetics import KINETICS
from ogive.assays.melt import MELT
from ogive.assays.qpcr import QPCR
from ogive.experiment.experiment import Experiment
from ogive.schemas.jobs import AssayChoice

ASSAYS: dict[str, Assay] = {}


def register(*assays: Assay) -> None:
    """`auto` asks the latest first."""
    ASSAYS.update({assay.name: assay for assay in assays})


def choose(option: str, experiment: Experiment) -> AssayChoice:
    """What the option `assay` stands for."""
    if option != "auto":
        return AssayChoice(name=option, reason="It was asked for.")
    reasons = ((assay.name, assay.recognise(experiment)) for assay in reversed(ASSAYS.values()))
    return next(AssayChoice(name=name, reason=reason) for name, reason in reasons if reason)


register(GENERAL, GROWTH, QPCR, DOSE_RESPONSE, MELT, ENDPOINT, KINETICS)
