"""What stored format 1 lacks, made from what it has.

Its records, packed wells and JSON are those of format 2, less some fields. It kept no measures, no
fits and no readings from before the blank was subtracted.
"""

from dataclasses import replace

import numpy as np

from ogive.conclusions.measures import Measures
from ogive.experiment.wells import Wells
from ogive.fitting.columns import MetricColumns
from ogive.pipeline import Plan
from ogive.reports import Document, metrics_of, outcome
from ogive.schemas.plates import Blank

_DIGITS = 14  # that survive a subtraction and an addition


def measures(wells: Wells, results: list[Document], plan: Plan) -> Measures:
    """Of a chunk that was done before the upgrade, in a job that was not."""
    columns = []
    for well, estimates in enumerate(map(metrics_of, results)):
        values = np.array([each["value"] for each in estimates.values()], dtype=float)
        columns.append(MetricColumns(np.array([well]), list(estimates), values.reshape(1, -1, 1)))
    outcomes = [outcome({"operation": plan.operation.name}, result) for result in results]
    return Measures.of(wells, plan.operation.x_mode, outcomes, plan.options.metric_names, columns)


def with_readings(wells: Wells, blanks: list[Blank], plan: Plan) -> Wells:
    """Each well had the blank of its sample subtracted, or else the one that names none."""
    by_sample = {blank.sample: blank for blank in blanks}
    x, y = wells.placed(plan.operation.x_mode).x, wells.y.copy()
    for place, well in enumerate(wells.mapped):
        if well.subtracted is not None:
            blank, points = by_sample.get(well.sample) or by_sample[None], wells.points(place)
            y[points] += np.interp(x[points], blank.x, blank.y)
            y[points] = [float(f"{value:.{_DIGITS}g}") for value in y[points].tolist()]
    return replace(wells, as_read=y)
