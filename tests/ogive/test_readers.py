"""Finding tables, and telling their series and channels apart."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ogive.readers import FileError, apply_layout, only_channel
from ogive.schemas.files import FileSeries, Preview
from tests.ogive import exports
from tests.ogive.exports import (
    HOURS,
    KINDS,
    as_text,
    as_workbook,
    plate,
    read,
    readings_of,
    series_of,
    warnings_of,
)

SPELLINGS = [
    repr,
    lambda value: repr(value).replace(".", ","),
    lambda value: f"{value:.6E}",
    lambda value: f"{value:9.4f} ",
    lambda value: repr(value).replace("-", "\u2212"),
]


def assert_holds(preview, readings):
    channel = only_channel(preview)
    assert readings_of(channel) == readings
    assert channel.x_unit == "h"
    assert all(series.x == pytest.approx(HOURS) for series in channel.series)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("save", [as_text, lambda rows: as_workbook(Plate=rows)])
def test_each_kind_of_export_gives_the_plate(kind, save):
    preview = read(save(kind(plate())))
    assert_holds(preview, plate())
    assert Preview.model_validate_json(preview.model_dump_json()).channels == preview.channels


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    kind=st.sampled_from(KINDS),
    seed=st.integers(0, 1000),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    spell=st.sampled_from(SPELLINGS),
    quote_all=st.booleans(),
    case=st.sampled_from([str, str.upper, str.lower]),
    title=st.sampled_from([[], [["Growth of E. coli, 2nd try"], []], [[], ["Operator", "Zoë"]]]),
    spaced=st.booleans(),
    padded=st.booleans(),
)
def test_the_way_of_saving_changes_nothing(kind, seed, case, title, spaced, padded, **saving):
    rows = [*title, *kind(plate(seed))]
    rows = [[case(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if spaced:
        rows = [line for row in rows for line in (row, [])]
    if padded:
        rows = [row + [""] * (30 - len(row)) for row in rows]
    if saving["spell"] is SPELLINGS[-1]:
        saving["encoding"] = "utf-8"
    preview = read(as_text(rows, **saving))
    for series in only_channel(preview).series:
        series.id = series.id.upper()
    assert_holds(preview, plate(seed))


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    kind=st.sampled_from(KINDS),
    mode=st.sampled_from(["required", "optional", "absent"]),
    damage=st.lists(
        st.tuples(
            st.integers(0, 99),
            st.integers(0, 7),
            st.sampled_from([None, "", "Time", "Well", "A", "A1", "1", "0:20", "1e999", "2024-13"]),
        ),
        max_size=8,
    ),
)
def test_a_damaged_file_gives_valid_series_or_a_message(kind, mode, damage):
    rows = [list(row) for row in kind(plate())]
    for line, column, cell in damage:
        rows[line % len(rows)][column : None if cell is None else column + 1] = [cell]
    try:
        preview = read(as_text(rows), mode)
        for channel in Preview.model_validate(preview.model_dump()).channels:
            assert len(readings_of(channel)) == len(channel.series) > 0
            assert all(one.x is None or len(one.x) == len(one.y) for one in channel.series)
        apply_layout([FileSeries(id="A1", x=None, y=[])], as_text(rows))
    except FileError:
        pass


@pytest.mark.parametrize("kind", KINDS)
def test_an_overflow_is_a_missing_reading_with_a_warning(kind):
    marked, expected = plate(), plate()
    marked["B2"][3], expected["B2"][3] = 9.0, None
    preview = read(as_text(kind(marked), spell=lambda y: "OVER" if y == 9 else repr(y)))
    assert_holds(preview, expected)
    assert 'in B2: 1 "OVER" (first in line' in warnings_of(preview)["missing_readings"]


class TestChannels:
    def stacked(self, kind=exports.in_columns):
        return as_text([["OD"], *kind(plate(1)), [], ["GFP:485,528"], *kind(plate(2))])

    @pytest.mark.parametrize("kind", [exports.in_columns, exports.in_rows_with_suffixes])
    def test_are_named_by_their_titles(self, kind):
        channels = {one.name: readings_of(one) for one in read(self.stacked(kind)).channels}
        assert channels == {"OD": plate(1), "GFP:485,528": plate(2)}

    def test_one_must_be_chosen(self):
        with pytest.raises(FileError) as raised:
            only_channel(read(self.stacked()))
        assert (raised.value.field, raised.value.choices) == ("channel", ["OD", "GFP:485,528"])
        assert_holds(read(self.stacked(), channel="gfp:485,528"), plate(2))
        with pytest.raises(FileError, match='no channel is named "RFP"'):
            read(self.stacked(), channel="RFP")

    def test_sheets_are_channels(self):
        data = as_workbook(Day1=exports.in_columns(plate(1)), Day2=exports.in_columns(plate(2)))
        assert_holds(read(data, channel="Day2"), plate(2))

    def test_time_that_starts_again_begins_another(self):
        heading = ["Plate:", "P1", *[""] * 12, 2, "450 600"]
        rows = [heading, *exports.in_columns(plate(1)), [], *exports.in_columns(plate(2))[1:]]
        assert_holds(read(as_text(rows), channel="600"), plate(2))

    def test_grids_side_by_side(self):
        pairs = zip(exports.in_bare_grids(plate(1)), exports.in_bare_grids(plate(2)), strict=True)
        preview = read(as_text([[*left, "", *right[2:]] for left, right in pairs]))
        assert [readings_of(channel) for channel in preview.channels] == [plate(1), plate(2)]

    def test_a_label_beside_the_wells_names_them(self):
        second = [["Raw Data (700)", *row[1:]] for row in exports.under_two_headers(plate(2))[2:]]
        data = as_text([*exports.under_two_headers(plate(1)), *second])
        assert_holds(read(data, channel="Raw Data (700)"), plate(2))

    def test_a_long_table_has_one_for_each_column_or_label(self):
        wide = "well,hours,od,gfp\nA1,0,1,10\nA2,0,2,20\nA1,1,3,30\nA2,1,4,40\n"
        assert readings_of(read(wide, channel="gfp").channels[0]) == {
            "A1": [10, 30],
            "A2": [20, 40],
        }
        assert [one.y for one in series_of(wide, y_column="od")] == [[1, 3], [2, 4]]
        tall = "well,channel,hours,value\nA1,od,0,1\nA1,gfp,0,10\nA1,od,1,3\nA1,gfp,1,30\n"
        assert readings_of(read(tall, channel="gfp").channels[0]) == {"A1": [10, 30]}


def test_many_pages_are_joined_in_order():
    rows = [
        row
        for at in range(0, 8, 2)
        for row in ([], ["hours", "a", "b"], *([t, t, -t] for t in (at, at + 1)))
    ]
    a, b = series_of(as_text(rows))
    assert (a.x, a.y, b.x, b.y) == (*[list(range(8))] * 3, [-t for t in range(8)])


class TestLongTables:
    def table(self, factor="conc"):
        rows = [
            [strain, replicate, level, time, time + level + replicate / 8 + len(strain) / 100]
            for strain in ("wt", "mutant")
            for replicate in (1, 2)
            for level in (0, 0.25)
            for time in range(4)
        ]
        return [["strain", "replicate", factor, "time_h", "value"], *rows]

    def test_labels_become_ids_metadata_and_fields(self):
        series = series_of(as_text(self.table()))
        assert len(series) == 8
        assert (series[1].id, series[1].sample, series[1].concentration) == (
            "wt/1/0.25",
            "wt",
            0.25,
        )
        assert series[1].metadata == {"strain": "wt", "replicate": 1, "conc": 0.25}
        assert series[1].y == pytest.approx([0.395, 1.395, 2.395, 3.395])

    def test_a_factor_is_known_by_its_levels(self):
        assert series_of(as_text(self.table("salt")))[1].id == "wt/1/0.25"

    def test_id_columns_pool_the_rest(self):
        preview = read(as_text(self.table()), id_columns=["strain", "conc"])
        assert [len(one.y) for one in only_channel(preview).series] == [8] * 4
        assert {"repeated_x", "ignored_columns"} <= set(warnings_of(preview))

    def test_more_labels_than_a_byte_can_number_stay_apart(self):
        rows = [[f"s{n}", time, 2 * n + time] for time in (0, 1) for n in range(600)]
        channel = only_channel(read(as_text([["sample", "hours", "y"], *rows])))
        assert readings_of(channel) == {f"s{n}": [2 * n, 2 * n + 1] for n in range(600)}

    def test_a_misspelt_label_is_pointed_out(self):
        rows = self.table()
        rows[2][0] = "WT"
        assert '"WT/1/0"' in warnings_of(read(as_text(rows)))["short_series"]

    def test_a_label_holds_until_the_next(self):
        text = "sample,hours,y\nwt,0,1\n,1,2\n,2,3\nmut,0,4\n,1,5\n,2,6\n"
        assert readings_of(only_channel(read(text))) == {"wt": [1, 2, 3], "mut": [4, 5, 6]}

    def test_each_well_may_have_its_own_times(self):
        text = "Plate,Repeat,Well,Time,Counts\n" + "".join(
            f"1,{at // 2 + 1},A0{at % 2 + 1},00:00:{at:02}.50,{at + 7}\n" for at in range(6)
        )
        assert readings_of(only_channel(read(text))) == {"A01": [7, 9, 11], "A02": [8, 10, 12]}


class TestPlainTables:
    @pytest.mark.parametrize(
        "text",
        [
            "x,y\n1,5\n2,7\n4,6\n",
            "y,dose\n5,1\n7,2\n6,4\n",
            "1,5\n2,7\n4,6\n",
            "  1   5\n  2   7\n  4   6\n",
            "Title\n\ndepth,y\n1,5\n2,7\n4,6\n",
            "depth,7\n1,5\n2,7\n4,6\n",
            '"","t","y"\n"1",1,5\n"2",2,7\n"3",4,6\n',
            '"t" "y"\n"1" 1 5\n"2" 2 7\n"3" 4 6\n',
            "sample,1,2,4\nwt,5,7,6\n",
            "x,y\n1,5\n# lid opened\n2,7\n\n4,6\nMean,6\n",
            "Date,2024-01-01\n\ndepth,y\n1,5\n2,7\n4,6\n",
            "7,8\n9,10\n\nx,y\n1,5\n2,7\n4,6\n",
            "sep=;\nx;y\n1;5\n2;7\n4;6\n",
        ],
    )
    def test_one_series(self, text):
        (series,) = series_of(text)
        assert (series.x, series.y) == ([1, 2, 4], [5, 7, 6])

    def test_an_unnamed_x_is_announced_or_asked_for(self):
        assert '"depth"' in warnings_of(read("depth,y\n1,5\n2,7\n4,6\n"))["assumed_x"]
        with pytest.raises(FileError) as raised:
            read("mass,depth\n5,1\n7,2\n6,4\n")
        assert (raised.value.field, raised.value.choices) == ("x_column", ["mass", "depth"])
        assert series_of("mass,depth\n5,1\n7,2\n6,4\n", x_column="Depth")[0].x == [1, 2, 4]

    @pytest.mark.parametrize("field", ["x_column", "y_column", "id_columns"])
    def test_an_unknown_column_gets_the_choices(self, field):
        with pytest.raises(FileError) as raised:
            read("x,y\n1,5\n2,7\n", **{field: ["z"] if field == "id_columns" else "z"})
        assert (raised.value.field, raised.value.choices) == (field, ["x", "y"])

    def test_replicate_rows_do_not_make_a_series_a_label(self):
        text = "hours,Control,Drug\n0,.1,.1\n0,.2,.1\n1,.3,.2\n1,.4,.2\n"
        assert [series.id for series in series_of(text)] == ["Control", "Drug"]

    def test_numbers_on_both_edges_are_pointed_out(self):
        rows = "0,10,20\n1,5,6,7\n2,6,7,8\n"
        assert "assumed_x" in warnings_of(read("Time [s]," + rows))
        assert series_of("Well," + rows)[0].x == [0, 10, 20]

    def test_repeated_names_are_numbered(self):
        preview = read("hours,wt,wt\n0,1,2\n1,3,4\n")
        assert readings_of(only_channel(preview)) == {"wt": [1, 3], "wt (2)": [2, 4]}
        assert "repeated_names" in warnings_of(preview)

    def test_a_lone_column_keeps_its_missing_places(self):
        (series,) = series_of("y\nNA\n1,5\n\n2\n3,25\n", "optional")
        assert (series.id, series.x, series.y) == ("y", None, [None, 1.5, None, 2, 3.25])
        with pytest.raises(FileError, match="only one column"):
            read("y\n1\n2\n")

    def test_samples_may_differ_in_size_and_be_split(self):
        text = "kind,size,mass\na,1,5\nb,2,6\na,3,\nTotal,6,11\n"
        assert readings_of(only_channel(read(text, "absent"))) == {
            "size": [1, 2, 3],
            "mass": [5, 6],
        }
        split = read(text, "absent", y_column="size", id_columns=["kind"])
        assert readings_of(only_channel(split)) == {"a": [1, 3], "b": [2]}


class TestSamples:
    @pytest.mark.parametrize("kind", [kind for kind in KINDS if kind is not exports.in_long_form])
    def test_an_export_gives_one_for_each_well_and_none_for_its_times(self, kind):
        preview = read(as_text(kind(plate())), "absent")
        channel = only_channel(preview)
        assert readings_of(channel) == plate()
        assert {channel.x_unit, *(series.x for series in channel.series)} == {None}
        assert "ignored_columns" in warnings_of(preview)

    @pytest.mark.parametrize(
        ("text", "options", "samples"),
        [
            ("time,mass\n3,5\n1,6\n2,4\n", {}, ["mass"]),
            ("time,mass\n3,5\n1,6\n2,4\n", {"y_column": "time"}, ["time"]),
            ("time\n3\n1\n2\n", {}, ["time"]),
            ("x,y\n1,5\n2,6\n3,4\n", {}, ["y"]),
            ("x,y\n3,5\n1,6\n2,4\n", {}, ["x", "y"]),
            ("depth,temperature\n1,5\n2,6\n3,4\n", {}, ["depth", "temperature"]),
            ("depth,temperature\n1,5\n2,6\n3,4\n", {"x_column": "depth"}, ["temperature"]),
        ],
    )
    def test_an_x_is_no_sample_unless_it_is_chosen_or_alone(self, text, options, samples):
        assert [series.id for series in series_of(text, "absent", **options)] == samples


class TestNothingIsLostInSilence:
    def test_around_the_table(self):
        warnings = warnings_of(read(as_text(exports.in_columns_between_settings(plate()))))
        assert "lines 19-22" in warnings["unread_rows"]
        assert "T° 600" in warnings["ignored_columns"]
        assert warnings["empty_reads"].startswith("3 reads")

    def test_inside_the_table(self):
        warnings = warnings_of(read("hours,a,b\n0,1,\n1O,2,\n2,3,\n"))
        assert '"1O" in line 3, column 1' in warnings["rows_without_x"]
        assert warnings["empty_series"].endswith("b.")

    def test_a_grid_that_lost_a_row_is_refused(self):
        rows = exports.in_bare_grids(plate())
        del rows[6]
        with pytest.raises(FileError, match="the grid in lines 6-7 has other rows"):
            read(as_text(rows))

    def test_a_plate_row_that_was_not_read_shifts_no_wells(self):
        rows = exports.in_bare_grids(plate())
        rows[2::4] = [[]] * len(rows[2::4])
        assert_holds(
            read(as_text(rows)), {well: y for well, y in plate().items() if "B" not in well}
        )

    def test_a_total_is_no_well(self):
        preview = read(as_text(exports.in_rows(plate() | {"Total": [9.5] * len(HOURS)})))
        assert_holds(preview, plate())
        assert '"Total"' in warnings_of(preview)["ignored_columns"]

    def test_an_endpoint_is_no_time_course(self):
        grid = [["", *range(1, 13)], *([row, *[0.5] * 12] for row in "ABCD")]
        series = series_of(as_text([["Wavelength", 600], ["Flashes", 25], [], *grid]), "optional")
        assert [(one.x, one.y) for one in series] == [([0], [0.5])] * 48

    def test_unquoted_decimal_commas_are_refused(self):
        with pytest.raises(FileError, match="line 2 has 3 cells but the header has 2"):
            read("time,y\n0,0,5\n1,0,7\n")


def test_the_readers_load_no_heavy_library():
    code = "import sys, ogive.readers; print(*{'numba', 'scipy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
