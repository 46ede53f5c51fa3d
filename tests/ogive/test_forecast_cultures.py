"""Running cultures: their plate, their references, and when they reach a threshold."""

import json
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit, ndtr

import ogive
from benchmarks import cultures, running_cultures
from ogive.assays.growth import GROWTH
from ogive.operations.forecast.culture import axes, network
from ogive.operations.forecast.schemas import ForecastOptions
from ogive.operations.forecast.survey import survey
from tests.marks import needs_reference_files
from tests.ogive.test_forecast import codes
from tests.ogive_service.jobs import PATIENT
from training import examples
from training.cultures import Cultures, Reader
from training.design import Design

HOURS = np.arange(0, 24.1, 0.25)


def culture(top=1.0, middle=8.0, seed=0):
    """It stops more abruptly than its start would suggest."""
    noise = np.random.default_rng(seed).normal(0, 0.002, HOURS.size)
    return (0.09 + top * expit(4 * 0.6 * (HOURS - middle)) ** 0.25 + noise).round(3)


def export(wells, reads=None, times=HOURS, title="Time (h)"):
    rows = zip(times[:reads], *wells.values(), strict=False)
    return "\n".join(",".join(map(str, row)) for row in [(title, *wells), *rows]) + "\n"


def read(tmp_path, text, **reading):
    (tmp_path / "run.csv").write_text(text)
    return ogive.read(tmp_path / "run.csv", **reading)


def error(result, whole):
    expected = np.interp(result.forecast.x, HOURS, whole)
    return np.abs(result.forecast.y - expected).mean()


def test_the_band_and_the_crossing_hold_on_another_simulators_cultures():
    held, timed, crossed = [], [], []
    for each, share in zip(cultures.simulate(150, 5), np.resize([0.2, 0.4, 0.6], 150), strict=True):
        if each["family"] == "diauxic":  # nothing in the first phase foretells the second
            continue
        x, y = np.array(each["hours"]), np.array(each["od"])
        n = max(int(np.argmax(y > y[0] + share * np.ptp(y))) + 1, 8)
        threshold, future = y[n - 1] + 0.3, y[n : 2 * n]
        result = ogive.forecast(y[:n], future.size, x=x[:n], assay="growth", threshold=threshold)
        held.append(np.mean((result.forecast.low <= future) & (future <= result.forecast.high)))
        crossed.append(future.max() >= threshold)
        if crossed[-1] and (when := result.metrics["x_at_threshold"]).value:
            after = n + np.argmax(future >= threshold)
            timed.append(when.low <= x[after] and x[after - 1] <= (when.high or np.inf))
    assert 0.9 < np.mean(held) < 0.99
    assert len(timed) > 0.9 * sum(crossed)
    assert np.mean(timed) > 0.9


def test_a_crossing_happens_as_often_as_its_chance_says():
    design, is_plain = Design(np.random.default_rng(11), 1500), np.zeros((1500, 1, 1), bool)
    grown = Cultures(design, is_plain, is_plain)
    step = grown.time_of(design.by_plate()) / 29
    readings, level = (
        each[:, 0] for each in Reader(design, grown, is_plain).read(step * np.arange(60), step)
    )
    is_below = readings[:, :30].max(axis=1) < 0.6
    results = ogive.forecast(readings[is_below, :30], 30, threshold=0.6, assay="growth")
    chances = np.array([result.crossing.probability for result in results])
    crossed = level[is_below, 30:].max(axis=1) >= 0.6
    for low, high in pairwise([0, 0.1, 0.35, 0.65, 1]):
        some = (low <= chances) & (chances <= high)
        assert crossed[some].mean() == pytest.approx(chances[some].mean(), abs=0.08)


def test_an_optical_density_stays_within_what_a_reader_can_show():
    rows = [0.08 + 0.001 * np.exp(rate * HOURS[:30]) for rate in (0.6, 0.9, 1.1)]
    for options in ({}, {"method": "lrf"}, {"level": 0.9999}):
        for result in ogive.forecast([*rows, rows[1][::-1]], 2_000, assay="growth", **options):
            ends = [value for each in result.metrics.values() for value in (each.low, each.high)]
            assert 0 <= min(result.forecast.low + ends) <= max(result.forecast.high + ends) <= 4


