"""Numbers, times and text as files spell them, and the limits on files."""

import datetime as dt
import io
import math
import zipfile

import pytest
import xlsxwriter

from ogive.experiment.positions import well_position
from ogive.readers import FileError, only_channel
from ogive.schemas import limits
from tests.ogive.exports import as_text, as_workbook, read, series_of, warnings_of


def with_times(times, name="Time"):
    return [[name, "y"], *([time, at + 0.5] for at, time in enumerate(times))]


@pytest.mark.parametrize(
    ("name", "times", "unit", "hours"),
    [
        ("Time", ["0:30:00", "23:00:00", "49:15:00"], None, [0.5, 23, 49.25]),
        ("Time", ["23:30:00", "1.00:30:00", "2.01:00:00"], None, [23.5, 24.5, 49]),
        ("Time", ["0 days 12:00:00", "1 day, 6:00:00"], None, [12, 30]),
        ("Time", ["0:00", "30:00", "1:00:00"], None, [0, 0.5, 1]),
        ("Time (hh:mm)", ["0:00", "0:30"], None, [0, 0.5]),
        ("Time", ["0:00", "0:30"], "h", [0, 0.5]),
        ("Time", ["0:00", "0:36"], "min", [0, 0.01]),
        ("", ["0s", "1800s", "3600s"], None, [0, 0.5, 1]),
        ("Time", ["0 h", "0 h 15 min", "1,5 h"], None, [0, 0.25, 1.5]),
        ("time_min", [0, 90], None, [0, 1.5]),
        ("t [ms]", [0, 36_000], None, [0, 0.01]),
        ("Days", [1, 2], None, [24, 48]),
        ("Time", [0, 90], "minutes", [0, 1.5]),
        ("Time [s]", [0, 36], "min", [0, 0.01]),
        ("Time", ["10:00:00", "20:00:00", "6:00:00", "16:00:00"], None, [10, 20, 30, 40]),
        ("Time", ["11:30:00 AM", "12:30:00 PM", "1:30:00 PM"], None, [11.5, 12.5, 13.5]),
        ("Time", ["12:00:00", "1/1/1900 0:00", "1/2/1900 0:00"], None, [12, 24, 48]),
        ("Date", ["2024-02-28 23:00", "2024-03-01T01:30:00"], None, [0, 26.5]),
        ("Date", ["12/01/2024 10:00", "13/01/2024 11:00"], None, [0, 25]),
        ("Date", ["1/12/2024 10:00", "1/13/2024 11:00"], None, [0, 25]),
    ],
)
def test_times_become_hours(name, times, unit, hours):
    channel = only_channel(read(as_text(with_times(times, name)), x_unit=unit))
    assert (channel.x_unit, channel.series[0].x) == ("h", pytest.approx(hours))


@pytest.mark.parametrize("time_format", ["h:mm:ss", "[h]:mm:ss", "mm:ss"])
def test_time_cells_keep_their_days(time_format):
    hours = [0, 12.5, 24, 48.25, 24 * 61.5]
    rows = with_times([dt.timedelta(hours=hour) for hour in hours])
    assert series_of(as_workbook(time_format, Plate=rows))[0].x == pytest.approx(hours)


def test_a_row_of_units_is_read():
    assert series_of("Time,a,b\n(min),OD,OD\n0,1,2\n30,3,4\n")[0].x == [0, 0.5]


def test_a_time_of_day_is_joined_to_its_date():
    text = "Date,Time,y\n2024-01-01,23:00:00,1\n2024-01-01,23:30:00,2\n2024-01-03,00:00:00,3\n"
    assert series_of(text)[0].x == [0, 0.5, 25]


def test_a_clock_that_goes_back_is_pointed_out():
    preview = read(as_text(with_times(["00:00.0", "40:00.0", "20:00.0"])))
    assert "line 4" in warnings_of(preview)["time_goes_back"]


def test_monthly_dates_become_months():
    channel = only_channel(read(as_text(with_times(["1949-12", "1950-01", "1950-02"], "Month"))))
    assert (channel.x_unit, channel.series[0].x) == ("month", [0, 1, 2])


def test_a_time_of_unknown_unit_is_left_as_it_is():
    preview = read(as_text(with_times([0, 90])))
    assert (preview.channels[0].x_unit, preview.channels[0].series[0].x) == (None, [0, 90])
    assert "unknown_x_unit" in warnings_of(preview)


