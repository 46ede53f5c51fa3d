"""Series of which some readings are missing."""

import numpy as np
import pytest

import ogive
from benchmarks import cultures, running_cultures
from ogive.operations.forecast.culture import gaps
from tests.marks import needs_reference_files
from tests.ogive.test_forecast import codes
from tests.ogive.test_forecast_cultures import HOURS, culture


def without(y, missing):
    y = np.array(y)
    y[..., missing] = np.nan
    return y


@pytest.fixture(scope="module")
def cuts():
    found = []
    for i, each in enumerate(cultures.simulate(100, 33)):
        x, y = np.array(each["hours"]), np.array(each["od"])
        n = int(np.argmax(y > y[0] + (0.25, 0.5, 0.75)[i % 3] * np.ptp(y))) + 1
        if n >= 20:
            found.append(running_cultures.Cut(i, x, y, n, np.ptp(y), None, None))
    return found


@pytest.mark.parametrize("share", [0.2, 0.5])
@pytest.mark.parametrize("where", running_cultures.GAPS)
def test_the_band_of_a_culture_holds_whatever_is_missing(cuts, where, share):
    held, soon, errors = [], [], []
    for cut in cuts:
        found = running_cultures.with_gaps(cut, None, where=where, share=share).forecast
        whole = running_cultures.alone(cut, None).forecast
        is_held = (found.low <= cut.future) & (cut.future <= found.high)
        held.append(is_held.mean())
        soon.append(is_held[:3].mean())
        errors.append([np.abs(each.y - cut.future).mean() / cut.rise for each in (found, whole)])
    assert 0.9 < np.mean(held) < 0.99
    assert np.mean(soon) > 0.9
    with_gaps, without_gaps = np.mean(errors, axis=0)
    assert with_gaps < (1.5 if where == "before the last" else 1.15) * without_gaps


@needs_reference_files
def test_the_band_of_a_real_culture_holds_after_a_long_gap():
    options = {"where": "before the last", "share": 0.4, "every": 4}
    found = running_cultures.scores(running_cultures.RUNS, running_cultures.with_gaps, **options)
    assert 90 < np.mean(found["held"]) < 99
    assert np.mean(found["within"]) > 88


def test_a_culture_that_levelled_off_overnight_is_not_taken_to_be_growing_steadily():
    y = culture()
    found = ogive.forecast(without(y[:48], slice(26, 47)), 40, assay="growth").forecast
    assert (found.low < y[48:88]).all()


def test_one_missing_reading_changes_little():
    y = culture()[:30]
    whole, found = (ogive.forecast(each, 20, assay="growth") for each in (y, without(y, 12)))
    for name in ("y", "low", "high"):
        assert vars(found.forecast)[name] == pytest.approx(vars(whole.forecast)[name], rel=0.05)


def test_completions_keep_the_readings_and_bracket_what_was_missed():
    y, read = culture()[None, :60], np.arange(60) // 15 != 1
    drawn = gaps.completions(y, read)[0]
    assert (drawn[:, read] == y[:, read]).all()
    assert ((drawn.min(axis=0) < y) & (y < drawn.max(axis=0)))[0, ~read].all()


@pytest.mark.parametrize("unit", [1e-200, -1, 1e200])
def test_with_gaps_neither_units_nor_direction_matter(unit):
    y = without(3 + culture()[:40], slice(20, 28))
    plain, scaled = (ogive.forecast(y * each, 10) for each in (1, unit))
    assert scaled.members[0].name == "growth"
    edge = scaled.forecast.high if unit > 0 else scaled.forecast.low
    assert np.divide(edge, unit) == pytest.approx(plain.forecast.high, rel=1e-4)


def test_a_series_with_gaps_gets_the_same_result_alone_and_in_a_batch():
    rows = without([culture(seed=seed)[:30] for seed in range(4)], slice(20, 25))
    rows[3, 5] = np.nan
    options = {"threshold": 1, "assay": "growth"}
    for row, together in zip(rows, ogive.forecast(rows, **options), strict=True):
        assert ogive.forecast(row, **options) == together.model_copy(update={"id": "0"})


@pytest.mark.parametrize("options", [{"assay": "growth"}, {"method": "lrf"}])
def test_a_crossing_within_a_gap_may_have_been_at_any_time_in_it(options):
    y = without(culture()[:60], slice(25, 50))
    when = ogive.forecast(y, 1, x=HOURS[:60], threshold=0.9, **options).metrics["x_at_threshold"]
    assert (when.low, when.high) == (HOURS[24], HOURS[50])


def test_a_spike_beside_a_gap_is_named_and_not_spread_over_it():
    y = without(culture()[:60], slice(45, 52))
    spiked = y + 0.8 * (np.arange(60) == 44)
    plain, found = (ogive.forecast(each, 20, assay="growth") for each in (y, spiked))
    assert "x = 44." in next(w.message for w in found.warnings if w.code == "outliers")
    assert found.forecast.y == pytest.approx(plain.forecast.y, rel=0.03)


def test_a_backtest_is_of_readings_and_not_of_what_was_filled_in():
    y = without(culture()[:40], slice(25, 39))
    tested = ogive.forecast(y, 5, assay="growth").backtest
    assert tested.naive_mae == pytest.approx(np.nanmean(np.abs(y[20:] - y[19])))
    assert ogive.forecast(y, 5, method="lrf").backtest is None


def test_filled_in_values_do_not_count_as_readings():
    x = np.array([0, 1, 2, 4, 6, 8, 10, 12])
    assert "few_readings" in codes(ogive.forecast(culture()[3 * x], 2, x=x, assay="growth"))


@pytest.mark.parametrize("missing", [slice(15, 44), slice(30, 59), slice(47, 59)], ids=str)
def test_a_random_walk_with_a_gap_is_no_culture_and_its_band_holds(missing):
    walks = np.random.default_rng(4).normal(size=(80, 72)).cumsum(axis=1)
    results = ogive.forecast(without(walks[:, :60], missing), 12)
    low, high = (np.array([vars(r.forecast)[edge] for r in results]) for edge in ("low", "high"))
    assert 0.92 < np.mean((low < walks[:, 60:]) & (walks[:, 60:] < high)) < 0.995
    assert np.mean([result.lrf is None for result in results]) < 0.1
