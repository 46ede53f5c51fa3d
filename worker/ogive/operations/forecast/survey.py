"""What a forecast needs to know of whole plates, and of the references."""

import numpy as np

from ogive.assays.assay import Assay
from ogive.assays.growth import GROWTH
from ogive.assays.growth.comparison import compare
from ogive.experiment.clock import clock_facts
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.operations.forecast.culture.axes import AHEAD
from ogive.operations.forecast.schemas import ForecastOptions


def survey(
    experiment: Experiment, wells: Wells, assay: Assay, options: ForecastOptions
) -> dict[str, Floats]:
    facts, references = clock_facts(experiment), experiment.references
    if references is not None:
        facts["has_references"] = np.ones(len(wells))
    if not options.allows_cultures:
        return facts
    is_growth = assay is GROWTH
    plates = [plate.wells for plate in experiment.plates] if is_growth else []
    if plates or references is not None:
        sign, analogues = compare(wells, plates, references, AHEAD, may_fall=not is_growth)
        facts |= {"sign": np.full(len(wells), sign), "analogues": analogues}
    return facts