def test_the_plateau_does_not_flicker():
    y = culture()
    found = [ogive.forecast(y[:n], 1, assay="growth").metrics["maximum"] for n in range(12, 90)]
    assert all(a.low <= b.value <= a.high for a, b in pairwise(found))
    assert found[-1].value == pytest.approx(1.09, abs=0.03)


@pytest.mark.parametrize("count", [17, 60])
def test_a_well_in_which_nothing_grows_is_not_expected_to(count):
    rows = np.random.default_rng(0).normal(0.09, 0.001, (20, count)).round(3)
    rows[::2] += 0.03 * np.exp(-np.arange(count) / 4)  # condensation clears
    for result in ogive.forecast(rows, threshold=0.6, assay="growth"):
        assert max(result.forecast.y) < 0.1
        assert result.metrics["x_at_threshold"].value is None


@pytest.mark.parametrize("unit", [1e-9, 1e200])
def test_the_backtest_from_a_constant_start_is_in_the_users_units(unit):
    y = unit * np.append(np.zeros(20), [1, 2, 4, 8])
    tested = ogive.forecast(y, 6, references=[unit * culture()]).backtest
    assert [tested.mae / unit, tested.rmse / unit] == pytest.approx([15 / 6, (85 / 6) ** 0.5])


def test_readings_that_are_not_optical_densities_are_not_held_to_them():
    result = ogive.forecast(500 * culture()[:36], 30, assay="growth")
    assert result.forecast.y[-1] == pytest.approx(545, rel=0.3)


@pytest.mark.parametrize("top", [0.25, 1.5])
@pytest.mark.parametrize("assay", ["growth", "general"])
def test_references_tell_how_far_a_culture_goes(top, assay):
    y, earlier = culture(top), [culture(top, 7 + seed / 2, seed) for seed in (1, 2, 3)]
    alone, told = (
        ogive.forecast(y[:24], 40, x=HOURS[:24], assay=assay, references=each)
        for each in (None, earlier)
    )
    assert error(told, y) < min(0.1 * top, 0.6 * error(alone, y))
    assert (told.forecast.low < y[24:64]).all()
    assert (y[24:64] < told.forecast.high).all()


def test_references_may_be_rows_or_series_at_any_interval():
    y, earlier = culture(1.5), culture(1.5, 7, seed=1)
    forms = [
        earlier,
        [earlier.tolist()],
        [{"x": HOURS + 100, "y": earlier}],
        [{"x": HOURS[::2], "y": earlier[::2]}],
    ]
    first, *others = (
        ogive.forecast(y[:24], 40, x=HOURS[:24], assay="growth", references=form) for form in forms
    )
    for other in others:
        assert other.forecast.y == pytest.approx(first.forecast.y, rel=0.05)


def test_references_of_a_fall_are_those_of_a_rise_upside_down():
    rise, fall = (
        ogive.forecast(sign * culture()[:24], 30, references=[sign * culture(seed=1)])
        for sign in (1, -1)
    )
    assert fall.forecast.low == pytest.approx(np.negative(rise.forecast.high))


@pytest.mark.parametrize(
    "references", [[[1, 2]], [[np.inf] * 9], [{"x": HOURS, "y": culture()}], [{"x": [1], "y": []}]]
)
def test_references_that_cannot_be_used_are_refused(references):
    with pytest.raises(ValueError, match=r"(?i)reference"):
        ogive.forecast(culture()[:24], 5, references=references)


@pytest.mark.parametrize("options", [{"method": "lrf"}, {"regressor": "linear"}, {"period": 4}, {}])
def test_references_that_the_options_rule_out_are_not_passed_over_in_silence(options):
    y, earlier = culture()[:24], [culture(seed=1)]
    told, alone = (ogive.forecast(y, 5, references=each, **options) for each in (earlier, None))
    assert ("references_not_used" in codes(told)) == (told.forecast == alone.forecast)
    assert "references_not_used" not in codes(alone)


@pytest.mark.parametrize("method", ["auto", "lrf"])
def test_a_plate_is_compared_only_for_a_method_that_uses_that(tmp_path, method):
    run = read(tmp_path, export({"A1": culture(), "A2": culture(seed=1)}, 30))
    facts = survey(run, run.wells, GROWTH, ForecastOptions(horizon=1, method=method))
    assert ("analogues" in facts) == (method == "auto")


