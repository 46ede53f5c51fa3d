"""Fits through a running service."""

from functools import partial

import pytest

import ogive
from benchmarks import fit_accuracy, reference
from tests import servers
from tests.marks import needs_reference_files
from tests.ogive.curves import PULSE, RISE, X, noisy
from tests.ogive_service.jobs import problem

SERIES = [{"x": X.tolist(), "y": noisy(y, seed=1).tolist()} for y in (RISE, PULSE, RISE)]


@pytest.fixture
def fit(client):
    return partial(servers.results, client, "fit")


def test_a_job_gives_the_librarys_results_and_counts_the_models(client):
    job = client.post("/v1/fit", json={"series": SERIES}, headers={"Prefer": "wait=100"}).json()
    expected = ogive.fit(X, [series["y"] for series in SERIES])
    assert job["results"] == [result.model_dump(mode="json") for result in expected]
    assert job["summary"] == {expected[0].fit.model: 2, "double_sigmoid": 1}


def test_each_model_reports_what_the_list_says(client, fit):
    for model in client.get("/v1/models").json()["models"]:
        formula = "a + b*x" if model["name"] == "formula" else None
        (result,) = fit(SERIES[:1], model=model["name"], formula=formula)
        assert list(result["fit"]["metrics"]) == model["metrics"]
        assert model["parameters"] in ([], list(result["fit"]["parameters"]))


@pytest.mark.parametrize(
    ("formula", "points", "cause"),
    [
        ("a * x.__class__", 5, "character 5"),
        ("a * x * \ud7ff", 5, "character 9"),
        ("a" + "+x" * 1000, 5, "1000 characters"),
        ("+".join(f"a{i}*x" for i in range(21)), 5, "1 to 20 parameters"),
        ("+".join(f"a{i}*x" for i in range(20)), 50_000, "too long for series"),
    ],
    ids=range(5),
)
def test_a_formula_is_refused_at_the_entrance(client, formula, points, cause):
    series = [{"x": list(range(points)), "y": list(range(points))}]
    request = {"series": series, "options": {"model": "formula", "formula": formula}}
    (fault,) = problem(client.post("/v1/fit", json=request), 422)["errors"]
    assert fault["field"] == "options.formula"
    assert cause in fault["message"]


@needs_reference_files
@pytest.mark.parametrize("name", reference.nist_names())
def test_nists_certified_values_from_both_starts(fit, name):
    for start in (0, 1):
        values, stderrs = fit_accuracy.nist_digits(fit, name, start)
        assert values >= 5
        assert stderrs >= 3 or name == "Lanczos1"


@needs_reference_files
def test_the_compiled_models_reach_published_fits(fit):
    assert fit_accuracy.rat_digits(fit, "Rat42", "logistic") >= 8
    assert fit_accuracy.rat_digits(fit, "Rat43", "richards") >= 8
    assert fit_accuracy.ryegrass_digits(fit) >= 4
    assert fit_accuracy.growthcurver_digits(fit) >= 4
