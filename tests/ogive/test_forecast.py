"""How good the forecasts are, and whether their intervals mean what they say."""

import numpy as np
import pytest
from scipy.special import expit

import ogive
from benchmarks import forecast_sets as sets
from tests.marks import needs_reference_files

X = 1 + 0.01 * np.arange(1901)
OTHER_FUNCTIONS = {
    "quintic": X**5 - 3 * X**3,
    "power": X**2.5,
    "logarithm": np.log(X),
    "saturation": X / (3 + X),
    "bell": np.exp(-((X - 9) ** 2) / 18),
    "arctangent": np.arctan(X - 6),
    "Gompertz on a baseline": 2 + np.exp(-np.exp((7 - X) / 2)),
    "wave on an exponential": np.exp(0.5 * X) + 10 * np.sin(2 * X),
}


def run(case, **options):
    return ogive.forecast(case.history, case.future.size, period=case.period, **options)


def relative_error(case, result):
    """Beside that of repeating the first value to come."""
    return np.abs(result.forecast.y - case.truth).mean() / np.abs(case.truth - case.truth[0]).mean()


def coverage(case, result):
    return case.coverage(result.forecast.low, result.forecast.high)


def scores(cases, **options):
    """The mean error as a share of that of repeating the last reading, and the coverage."""
    rows = []
    for case in cases:
        result = run(case, **options)
        errors = (np.abs(f - case.truth).mean() for f in (result.forecast.y, case.history[-1]))
        rows.append((*(error / case.scale for error in errors), coverage(case, result)))
    error, naive, covered = np.mean(rows, axis=0)
    return error / naive, covered


def logistic(count, noise=0.02, seed=0):
    """From 0.1 to 1.1, with its inflection at step 40."""
    rng = np.random.default_rng(seed)
    return 0.1 + 1 / (1 + np.exp(0.15 * (40 - np.arange(count)))) + rng.normal(0, noise, count)


def mackey_glass(count):
    x = list(1.2 + 0.1 * np.random.default_rng(0).normal(size=171))
    for _ in range(30 * count + 3000):
        x.append(x[-1] + 0.02 * x[-171] / (1 + x[-171] ** 10) - 0.01 * x[-1])
    return np.array(x[-30 * count :: 30])


def codes(result):
    return {warning.code for warning in result.warnings}


@pytest.mark.parametrize("method", ["lrf", "auto"])
@pytest.mark.parametrize(
    "case", list(sets.functions(curves=sets.FUNCTIONS | OTHER_FUNCTIONS)), ids=lambda c: c.group
)
def test_a_noise_free_function_is_continued_almost_exactly(case, method):
    assert relative_error(case, run(case, method=method)) < 1e-5


@pytest.mark.parametrize("method", ["lrf", "auto"])
def test_the_band_holds_noisy_functions_far_beyond_the_backtest(method):
    covered = [coverage(c, run(c, method=method)) for c in sets.functions(0.01, 2, tuning=True)]
    assert np.mean(covered) > 0.9


@pytest.mark.parametrize("noise", [0.01, 0.05])
def test_no_noisy_tenth_power_diverges(noise):
    cases = sets.functions(noise, 12, tuning=True, curves={"f2": sets.FUNCTIONS["f2"]})
    assert max(relative_error(case, run(case, method="lrf")) for case in cases) < 1


@pytest.mark.parametrize("method", ["lrf", "auto"])
@pytest.mark.parametrize("count", [12, 60, 300])
def test_noise_is_not_blown_up_over_the_longest_horizon(method, count):
    noise = np.random.default_rng(count).normal(size=(4, count))
    for y in (*noise, *noise.cumsum(axis=1)):
        forecast = ogive.forecast(y, 10_000, method=method).forecast
        assert np.abs(forecast.y - y.mean()).max() < np.ptp(y) * 3 * 10_000 / count


def test_unbounded_growth_is_held_at_a_limit_and_says_so():
    y = np.exp(np.arange(60) / 10) * np.random.default_rng(0).normal(1, 0.005, 60)
    result = ogive.forecast(y, 5_000, method="lrf")
    assert "limited" in codes(result)
    assert result.forecast.y[9] == pytest.approx(np.exp(6.9), rel=0.2)
    assert max(result.forecast.y) < 2e6 * np.ptp(y)