def test_replicates_within_a_reference_are_averaged():
    y, earlier = culture(1.5)[:24], culture(1.5, 7, seed=1)
    twice = {"x": HOURS.repeat(2), "y": np.outer(earlier, [0.7, 1.3]).ravel()}
    plain, found = (
        ogive.forecast(y, 40, x=HOURS[:24], assay="growth", references=[each])
        for each in (earlier, twice)
    )
    assert found.forecast.y == pytest.approx(plain.forecast.y, rel=1e-4)


def test_the_reference_of_the_same_well_counts_most(tmp_path):
    """The two rise alike, until the food of one is gone."""
    wells = {"A1": culture(0.3, 6), "A2": culture(0.3 * np.exp(0.6 * 2.5), 8.5, seed=1)}
    earlier = read(tmp_path, export({"A01": wells["A1"], "A02": wells["A2"]}))
    low, high = ogive.forecast(read(tmp_path, export(wells, 18)), 30, references=earlier)
    assert low.metrics["maximum"].value < 0.7 < high.metrics["maximum"].value


def test_wells_that_are_further_along_inform_the_others(tmp_path):
    wells = {f"A{i}": culture(1.6, 4 + i, seed=i) for i in range(1, 9)}
    on_plate = ogive.forecast(read(tmp_path, export(wells, 36)), 30)["A7"]
    alone = ogive.forecast(wells["A7"][:36], 30, x=HOURS[:36], assay="growth")
    assert error(on_plate, wells["A7"]) < 0.6 * error(alone, wells["A7"])


def test_a_well_that_cannot_be_forecast_does_not_disturb_its_plate(tmp_path):
    wells = {f"A{i}": culture(1, 4 + i, seed=i) for i in range(1, 5)}
    odd = {"B1": [0.1] * 2 + [""] * 34, "B2": [0.1] * 36}
    plain, spoilt = (
        ogive.forecast(read(tmp_path, export(each, 36)), 10) for each in (wells, wells | odd)
    )
    assert spoilt["B1"].error.code == "too_few_points"
    assert spoilt["A4"].forecast.y == pytest.approx(plain["A4"].forecast.y, rel=1e-3)


def test_with_a_threshold_the_forecast_goes_as_far_as_it_must():
    y = culture(0.7, 9)
    result = ogive.forecast(y[:16], x=HOURS[:16], threshold=0.45, assay="growth")
    when = result.metrics["x_at_threshold"]
    assert when.low < np.interp(0.45, y[:38], HOURS[:38]) < when.high
    assert when.value < result.forecast.x[-1] < 2 * when.value
    assert ogive.forecast(np.arange(20), threshold=100).metrics[
        "x_at_threshold"
    ].value == pytest.approx(100)


def test_the_time_of_a_crossing_does_not_depend_on_the_horizon_but_its_chance_does():
    found = [ogive.forecast(culture()[:26], h, threshold=0.6, assay="growth") for h in (1, 4, 200)]
    assert found[0].metrics["x_at_threshold"].value is None
    assert found[1].metrics["x_at_threshold"].value == found[2].metrics["x_at_threshold"].value
    assert found[0].crossing.probability < 0.01 < found[1].crossing.probability
    assert found[1].crossing.probability < found[2].crossing.probability


@pytest.mark.parametrize("loss", [0, 0.2, 0.9])
def test_a_culture_that_has_reached_the_threshold_says_when_whatever_it_did_next(loss):
    y = culture() - loss * expit(2 * (HOURS - 14))
    result = ogive.forecast(y, x=HOURS, threshold=0.6, assay="growth")
    assert result.metrics["x_at_threshold"].value == pytest.approx(6.92, abs=0.05)
    assert (result.crossing.probability, "threshold_already_crossed" in codes(result)) == (1, True)


START = datetime(2025, 3, 4, 19, 30)


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("%Y-%m-%d %H:%M", "2025-03-05T02:25:00"),
        ("%Y-%m-%dT%H:%M:%S+02:00", "2025-03-05T02:25:00+02:00"),
        ("%d %b %Y %H:%M", "2025-03-05T02:25:00"),
        ("%m/%d/%Y %H:%M", "2025-03-05T02:25:00"),
        ("%H:%M:%S", "02:25:00"),
    ],
)
def test_a_file_with_clock_times_gives_the_time_of_day(tmp_path, spelling, expected):
    times = [(START + timedelta(hours=hours)).strftime(spelling) for hours in HOURS]
    analysis = ogive.forecast(
        read(tmp_path, export({"A1": culture()}, 40, times, "Time")), threshold=0.6
    )
    assert analysis["A1"].crossing.time == expected
    assert analysis.to_pandas()["crossing.time"].tolist() == [expected]


