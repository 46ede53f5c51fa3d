import numpy as np
import pytest

import ogive
from benchmarks import assays, cultures
from tests.ogive.assays import DEFAULTS, EXAMPLES, codes, expit, plate, values

HOURS = np.arange(0, 24.1, 0.25)
BLANK, RATE, LAG = 0.09, 0.7, 3.0


def culture(inoculum=0.01, top=1.0):
    """It waits, grows exponentially, and stops."""
    return np.minimum(inoculum * np.exp(RATE * (HOURS - LAG).clip(min=0)), top)


def read(n, seed=0, blank=BLANK):
    return np.random.default_rng(seed).normal(blank + n, np.hypot(0.0005, 0.005 * n)).round(3)


def measured(n, **options):
    return ogive.categorize(HOURS, read(n), assay="growth", blank=BLANK, **options)


def test_simulated_cultures_get_their_rate_and_lag_with_honest_intervals():
    error, held, width, lag, held_alone, _ = assays.simulated(cultures.simulate(100, 5)).values()
    assert error < 0.033
    assert min(held, held_alone) >= 0.9
    assert width < 0.15
    assert lag < 0.15


@pytest.mark.parametrize("inoculum", [0.005, 0.03, 0.15])
def test_a_large_inoculum_is_not_taken_for_the_blank(tmp_path, inoculum):
    wells = {"A1": read(culture(inoculum)), "A2": read(0 * HOURS, 1)}
    found = values(ogive.fit(plate(tmp_path, "Time (h)", HOURS, wells, {"A2": "blank"}))["A1"])
    assert found["growth_rate"] == pytest.approx(RATE, rel=0.06)
    assert found["doubling_time"] == pytest.approx(np.log(2) / found["growth_rate"])
    assert found["inoculum"] == pytest.approx(inoculum, rel=0.05, abs=0.001)
    assert found["maximum"] == pytest.approx(1, rel=0.03)
    assert found["auc"] == pytest.approx(np.trapezoid(culture(inoculum), HOURS), rel=0.01)


def test_a_constant_well_has_no_error_to_speak_of():
    maximum = ogive.fit(HOURS, 0 * HOURS + BLANK, assay="growth", blank=0).metrics["maximum"]
    assert (maximum.low, maximum.high) == pytest.approx((BLANK, BLANK), abs=0.001)


def test_the_lag_does_not_move_with_the_yield_but_the_onset_does():
    low, high = (values(measured(culture(top=top))) for top in (0.2, 1.5))
    assert (low["lag"], high["lag"]) == pytest.approx((LAG, LAG), abs=0.2)
    assert high["onset"] - low["onset"] == pytest.approx(np.log(1.5 / 0.2) / RATE, abs=0.4)


def test_the_answers_depend_on_neither_operation_nor_model_and_no_name_has_two_values():
    experiment = ogive.read(EXAMPLES / "growth.csv", layout=EXAMPLES / "growth_map.csv")
    first = ogive.categorize(experiment)
    for analysis in (first, *(ogive.fit(experiment, model=m) for m in ("auto", "gompertz"))):
        for result, same in zip(analysis, first, strict=True):
            assert (dict(result.metrics), result.phases) == (dict(same.metrics), same.phases)
            shared = result.fit.metrics.keys() & result.metrics.keys() if result.fit else ()
            assert all(result.fit.metrics[name] == result.metrics[name] for name in shared)
    assert {"lag", "maximum"} <= first["A1"].fit.metrics.keys()


def test_other_units_of_time_change_only_the_units():
    y = read(culture())
    hours, minutes = (ogive.fit(x, y, assay="growth", blank=BLANK) for x in (HOURS, 60 * HOURS + 7))
    assert values(minutes)["growth_rate"] * 60 == pytest.approx(values(hours)["growth_rate"])
    assert (values(minutes)["lag"] - 7) / 60 == pytest.approx(values(hours)["lag"])


def test_without_a_blank_the_interval_spans_what_it_might_be():
    result = ogive.categorize(HOURS, read(culture(0.12)), assay="growth")
    rate = result.metrics["growth_rate"]
    assert rate.low < RATE < rate.high
    assert (rate.stderr, codes(result)) == (None, ["blank_unknown"])


def test_so_does_that_of_a_fit_without_an_assay():
    rate = ogive.fit(HOURS, read(culture(0.12))).fit.metrics["growth_rate"]
    assert rate.low < RATE < rate.high


def test_sterile_wells_give_the_blank_where_no_map_does(tmp_path):
    wells = {"A1": read(culture(0.12)), "A2": read(0 * HOURS, 1), "A3": read(0 * HOURS, 2)}
    analysis = ogive.fit(plate(tmp_path, "Time (h)", HOURS, wells))
    assert values(analysis["A1"])["growth_rate"] == pytest.approx(RATE, rel=0.06)
    assert (codes(analysis), codes(analysis["A1"])) == (["blank_unknown"], [])


