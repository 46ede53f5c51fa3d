"""Awkward input, thresholds, units and the service."""

import json
import subprocess
import sys

import numpy as np
import pytest

import ogive
from ogive.operations import FORECAST
from ogive.operations.forecast.schemas import ForecastOptions
from ogive.schemas import limits
from tests.ogive.test_forecast import codes, logistic
from tests.ogive_service.jobs import PATIENT

LINE = 2.0 * np.arange(20)


def test_x_goes_on_in_the_users_units_whatever_its_order():
    x = 100 + 0.25 * np.arange(20)
    result = ogive.forecast(LINE[::-1], 2, x=x[::-1])
    assert (result.forecast.x, result.step, result.warnings) == ([105, 105.25], 0.25, [])
    assert result.forecast.y == pytest.approx([40, 42])
    assert ogive.forecast(LINE, 2).forecast.x == [20, 21]


@pytest.mark.parametrize("unit", [1e-200, 3.7, 1e150])
def test_units_do_not_matter(unit):
    for y in (logistic(50), np.random.default_rng(0).normal(size=50).cumsum()):
        plain, scaled = (ogive.forecast(y * each, 10).forecast for each in (1, unit))
        np.testing.assert_allclose(np.divide(scaled.high, unit), plain.high, rtol=1e-4)


def test_a_series_gets_the_same_result_alone_and_in_a_batch():
    rows = [logistic(60), np.full(60, np.nan), np.sin(np.arange(60)), logistic(60, seed=1)]
    for row, together in zip(rows, ogive.forecast(rows, 9, threshold=1), strict=True):
        assert ogive.forecast(row, 9, threshold=1) == together.model_copy(update={"id": "0"})


@pytest.mark.parametrize(
    "x",
    [
        np.delete(np.arange(30.0), [3, 5, 7, 9, 11, 13, 15, 20, 21, 22]),
        np.arange(30.0).repeat(3),
        np.arange(30.0) + np.r_[0, np.random.default_rng(0).uniform(-0.3, 0.3, 28), 0],
    ],
    ids=["gaps", "replicates", "jitter"],
)
def test_uneven_x_is_resampled_to_its_usual_step(x):
    result = ogive.forecast(3 * x, 3, x=x)
    assert codes(result) == {"resampled"}
    assert result.forecast.x == pytest.approx([30, 31, 32])
    assert result.forecast.y == pytest.approx([90, 93, 96])


def test_replicates_read_in_turn_are_one_time():
    x = (np.arange(20)[:, None] + [0, 0.01, 0.02]).ravel()
    assert ogive.forecast(3 * x, 1, x=x).step == pytest.approx(1, rel=0.01)


def test_replicates_are_weighted_by_sigma():
    y, x = np.append(LINE, LINE + 10), np.tile(np.arange(20), 2)
    result = ogive.forecast(y, 1, x=x, sigma=np.repeat([1, 2], 20))
    assert result.forecast.y == pytest.approx([42])


def test_readings_not_yet_taken_are_forecast():
    result = ogive.forecast([*LINE, None, None], 2)
    assert (result.forecast.x, codes(result)) == ([20, 21], {"missing_readings"})


def test_a_constant_is_repeated():
    result = ogive.forecast([3] * 9, 2, threshold=4)
    assert result.forecast.y == result.forecast.low == result.forecast.high == [3, 3]
    assert codes(result) == {"constant", "threshold_not_crossed"}


def test_a_constant_stays_one_when_its_replicates_are_averaged():
    x = np.arange(12).repeat(np.arange(1, 13))
    result = ogive.forecast(np.full(x.size, 0.1), 2, x=x)
    assert (result.forecast.y, codes(result)) == ([0.1, 0.1], {"constant", "resampled"})


@pytest.mark.parametrize("method", ["auto", "lrf"])
@pytest.mark.parametrize("count", range(5, 12))
def test_a_short_series_gets_a_forecast_with_a_warning(count, method):
    y = np.random.default_rng(count).normal(size=count)
    result = ogive.forecast(y, 4, method=method, period=6)
    assert codes(result) == {"few_readings", "period_not_used"}
    assert (np.subtract(result.forecast.high, result.forecast.low) > y.std()).all()


@pytest.mark.parametrize(
    ("y", "x", "code"),
    [
        ([], None, "too_few_points"),
        ([1, 2, 3, 4], None, "too_few_points"),
        ([1, 2, 3, 4, 5, 6], [0, 0.001, 1, 1.001, 2, 2.001], "too_few_points"),
        ([1, 2, 3, 4, np.inf], None, "not_finite"),
        ([1, 2, 3, 4, 5], [0, 1, 2, 3, 1e9], "lopsided_x"),
        (LINE * 4e306, None, "out_of_range"),
    ],
)
def test_a_series_that_cannot_be_forecast_gets_an_error(y, x, code):
    result = ogive.forecast(y, 10, x=x)
    assert (result.status, result.error.code, result.forecast) == ("error", code, None)


