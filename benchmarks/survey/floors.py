"""Bare library calls that only read the input's bytes, or write the output's.

A function that ends in `_like` looks at Ogive's output, and returns the call that is to be timed.
"""

import csv
import io
import math
import re
from functools import partial

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from benchmarks.survey.datasets import as_csv
from ogive.numerics.collector import collector_paused
from ogive.reports.canvas import DOTS_PER_INCH, POINTS_PER_INCH


def uncollected(call):
    """Searching the benchmark's own objects for cycles would raise a floor severalfold."""
    return collector_paused()(call)


def _csv_rows(data):
    return csv.reader(io.StringIO(data.decode()))


def read_csv(data):
    rows = _csv_rows(data)
    return next(rows), [list(map(float, row)) for row in rows]


def read_long_csv(data):
    rows = _csv_rows(data)
    return next(rows), [[well, float(x), float(y)] for well, x, y in rows]


def read_xlsx(data):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return [sheet.to_python() for sheet in sheets]


def reader_of(dataset):
    """An instrument's text has no bare reader, so its readings are read as a plain CSV."""
    name, data = dataset.file()
    return partial(read_xlsx, data) if name.endswith(".xlsx") else partial(read_csv, dataset.csv)


def write_xlsx(sheets):
    file = io.BytesIO()
    with Workbook(file) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def xlsx_like(data):
    return partial(write_xlsx, read_xlsx(data))


def _number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def csv_like(data):
    return partial(as_csv, [list(map(_number_or_text, row)) for row in _csv_rows(data)])


def _draw(lines, inches, format):
    figure = Figure(inches)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.add_collection(LineCollection(lines, linewidths=0.7), autolim=False)
    figure.savefig(io.BytesIO(), format=format, dpi=DOTS_PER_INCH)


def picture_like(data, format, y):
    """A grid of lines in a picture of the same size, with no labels, legend or wells."""
    if format == "png":
        inches = np.divide(Image.open(io.BytesIO(data)).size, DOTS_PER_INCH)
    else:
        box = re.search(rb'viewBox="0 0 (\S+) (\S+)"', data).groups()
        inches = np.array(box, dtype=float) / POINTS_PER_INCH
    count, points = y.shape
    columns = math.ceil(math.sqrt(1.5 * count))  # as on a plate
    corners = np.column_stack(np.divmod(np.arange(count), columns)[::-1])
    heights = (y - np.nanmin(y)) / (np.nanmax(y) - np.nanmin(y))
    shapes = np.stack(np.broadcast_arrays(np.linspace(0, 1, points), heights), axis=-1)
    lines = (corners[:, None] + 0.1 + 0.8 * shapes) / (corners.max(axis=0) + 1)
    return partial(_draw, lines, inches, format)
