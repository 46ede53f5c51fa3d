"""The instruments and standards that have a reader of their own, and the kinds of workbook."""

import csv
import gzip
import io
import json
import subprocess
import sys

import pytest

from ogive.readers import File, FileError, Upload, only_channel
from ogive.readers.documents import Document
from ogive.readers.numbers import rough_number
from ogive.schemas import limits
from ogive.schemas.files import FileOptions
from tests.ogive import instruments
from tests.ogive.exports import as_text, as_workbook, read, readings_of, series_of, warnings_of
from tests.ogive.instruments import (
    CYCLES,
    FILES,
    allotrope,
    in_sections,
    measurement,
    rdml,
    softmax_grids,
    softmax_plate,
    tabbed,
    zipped,
)

EXPECTED = json.loads((FILES / "expected.json").read_text())


def experiment(data, layout=None, **options):
    return Upload([File(None, data)], layout, FileOptions(**options)).experiment("required")


def names_of(preview):
    return [channel.name for channel in preview.channels]


def cells_of(data):
    text = Document(data).text
    return list(csv.reader(io.StringIO("".join(text.lines)), delimiter=text.separator))


def with_numbers(rows):
    """As a spreadsheet takes them in. A well's number such as 001 is left alone."""
    return [
        [c if c.startswith("00") or rough_number(c) is None else rough_number(c) for c in row]
        for row in rows
    ]


def padded(rows):
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def with_decimal_commas(value):
    return f"{value:.10g}".replace(".", ",")


