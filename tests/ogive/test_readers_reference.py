"""Real exports, against the facts that were recorded with them."""

import json

import pytest

from benchmarks.reference import ASSAYS, PLATES, SHARED
from ogive.readers import apply_layout, only_channel, read_file
from ogive.schemas.files import FileOptions
from tests.marks import needs_reference_files

pytestmark = needs_reference_files

EXPECTED = json.loads((PLATES / "expected.json").read_text()) if PLATES.exists() else {}
STANDARDS = SHARED / "data" / "standards"
UNSTATED_UNITS = {"wide_quoted.csv": "min", "long_tetracycline.tsv": "h"}


def read(path, x="required", **options):
    return read_file(path.read_bytes(), FileOptions(**options), x=x)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_plate_matches_its_record(name):
    preview = read(PLATES / name, x_unit=UNSTATED_UNITS.get(name))
    records = EXPECTED[name]["channels"]
    assert [channel.name for channel in preview.channels] == [r["channel"] for r in records]
    warnings = {notice.code: notice.message for notice in preview.warnings}
    for channel, record in zip(preview.channels, records, strict=True):
        by_id = {series.id: series for series in channel.series}
        assert channel.x_unit == "h"
        assert len(by_id) == len(channel.series) == record["series"]
        for series in channel.series:
            assert len(series.x) == len(series.y) == record["points"]
            assert series.x[0] == pytest.approx(record["first_time_h"], abs=1e-5)
            assert series.x[-1] == pytest.approx(record["last_time_h"], abs=1e-5)
        readings = [value for series in channel.series for value in series.y]
        assert sum(filter(None, readings)) == pytest.approx(record["sum_of_values"], abs=1e-4)
        assert readings.count(None) == sum(record["text_cells"].values())
        for spot in record["spots"]:
            series = by_id[spot["series"]]
            point = series.x.index(pytest.approx(spot["time_h"], abs=1e-5))
            assert series.y[point] == pytest.approx(spot["value"])
        assert ("empty_series" in warnings) == bool(record["empty_series"])
        assert not record["text_cells"] or "missing_readings" in warnings
        assert not record.get("rows_without_time") or "rows_without_x" in warnings


@pytest.mark.parametrize(
    ("name", "count", "points", "first_id", "first_point"),
    [
        ("growthcurver_plate.csv", 96, 145, "A1", (0, 0.0534858524)),
        ("poliovirus_gfp.csv", 1140, 43, "1861", (3, 1.59e-15)),
        ("qpcr_dilution_series.csv", 28, 49, "F1.1", (1, -0.059106239)),
        ("qpcr_lightcycler480_raw.txt", 96, 40, "A1", (1, 0.59)),
        ("ryegrass.csv", 1, 24, "rootl", (0, 7.58)),
    ],
)
def test_an_assay_loads(name, count, points, first_id, first_point):
    series = only_channel(read(ASSAYS / name)).series
    assert len(series) == count
    assert {len(one.y) for one in series} == {points}
    assert (series[0].id, (series[0].x[0], series[0].y[0])) == (first_id, first_point)


@pytest.mark.parametrize(
    ("name", "column", "count"),
    [("qpcr_lightcycler480_cp.txt", "Cp", 68), ("poliovirus_gfp_sicegar.csv", "Cell", 1140)],
)
def test_a_table_of_results_loads_as_a_sample(name, column, count):
    (series,) = only_channel(read(ASSAYS / name, x="absent", y_column=column)).series
    assert len(series.y) - series.y.count(None) == count


def test_a_long_table_gives_samples_and_concentrations():
    series = only_channel(read(PLATES / "long_tetracycline.tsv")).series
    one = next(one for one in series if one.id == "D/1/0.98")
    assert (one.sample, one.concentration, one.group) == ("D", 0.98, None)
    assert one.metadata == {"strain": "D", "replicate": 1, "conc": 0.98}


def test_a_workbook_is_its_own_plate_map():
    path = PLATES / "gen5_od_gfp_overflow.xlsx"
    series = only_channel(read(path, channel="Read 3:630")).series
    assert apply_layout(series, path.read_bytes()) == []
    assert [one.id for one in series if one.blank] == ["G9", "H9", "H11", "H12"]
    assert (series[9].sample, series[9].concentration) == ("BCD10->GFP_Bz", 0.5)
    assert (series[9].group, series[9].metadata) == (None, {"replicate": 1})


def test_iris_is_split_by_species():
    path = SHARED / "data" / "iris.csv"
    preview = read(path, x="absent", y_column="petal_length", id_columns=["species"])
    sizes = {series.id: len(series.y) for series in only_channel(preview).series}
    assert sizes == {"setosa": 50, "versicolor": 50, "virginica": 50}


def test_rdml_gives_its_standards():
    series = only_channel(read(STANDARDS / "stepone_std.rdml")).series
    assert {(len(series), tuple(one.x)) for one in series} == {(24, tuple(range(1, 41)))}
    assert (series[0].id, series[0].role, series[0].y[2]) == ("A1", "negative", 0.6897293)
    amounts = [one.concentration for one in series if one.role == "standard"]
    assert amounts == [10_000 / 2 ** (at // 3) for at in range(15)]


def test_allotrope_agrees_with_the_export_that_it_was_made_from():
    converted, export = (
        only_channel(read(path)).series
        for path in (STANDARDS / "asm_plate_reader.json", PLATES / "gen5_stopped_early.txt")
    )
    assert {one.id: (one.x, one.y) for one in converted} == {
        one.id: (one.x, one.y) for one in export
    }


def test_allotrope_qpcr_has_a_series_for_each_target():
    preview = read(STANDARDS / "asm_qpcr.json")
    first = only_channel(preview).series[0]
    assert (first.id, first.sample, len(first.y), first.y[:2]) == (
        "A1/IPC",
        "NAC",
        40,
        [1.064, 1.065],
    )
    assert [len(channel.series) for channel in preview.channels] == [6, 6, 96, 96]