def test_spikes_are_left_out_and_named():
    for result in ogive.fit(ogive.read(DEFAULTS / "od_spikes.csv")):
        assert values(result)["growth_rate"] == pytest.approx(0.6, rel=0.1)
        assert codes(result) == ["outliers"]


def test_a_spike_is_found_on_the_steepest_part_too():
    result = measured(culture() + 0.4 * (HOURS == 8.5))
    assert values(result)["growth_rate"] == pytest.approx(RATE, rel=0.05)
    assert "x = 8.5." in result.warnings[0].message


def test_settling_is_not_growth():
    analysis = ogive.fit(ogive.read(DEFAULTS / "empty_wells_settling.csv"))
    rates = [values(result)["growth_rate"] for result in analysis]
    assert rates == [pytest.approx(0.6, rel=0.05), *[None] * 6]


def test_only_cultures_grow_however_weak(tmp_path):
    wells = {
        "strong": read(culture()),
        "weak": read(culture(0.005, 0.03)),
        "constant": np.full(HOURS.size, BLANK),
        "evaporating": read(0.0003 * HOURS),
        "condensation": read(0.03 * np.exp(-((HOURS - 2) ** 2))),
        "settling": read(0.03 * (1 - np.exp(-HOURS))),
    }
    experiment = plate(tmp_path, "Time (h)", HOURS, wells)
    for analysis in (ogive.fit(experiment), ogive.categorize(experiment)):
        assert [result.call for result in analysis] == ["growth"] * 2 + ["no_growth"] * 4
        assert [(result.status, codes(result)) for result in analysis] == [("ok", [])] * 6
        assert [values(result)["lag"] for result in analysis][2:] == [None] * 4
    assert analysis.summary == {"sigmoidal": 2, "no_signal": 4}


def test_an_unfinished_culture_is_ambiguous_and_has_its_rate():
    result = measured(0.01 * np.exp(0.17 * HOURS))
    assert (result.category, result.fit) == ("ambiguous", None)
    assert values(result)["growth_rate"] == pytest.approx(0.17, rel=0.05)


def test_each_phase_has_its_rate_and_gain():
    second = np.exp(0.2 * (HOURS - 12).clip(0, 5))
    first, later = measured(culture(top=0.3) * second).phases
    assert (first.growth_rate.value, later.growth_rate.value) == pytest.approx(
        (RATE, 0.2), rel=0.07
    )
    assert (first.gain.value, later.gain.value) == pytest.approx((0.29, 0.515), abs=0.03)


def test_a_wandering_plateau_is_no_phase_and_no_death():
    result = measured(culture() * (1 + 0.04 * np.sin(1.5 * HOURS) * (HOURS > 10)))
    assert (len(result.phases), values(result)["death_rate"]) == (1, None)


def test_death_has_a_rate_of_its_own_and_is_not_the_steepest_slope():
    n = 0.01 + expit(0.6 * (HOURS - 8)) * np.exp(-0.9 * (HOURS - 18).clip(min=0))
    assert values(measured(n))["death_rate"] == pytest.approx(0.9, rel=0.1)
    assert ogive.fit(HOURS, read(n)).fit.metrics["max_slope"].value == pytest.approx(0.15, rel=0.15)


def test_a_dense_culture_that_is_killed_has_a_signal_and_a_death_rate():
    y = read(0.8 * np.exp(-0.2 * HOURS))
    result = ogive.fit(HOURS, y, assay="growth", blank=BLANK)
    assert (result.call, values(result)["growth_rate"]) == ("declines", None)
    assert values(result)["death_rate"] == pytest.approx(0.2, rel=0.1)
    assert result.fit.metrics["max_slope"].value < -0.1
    assert ogive.categorize(HOURS, y, assay="growth").category == "ambiguous"


@pytest.mark.parametrize("assay", ["growth", "general"])
def test_lysis_and_regrowth_is_named(assay):
    n = 0.02 + 0.6 * np.exp(-(((HOURS - 6) / 2) ** 2)) + 0.45 * expit(1.2 * (HOURS - 21))
    result = ogive.categorize(HOURS, read(n), assay=assay)
    assert result.category == "ambiguous"
    assert "rises again" in result.reason


def test_a_standard_curve_is_enough_for_one_phase(tmp_path):
    tailing = expit(HOURS - 7) * (0.7 + 0.01 * HOURS) + 0.01
    wells = {"one": read(tailing), "two": read(tailing + 0.6 * expit(2 * (HOURS - 17)))}
    one, two = ogive.fit(plate(tmp_path, "Time (h)", HOURS, wells))
    assert (one.fit.model != "scurve", two.fit.model) == (True, "scurve")
    assert one.ranking[0].model == one.fit.model


def test_a_long_run_of_uneven_repeated_readings_is_measured():
    x = np.repeat(np.sort(np.random.default_rng(0).uniform(0, 24, 10_000)), 2)
    result = ogive.categorize(x, read(np.interp(x, HOURS, culture())), assay="growth", blank=BLANK)
    assert values(result)["growth_rate"] == pytest.approx(RATE, rel=0.03)
