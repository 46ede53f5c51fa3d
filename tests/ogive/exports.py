"""Synthetic files of each kind that the readers take, all of one plate."""

import csv
import datetime as dt
import io

import numpy as np
import xlsxwriter

from ogive.readers import only_channel, read_file
from ogive.schemas.files import FileOptions

COLUMNS = [1, 2, 3, 4]
WELLS = [f"{row}{column}" for row in "ABC" for column in COLUMNS]
SECONDS = [0, 1200, 3000, 36_000, 86_400, 93_600]
HOURS = [second / 3600 for second in SECONDS]
SETTINGS = [["Software Version", "3.11"], ["Date", "10/27/2021"], ["Time", "1:29:17 PM"], []]
RESULTS = [["Results"], ["", *COLUMNS], *([row, 1.5, 2.5, 3.5, 4.5, "Max V"] for row in "ABC")]


def plate(seed=0):
    readings = np.random.default_rng(seed).uniform(-0.2, 3, (len(WELLS), len(SECONDS)))
    return dict(zip(WELLS, readings.round(3).tolist(), strict=True))


def clock(seconds):
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def reads(readings):
    return list(zip(SECONDS, zip(*readings.values(), strict=True), strict=True))


def plate_rows(read):
    return zip("ABC", np.reshape(read, (3, -1)).tolist(), strict=True)


def in_columns(readings):
    return [["Time [s]", *readings], *([second, *read] for second, read in reads(readings))]


def in_columns_between_settings(readings):
    body = [["", clock(second), 37.0, *read] for second, read in reads(readings)]
    table = [["", "Time", "T° 600", *readings], *body, *[["", "0:00:00"]] * 3]
    return [*SETTINGS, ["600"], [], *table, [], *RESULTS]


def in_blocks_of_wells(readings):
    halves = [{well: readings[well] for well in wells} for wells in (WELLS[:6], WELLS[6:])]
    return [*in_columns(halves[0]), [], *in_columns(halves[1])]


def in_pages(readings):
    header, *body = in_columns(readings)
    return [header, *body[:3], [], header, *body[3:]]


def in_pairs(readings):
    header = [name for well in readings for name in ("Time (s)", well)]
    return [header, *([c for y in read for c in (second, y)] for second, read in reads(readings))]


def under_two_headers(readings):
    names = [["Well", "", *readings], ["Content", "Time [s]", *(f"S {well}" for well in readings)]]
    return [*names, *(["Raw Data (600)", second, *read] for second, read in reads(readings))]


def in_rows(readings):
    cycles = ["Cycle Nr.", *range(1, 10)]
    axes = [cycles, ["Time [s]", *SECONDS], ["Temp. [°C]", *[30.1] * len(SECONDS)]]
    return [["OD"], *axes, *([well, *y] for well, y in readings.items()), [], ["End Time", "9:11"]]


def in_rows_with_suffixes(readings):
    axes = [["", *(f"{second}s" for second in SECONDS)], ["", *["37.0 °C"] * len(SECONDS)]]
    return [*axes, *([well, *y] for well, y in readings.items())]


def in_rows_with_labels(readings):
    signals = ["Well Row", "Well Col", "Content", *["Raw Data (600)"] * len(SECONDS)]
    times = ["", "", "Time", *(f"{second // 3600} h {second // 60 % 60} min" for second in SECONDS)]
    return [signals, times, *([well[0], well[1], "Sample", *y] for well, y in readings.items())]


def in_rows_with_times_in_names(readings):
    names = [f"Raw Data (600) {at} - {second // 60} min" for at, second in enumerate(SECONDS, 1)]
    return [["Well", "Content", *names], *([well, "Sample", *y] for well, y in readings.items())]


def in_long_form(readings):
    rows = [
        [well, second, 30.5, y]
        for second, read in reads(readings)
        for well, y in zip(readings, read, strict=True)
    ]
    return [["Well", "Time (sec)", "Temperature", "OD600"], *rows]


def in_bare_grids(readings):
    rows = [["Time(hh:mm:ss)", "Temperature(°C)", *COLUMNS]]
    for second, read in reads(readings):
        time = clock(second).removeprefix("0:")
        for letter, values in plate_rows(read):
            rows.append([*([time, 37.0] if letter == "A" else ["", ""]), *values])
        rows.append([])
    return [*rows, ["~End"]]


def in_captioned_grids(readings, caption=lambda at, second: [[f"Read {at} ({clock(second)})"]]):
    rows = []
    for at, (second, read) in enumerate(reads(readings), start=1):
        grid = [[letter, *values] for letter, values in plate_rows(read)]
        rows += [*caption(at, second), ["<>", *COLUMNS], *grid, []]
    return rows


def in_grids_under_settings(readings):
    def caption(at, second):
        return [["Cycle Nr.", at], ["Time [s]", second], ["Temp. [°C]", 30.5]]

    return in_captioned_grids(readings, caption)


KINDS = [
    in_columns,
    in_columns_between_settings,
    in_blocks_of_wells,
    in_pages,
    in_pairs,
    under_two_headers,
    in_rows,
    in_rows_with_suffixes,
    in_rows_with_labels,
    in_rows_with_times_in_names,
    in_long_form,
    in_bare_grids,
    in_captioned_grids,
    in_grids_under_settings,
]


def as_text(rows, separator=",", encoding="utf-8", line_end="\n", spell=repr, quote_all=False):
    file = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    writer = csv.writer(file, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([spell(c) if isinstance(c, float) else c for c in row] for row in rows)
    return file.getvalue().encode(encoding)


def as_workbook(time_format="[h]:mm:ss", **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"nan_inf_to_errors": True}) as workbook:
        style = workbook.add_format({"num_format": time_format})
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for line, row in enumerate(rows):
                for column, cell in enumerate(row):
                    if isinstance(cell, dt.timedelta):
                        sheet.write_number(line, column, cell / dt.timedelta(days=1), style)
                    else:
                        sheet.write(line, column, cell)
    return file.getvalue()


def read(data, x="required", **options):
    return read_file(data.encode() if isinstance(data, str) else data, FileOptions(**options), x=x)


def series_of(data, x="required", **options):
    return only_channel(read(data, x, **options)).series


def readings_of(channel):
    return {series.id: series.y for series in channel.series}


def warnings_of(preview):
    return {notice.code: notice.message for notice in preview.warnings}