@pytest.mark.parametrize("regressor", ["fitnet", "lsboost", "xgboost"])
def test_a_named_regressor_learns_what_the_linear_features_cannot(regressor):
    y = [0.3]
    for _ in range(402):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    errors = {}
    for name in ("linear", regressor):
        result = ogive.forecast(y[:-2], 2, method="lrf", regressor=name, period=1)
        assert result.lrf.regressor == name
        errors[name] = np.abs(np.subtract(result.forecast.y, y[-2:])).max()
    assert errors[regressor] < errors["linear"] / 2


@pytest.mark.parametrize("regressor", ["fitnet", "lsboost", "xgboost"])
def test_a_named_regressor_spoils_neither_an_exact_nor_a_short_series(regressor):
    case = next(sets.functions())
    assert relative_error(case, run(case, method="lrf", regressor=regressor)) < 1e-8
    assert ogive.forecast([1, 3, 2, 5, 4], 3, regressor=regressor).lrf.regressor == regressor


def test_the_backtest_takes_a_regressor_only_where_it_helps():
    y = mackey_glass(700)
    result = ogive.forecast(y[:660], 40)
    assert result.lrf.regressor == "fitnet"
    assert np.mean((result.forecast.y - y[660:]) ** 2) < 0.05 * y.var()
    walk = np.random.default_rng(0).normal(size=400).cumsum()
    assert ogive.forecast(walk, 40, effort="thorough").lrf.regressor == "linear"


def test_half_grown_cultures_of_every_family_are_forecast_well():
    error, covered = scores(sets.simulated_growth(4, tuning=True))
    assert error < 0.5
    assert 0.9 < covered < 0.99


def test_the_band_and_the_plateau_hold_at_a_tenth_of_the_rise():
    cases = list(sets.simulated_growth(8, noise=0.005, cuts=[0.1], tuning=True))
    assert scores(cases)[1] > 0.9
    plateaus = [run(case).metrics.get("maximum") for case in cases if case.group != "drift"]
    held = [each.low < sets.BASELINE + 1 < (each.high or np.inf) for each in plateaus if each]
    assert len(held) > 30
    assert np.mean(held) > 0.9


def test_the_plateau_is_bracketed_and_sharpens_as_the_run_goes_on():
    widths = []
    for count in (38, 50, 80):
        plateaus = [
            ogive.forecast(logistic(count, seed=seed), 20).metrics["maximum"] for seed in range(10)
        ]
        assert sum(each.low < 1.1 < each.high for each in plateaus) >= 9
        widths.append(np.median([each.high - each.low for each in plateaus]))
    assert widths[0] > 2 * widths[1] > 4 * widths[2]
    assert plateaus[0].value == pytest.approx(1.1, abs=0.03)


def test_a_long_forecast_levels_off_at_the_plateau():
    result = ogive.forecast(logistic(50, noise=0.005), 500)
    assert result.forecast.y[-1] == pytest.approx(result.metrics["maximum"].value, rel=0.03)
    assert {"plateau_not_reached", "long_horizon"} <= codes(result)


def test_a_fall_is_a_rise_upside_down():
    rise, fall = (ogive.forecast(sign * logistic(50), 20) for sign in (1, -1))
    assert set(fall.metrics) == {"final_level"}
    assert fall.metrics["final_level"].low == pytest.approx(-rise.metrics["final_level"].high)
    np.testing.assert_allclose(fall.forecast.y, np.negative(rise.forecast.y), rtol=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("change", "level"),
    [
        (lambda step: -0.3 * expit(0.3 * (step - 95)), 0.8),
        (lambda step: 0.4 * np.expm1(-np.maximum(step - 85, 0) / 8), 0.7),
        (lambda step: 0.4 * expit(0.3 * (step - 95)), 1.5),
    ],
    ids=["decline", "decay", "second rise"],
)
def test_the_final_level_is_that_of_the_last_phase(change, level, sign):
    rows = [sign * (logistic(120, seed=seed) + change(np.arange(120))) for seed in range(6)]
    results = ogive.forecast(rows, 20)
    found = [result.metrics["final_level"] for result in results]
    assert sum(each.low < sign * level < each.high for each in found) >= 5
    assert np.median([abs(each.value - sign * level) for each in found]) < 0.03
    for result in results:
        assert result.forecast.y[-1] == pytest.approx(sign * level, abs=0.05)
        assert ("maximum" in result.metrics) == (sign > 0 and level > 1.1)