def test_a_date_that_may_be_read_two_ways_gives_only_the_time_of_day(tmp_path):
    times = [f"{START + timedelta(hours=hours - 12):%m/%d/%Y %H:%M}" for hours in HOURS]
    run = read(tmp_path, export({"A1": culture()}, 40, times, "Time"))
    assert ogive.forecast(run, threshold=0.6)["A1"].crossing.time == "14:25:00"


def test_a_stopwatch_is_no_time_of_day(tmp_path):
    times = [str(timedelta(hours=hours + 0.1)) for hours in HOURS]
    run = read(tmp_path, export({"A1": culture()}, 40, times, "Time"))
    assert ogive.forecast(run, threshold=0.6)["A1"].crossing.time is None


def test_a_number_that_was_being_written_is_not_read(tmp_path):
    text = export({f"A{i}": np.full(HOURS.size, 0.523) for i in range(1, 9)}, 12)
    wells = read(tmp_path, text[: -len("23,0.523,0.523\n")]).wells
    assert set(wells.y[~np.isnan(wells.y)]) == {0.523}
    assert np.isnan(wells.y).sum() == 3


def test_the_service_takes_references_as_the_library_does(client, tmp_path):
    wells = {f"A{i}": culture(1.4, 6 + i, seed=i) for i in range(1, 4)}
    running, earlier, options = export(wells, 30), export(wells), {"threshold": 0.8}
    files = {"file": ("run.csv", running), "references": ("earlier.csv", earlier)}
    job = client.post(
        "/v1/forecast/file", files=files, data={"options": json.dumps(options)}, headers=PATIENT
    ).json()
    references = read(tmp_path, earlier)
    expected = ogive.forecast(read(tmp_path, running), references=references, **options)
    assert job["results"] == expected.documents
    assert expected.documents != ogive.forecast(read(tmp_path, running), **options).documents

    y, references = wells["A1"][:24].tolist(), [{"y": wells["A2"].tolist()}]
    request = {"series": [{"y": y}], "references": references, "options": options}
    (result,) = client.post("/v1/forecast", json=request, headers=PATIENT).json()["results"]
    assert result["forecast"] == vars(ogive.forecast(y, references=references, **options).forecast)


@pytest.mark.parametrize(
    ("operation", "earlier", "cause"),
    [
        ("fit", export({"A1": culture()}), "Only a forecast"),
        ("forecast", export({"A1": culture()}, title="Time"), "same unit"),
        ("forecast", "Nothing to see", "table"),
    ],
    ids=["operation", "unit", "unreadable"],
)
def test_the_service_names_references_that_it_cannot_use(client, operation, earlier, cause):
    files = {"file": export({"A1": culture()}, 30).encode(), "references": earlier.encode()}
    options = {"options": json.dumps({"threshold": 0.6})}
    (fault,) = client.post(f"/v1/{operation}/file", files=files, data=options).json()["errors"]
    assert (fault["field"], cause in fault["message"]) == ("references", True)


def test_the_weights_are_those_of_todays_features_and_simulator():
    """If either changes, the network must be trained again."""
    with np.errstate(all="ignore"):
        made = [examples.batch(np.random.default_rng([7, seed])) for seed in range(40)]
    inputs, targets, _ = map(np.concatenate, zip(*made, strict=True))
    known = ~np.isnan(targets[:, 0])
    quantiles = network.forward(inputs[known], network.layer).quantiles
    below = (targets[known, :, None] < quantiles).mean(axis=(0, 1))
    assert below == pytest.approx(ndtr(axes.DEVIATES), abs=0.02)


@needs_reference_files
def test_real_cultures_are_forecast_well_enough_to_plan_by():
    found = running_cultures.scores(running_cultures.RUNS, running_cultures.alone)
    assert np.mean(found["error"]) < 14.8
    assert 90 < np.mean(found["held"]) < 98
    assert np.median(found["width"]) < 68
    assert np.mean(found["timed"]) > 90
    assert np.mean(found["steady"]) > 95


@needs_reference_files
def test_an_earlier_real_run_informs_the_next():
    earlier = running_cultures.read("cdiff_r1")
    found = running_cultures.scores(["cdiff_r3"], running_cultures.alone, references=earlier)
    assert np.mean(found["error"]) < 12.5
    assert np.mean(found["held"]) > 90
