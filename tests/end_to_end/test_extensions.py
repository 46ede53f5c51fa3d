"""A model and an assay, from one small file each, get everything that the built-in ones have."""

import csv
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import ndtr

from tests import servers
from tests.ogive.exports import as_text

OGIVE = sys.executable, "-m", "tests.end_to_end.new_assay"
X = np.linspace(0, 24, 97)
Y = 0.1 + 2 * ndtr(0.5 * (X - 10)) + np.random.default_rng(0).normal(0, 0.002, X.size)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    # As a line in a registry would, this reaches the API's subprocesses too.
    folder = tmp_path_factory.mktemp("site")
    script = "from tests.end_to_end import new_assay; new_assay.register()"
    (folder / "sitecustomize.py").write_text(script)
    path = os.pathsep.join(map(str, [folder, servers.ROOT, *sys.path]))
    with (
        servers.redis_server() as url,
        servers.api(url, PYTHONPATH=path) as api,
        servers.running(*OGIVE, "worker", OGIVE_REDIS_URL=url),
        servers.client(api.url) as client,
    ):
        yield client


def fit(client, **options):
    request = {"x": X.tolist(), "series": [{"id": "A1", "y": Y.tolist()}], "options": options}
    return client.post("/v1/fit", json=request, headers={"Prefer": "wait=100"}).json()


def test_it_is_listed(client):
    models = {model["name"]: model for model in client.get("/v1/models").json()["models"]}
    assert models["probit"]["parameters"] == ["baseline", "amplitude", "rate", "center"]
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert "probit" in schemas["FitOptions"]["properties"]["model"]["enum"]


def test_its_parameters_and_metrics_have_intervals_around_the_truth(client):
    found = fit(client, model="probit", level=0.999)["results"][0]["fit"]
    estimates = found["parameters"] | found["metrics"]
    slope = 1 / np.sqrt(2 * np.pi)
    truths = {"rate": 0.5, "center": 10, "max_slope": slope, "lag": 10 - 1 / slope, "cq": 8}
    for name, truth in truths.items():
        assert 0.99 * truth < estimates[name]["low"] < truth < estimates[name]["high"], name


def test_auto_chooses_it_and_it_is_exported_and_drawn(client):
    job = fit(client)
    assert job["summary"] == {"probit": 1}
    (row,) = csv.DictReader(client.get(f"/v1/jobs/{job['id']}/results.csv").text.splitlines())
    assert float(row["parameters.rate"]) == pytest.approx(0.5, rel=0.01)
    for query in ("", "?series=A1"):
        assert "probit" in client.get(f"/v1/jobs/{job['id']}/plot.svg{query}").text


def export(brightness):
    readings = np.c_[X, brightness * Y, brightness * Y / 4].tolist()
    return as_text([["Luminescence"], ["Time (h)", "A1", "A2"], *readings])


def test_the_assay_is_listed_chosen_and_measured_for_each_plate(client):
    assert "glow" in [assay["name"] for assay in client.get("/v1/models").json()["assays"]]
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert "glow" in schemas["CategorizeOptions"]["properties"]["assay"]["enum"]
    files = [("file", ("dim.csv", export(1))), ("file", ("bright.csv", export(9)))]
    files.append(("layout", ("map.csv", b"well,sample\nA1,on\nA2,off\n")))
    for operation in ("categorize", "fit"):
        job = client.post(
            f"/v1/{operation}/file", files=files, headers={"Prefer": "wait=100"}
        ).json()
        assert job["assay"] == {"name": "glow", "reason": "The channel is luminescence."}
        peaks = [result["metrics"]["relative_peak"]["value"] for result in job["results"]]
        assert peaks == [1, 0.25, 1, 0.25]
        assert job["plate"]["groups"][1]["metrics"]["relative_peak"] == {
            "n": 2,
            "mean": 0.25,
            "sd": 0,
        }
        rows = csv.DictReader(client.get(f"/v1/jobs/{job['id']}/results.csv").text.splitlines())
        assert [float(row["relative_peak"]) for row in rows] == peaks


def test_bare_series_are_judged_alone(client):
    assert fit(client)["assay"]["name"] == "general"
    assert fit(client, assay="glow")["results"][0]["metrics"]["relative_peak"]["value"] is None


def test_both_are_on_the_command_line(tmp_path):
    (path := tmp_path / "plate.csv").write_bytes(export(1))
    printed = subprocess.check_output(
        [*OGIVE, "fit", path, "-o", path.with_name("out.csv")], cwd=servers.ROOT, text=True
    )
    assert printed.split("A2")[1].split()[:2] == ["glows", "0.25"]
    assert "probit" in path.with_name("out.csv").read_text()