@pytest.mark.parametrize(("count", "e_foldings"), [(30, 3), (300, 7.5), (900, 4)])
def test_precise_growth_that_has_not_slowed_is_continued_but_may_stop(count, e_foldings):
    curve = np.exp(e_foldings * np.arange(count * 4 // 3) / count)
    noise = np.random.default_rng(0).normal(0, 0.01 * curve[:count].std(), count)
    result = ogive.forecast(curve[:count] + noise, count // 3)
    assert result.forecast.y == pytest.approx(curve[count:], rel=0.1)
    assert result.forecast.low[-1] < 1.5 * curve[count]


def test_yearly_figures_are_not_taken_for_young_cultures():
    rates = np.random.default_rng(0).normal(0.07, 0.04, (60, 18))
    results = ogive.forecast(2000 * np.exp(rates.cumsum(axis=1)), 6)
    assert sum(result.lrf is None for result in results) <= 1


def test_a_crossing_that_only_the_band_makes_has_a_bound_and_says_so():
    true = 40 + np.log(9) / 0.15
    results = ogive.forecast([logistic(38, seed=seed) for seed in range(30)], 40, threshold=1)
    doubted = [result for result in results if result.metrics["x_at_threshold"].value is None]
    assert doubted
    for result in doubted:
        assert 37 < result.metrics["x_at_threshold"].low < true
        assert {c for c in codes(result) if "threshold" in c} == {"threshold_may_be_crossed"}


@pytest.mark.parametrize("seed", range(4))
def test_a_jump_at_the_last_reading_is_not_blown_up(seed):
    y = np.append(np.random.default_rng(seed).normal(0, 1e-3, 30), 1)
    assert max(ogive.forecast(y, 30, seed=seed).forecast.y) < 4


def test_a_line_and_noise_have_no_plateau():
    noise = np.random.default_rng(0).normal(size=60)
    assert [r.metrics for r in ogive.forecast([noise, noise + np.arange(60)], 10)] == [{}, {}]


def test_a_spike_on_a_growth_curve_is_named_and_left_out():
    y = logistic(50)
    plain = ogive.forecast(y, 20)
    y[20] += 3
    spiked = ogive.forecast(y, 20, x=np.arange(50) / 4)
    assert any(w.code == "outliers" and "x = 5." in w.message for w in spiked.warnings)
    np.testing.assert_allclose(spiked.forecast.y, plain.forecast.y, atol=0.05)


@pytest.mark.parametrize("period", [4, 7, 12, 24])
def test_a_period_is_found_and_used(period):
    rng = np.random.default_rng(period)
    steps = np.arange(10 * period + 60)
    curve = 0.01 * steps + rng.permutation(np.linspace(-2, 2, period))[steps % period]
    result = ogive.forecast(curve[:-period] + rng.normal(0, 0.2, steps.size - period), period)
    assert result.period == period
    assert np.abs(result.forecast.y - curve[-period:]).mean() < 0.2


def test_no_period_is_found_in_noise():
    noise = np.random.default_rng(0).normal(size=(30, 120))
    assert {r.period for r in ogive.forecast(np.vstack((noise, noise.cumsum(axis=1))), 1)} == {1}


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_the_band_of_a_random_walk_holds_its_level(level):
    walks = np.random.default_rng(0).normal(size=(150, 100)).cumsum(axis=1)
    _, covered = scores((sets.Case("", w[:60], w[60:], w[60:]) for w in walks), level=level)
    assert level - 0.05 < covered < level + 0.4 * (1 - level) + 0.02


@needs_reference_files
def test_measured_wells_are_forecast_better_than_by_the_last_reading():
    error, covered = scores(list(sets.measured_growth(tuning=True))[::3])
    assert error < 0.8
    assert covered > 0.88


@needs_reference_files
def test_real_series_are_forecast_better_than_by_the_last_reading():
    error, covered = scores(list(sets.real_series(tuning=True))[::8])
    assert error < 0.75
    assert covered > 0.9
