"""Readings without times, maps in the header, and readings that are not one curve a well."""

from itertools import permutations

import pytest

from ogive.readers import FileError, apply_layout, only_channel, uniform
from ogive.reports.arrangement import arrange
from tests.ogive.exports import as_text, read, readings_of, series_of, warnings_of
from tests.ogive.instruments import FILES, grid

WELLS = [f"{row}{column}" for row in "ABCD" for column in range(1, 7)]
LEVELS = dict(
    zip(WELLS, (10 * row + column for row in range(1, 5) for column in range(1, 7)), strict=True)
)
SETTINGS = [
    ["Date", "10/27/2021"],
    ["Time", "1:29:17 PM"],
    ["Wavelength", 600],
    ["Flashes", 25],
    [],
]


def by_channel(rows, **options):
    return {
        channel.name: readings_of(channel) for channel in read(as_text(rows), **options).channels
    }


def listed(level=0):
    return [[well, level + value] for well, value in LEVELS.items()]


class TestEndpoints:
    @pytest.mark.parametrize(
        "rows",
        [
            grid(),
            [*SETTINGS, *grid("<>")],
            [["Standard curve"], *grid("Conc. [ug/ml]")],
            [["Layout"], *grid(level=500), [], ["Results"], *grid(end=["450"])],
            listed(),
            [*SETTINGS, ["Well", 450], *listed()],
            [["Sample", "Well", "OD"], *(["wt", *row] for row in listed())],
            [["Well Row", "Well Col", "Raw Data"], *([w[0], w[1], y] for w, y in listed())],
        ],
    )
    def test_one_reading_a_well(self, rows):
        series = series_of(as_text(rows))
        assert {one.id: (one.x, one.y) for one in series} == {w: ([0], [y]) for w, y in listed()}

    def test_labels_are_channels_and_not_reads(self):
        rows = []
        for level, label in enumerate(["OD", "GFP", "RFP"]):
            rows += [
                [f"Label: {label}"],
                *SETTINGS,
                ["", "Temperature: 25 °C"],
                *grid("<>", level),
                [],
            ]
        assert {name: y["C2"] for name, y in by_channel(rows).items()} == {
            "OD": [32],
            "GFP": [33],
            "RFP": [34],
        }

    def test_rows_of_a_grid_are_channels(self):
        header, *first = grid(end=["450"])
        second = [["", *row[1:]] for row in grid(level=100, end=["570"])[1:]]
        rows = [header, *(row for pair in zip(first, second, strict=True) for row in pair)]
        assert {name: y["C2"] for name, y in by_channel(rows).items()} == {
            "450": [32],
            "570": [132],
        }

    def test_a_list_has_plates_channels_and_samples(self):
        rows = [["plate", "well", "compound", "od450", "od570"]]
        rows += [[plate, well, "aspirin", y, plate] for plate in (1, 2) for well, y in listed()]
        last = series_of(as_text(rows), channel="od570")[-1]
        assert (last.id, last.sample, last.y) == ("2/D6", "aspirin", [2])

    def test_a_plate_map_is_no_endpoint(self):
        with pytest.raises(FileError, match="send it as the layout"):
            read(as_text([["", 1, 2], ["A", "wt", "wt"], ["B", "blank", "blank"]]))

    def test_series_may_still_be_called_a_and_b(self):
        assert series_of(as_text(grid("Time [h]")))[2].x == [1, 2, 3, 4, 5, 6]


UNTIMED = {
    "grids": [row for read in range(3) for row in grid("<>", read)],
    "numbered grids": [row for n in range(3) for row in ([f"Reading: {n + 1}"], *grid("Abs", n))],
    "lists": [row for read in range(3) for row in listed(read)],
    "rows": [["Well", "Raw data"], *([well, y, y + 1, y + 2] for well, y in listed())],
    "rows that end in the well": [[y, y + 1, y + 2, well] for well, y in listed()],
    "columns": [WELLS, *([y + read for y in LEVELS.values()] for read in range(3))],
    "long": [["Well", "Reading", "Abs"], *([w, n + 1, y] for n in range(3) for w, y in listed(n))],
}


