"""Plates that are read once, whose meaning lies in their controls and standards."""

import numpy as np

from ogive.assays.assay import UNDECIDED, Assay, Facts, Findings, Survey
from ogive.experiment.blocks import blocks
from ogive.experiment.controls import controls_of
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Dimension
from ogive.schemas.requests import AssayOptions

MOST_READS = 3  # so many reads without times are repeats of one, and no curve


def _recognise(experiment: Experiment) -> str | None:
    wells = experiment.wells
    if experiment.axis == "read" and np.unique(wells.x[~np.isnan(wells.x)]).size <= MOST_READS:
        return "Each well has one reading, or a few repeats of it."
    return None


def _survey(plate: Wells, options: AssayOptions) -> Survey:
    readings = np.full(len(plate), np.nan)
    for members, _, y in blocks(plate, range(len(plate))):
        readings[members] = y.mean(axis=1)
    negative, positive, _ = (
        [i for i in wells if np.isfinite(readings[i])]
        for wells in controls_of(plate.mapped, options.control)
    )
    # A blank is as it was read, and so is on no scale of the controls.
    is_blank = np.array([well.blank for well in plate.mapped])
    level = np.where(is_blank, np.nan, readings[negative].mean() if negative else np.nan)
    return Survey({"negative": level, "positive": readings[positive].mean() if positive else 0})


def _measure(curves: Curves, facts: Facts, _: AssayOptions) -> Findings:
    weight = curves.weight**2
    reading: Floats = curves.sum(curves.y * weight) / curves.sum(weight)
    negative, positive = facts["negative"], facts["positive"]
    table = np.full((len(curves), len(ENDPOINT.metrics), 4), np.nan)
    table[..., 0] = np.transpose(
        [reading, 100 * reading / negative, 100 * (reading - negative) / (positive - negative)]
    )
    return Findings(table, [UNDECIDED] * len(curves))


ENDPOINT = Assay(
    "endpoint",
    "One reading a well: its share of the controls, or its quantity from a standard curve.",
    _recognise,
    headline=("reading", "percent_of_control"),
    metrics={
        "reading": Dimension.LEVEL,
        "percent_of_control": Dimension.PERCENT,
        "percent_effect": Dimension.PERCENT,
    },
    measure=_measure,
    survey=_survey,
    has_curves=False,
    standard_metric="reading",
)
