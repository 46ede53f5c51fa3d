"""What needs all the wells is the same over HTTP as in the library."""

import csv

import numpy as np
import pytest

import ogive
from benchmarks.conclusions import experiment
from tests.servers import ROOT

PATIENT = {"Prefer": "wait=60"}


def test_quantities_are_in_every_form_of_the_results(client):
    paths = {"file": ROOT / "examples/elisa.csv", "layout": ROOT / "examples/elisa_map.csv"}
    files = {field: (path.name, path.read_bytes()) for field, path in paths.items()}
    job = client.post("/v1/fit/file", files=files, headers=PATIENT).json()
    local, url = (
        ogive.fit(ogive.read(paths["file"], layout=paths["layout"])),
        f"/v1/jobs/{job['id']}",
    )
    assert (job["results"], job["plate"]) == (local.documents, local.job["plate"])
    (serum,) = client.get(f"{url}/results", params={"series": "A9"}).json()["results"]
    assert serum["quantity"]["value"] == local["A9"].quantity.value
    rows = csv.DictReader(client.get(f"{url}/results.csv").content.decode("utf-8-sig").splitlines())
    assert float(list(rows)[8]["quantity"]) == local["A9"].quantity.value
    assert b"4pl" in client.get(f"{url}/plot.svg", params={"view": "standards"}).content
    refusal = client.get(f"{url}/plot.svg", params={"view": "doses"})
    assert (refusal.status_code, refusal.json()["errors"][0]["field"]) == (422, "view")


def test_a_joint_fit_is_never_cut_into_chunks(client):
    doses, random = np.geomspace(0.1, 1000, 50), np.random.default_rng(0)
    series = [
        {"y": random.normal(100 / (1 + doses / ec50), 2).tolist()}
        for ec50 in np.linspace(3, 30, 120)
    ]
    options = {"model": "4pl", "share": ["baseline", "hill"], "effort": "thorough"}
    request = {"x": doses.tolist(), "series": series, "options": options}
    job = client.post("/v1/fit", json=request, headers=PATIENT).json()
    hills = [result["fit"]["parameters"]["hill"]["value"] for result in job["results"]]
    assert hills == pytest.approx([hills[0]] * 120, rel=1e-9)
    local = ogive.fit(experiment(series, doses.tolist()), **options)
    assert job["joint_fit"]["f"] == pytest.approx(local.joint_fit.f)
    assert b"first 24 of 120" in client.get(f"/v1/jobs/{job['id']}/plot.svg?view=doses").content
