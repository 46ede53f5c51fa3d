"""What it costs to conclude plates of 384 wells, beside what it costs to analyse them."""

import time

import numpy as np

from benchmarks.conclusions import AMOUNTS, experiment
from benchmarks.survey import markdown, synthetic
from benchmarks.survey.datasets import PLATE_WELLS
from benchmarks.survey.markdown import duration, times
from benchmarks.timing import median_seconds
from ogive import pipeline
from ogive.operations import FIT

TURNS = 3

# Each of these returns an experiment of so many plates, and the options of its fit.


def _cultures(plates, random):
    """16 strains, 8 doses and 3 replicates."""
    hours, series = synthetic.hours(97), []
    for plate, strain, dose, _ in np.ndindex(plates, 16, 8, 3):
        rate = 0.8 / (1 + (2**dose - 1) / 10) * random.normal(1, 0.03)
        y = random.normal(1 / (1 + 99 * np.exp(-rate * hours)), 0.002)
        well = {"sample": f"strain {strain and 16 * plate + strain}", "plate": str(plate)}
        series.append({"y": y.tolist(), "concentration": 2**dose - 1, **well})
    options = {"assay": "growth", "control": "strain 0", "dose_metric": "growth_rate"}
    return experiment(series, hours.tolist()), options


def _elisa(plates, random):
    """Standards in duplicate, and unknowns in duplicate too."""
    series = []
    for plate, place in np.ndindex(plates, PLATE_WELLS):
        well = {"sample": f"{plate}, {place // 2}", "plate": str(plate)}
        if place < AMOUNTS.size:
            well |= {"sample": "standard", "role": "standard", "concentration": AMOUNTS[place]}
        mean = 0.08 + 3 / (1 + 200 / well.get("concentration", 3 + place // 2))
        series.append({"y": [random.normal(mean, 0.03 * mean)], **well})
    return experiment(series), {"assay": "endpoint"}


def _expression(plates, random):
    """32 samples, 4 targets and 3 replicates."""
    cycles, series = synthetic.cycles(45), []
    for plate, sample, target, _ in np.ndindex(plates, 32, 4, 3):
        y = random.normal(synthetic.amplification(cycles, random, 0), 0.005)
        well = {"sample": f"sample {sample and 32 * plate + sample}", "plate": str(plate)}
        series.append({"y": y.tolist(), "factors": {"target": f"gene {target}"}, **well})
    options = {"assay": "qpcr", "control": "sample 0", "reference_targets": ["gene 0"]}
    return experiment(series, cycles.tolist()), options


# Each with the field of the summary that holds its conclusion.
CASES = {
    "Groups, comparisons and dose responses of cultures": ("dose_responses", _cultures),
    "Standard curves and quantities of an ELISA": ("quantities", _elisa),
    "Relative expression by qPCR": ("expression", _expression),
}


def stages(plates, options):
    prepared = pipeline.prepare(plates, FIT, FIT.options(**options))
    wells, plan = prepared.wells, prepared.plan
    measures = [pipeline.measures_of(pipeline.analyse(wells, plan), plan)]
    return {
        "analyse": lambda: pipeline.analyse(wells, plan),
        "conclude": lambda: pipeline.conclude(measures, prepared.blanks, plan),
    }


def print_conclusions(seed):
    markdown.heading("Conclusions", f"CPU time for a fitted plate of {PLATE_WELLS} wells.")
    markdown.header("Conclusion", "Analyse", "Conclude", "Ten plates take")
    for name, (_, make) in CASES.items():
        one, ten = (stages(*make(plates, np.random.default_rng(seed))) for plates in (1, 10))
        timed = one | {"ten": ten["conclude"]}
        analyse, conclude, longer = median_seconds(timed, TURNS, time.process_time).values()
        markdown.row(name, duration(analyse), duration(conclude), times(longer / conclude))
