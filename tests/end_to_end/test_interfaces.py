"""One experiment gives the same numbers from Python, the command line and HTTP."""

import json

import pandas
import pytest

import ogive
from benchmarks import reference
from ogive import analysis as local
from ogive_service.cli import main
from tests.marks import needs_reference_files
from tests.ogive_service import jobs, plates
from tests.servers import ROOT

EXPERIMENTS = reference.SHARED / "data" / "experiments"
EXAMPLE = ROOT / "examples" / "plate.csv"


def real(*names):
    files = [EXPERIMENTS / f"{name}.csv" for name in names]
    layout = files[0].with_suffix(".map.csv")
    return pytest.param(files, layout, marks=needs_reference_files, id="+".join(names))


def shared_fields(job, results):
    names = ("summary", "warnings", "assay", "units", "map_columns", "plate", "provenance")
    return {name: job[name] for name in names} | {"results": results}


@pytest.mark.parametrize("operation", ["categorize", "fit"])
@pytest.mark.parametrize(
    ("files", "layout"),
    [
        pytest.param([EXAMPLE, EXAMPLE], EXAMPLE.with_name("map.csv"), id="example"),
        real("cdiff_r1", "cdiff_r3"),
        real("phage_rep1"),
        real("yields"),
    ],
)
def test_all_agree_for_any_size_of_chunk(client, tmp_path, monkeypatch, operation, files, layout):
    parts = [*(("file", path) for path in files), ("layout", layout)]
    form = [(field, (path.name, path.read_bytes())) for field, path in parts]
    job = client.post(f"/v1/{operation}/file", files=form, headers=jobs.PATIENT).json()
    expected = shared_fields(job, jobs.all_results(client, job))
    assert len(job["plate"]["blanks"]) >= len(files)

    output = tmp_path / "results.json"
    main([operation, *map(str, files), "--layout", str(layout), "-o", str(output)])
    written = json.loads(output.read_bytes())
    assert shared_fields(written, written["results"]) == expected

    experiment = ogive.read(*files, layout=layout)
    for seconds in (1e-5, 1e3):  # a well at a time, and all at once
        monkeypatch.setattr(local, "_CHUNK_SECONDS", seconds)
        analysis = getattr(ogive, operation)(experiment)
        assert shared_fields(analysis.job, analysis.documents) == expected


@pytest.fixture
def experiment(tmp_path):
    (tmp_path / "plate.csv").write_bytes(plates.export())
    (tmp_path / "map.csv").write_bytes(plates.layout())
    return ogive.read([tmp_path / "plate.csv"], layout=str(tmp_path / "map.csv"))


def test_python_has_the_tables_and_reports_of_the_service(experiment, client, tmp_path):
    analysis = ogive.categorize(experiment)
    analysis.save(tmp_path / "results.csv")
    frame = analysis.to_pandas()
    assert frame.columns.tolist() == pandas.read_csv(tmp_path / "results.csv").columns.tolist()
    assert frame["lag"][0] == analysis["A1"].fit.metrics["lag"].value
    assert analysis.to_pandas("dose_responses")["ec50"][0] == pytest.approx(plates.EC50, rel=0.02)
    assert len(analysis.to_pandas("groups")) == 9
    with pytest.raises(ValueError, match="choose from results, groups"):
        analysis.to_pandas("forecasts")

    form = {"file": ("plate.csv", plates.export()), "layout": ("map.csv", plates.layout())}
    url = f"/v1/jobs/{client.post('/v1/categorize/file', files=form).json()['id']}"
    assert client.get(f"{url}/results.csv").content == (tmp_path / "results.csv").read_bytes()
    for query in ({}, {"series": "A2"}):
        analysis.plot(tmp_path / "plot.png", **query)
        picture = client.get(f"{url}/plot.png", params=query).content
        assert picture == (tmp_path / "plot.png").read_bytes()


def test_every_operation_takes_an_experiment(experiment):
    assert ogive.forecast(experiment, horizon=2)["A1"].forecast.x == [24.5, 25]
    assert ogive.distribution(experiment)["A1"].well.subtracted == pytest.approx(0.096, abs=0.001)
    with pytest.raises(ValueError, match="brings its own"):
        ogive.fit(experiment, [1, 2, 3])
    with pytest.raises(KeyError, match="no well 'Z9'"):
        ogive.categorize(experiment)["Z9"]


def test_a_table_without_an_x_is_read_for_the_operations_that_need_none(tmp_path):
    (path := tmp_path / "sizes.csv").write_text("a,b\n1,5\n2,3\n4,9\n5,4\n7,7\n9,1\n")
    assert ogive.read(path, operation="distribution").wells.ids == ["a", "b"]
    path.write_text("a\n1\n3\n2\n5\n4\n")
    assert ogive.forecast(ogive.read(path), horizon=1)["a"].forecast.x == [5]
    with pytest.raises(ValueError, match="needs an x"):
        ogive.categorize(ogive.read(path))
