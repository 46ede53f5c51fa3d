"""Reading, writing and drawing a plate in one process, beside a bare call and at ten times it."""

import time
from dataclasses import replace
from functools import cache, partial

import numpy as np

import ogive
from benchmarks.survey import floors, markdown, synthetic
from benchmarks.survey.analyses import ANALYSES
from benchmarks.survey.cells import SKIPPED, USUAL_POINTS
from benchmarks.survey.datasets import PLATE_WELLS, as_csv
from benchmarks.survey.growth import tenfold
from benchmarks.survey.markdown import duration, times
from benchmarks.timing import median_seconds, repeated, settle_heap
from ogive.experiment.wells import Wells
from ogive.readers import File, Upload
from ogive.reports import plots, tables
from ogive.schemas.files import FileOptions

CATEGORIZE = ANALYSES[0]
JOB = {"operation": "categorize", "provenance": {"version": ogive.__version__, "options": {}}}
TURNS = 5
GROWTH_COST = 30  # in calls on the small input: the large one is timed twice, and then traced

# Each task takes a dataset, and returns Ogive's call and a function from its output to a bare one.


def _as_long_csv(table):
    (x, *wells), *reads = table
    cells = [[well, read[0], y] for read in reads for well, y in zip(wells, read[1:], strict=True)]
    return as_csv([["Well", x, "OD"], *cells])


def _read(write, bare, plate):
    data = write(plate.table())
    return partial(
        Upload([File(None, data)], None, FileOptions()).experiment, "required"
    ), lambda _: partial(bare, data)


@cache
def _results(plate):
    pairs = zip(plate.ids, CATEGORIZE.run(*plate.arrays), strict=True)
    return [result.model_dump(mode="json") | {"id": name} for name, result in pairs]


def _write(write, like, plate):
    return partial(write, JOB, _results(plate)), like


def _draw(format, plate):
    x, y = plate.arrays
    wells = replace(Wells.from_rows(np.array(np.broadcast_arrays(x, y, 1.0))), ids=plate.ids)
    like = partial(floors.picture_like, format=format, y=y)
    return partial(plots.plate, JOB, _results(plate), wells, format), like


TASKS = {
    "Read a CSV": partial(_read, as_csv, floors.read_csv),
    "Read a CSV in long form": partial(_read, _as_long_csv, floors.read_long_csv),
    "Read an xlsx": partial(_read, lambda table: floors.write_xlsx([table]), floors.read_xlsx),
    "Write a CSV": partial(_write, tables.to_csv, floors.csv_like),
    "Write an xlsx": partial(_write, tables.to_xlsx, floors.xlsx_like),
    "Draw a PNG": partial(_draw, "png"),
    "Draw an SVG": partial(_draw, "svg"),
}


def print_files(seed, budget):
    markdown.heading(
        "Files",
        f"CPU time for a categorized plate of {PLATE_WELLS} x {USUAL_POINTS}.\n"
        "The targets are 2x a bare call (`csv`, calamine, XlsxWriter or one `LineCollection`),\n"
        "and 12x for ten times the input. Memory leaves out a renderer's and calamine's own.",
    )
    markdown.header(
        *("Task", "Time", "Beside the bare call"),
        *("Ten times the points: time", "Memory", "Ten times the series: time", "Memory"),
    )
    make = partial(synthetic.dataset, CATEGORIZE, seed=seed)
    plate, longer = make(PLATE_WELLS, USUAL_POINTS), make(PLATE_WELLS, 10 * USUAL_POINTS)
    # No plate has ten times the wells, so both of these are grids with a name on each series.
    grid, wider = make(PLATE_WELLS, USUAL_POINTS), make(10 * PLATE_WELLS, USUAL_POINTS)
    grid.ids = wider.ids[:PLATE_WELLS]
    for name, task in TASKS.items():
        call, like = task(plate)
        calls = {"ours": call, "bare": floors.uncollected(like(call()))}
        ours, bare = median_seconds(calls, TURNS, time.process_time).values()
        growth = [_growth(task, *pair, budget) for pair in ((plate, longer), (grid, wider))]
        markdown.row(name, duration(ours), times(ours / bare), *growth[0], *growth[1])


def _growth(task, small, large, budget):
    call, _ = task(small)
    seconds, _ = repeated(call, 0, time.process_time)
    if GROWTH_COST * seconds > budget:
        return SKIPPED, SKIPPED
    larger, _ = task(large)
    settle_heap()
    return tenfold(call, larger)
