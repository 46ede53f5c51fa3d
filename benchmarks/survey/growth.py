"""How the library's time and memory grow with ten times the series, or the points."""

import time
from functools import partial

import numpy as np

from benchmarks.survey import markdown, synthetic
from benchmarks.survey.cells import PROBE_SERIES, USUAL_POINTS, library_cost
from benchmarks.survey.markdown import duration, megabytes, times
from benchmarks.timing import median_seconds, peak_bytes
from ogive.schemas.limits import MAX_SERIES

MOST_GROWTH = 12  # for ten times the input; the rest allows for noise and the caches
BUDGET_SHARE = 0.25  # for the larger call, which is made four times, once under tracemalloc
TURNS = 2


def tenfold(small, large):
    """Two cells of a table, for time and memory, from calls on an input and on ten times it."""
    seconds = median_seconds({0: small, 1: large}, TURNS, time.process_time, warm=False)
    memory = peak_bytes(small), peak_bytes(large)
    return _cell(*seconds.values(), duration), _cell(*memory, megabytes)


def _cell(small, large, spelled):
    text = f"{times(large / small)}, to {spelled(large)}"
    return f"**{text}: superlinear**" if large > MOST_GROWTH * small else text


def print_growth(analyses, most_series, most_points, seed, budget):
    markdown.heading(
        "Growth",
        "The library's CPU time and peak memory (Python's, NumPy's and numba's) for ten times the\n"
        f"input, at the largest size that the budget allows. Over {MOST_GROWTH}x is superlinear.",
    )
    markdown.header("Analysis", "Series", "Time", "Memory", "Points", "Time", "Memory")
    for analysis in analyses:
        affordable = partial(_affordable, analysis, seed=seed, seconds=BUDGET_SHARE * budget)

        # The same series ten times over, so that both inputs are equally hard.
        points = min(USUAL_POINTS, most_points)
        count = max(min(affordable(points), most_series) // 10, 1)
        x, y = synthetic.dataset(analysis, count, points, seed).arrays
        calls = (partial(analysis.run, x, rows) for rows in (y, np.tile(y, (10, 1))))
        by_series = f"{count:,} to {10 * count:,}, of {points:,} points", *tenfold(*calls)

        points = most_points // 10
        count = min(max(affordable(10 * points), PROBE_SERIES), most_series)
        datasets = (synthetic.dataset(analysis, count, n, seed) for n in (points, 10 * points))
        calls = (partial(analysis.run, *dataset.arrays) for dataset in datasets)
        by_points = f"{points:,} to {10 * points:,}, in {count:,} series", *tenfold(*calls)
        markdown.row(analysis.name, *by_series, *by_points)


def _affordable(analysis, points, seed, seconds):
    """How many series the library gets through in this time."""
    probe = synthetic.dataset(analysis, PROBE_SERIES, points, seed)
    analysis.run(probe.arrays[0], probe.arrays[1][:1])
    _, each = library_cost(analysis, probe)
    return int(min(seconds / max(each, 1e-6), MAX_SERIES))