class TestWithoutTimes:
    @pytest.mark.parametrize("kind", UNTIMED)
    def test_x_is_the_read_until_the_interval_is_given(self, kind):
        preview = read(as_text(UNTIMED[kind]))
        channel = only_channel(preview)
        assert readings_of(channel) == {well: [y, y + 1, y + 2] for well, y in listed()}
        assert channel.x_unit == "read"
        assert "set interval" in warnings_of(preview)["reads_as_x"]
        timed = only_channel(read(as_text(UNTIMED[kind]), interval="30 min"))
        assert (timed.x_unit, timed.series[-1].x) == ("h", [0, 0.5, 1])

    @pytest.mark.parametrize(
        ("options", "unit", "step"),
        [
            ({"interval": "0:15:00"}, "h", 0.25),
            ({"interval": "900s"}, "h", 0.25),
            ({"interval": 15, "x_unit": "min"}, "h", 0.25),
            ({"interval": "15"}, None, 15),
        ],
    )
    def test_spellings_of_the_interval(self, options, unit, step):
        channel = only_channel(read(as_text(UNTIMED["rows"]), **options))
        assert (channel.x_unit, channel.series[0].x) == (unit, [0, step, 2 * step])

    @pytest.mark.parametrize("interval", ["0", "-5 min", "soon", "0:20", "1e300"])
    def test_an_interval_must_be_a_time(self, interval):
        with pytest.raises(FileError) as raised:
            read(as_text(UNTIMED["rows"]), interval=interval)
        assert raised.value.field == "interval"

    def test_the_file_s_own_times_win(self):
        preview = read("hours,y\n0,1\n2,3\n", interval="1 min")
        assert preview.channels[0].series[0].x == [0, 2]
        assert "interval_ignored" in warnings_of(preview)

    def test_times_that_cannot_be_read_are_not_replaced(self):
        with pytest.raises(FileError, match='"late" in line 3, column 1 is not a number'):
            read("Time,A1,A2\nearly,1,2\nlate,3,4\n")


def test_a_run_over_midnight_shows_which_is_the_day():
    stamps = ["03/04/2021 10:00 PM", "03/04/2021 11:00 PM", "03/05/2021 12:00 AM"]
    rows = [row for stamp in stamps for row in ([stamp, 101], *listed())]
    assert series_of(as_text(rows))[0].x == [0, 1, 2]


def test_plates_that_are_read_in_turn_are_known_by_the_cell_after_the_stamp():
    rows = []
    for read_number in range(6):
        rows += [[f"2021-03-04 1{read_number}:00", 101 + read_number % 2], *listed(read_number)]
    assert {name: y["A1"] for name, y in by_channel(rows).items()} == {
        "101": [11, 13, 15],
        "102": [12, 14, 16],
    }


def test_each_read_may_have_a_second_grid():
    rows = []
    for hour in range(3):
        rows += [
            ["Time Stamp:", f"03/04/2024 1{hour}:00", "Elapsed:", hour, "hours"],
            *grid(level=hour),
        ]
        rows += [["Std Err"], *grid(level=100)]
    first, errors = read(as_text(rows)).channels
    assert (first.x_unit, first.series[0].x, first.series[0].y) == ("h", [0, 1, 2], [11, 12, 13])
    assert (errors.name, errors.series[0].y) == ("Std Err", [111] * 3)


MAP = [["sample", "wt", "wt", "blank"], ["replicate", 1, 2, 3], ["concentration (µM)", 0, 2.5, 5]]
BODY = [[hour, 1.5, 2.5, 0.5] for hour in range(3)]
UNLABELLED = [["Time", "wt", "wt", "blank"], ["", 1, 2, 3], ["", 0, 2.5, 5], *BODY]


@pytest.mark.parametrize(
    "rows",
    [
        UNLABELLED,
        list(zip(*UNLABELLED, strict=True)),
        [UNLABELLED[0], *MAP[1:], *BODY],
        [["Time", "A1", "A2", "A3"], *MAP, *BODY],
        [*MAP, *BODY],
        *([*above, ["Time", "A1", "A2", "A3"], *BODY] for above in permutations(MAP)),
    ],
)
def test_rows_of_the_header_are_its_map(rows):
    series = series_of(as_text(rows))
    contents = [(one.sample, one.concentration, one.role, one.factors) for one in series]
    assert contents == [
        ("wt", 0, "sample", {}),
        ("wt", 2.5, "sample", {}),
        ("blank", 5, "blank", {}),
    ]
    assert (series[1].x, series[1].y) == ([0, 1, 2], [2.5] * 3)


def test_a_row_of_units_names_no_samples():
    assert {one.sample for one in series_of("Time,A1,A2\n,OD,OD\n0,1,2\n1,3,4\n")} == {None}


class TestSmallRows:
    DATA = (FILES / "bmg_1536_lower_case_rows.csv").read_bytes()

    @pytest.mark.parametrize("name", ["a01", "AA1"])
    def test_they_take_their_own_entry_of_the_map(self, name):
        series = series_of(self.DATA)
        apply_layout(series, f"well,sample\nA1,top\n{name},bottom\n".encode())
        assert {one.id: one.sample for one in series if one.sample} == {
            "A01": "top",
            "a01": "bottom",
        }

    def test_they_are_drawn_below_z(self):
        found = arrange([one.id for one in series_of(self.DATA)], [None] * 8)
        assert found.rows.tolist() == [0, 0, 25, 25, 26, 26, 31, 31]

    def test_in_a_grid(self):
        ids = [one.id for one in series_of(as_text(grid(rows="YZab")))]
        assert ids[::6] == ["Y1", "Z1", "AA1", "AB1"]