@pytest.mark.parametrize(
    ("text", "options", "field", "cause"),
    [
        ("Time,y\n0:00,1\n0:20,2\n", {}, "x_unit", '"0:20" in line 3, column 1 may be hours'),
        ("Time,y\n0,1\n1,2\n", {"x_unit": "mni"}, "x_unit", '"mni" is not a unit'),
        ("Time,y\n0:10:00,1\n20,2\n", {}, "file", '"20" in line 3, column 1 has no unit'),
        ("Date,y\n01/02/2024,1\n01/03/2024,2\n", {}, "file", "its day or its month first"),
        ("Day,Time [h],y\n1,0,1\n2,5,2\n", {}, "x_column", "times that differ"),
        ("x\ty\n0\t1,234\n1\t2,345\n", {}, "file", '"1,234" in line 2, column 2 may be 1234 or'),
        ('"Title\nx,y\n0,1\n1,2\n', {}, "file", "line 1 opens a quotation mark"),
        ("x,y\n0 uM,1\n1 uM,2\n", {}, "file", '"1 uM" in line 3, column 1 is not a number'),
        ("x,y\n0,5%\n1,7%\n", {}, "file", '"5%" in line 2, column 2 is not a number'),
        ("", {}, "file", "the file is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff", {}, "file", "neither text nor a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "file", "damaged or has a password"),
        (b"PK\x03\x04 cut short", {}, "file", "damaged"),
    ],
)
def test_a_refusal_names_its_cause_and_field(text, options, field, cause):
    with pytest.raises(FileError, match=cause) as raised:
        read(text, **options)
    assert raised.value.field == field


@pytest.mark.parametrize("width", [1, 30])  # a wide table is converted by rows
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "0,5"], [1234, 0.5]),
        (["1.234,5", "12.345.678"], [1234.5, 12345678]),
        (["1 234,5", "1'234"], [1234.5, 1234]),
        (["1_2", "3"], [None, 3]),
        (["nan", "inf", "1e999", "3"], [None, None, None, 3]),
        (["OVRFLW", "<0.01", "3"], [None, None, 3]),
    ],
)
def test_spellings_of_numbers(cells, values, width):
    rows = [["x", *(f"s{at}" for at in range(width))]]
    rows += [[at, *[cell] * width] for at, cell in enumerate(cells)]
    assert [series.y for series in series_of(as_text(rows, ";"))] == [values] * width


def test_a_doubtful_decimal_mark_is_announced():
    preview = read("x;y\n0;1,234\n1;2,345\n")
    assert preview.channels[0].series[0].y == [1.234, 2.345]
    assert "assumed_decimal_mark" in warnings_of(preview)


def test_a_workbook_may_hold_errors_truths_and_numbers_as_text():
    rows = [["x", "y"], [0, math.inf], [1, True], [2, "0,5"], [3, 4], [4, 5]]
    preview = read(as_workbook(Plate=rows))
    assert preview.channels[0].series[0].y == [None, None, 0.5, 4, 5]
    assert '"#DIV/0!" (first in cell Plate!B2)' in warnings_of(preview)["missing_readings"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_names_survive_their_encoding(encoding):
    assert series_of("x,Müller 5 µM\n0,1\n1,2\n".encode(encoding))[0].id == "Müller 5 µM"


class TestLimits:
    def workbook(self, line, column, value=1):
        file = io.BytesIO()
        with xlsxwriter.Workbook(file) as workbook:
            sheet = workbook.add_worksheet()
            for at, row in enumerate(with_times([0, 1])):
                sheet.write_row(at, 0, row)
            sheet.write(line, column, value, workbook.add_format({"bold": True}))
        return file.getvalue()

    def rewritten(self, data, old, new):
        file = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w") as target:
            assert any(old in source.read(name) for name in source.namelist())
            for name in source.namelist():
                target.writestr(name, source.read(name).replace(old, new))
        return file.getvalue()

    def test_a_far_cell_is_refused_whatever_size_is_declared(self):
        data = self.rewritten(self.workbook(1_048_575, 16_383), b"A1:XFD1048576", b"A1:B3")
        with pytest.raises(FileError, match="more than 5,000,000 cells"):
            read(data)

    def test_a_far_cell_that_is_only_formatted_is_harmless(self):
        assert series_of(self.workbook(1_048_575, 16_383, None))[0].y == [0.5, 1.5]

    def test_the_unpacked_size(self, monkeypatch):
        data = self.workbook(5, 0)
        monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", len(data))
        with pytest.raises(FileError, match="unpacked workbook"):
            read(data)

    @pytest.mark.parametrize(
        ("limit", "unit"),
        [
            ("MAX_FILE_CELLS", "cells"),
            ("MAX_FILE_LINES", "lines"),
            ("MAX_SERIES", "series"),
            ("MAX_POINTS", "points"),
            ("MAX_ID_LENGTH", "characters"),
        ],
    )
    def test_of_text(self, monkeypatch, limit, unit):
        monkeypatch.setattr(limits, limit, 1)
        with pytest.raises(FileError, match=f"more than 1 {unit}"):
            read("x,wt,mutant\n0,1,2\n1,3,4\n")


def test_well_positions():
    assert [well_position(name) for name in ("A1", "b03", "AF48")] == [(0, 0), (1, 2), (31, 47)]
    assert not any(map(well_position, ["A0", "A49", "AG1", "1", "A", "A1.1"]))
