from unittest.mock import patch

import numpy as np
import pytest

import ogive
from ogive import Estimate
from ogive.numerics.solver import multistart
from tests.ogive.assays import DEFAULTS, EXAMPLES, codes, expit, plate, values

DOSES = np.array([0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000.0])


def fitted(y, x=DOSES, noise=1.5, **options):
    return ogive.fit(x, np.random.default_rng(0).normal(y, noise), assay="dose_response", **options)


def test_a_table_of_doses_gets_an_ec50():
    (result,) = ogive.fit(ogive.read(DEFAULTS / "dose_response_default_fit.csv"))
    assert (result.call, result.fit.model) == ("active", "4pl")
    assert values(result)["ec50"] == pytest.approx(0.8, rel=0.05)
    assert result.metrics["hill"] == result.fit.parameters["hill"]


def test_a_bell_is_named_with_both_of_its_half_way_doses():
    experiment = ogive.read(DEFAULTS / "bell_shaped_dose.csv")
    for options in ({}, {"model": "4pl"}):
        (result,) = ogive.fit(experiment, **options)
        assert (result.call, codes(result)[0]) == ("bell_shaped", "bell_shaped")
        found = values(result)
        assert (found["ec50"], found["second_ec50"]) == pytest.approx((20, 3000), rel=0.15)


def test_only_an_effect_within_the_doses_has_an_ec50_anywhere_in_its_result():
    analysis = ogive.fit(ogive.read(EXAMPLES / "doses.csv"))
    assert [result.call for result in analysis] == [
        "active",
        "beyond_doses",
        "inactive",
        "bell_shaped",
    ]
    for name, expected in (
        ("weak", Estimate(None, None, 1e4, None)),
        ("inert", Estimate(*[None] * 4)),
    ):
        result = analysis[name]
        found = result.metrics, result.fit.metrics, result.fit.parameters
        assert [each["ec50"] for each in found] == [expected] * 3
    assert analysis.units.metrics["ec50"] == "nM"


def test_a_4pl_without_the_assay_censors_too():
    result = ogive.fit(DOSES, 100 / (1 + DOSES / 50_000), model="4pl")
    assert result.fit.metrics["ec50"] == Estimate(None, None, 1e4, None)
    assert "ec50_outside_doses" in codes(result)


def test_an_ec50_below_the_doses_has_an_upper_bound():
    assert fitted(100 / (1 + DOSES / 0.2)).metrics["ec50"] == Estimate(None, None, None, 1)


def test_a_fall_that_is_not_finished_is_not_sent_below_zero():
    result = fitted([100, 101, 99, 100, 98, 97, 92, 80, 55, 5], noise=0)
    assert values(result)["ec50"] == pytest.approx(3000, rel=0.2)
    assert result.fit.metrics["final_level"].value == pytest.approx(0, abs=1)


@pytest.mark.parametrize(("noise", "call"), [(1.5, "inactive"), (0.05, "active")])
def test_a_small_effect_counts_only_if_it_is_unmistakable(noise, call):
    assert fitted(90 + 10 / (1 + DOSES / 50), noise=noise).call == call


def test_means_fit_where_their_replicates_do():
    x, y = np.array([0.1, 2, 40, 800]), np.array([[99, 80, 22, 3], [95, 86, 18, 1.0]])
    replicates, means = fitted(y.ravel(), np.tile(x, 2), 0), fitted(y.mean(axis=0), x, 0)
    for name in ("ec50", "hill"):
        assert values(means)[name] == pytest.approx(values(replicates)[name], rel=1e-4)
    assert (means.metrics["ec50"].stderr, means.warnings) == (None, [])


def test_a_plateau_that_the_user_fixes_is_that_of_the_ec50():
    y, parameters = 40 + 60 / (1 + DOSES / 300), {"amplitude": {"fixed": -100}}
    free, held = fitted(y), fitted(y, model="4pl", parameters=parameters)
    assert held.metrics["ec50"] == held.fit.parameters["ec50"]
    assert values(held)["ec50"] > 3 * values(free)["ec50"]


def test_a_4pl_of_a_time_course_has_a_midpoint(tmp_path):
    hours = np.arange(1.0, 25)
    experiment = plate(tmp_path, "Time (h)", hours, {"A1": 900 * expit(3 * np.log(hours / 8))})
    metrics = ogive.fit(experiment, model="4pl")["A1"].fit.metrics
    assert ("ec50" in metrics, metrics["midpoint"].value) == (False, pytest.approx(8))


@pytest.mark.parametrize("options", [{}, {"model": "4pl", "starts": 5}, {"model": "5pl"}])
def test_the_fit_of_a_result_is_the_one_that_the_assay_made(options):
    doses = np.append(0, np.geomspace(0.01, 100, 11))
    rows = 1 / (1 + doses / [[0.5], [3]]) + np.random.default_rng(0).normal(0, 0.01, (2, 12))
    with patch.object(multistart, "_solve", wraps=multistart._solve) as solver:
        results = ogive.fit(doses, rows, assay="dose_response", **options)
    assert solver.call_count == 1
    alone = ogive.fit(doses, rows, **{"model": "4pl"} | options)
    assert [each.fit.parameters for each in results] == [each.fit.parameters for each in alone]


def test_a_formula_of_doses_gets_no_warnings_about_the_length_of_the_run():
    doses = np.array([1, 2, 4, 8, 16, 32.0])
    options = {
        "x": doses,
        "y": 10 * doses / (90 + doses),
        "model": "formula",
        "formula": "v*x/(k+x)",
    }
    assert "plateau_not_reached" in codes(ogive.fit(**options))
    assert codes(ogive.fit(**options, assay="dose_response")) == ["ec50_outside_doses"]