SAVINGS = {
    "as it is": lambda data: data,
    "gzip": gzip.compress,
    "UTF-16": lambda data: as_text(cells_of(data), "\t", "utf-16", "\r\n"),
    "quoted": lambda data: as_text(padded(cells_of(data)), quote_all=True),
    "German": lambda data: as_text(
        padded(with_numbers(cells_of(data))), ";", spell=with_decimal_commas
    ),
    "xlsx": lambda data: as_workbook(Export=with_numbers(cells_of(data))),
    "titled": lambda data: as_text([["Run of Monday"], [], *cells_of(data)], "\t"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", EXPECTED)
def test_an_export_gives_its_readings_however_it_was_saved(name, saving):
    preview = read(SAVINGS[saving]((FILES / name).read_bytes()))
    channels = [channel for channel in preview.channels if not channel.secondary]
    for channel, wells in zip(channels, EXPECTED[name].values(), strict=True):
        assert [series.id for series in channel.series] == list(wells)
        for series in channel.series:
            assert series.x == pytest.approx(wells[series.id]["x"], abs=1e-6)
            assert series.y == pytest.approx(wells[series.id]["y"])


class TestSoftMax:
    def first_readings(self, rows, **options):
        return {series.id: series.y[0] for series in series_of(tabbed(rows), **options)}

    @pytest.mark.parametrize(
        ("announced", "printed"),
        [((1, 4), range(4)), ((2, 2), range(4)), ((2, 2), range(1, 3)), ((), range(4))],
    )
    def test_empty_edge_rows_shift_no_wells(self, announced, printed):
        rows = [softmax_plate(rows=announced), *softmax_grids([1, 2], printed)]
        assert self.first_readings(rows) == {"B1": 21, "B2": 22, "C1": 31, "C2": 32}

    def test_a_plate_that_lost_its_empty_lines_is_refused(self):
        rows = [row for row in softmax_grids([1, 2]) if any(row)]
        with pytest.raises(FileError, match="does not fill the 4 rows"):
            read(tabbed([softmax_plate(), *rows]))

    def test_a_stray_empty_line_shifts_no_wells(self):
        header, *rows = softmax_grids(range(4))
        assert self.first_readings([softmax_plate(), header, [], *rows])["C2"] == 32

    def test_reduced_values_without_a_header_are_no_read(self):
        rows = [softmax_plate(), *softmax_grids(range(4))[:-1], *[["", "", 9, 9]] * 4]
        assert series_of(tabbed(rows))[-1].y == [42, 142, 242]

    def test_short_times_are_minutes_and_seconds(self):
        found = experiment(tabbed([softmax_plate(), *softmax_grids(range(4))]))
        assert list(found.wells.x[:3] * 3600) == pytest.approx([0, 30, 60])
        assert (found.channel, found.axis, found.units.y) == ("600", "time", "OD")

    def test_times_that_a_spreadsheet_took_for_hours_are_refused(self):
        grids = softmax_grids(range(4), times=("0:00:00", "0:30:00", "1:00:00"))
        with pytest.raises(FileError, match="read every 30 s"):
            read(tabbed([softmax_plate(), *grids]))

    def test_a_run_that_was_cut_short_is_pointed_out(self):
        preview = read(tabbed([softmax_plate(reads=9), *softmax_grids(range(4))]))
        assert "3 of its 9 reads" in warnings_of(preview)["fewer_reads"]

    def test_several_plates_and_an_endpoint_beside_them(self):
        rows = [softmax_plate("left"), *softmax_grids([2]), softmax_plate("right")]
        rows += [*softmax_grids([2], level=1000), softmax_plate("check", "Endpoint", reads=1)]
        rows += softmax_grids(range(4), times=[""], level=5000)
        found = self.first_readings(rows)
        assert found == {"left/C1": 31, "left/C2": 32, "right/C1": 1031, "right/C2": 1032}
        last = series_of(tabbed(rows), channel="600 endpoint")[-1]
        assert (last.id, last.x, last.y) == ("D2", [0], [5042])

    @pytest.mark.parametrize("times", [["0:00", "0:30", "1:00"], [""]])
    def test_wavelengths_in_columns(self, times):
        kind = "Kinetic" if times[1:] else "Endpoint"
        rows = [softmax_plate(kind=kind, form="TimeFormat", waves="450 600")]
        rows += [["", "Temperature(¡C)", "A1", "A2"]]
        for level in (1, 2):
            rows += [*([time, 25.5, level, level + 0.5] for time in times), []]
        preview = read(tabbed([*rows, ["", "", "A1", "A2"], ["", "", 9, 9], ["~End"]]))
        assert names_of(preview) == ["450", "600"]
        assert readings_of(preview.channels[1]) == {
            "A1": [2] * len(times),
            "A2": [2.5] * len(times),
        }

    def test_groups_name_the_samples(self):
        groups = [["Group: ", "Standards", 1], ["Sample", "Conc", "Wells", "Value"]]
        groups += [["St01", 50, "C1", 0.5], ["", "", "C2", 0.5], [], ["~End"]]
        series = series_of(tabbed([softmax_plate(), *softmax_grids([2]), *groups]))
        assert {(one.sample, one.role, one.concentration) for one in series} == {
            ("St01", "standard", 50)
        }


class TestBioLector:
    def test_the_pro_names_its_wells_and_filter_sets(self):
        preview = read(instruments.biolector_pro())
        assert names_of(preview) == ["Biomass", "pH(HP8)/Cal", "pH(HP8)/Phase", "pH(HP8)/Amp_1"]
        biomass, acidity = preview.channels[:2]
        assert readings_of(biomass) == {well: [1.5, 2.5, 3.5, 4.5] for well in ("A01", "B08")}
        assert (acidity.series[0].x, acidity.series[0].y) == ([0.5, 1, 1.5, 2], [7.25] * 4)

    def test_columns_may_stand_in_any_order(self):
        data = (FILES / "biolector_pro_log.csv").read_bytes()
        turned = as_text([row[::-1] for row in cells_of(data)], ";")
        assert series_of(turned) == series_of(data)

    def test_another_column_can_be_chosen(self):
        data = (FILES / "biolector_filtersets.csv").read_bytes()
        assert series_of(data, channel="GFP", y_column="ACT TEMP [C]")[0].y[:2] == [30, 30.1]


class TestCyclers:
    @pytest.mark.parametrize("save", [in_sections, lambda sheets: as_workbook(**sheets)])
    def test_quantstudio(self, save):
        preview = read(save(instruments.quantstudio()))
        assert names_of(preview) == [
            "Rn",
            "FAM",
            "ROX",
            "melt Fluorescence",
            "Delta Rn",
            "melt Derivative",
        ]
        standard, water, liver = only_channel(preview).series
        assert (liver.id, liver.x, liver.y) == ("B1", CYCLES, [13.125, 13.25, 13.375, 13.5])
        assert (standard.role, standard.concentration, water.role) == ("standard", 1000, "negative")
        assert (liver.sample, liver.concentration, liver.excluded) == ("liver", None, True)
        assert liver.factors == {"target": "18S"}
        assert preview.channels[1].series[0].x == CYCLES  # without the melt's reads

    def test_a_melt_is_a_channel_of_its_own(self):
        data = (FILES / "lightcycler_with_melt.txt").read_bytes()
        amplification, melt = experiment(data), experiment(data, channel="melt 483-533")
        assert (amplification.axis, melt.axis, melt.units.x) == ("cycle", "temperature", "°C")
        assert (melt.wells.x[0], melt.wells.y[0], len(melt.wells.x)) == (60, 8.7, 80)
        assert '"melt 483-533"' in warnings_of(amplification)["other_channels"]

    def test_a_melt_in_rows(self):
        first, _ = series_of(in_sections(instruments.stepone_melt()))
        assert (first.id, first.x, first.y) == ("A1", [60.5, 75.5, 90.5], [3.5, 2.5, 0.5])

    def test_two_amplifications_are_kept_apart(self):
        rows = [["A1", stage, c, stage * c] for stage in (2, 3) for c in CYCLES]
        preview = read(as_text([["Well", "Stage Number", "Cycle Number", "FAM"], *rows]))
        assert {c.name: c.series[0].y[-1] for c in preview.channels} == {
            "stage 2 FAM": 8,
            "stage 3 FAM": 12,
        }

    def test_a_target_in_other_letters_is_the_same(self):
        data = (FILES / "qpcr_target_18s.txt").read_bytes()
        assert series_of(data.replace(b"1\t5\tACTB", b"1\t5\tactb")) == series_of(data)

    def test_a_column_can_be_chosen(self):
        data = (FILES / "qpcr_target_18s.txt").read_bytes()
        assert series_of(data, y_column="delta rn")[0].y[0] == 0.013
        with pytest.raises(FileError, match='no column is named "Ct"'):
            read(data, y_column="Ct")

    def test_a_map_serves_each_target_of_its_well(self):
        data = rdml([("FAM", "18S"), ("VIC", "ACTB")])
        wells = experiment(data, b"well,treatment\nA1,heat\nB2,cold\n").wells
        assert wells.ids == ["A1/18S", "B2/18S", "A1/ACTB", "B2/ACTB"]
        assert [well.sample for well in wells.mapped] == ["heat", "cold"] * 2


def test_omnilog_plates_are_known_by_their_positions():
    found = readings_of(only_channel(read(instruments.omnilog_old())))
    assert found == {
        "1-A/A01": [0] * 3,
        "1-A/A02": [0, 1, 2],
        "1-B/A01": [1] * 3,
        "1-B/A02": [0, 1, 2],
    }


def test_incucyte_has_hours_and_no_errors_for_wells():
    header = ["Date Time", "Elapsed", ": B2", "B2 (Std Err Img)"]
    rows = [[f"03/04/2024 1{hour}:00", hour, hour + 0.5, 0.1] for hour in range(3)]
    channel = only_channel(
        read(tabbed([["Metric: Confluence"], [], header, *rows, ["Total", 3, 9]]))
    )
    assert (channel.name, channel.x_unit) == ("Confluence", "h")
    assert readings_of(channel) == {"B2": [0.5, 1.5, 2.5]}


class TestRdml:
    @pytest.mark.parametrize("pack", [bytes, lambda xml: zipped(**{"rdml_data.xml": xml})])
    def test_wells_roles_and_both_kinds_of_curve(self, pack):
        preview = read(pack(rdml()))
        top, water = only_channel(preview).series
        assert (top.id, top.x, top.y) == ("A1", [1, 2, 3], [0.5, 1, 1.5])
        assert (top.sample, top.role, top.concentration) == ("top", "standard", 1e4)
        assert (water.id, water.role, water.excluded) == ("B2", "negative", True)
        melt = experiment(pack(rdml()), channel="melt")
        assert (melt.axis, list(melt.wells.y[:3])) == ("temperature", [40, 25, 10])
        assert melt.units.concentration == "copies"

    def test_runs_are_plates(self):
        series = series_of(rdml([("Monday", "18S"), ("Friday", "18S")]))
        assert [one.id for one in series] == ["Monday/A1", "Monday/B2", "Friday/A1", "Friday/B2"]

    @pytest.mark.parametrize(
        ("xml", "cause"),
        [
            (b'<!DOCTYPE rdml [<!ENTITY a "b">]><rdml>&a;</rdml>', "DOCTYPE"),
            (rdml()[:-9], "damaged"),
            (b'<rdml version="1.2"></rdml>', "no curves"),
        ],
    )
    def test_refusals(self, xml, cause):
        with pytest.raises(FileError, match=cause):
            read(xml)


class TestAllotrope:
    def test_a_kinetic_plate(self):
        blank = {"sample_identifier": "LB", "sample_role_type": "blank role"}
        found = experiment(
            allotrope(measurement("A1", [0.1, None, 0.3]), measurement("A2", [1, 2, 3], **blank))
        )
        assert (found.channel, found.axis, found.units.y) == ("absorbance 600", "time", "OD")
        assert (list(found.wells.x[3:]), list(found.wells.y[3:])) == ([0, 0.5, 1], [1, 2, 3])
        assert [(w.sample, w.role) for w in found.wells.mapped] == [
            (None, "sample"),
            ("LB", "blank"),
        ]
        assert "point 2 of well A1" in warnings_of(found)["missing_readings"]

    def test_endpoints_on_two_plates(self):
        series = series_of(allotrope(measurement("A1", 0.5), measurement("A1", 0.75, "P2")))
        assert [(one.id, one.x, one.y) for one in series] == [
            ("P1/A1", [0], [0.5]),
            ("P2/A1", [0], [0.75]),
        ]

    @pytest.mark.parametrize(
        ("data", "cause"),
        [
            (allotrope(measurement("A1", [1, 2])), "not one x for each reading"),
            (allotrope(measurement("A1", 1), measurement("A1", 2)), "comes again"),
            (allotrope(measurement("A1", [1, 2, 3]), measurement("A1", [1, 2, 3])), "comes again"),
            (allotrope(), "no readings of wells"),
            (allotrope()[:-1], "not valid JSON"),
        ],
    )
    def test_refusals(self, data, cause):
        with pytest.raises(FileError, match=cause):
            read(data)


@pytest.mark.parametrize("data", [rdml(), allotrope(measurement("A1", [1, 2, 3]))])
def test_a_standard_is_refused_past_the_limit(data, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_CELLS", 10)
    with pytest.raises(FileError, match="file has more than 10 "):
        read(data)


class TestContainers:
    ROWS = (["Time [h]", "A1", "A2"], [0, 0.5, 1], [1, 0.75, 2], [30, 1.5, 3])

    @pytest.mark.parametrize("kind", ["xls", "xlsb", "ods"])
    def test_other_workbooks(self, kind):
        data = (
            (FILES / "plate.xls").read_bytes()
            if kind == "xls"
            else getattr(instruments, kind)(self.ROWS)
        )
        assert series_of(data) == series_of(as_text(self.ROWS))

    def test_an_ods_keeps_the_days_of_its_times(self):
        rows = [["Time", "y"], ["PT01H30M00S", 1], ["PT48H15M00S", 2]]
        assert series_of(instruments.ods(rows))[0].x == [1.5, 48.25]

    def test_a_small_workbook_with_too_many_cells_is_refused(self, monkeypatch):
        monkeypatch.setattr(limits, "MAX_WORKBOOK_MEMORY", 300_000_000)
        with pytest.raises(FileError, match=r"too large|more than 5,000,000 cells"):
            read(instruments.ods([[1.5]], repeats=9000))

    def test_gzip_is_unpacked_only_up_to_the_limit(self, monkeypatch):
        monkeypatch.setattr(limits, "MAX_GUNZIPPED_BYTES", 1000)
        with pytest.raises(FileError, match="more than 1,000 bytes"):
            read(gzip.compress(b"1,2\n" * 1000))

    @pytest.mark.parametrize(
        ("data", "cause"),
        [
            (gzip.compress(b"x,y\n1,2\n", mtime=0)[:-6], "damaged"),
            (zipped(plate="x,y"), "unpack it first"),
        ],
    )
    def test_refusals(self, data, cause):
        with pytest.raises(FileError, match=cause):
            read(data)

    def test_text_loads_no_other_format_s_library(self):
        code = (
            "import sys; from tests.ogive.exports import read; read('x,y\\n1,2\\n2,3');"
            "print(*{'defusedxml', 'python_calamine'} & set(sys.modules))"
        )
        assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