@pytest.mark.parametrize(
    "options",
    [
        {"horizon": 0},
        {"horizon": limits.MAX_HORIZON + 1},
        {"horizon": 1, "period": 0},
        {"horizon": 1, "at": [1]},
        {"horizon": 1, "regressor": "forest"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=list(options)[-1]):
        ogive.forecast(LINE, **options)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("threshold", "x", "warnings"),
    [
        (45, 11.25, set()),
        (39, 9.75, set()),
        (38, 9.5, {"threshold_already_crossed"}),
        (7, 1.75, {"threshold_already_crossed"}),
        (100, None, {"threshold_not_crossed"}),
        (-5, None, {"threshold_not_crossed"}),
    ],
)
def test_the_threshold_is_crossed_where_the_line_crosses_it(sign, threshold, x, warnings):
    result = ogive.forecast(sign * LINE, 10, x=np.arange(20) / 2, threshold=sign * threshold)
    found = result.metrics["x_at_threshold"]
    assert [found.low, found.value, found.high] == pytest.approx([x] * 3)
    assert codes(result) == warnings


@pytest.mark.parametrize("count", [42, 70])
def test_the_interval_of_a_crossing_holds_the_true_one(count):
    true = 40 + np.log(3) / 0.15
    results = ogive.forecast([logistic(count, seed=s) for s in range(20)], 30, threshold=0.85)
    found = [result.metrics["x_at_threshold"] for result in results]
    assert sum(each.low < true < (each.high or np.inf) for each in found) >= 18
    assert np.median([each.low for each in found]) > true - 5
    assert np.median([each.value or np.inf for each in found]) == pytest.approx(true, abs=3)


def test_the_backtest_and_weights_describe_the_forecast():
    y = np.random.default_rng(0).normal(size=80).cumsum()
    result = ogive.forecast(y, 10, method="lrf", period=1)
    assert [(m.name, m.weight) for m in result.members] == [("lrf", 1)]
    assert result.members[0].rmse == pytest.approx(result.backtest.rmse)
    naive = [np.abs(y[end : end + 10] - y[end - 1]) for end in (60, 65, 70)]
    assert result.backtest.naive_mae == pytest.approx(np.mean(naive))
    for series in (y, logistic(50)):
        assert sum(m.weight for m in ogive.forecast(series, 10).members) == pytest.approx(1)


def test_xgboost_is_loaded_only_when_used():
    code = (
        "import ogive, sys; ogive.forecast([1, 3, 2, 5, 4], 2); sys.exit('xgboost' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_cost_grows_with_the_horizon():
    near, far = (FORECAST.cost(np.array([50]), ForecastOptions(horizon=h)) for h in (1, 10_000))
    assert far > 10 * near


@pytest.mark.parametrize("options", [{"threshold": 0.9}, {"method": "lrf", "regressor": "xgboost"}])
def test_the_service_answers_as_the_library_does(client, options):
    y, x = logistic(45).tolist(), (np.arange(45) / 4).tolist()
    series = [{"y": y}, {"y": y, "x": x}, {"y": y[:30]}, {"y": [1]}]
    request = {"series": series, "options": {"horizon": 12, **options}}
    job = client.post("/v1/forecast", json=request, headers=PATIENT).json()
    assert job["summary"] == {"ok": 3, "error": 1}
    for sent, got in zip(series, job["results"], strict=True):
        expected = ogive.forecast(sent["y"], 12, x=sent.get("x"), **options)
        assert got == json.loads(expected.model_dump_json()) | {"id": got["id"]}


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ({"series": [{"y": [1]}]}, "options"),
        ({"series": [{"y": [1]}], "options": {}}, "options.horizon"),
        ({"series": [{"y": [1], "sigma": [1, 1]}], "options": {"horizon": 1}}, "series[0].sigma"),
        ({"x": [0, 1], "series": [{"y": [1]}], "options": {"horizon": 1}}, "series[0].y"),
        ({"series": [{"y": [1]}] * 501, "options": {"horizon": 10_000}}, "options.horizon"),
    ],
)
def test_the_service_names_what_is_wrong(client, body, fault):
    response = client.post("/v1/forecast", json=body)
    assert response.status_code == 422
    assert fault in response.json()["detail"]


def test_the_documented_example_runs(client):
    body = client.get("/openapi.json").json()["paths"]["/v1/forecast"]["post"]["requestBody"]
    example = body["content"]["application/json"]["example"]
    (result,) = client.post("/v1/forecast", json=example, headers=PATIENT).json()["results"]
    assert result["metrics"]["maximum"]["value"] > 0.9
    assert 12 < result["metrics"]["x_at_threshold"]["value"] < 16
