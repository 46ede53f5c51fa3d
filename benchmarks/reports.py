"""The workbook and the plate picture beside bare library calls, and at ten times the input.

Run: python -m benchmarks.reports
"""

import io
import time
from functools import partial

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image
from xlsxwriter import Workbook

import ogive
from benchmarks.timing import median_seconds, one_core, peak_bytes
from ogive.batch import Batch
from ogive.reports import plots, tables
from ogive.reports.canvas import DOTS_PER_INCH
from ogive.reports.columns import results_table
from ogive.wells import ROW_NAMES

WELLS, COLUMNS, READS, TURNS = 384, 24, 200, 5
JOB = {"operation": "categorize", "provenance": {"version": ogive.__version__, "options": {}}}


def categorized_plate(wells, reads, named=False):
    """Results and readings: a third each of blanks, growth, and growth with a decline."""
    random, x = np.random.default_rng(0), np.linspace(0, 24, reads)
    kind = np.arange(wells)[:, None] % 3
    rise = 1 / (1 + np.exp(random.uniform(5, 9, (wells, 1)) - x))
    y = (kind > 0) * rise * (1 - (kind == 2) * 0.6 / (1 + np.exp(17 - x)))
    y += random.normal(0.1, 0.01, y.shape)
    ids = [
        f"#{n}" if named else f"{ROW_NAMES[n // COLUMNS]}{n % COLUMNS + 1}" for n in range(wells)
    ]
    results = [
        result.model_dump(mode="json") | {"id": name}
        for name, result in zip(ids, ogive.categorize(x, y), strict=True)
    ]
    offsets = np.arange(wells + 1) * reads
    return results, Batch(ids, [{}] * wells, offsets, np.tile(x, wells), y.ravel(), np.ones(y.size))


def bare_workbook(rows):
    with Workbook(io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def bare_plate(lines, inches, format):
    figure = Figure(inches)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, COLUMNS), ylim=(0, WELLS // COLUMNS))
    axes.set_axis_off()
    axes.add_collection(LineCollection(lines, linewidths=0.7), autolim=False)
    figure.savefig(io.BytesIO(), format=format, dpi=DOTS_PER_INCH)


def reports(results, batch):
    return {
        "workbook": partial(tables.to_xlsx, JOB, results),
        "plate, PNG": partial(plots.plate, JOB, results, batch, "png"),
        "plate, SVG": partial(plots.plate, JOB, results, batch, "svg"),
    }


def bare_calls(results, batch):
    """On ready-made cells and lines, at the same size, with no labels, legend or wells."""
    table = results_table(JOB, results)
    shapes = np.column_stack([batch.x / batch.x.max(), batch.y / batch.y.max()])
    corners = np.column_stack(np.divmod(np.arange(WELLS), COLUMNS)[::-1])
    lines = corners[:, None] + 0.1 + 0.8 * shapes.reshape(WELLS, READS, 2)
    pixels = Image.open(io.BytesIO(plots.plate(JOB, results, batch, "png"))).size
    inches = np.divide(pixels, DOTS_PER_INCH)
    return {
        "workbook": partial(bare_workbook, [table.header, *table.rows]),
        "plate, PNG": partial(bare_plate, lines, inches, "png"),
        "plate, SVG": partial(bare_plate, lines, inches, "svg"),
    }


def ratio(function, other):
    """The CPU seconds of the first, and their ratio to the other's."""
    seconds = median_seconds({0: function, 1: other}, TURNS, clock=time.process_time)
    return seconds[0], seconds[0] / seconds[1]


def main():
    plate = categorized_plate(WELLS, READS)
    print(f"{WELLS} wells of {READS} reads: median CPU time of {TURNS} turns")
    for name, bare in bare_calls(*plate).items():
        seconds, times = ratio(reports(*plate)[name], bare)
        print(f"  {name}: {seconds * 1000:.0f} ms, {times:.2f} times the bare call")
    # No plate has 3,840 wells, so both sizes are drawn as a grid, with a name on each series.
    grids = [categorized_plate(count, READS, named=True) for count in (WELLS, 10 * WELLS)]
    pairs = {"reads": (plate, categorized_plate(WELLS, 10 * READS)), "series": grids}
    for more, (small, large) in pairs.items():
        print(f"Ten times the {more}")
        for name, report in reports(*large).items():
            usual = reports(*small)[name]
            seconds, times = ratio(report, usual)
            memory = peak_bytes(report) / peak_bytes(usual)
            print(f"  {name}: {seconds * 1000:.0f} ms, time x {times:.1f}, memory x {memory:.1f}")


if __name__ == "__main__":
    with one_core():
        main()
