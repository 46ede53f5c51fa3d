"""How long a plate takes to read, against a bare library call on the same cells.

Run with `python -m benchmarks.reading`.
"""

import csv
import io
import time
from functools import partial

import numpy as np
import xlsxwriter
from python_calamine import CalamineWorkbook

from benchmarks.timing import median_seconds, one_core, peak_bytes
from ogive.readers import read_file
from ogive.schemas.files import FileOptions
from ogive.wells import ROW_NAMES

WELLS = [f"{row}{column}" for row in ROW_NAMES[:16] for column in range(1, 25)]
READS = 200
TURNS = 31


def plate(reads):
    readings = np.random.default_rng(0).uniform(0.05, 1.5, (reads, len(WELLS))).round(4)
    return [["Time [s]", *WELLS], *([600 * at, *row] for at, row in enumerate(readings.tolist()))]


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\r\n" for row in rows).encode()


def as_long_csv(rows):
    (x, *wells), *reads = rows
    cells = [[well, read[0], y] for read in reads for well, y in zip(wells, read[1:], strict=True)]
    return as_csv([["Well", x, "OD"], *cells])


def as_xlsx(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        for line, row in enumerate(rows):
            sheet.write_row(line, 0, row)
    return file.getvalue()


def bare_csv(data):
    rows = csv.reader(io.StringIO(data.decode()))
    return next(rows), [list(map(float, row)) for row in rows]


def bare_long_csv(data):
    rows = csv.reader(io.StringIO(data.decode()))
    return next(rows), [[well, float(x), float(y)] for well, x, y in rows]


def bare_loadtxt(data):
    return np.loadtxt(io.BytesIO(data), delimiter=",", skiprows=1).T.tolist()


def bare_calamine(data):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


def ogive(data):
    return read_file(data, FileOptions())


def report(name, write, bare_readers, turns=TURNS):
    small, large = write(plate(READS)), write(plate(10 * READS))
    rivals = {reader.__name__: partial(reader, small) for reader in (ogive, *bare_readers)}
    rivals["tenfold"] = partial(ogive, large)
    seconds = median_seconds(rivals, turns, clock=time.process_time)
    memory = peak_bytes(rivals["ogive"])
    print(f"{name}: {1e3 * seconds['ogive']:.1f} ms, {memory / 1e6:.1f} MB")
    for reader in bare_readers:
        bare = seconds[reader.__name__]
        print(f"  {seconds['ogive'] / bare:.2f} times {reader.__name__} ({1e3 * bare:.1f} ms)")
    print(
        f"  ten times the reads: {seconds['tenfold'] / seconds['ogive']:.1f} times the time, "
        f"{peak_bytes(rivals['tenfold']) / memory:.1f} times the memory"
    )


if __name__ == "__main__":
    with one_core():
        report("CSV", as_csv, [bare_csv, bare_loadtxt])
        report("xlsx", as_xlsx, [bare_calamine])
        report("CSV in long form", as_long_csv, [bare_long_csv], turns=3)