def test_a_no_break_space_makes_no_other_label():
    series = series_of((FILES / "label_with_no_break_space.csv").read_bytes())
    assert [(one.id, one.sample, len(one.y)) for one in series] == [
        ("A1", "wild type", 6),
        ("A2", "mutant", 6),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["Cycle", "16S", "18S", "28S"], *([cycle, 1, 2, 3] for cycle in range(1, 9))],
        [
            ["assay", "cycle", "y"],
            *([g, c, c / 2] for g in ("18S", "16S", "Gapdh") for c in range(1, 9)),
        ],
    ],
)
def test_a_gene_is_no_time(rows):
    series = series_of(as_text(rows))
    assert "18S" in [one.id for one in series]
    assert [one.x for one in series] == [list(range(1, 9))] * 3


@pytest.mark.parametrize(("degrees", "x"), [(60, [1, 2, 3]), (30, [10, 20, 30])])
def test_only_a_cycler_s_cycles_win_over_a_time_without_a_unit(degrees, x):
    rows = [[well, n, 10 * n, degrees, y + n / 8] for well, y in listed() for n in (1, 2, 3)]
    assert series_of(as_text([["well", "cycle", "time", "temp", "y"], *rows]))[0].x == x


class TestOneCurveAWell:
    def long(self, label, first, second):
        """Each well and signal is read at a time of its own."""
        rows = [
            [well, name, hour + level / 4 + at / 16, level + hour / 8 + at / 64]
            for hour in range(4)
            for level, name in enumerate((first, second))
            for at, well in enumerate(("A1", "A2"))
        ]
        return [["well", label, "hours", "y"], *rows]

    def test_channels_that_are_read_in_turn_are_not_pooled(self):
        assert by_channel(self.long("filter", 1, 2))["2"]["A1"] == [1, 1.125, 1.25, 1.375]
        assert len(by_channel(self.long("optics", "od", "gfp"))[None]) == 4

    def test_wells_that_come_again_are_another_channel(self):
        below = [
            ["hours", "A1", "A2"],
            *([hour, level, 0] for level in (1, 2) for hour in range(3)),
        ]
        beside = [["hours", "A1", "A2", "A1", "A2"], *([hour, 1, 0, 2, 0] for hour in range(3))]
        for rows in (below, beside):
            assert [y["A1"] for y in by_channel(rows).values()] == [[1] * 3, [2] * 3]

    def test_each_channel_may_have_its_own_column_of_times(self):
        rows = [
            [w, n, n / 8 + 0.01 * at, n + 0.5, n + 7.25]
            for n in range(4)
            for at, w in enumerate(("A1", "A2"))
        ]
        found = by_channel([["Well", "Time [h]", "OD", "Time [h]", "GFP"], *rows])
        assert found["GFP"]["A2"] == [7.25, 8.25, 9.25, 10.25]

    @pytest.mark.parametrize(
        "hours", [[0, 1, 2, 0, 1, 2], [0, 1, 2, 0.5, 1.5], [0, 0, 1, 1], [1, 1, 2, 3, 1]]
    )
    def test_an_x_that_repeats_or_starts_again_is_refused(self, hours):
        rows = [[well, hour, at + 0.5] for well in ("A1", "A2") for at, hour in enumerate(hours)]
        data = as_text([["well", "hours", "y"], *rows])
        with pytest.raises(FileError, match="within one well") as raised:
            read(data)
        assert (raised.value.field, raised.value.choices) == ("id_columns", ["well", "hours", "y"])
        assert series_of(data, id_columns=["well"])[0].x == hours


class TestLongTexts:
    """The short cut for a uniform table changes nothing."""

    def rows(self):
        body = [
            [well, f"0:{n // 60}:{n % 60}", "wt", y + n / 8]
            for n in range(90)
            for well, y in listed()
        ]
        return [["OD 600"], ["Well", "Time", "Strain", "Value"], *body]

    @pytest.mark.parametrize(
        "row",
        [
            ["A1", "9:00:00", "wt", "OVER"],
            ["A1", "", "wt", 1.5],
            ["A1", "9:00:00", "wt"],
            ["A1", "9:00:00", "w\nt", 1.5],
            ["Total", "9:00:00", "", 1.5],
            ["Well", "Time", "Strain", "Value"],
            ["Plate 2"],
            [],
        ],
    )
    @pytest.mark.parametrize("saving", [{}, {"separator": ";", "quote_all": True}])
    def test_whatever_stands_far_down(self, row, saving, monkeypatch):
        rows = self.rows()
        rows.insert(-48, row)
        quick = read(as_text(rows, **saving))
        monkeypatch.setattr(uniform, "MIN_LINES", 10**9)
        assert read(as_text(rows, **saving)) == quick

    def test_it_is_taken(self, monkeypatch):
        monkeypatch.delattr("ogive.readers.documents.Document.sheets")
        assert [len(one.y) for one in series_of(as_text(self.rows()))] == [90] * 24
