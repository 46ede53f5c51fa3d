"""Ten times the series, points or plates, for every operation and assay.

Run as `python -m benchmarks.scaling`. Each assay's example is copied, or read more finely, and goes
the whole way: blanks, analysis, conclusions, JSON and table. Time is the processor's, and memory is
the peak of Python's, NumPy's and numba's. The exit status is 1 if anything is superlinear.
"""

import argparse
import time
from dataclasses import replace
from functools import partial

import numpy as np

import ogive
from benchmarks.survey.growth import MOST_GROWTH
from benchmarks.timing import median_seconds, peak_bytes, settle_heap
from ogive.assays import ASSAYS
from ogive.experiment.wells import Wells
from ogive.numerics.curves import Curves
from ogive.numerics.noise import scatter
from ogive.operations import OPERATIONS
from tests.servers import ROOT

EXAMPLES = {
    "general": ("plate.csv", "map.csv"),
    "growth": ("growth.csv", "growth_map.csv"),
    "qpcr": ("qpcr.csv", None),
    "dose_response": ("doses.csv", None),
    "melt": ("melt.csv", None),
    "endpoint": ("elisa.csv", "elisa_map.csv"),
    "kinetics": ("enzyme.csv", "enzyme_map.csv"),
}
OPTIONS = {"forecast": {"horizon": 10}}
TURNS = 2
MOST_WELLS = 48  # of an example
POINTS_WELLS = 4  # that are read more finely


def example(assay):
    """With a sample in each well, so that there are groups to compare."""
    readings, layout = (name and ROOT / "examples" / name for name in EXAMPLES[assay])
    experiment = ogive.read(readings, layout=layout)
    wells = experiment.wells.slice(0, min(len(experiment.wells), MOST_WELLS))
    contents = [
        well.model_copy(update={"sample": well.sample or f"sample {place // 2}"})
        for place, well in enumerate(wells.mapped)
    ]
    return replace(experiment, wells=wells.holding(contents))


def control_of(experiment):
    return next((well.sample for well in experiment.wells.mapped if well.role == "sample"), None)


def copied(experiment, count, *, as_plates):
    """Each copy has samples of its own, but for the control, the blanks and the standards."""
    wells, control = experiment.wells, control_of(experiment)

    def renamed(well, number):
        is_own = well.role == "sample" and well.sample != control
        sample = f"{well.sample}, {number}" if is_own else well.sample
        return well.model_copy(update={"sample": sample, "plate": str(number * as_plates)})

    copies = (
        replace(
            wells,
            ids=[f"{number}:{name}" for name in wells.ids],
            contents=[renamed(well, number) for well in wells.mapped],
        )
        for number in range(count)
    )
    return replace(experiment, wells=Wells.join(copies))


def finer(experiment, factor):
    """Readings between those of the example, with noise of their own."""
    wells, random, parts = experiment.wells, np.random.default_rng(0), []
    for place in range(len(wells)):
        well = wells.slice(place, place + 1)
        order = np.argsort(well.x)[np.isfinite(well.y[np.argsort(well.x)])]
        x, y = well.x[order], well.y[order]
        noise = scatter(Curves(np.array([0, x.size]), x, y, y), y) if x.size > 2 else 0.01 * y.max()
        ranks = np.linspace(0, x.size - 1, factor * x.size)
        x, y = (np.interp(ranks, np.arange(order.size), each) for each in (x, y))
        y += random.normal(0, 2 * abs(noise), y.size)
        parts.append(replace(well, offsets=np.array([0, y.size]), x=x, y=y, sigma=np.ones(y.size)))
    return replace(experiment, wells=Wells.join(parts))


def run(operation, assay, experiment):
    options = OPTIONS.get(operation, {}) | {"assay": assay}
    if OPERATIONS[operation].examines:
        options["control"] = control_of(experiment)
    analysis = getattr(ogive, operation)(experiment, **options)
    return analysis.documents, analysis.to_pandas()


def growth(function, small, large):
    """The factors by which the time and the memory grow."""
    calls = {size: partial(function, each) for size, each in enumerate((small, large))}
    calls[0]()  # compiles
    settle_heap()
    seconds = median_seconds(calls, TURNS, time.process_time, warm=False)
    return seconds[1] / seconds[0], peak_bytes(calls[1]) / peak_bytes(calls[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operation", nargs="+", choices=OPERATIONS, default=list(OPERATIONS))
    parser.add_argument("--assay", nargs="+", choices=ASSAYS, default=list(ASSAYS))
    parser.add_argument("--wells", type=int, default=24, help="about, in the smaller experiment")
    parser.add_argument("--points", type=int, default=500, help="about, in its smaller series")
    options = parser.parse_args()
    print(f"{'':28}{'series':>14}{'points':>14}{'plates':>14}\n{'':28}" + "  time  memory" * 3)
    worst = np.zeros(2)
    for assay in options.assay:
        one = example(assay)
        count = max(round(options.wells / len(one.wells)), 1)
        factor = max(round(options.points / one.wells.lengths.max()), 1)
        few = replace(one, wells=one.wells.slice(0, min(len(one.wells), POINTS_WELLS)))
        pairs = [
            [copied(one, count * times, as_plates=False) for times in (1, 10)],
            [finer(few, factor * times) for times in (1, 10)],
            [copied(one, count * times, as_plates=True) for times in (1, 10)],
        ]
        for operation in options.operation:
            is_changed = OPERATIONS[operation].examines or (operation, assay) == (
                "forecast",
                "growth",
            )
            if assay == "general" or is_changed:
                factors = np.array([growth(partial(run, operation, assay), *two) for two in pairs])
                worst = np.maximum(worst, factors.max(axis=0))
                cells = "".join(f"{seconds:6.1f}{memory:8.1f}" for seconds, memory in factors)
                print(f"{operation + ', ' + assay:28}{cells}", flush=True)
    print(f"At worst, time {worst[0]:.1f} and memory {worst[1]:.1f} (target {MOST_GROWTH})")
    raise SystemExit(int(worst.max() > MOST_GROWTH))


if __name__ == "__main__":
    main()
