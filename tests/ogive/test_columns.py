"""Wells and results are kept as columns, and must read the same as if they were not."""

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic_core import to_json

import ogive
from ogive import pipeline
from ogive.experiment.wells import Wells
from ogive.operations import CATEGORIZE, OPERATIONS
from ogive.reports import tables
from ogive.submission import Submission
from ogive_worker.store.packing import pack_wells, unpack_wells
from tests.ogive_service import jobs
from tests.servers import ROOT

ASKED = [
    ("categorize", {}),
    ("categorize", {"detail": True, "at": [1, 1e-7, 1e30], "assay": "growth"}),
    ("fit", {"at": [3]}),
    ("fit", {"model": "formula", "formula": "a + b * x"}),
    ("fit", {"assay": "melt"}),
    ("distribution", {}),
    ("forecast", {"horizon": 2}),
]


def awkward(name, options):
    request = jobs.plate(8, **options)
    first, second, third, *_ = request["series"]
    first |= {"id": '%b "µ",\n', "metadata": {"%s": [1, None], "a.b": "=1"}, "sample": "100%"}
    second["y"] = [None] * len(second["y"])
    third["y"] = [1e300 * each for each in third["y"]]
    operation = OPERATIONS[name]
    if operation.x_mode == "absent":
        del request["x"]
    return Submission.of_request(operation, operation.request.model_validate(request), "")


@pytest.mark.parametrize(("name", "options"), ASKED)
def test_the_json_of_columns_is_that_of_the_objects(name, options):
    operation, experiment, order = awkward(name, options)
    prepared = pipeline.prepare(experiment, operation, order.options)
    results = pipeline.analyse(prepared.wells, prepared.plan)
    expected = to_json(results.objects(operation.result), inf_nan_mode="null")
    assert b"[%b]" % results.json(operation.result) == expected


def assert_tables_agree(analysis, path):
    analysis.save(path)
    assert path.read_bytes() == tables.to_csv(analysis.job, analysis.documents)
    expected = tables.to_pandas(analysis.job, analysis.documents, "results")
    pandas.testing.assert_frame_equal(analysis.to_pandas(), expected, check_exact=True)


@pytest.mark.parametrize(("name", "options"), ASKED)
def test_the_table_of_columns_is_that_of_the_json(name, options, tmp_path):
    assert_tables_agree(ogive.Analysis(awkward(name, options)), tmp_path / "results.csv")


def test_so_is_one_with_quantities(tmp_path):
    experiment = ogive.read(ROOT / "examples/elisa.csv", layout=ROOT / "examples/elisa_map.csv")
    analysis = ogive.fit(experiment)
    assert analysis.to_pandas()["quantity"].notna().any()
    assert_tables_agree(analysis, tmp_path / "results.csv")


def test_results_share_nothing_that_can_be_changed():
    x, *rows = np.arange(12.0), np.ones(12), np.ones(12)
    first, second = ogive.categorize(x, rows)
    first.metadata["seen"] = first.metrics["seen"] = True
    first.notes.append("seen")
    first.warnings.append("seen")
    assert "seen" not in repr(second) + repr(ogive.categorize(x, rows))


def wells_of(series, first=0):
    request = CATEGORIZE.request.model_validate({"x": [1, 2], "series": series})
    return Wells.from_request(request, first)


SERIES = st.sampled_from(
    [
        {"y": [5, None]},
        {"y": [6, 7], "sigma": [1, 2]},
        {"y": [8], "x": [1]},
        {"y": [9], "x": [2]},
        {"y": [3, 4], "x": [1, 2]},
        {"y": [], "x": []},
    ]
)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.lists(SERIES, min_size=1, max_size=3), min_size=1, max_size=4))
def test_each_well_keeps_its_own_x_and_sigma_whichever_are_shared(parts):
    joined = Wells.join(map(wells_of, parts))
    for place, series in enumerate(each for part in parts for each in part):
        stored = unpack_wells(b"".join(pack_wells(joined.slice(place, place + 1))))
        for well in (stored, joined.select(np.array([place]))):
            assert well.x.tolist() == series.get("x", [1, 2])
            assert well.sigma.tolist() == series.get("sigma", [1] * len(series["y"]))
            np.testing.assert_array_equal(well.y, np.array(series["y"], dtype=float))


def test_what_all_wells_share_is_held_once():
    joined = Wells.join(wells_of([{"y": [5, 6]}] * count) for count in (3, 1, 4))
    assert [column.size for column in joined.as_given()] == [2, 16, 1]
    assert joined.x.tolist() == [1, 2] * 8
