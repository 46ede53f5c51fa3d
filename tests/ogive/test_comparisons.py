"""Groups against a control, dilution series of cultures, and a screen's controls."""

import numpy as np
import pytest
from scipy import stats

import ogive
from benchmarks.conclusions import endpoint, experiment, false_alarms
from ogive import Estimate
from tests.ogive.assays import DEFAULTS, EXAMPLES, codes, values
from tests.ogive.assays import plate as plate_file

HOURS = np.arange(0, 24.1, 0.5)
CONTROL, SLOW = [10.2, 9.7, 10.4, 9.9], [7.1, 8.3, 6.4]


def wells(readings, **well):
    return [(reading, well) for reading in readings]


def compared(rows, control="wt"):
    plate = endpoint(rows, control=control).plate
    return [each for each in plate.comparisons if each.metric == "reading"], codes(plate)


def test_a_comparison_is_welchs_and_its_adjustment_holms():
    rows = wells(CONTROL, sample="WT") + wells(SLOW, sample="a") + wells([9.6, 10, 9.1], sample="b")
    (a, b), warnings = compared(rows)
    test = stats.ttest_ind(SLOW, CONTROL, equal_var=False)
    assert (a.sample, a.control, a.unit, a.n, a.control_n, warnings) == (
        "a",
        "WT",
        "well",
        3,
        4,
        [],
    )
    assert (a.difference.low, a.difference.high) == pytest.approx(test.confidence_interval())
    assert a.ratio.value == pytest.approx(np.mean(SLOW) / np.mean(CONTROL))
    assert a.p_value == pytest.approx(test.pvalue)
    assert (a.adjusted_p_value, b.adjusted_p_value) == (2 * a.p_value, b.p_value)


def test_among_several_plates_each_counts_once():
    rows = []
    for plate, (base, effect) in enumerate([(10, 1), (20, 3), (30, 1.5)]):
        rows += wells([base - 0.1, base + 0.1], sample="wt", plate=plate)
        rows += wells([base + effect] * 4, sample="a", plate=plate)
    (found,), _ = compared(rows)
    assert (found.unit, found.n) == ("plate", 3)
    assert found.p_value == pytest.approx(stats.ttest_1samp([1, 3, 1.5], 0).pvalue)


@pytest.mark.parametrize("plates", [1, 3])
def test_comparisons_keep_their_error_rate(plates):
    single, family, held = false_alarms(plates, 200).values()
    assert (single < 0.07, family < 0.08, held > 0.93) == (True,) * 3


def test_each_level_of_a_factor_has_its_own_control():
    rows = []
    for medium, scale in (("LB", 1), ("M9", 0.1)):
        for sample, readings in (("wt", CONTROL), ("a", SLOW)):
            rows += wells(np.multiply(readings, scale), sample=sample, factors={"medium": medium})
    lb, m9 = compared(rows)[0]
    assert (lb.factors, m9.factors) == ({"medium": "LB"}, {"medium": "M9"})
    assert m9.difference.value == pytest.approx(lb.difference.value / 10)


@pytest.mark.parametrize(
    ("rows", "count", "code"),
    [
        (wells(CONTROL, sample="other") + wells(SLOW, sample="a"), 0, "control_not_found"),
        (wells(CONTROL, sample="wt") + wells([7], sample="a"), 1, "too_few_replicates"),
        (wells(CONTROL, sample="wt", plate=1) + wells(SLOW, sample="a", plate=2), 0, "no_control"),
    ],
)
def test_a_design_that_cannot_answer_says_what_is_missing(rows, count, code):
    found, warnings = compared(rows)
    assert (len(found), warnings) == (count, [code])
    assert [each.p_value for each in found] == [None] * count


def test_an_odd_replicate_is_flagged_and_counted():
    plate = endpoint(wells(CONTROL, sample="wt") + wells([7.1, 7.3, 14, 6.9], sample="a")).plate
    assert ([group.odd_wells for group in plate.groups], codes(plate)) == (
        [[], ["6"]],
        ["odd_replicates"],
    )
    assert plate.groups[1].metrics["reading"].n == 4


def test_cultures_have_mean_curves_and_one_that_does_not_grow_has_a_rate_of_0():
    grown = ogive.read(EXAMPLES / "growth.csv", layout=EXAMPLES / "growth_map.csv")
    analysis = ogive.categorize(grown, control="wild type")
    ratios = {
        c.sample: c.ratio.value for c in analysis.plate.comparisons if c.metric == "growth_rate"
    }
    assert ratios == pytest.approx({"slow": 0.54, "diauxic": 0.89, "auxotroph": 0}, abs=0.02)
    curve = analysis.plate.groups[1].curve
    assert (curve.x[-1], curve.y[-1], curve.sd[-1]) == pytest.approx((24, 0.7, 0.005), abs=0.01)
    assert len(analysis.to_pandas("comparisons")) == len(analysis.plate.comparisons)
    for view in ("curves", "groups"):
        assert b"diauxic" in analysis.picture("svg", view=view)
    with pytest.raises(ValueError, match="needs standards"):
        analysis.picture(view="standards")


def dilution_series(rates, **options):
    noise = np.random.default_rng(0).normal(0, 0.0005, (2, len(rates), HOURS.size))
    series = [
        {"y": (1 / (1 + 99 * np.exp(-rate * HOURS)) + own).tolist(), "concentration": dose}
        for replicate in noise
        for (dose, rate), own in zip(rates.items(), replicate, strict=True)
    ]
    analysis = ogive.fit(experiment(series, HOURS.tolist()), assay="growth", **options)
    return analysis.plate.dose_responses[0]


@pytest.mark.parametrize(
    ("rates", "mic", "warnings"),
    [
        ([0.8, 0.7, 0.4, 0, 0], Estimate(4, None, 2, 4), []),
        ([0.8, 0.7, 0.6, 0.5, 0.3], Estimate(None, None, 8, None), []),
        ([0.8, 0, 0, 0, 0], Estimate(None, None, None, 1), []),
        ([0.8, 0.7, 0, 0.4, 0], Estimate(8, None, 4, 8), ["skipped_wells"]),
        ([0] * 5, Estimate(None, None, None, None), ["no_growth_control"]),
    ],
)
def test_the_mic_is_censored_at_either_end(rates, mic, warnings):
    response = dilution_series(dict(zip([0, 1, 2, 4, 8], rates, strict=True)))
    own = [code for code in codes(response) if code != "ec50_outside_doses"]
    assert (response.mic, own) == (mic, warnings)


def test_the_ec50_of_the_growth_rate_counts_the_wells_that_do_not_grow():
    rates = {dose: 0.8 / (1 + (dose / 3) ** 3) for dose in (0, 0.5, 1, 2, 4, 16, 32, 64)}
    response = dilution_series(rates, dose_metric="growth_rate")
    assert (len(response.wells), codes(response)) == (16, [])
    assert values(response)["ec50"] == pytest.approx(3, rel=0.05)


def test_an_endpoint_screen_gets_an_ec50_for_each_compound_and_its_z_prime():
    screen = ogive.read(DEFAULTS / "endpoint.csv", layout=DEFAULTS / "endpoint_map.csv")
    analysis = ogive.fit(screen, control="cpd0", ecp=[90])
    assert (analysis.assay.name, analysis.summary) == ("endpoint", {"ok": 96})
    first, second = analysis.plate.dose_responses
    assert (values(first)["ec50"], values(second)["ec50"]) == pytest.approx((30, 300), rel=0.05)
    assert first.fit.metrics["ec90"].value == pytest.approx(270, rel=0.1)
    assert (first.metric, first.x.count(0)) == ("percent_of_control", 8)
    assert second.ec50_ratio.low < 10 < second.ec50_ratio.high
    assert analysis.plate.quality[0].z_prime == pytest.approx(0.86, abs=0.01)
    assert b"cpd1" in analysis.picture("svg", view="doses")


def test_each_plate_is_normalised_to_its_own_controls():
    rows = []
    for plate, gain in (("a", 1), ("b", 3)):
        rows += wells(np.multiply([98, 102], gain), role="negative", plate=plate)
        rows += wells(np.multiply([19, 21], gain), role="positive", plate=plate)
        rows += wells([40 * gain], sample="hit", plate=plate)
    analysis = endpoint(rows)
    for result, quality in zip(analysis[4::5], analysis.plate.quality, strict=True):
        found = values(result)
        assert (found["percent_of_control"], found["percent_effect"]) == pytest.approx((40, 75))
        assert quality.z_prime == pytest.approx(1 - 9 * np.sqrt(2) / 80)
        assert quality.signal_to_background == pytest.approx(5)


def test_initial_rates_give_michaelis_and_mentens_constants():
    enzyme = ogive.read(EXAMPLES / "enzyme.csv", layout=EXAMPLES / "enzyme_map.csv")
    analysis = ogive.categorize(enzyme, assay="kinetics", dose_formula="vmax * x / (km + x)")
    found = analysis.plate.dose_responses[0].fit.parameters
    assert (found["vmax"].value, found["km"].value) == pytest.approx((6, 20), rel=0.04)
    assert "parameters.km" in analysis.to_pandas("dose_responses")


def test_a_control_without_a_map_is_not_passed_over_in_silence():
    analysis = ogive.categorize(ogive.read(EXAMPLES / "qpcr.csv"), control="A1")
    assert (analysis.plate, codes(analysis)) == (None, ["option_not_used"])


def test_a_name_gives_a_role_but_a_calibrator_without_an_amount_is_a_sample(tmp_path):
    layout = {"A1": "calibrator", "A2": "NTC", "A3": "Positive control"}
    found = plate_file(
        tmp_path, "Time (h)", HOURS, dict.fromkeys(layout, HOURS), layout
    ).wells.mapped
    assert [well.role for well in found] == ["sample", "negative", "positive"]


def test_a_control_in_several_groups_serves_each_with_its_own_wells():
    rows = []
    for group, scale in (("warm", 1), ("cold", 0.1)):
        for sample, readings in (("wt", CONTROL), ("a", SLOW)):
            rows += wells(np.multiply(readings, scale), sample=sample, group=group)
    found, warnings = compared(rows + wells(SLOW, sample="b", group="dark"))
    assert [each.ratio.value for each in found] == pytest.approx([0.723] * 2, abs=1e-3)
    assert ([each.control_n for each in found], warnings) == ([4, 4], ["no_control"])


def test_a_control_in_one_group_serves_all_the_others():
    rows = wells(CONTROL, sample="wt", group="controls") + wells(SLOW, sample="a", group="tests")
    assert compared(rows)[0][0].ratio.value == pytest.approx(0.723, abs=1e-3)


def titration(ec50, gain=1, **well):
    return [
        (gain * error * 100 / (1 + dose / ec50), {"concentration": dose, **well})
        for dose in (0, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
        for error in (0.999, 1.001)
    ]


def test_an_ec50_is_measured_against_the_control_of_its_own_group():
    rows = []
    for group, ec50 in (("warm", 1), ("cold", 10)):
        rows += titration(ec50, sample="wt", group=group)
        rows += titration(3 * ec50, sample="a", group=group)
    responses = endpoint(rows, control="wt").plate.dose_responses
    ratios = [each.ec50_ratio and each.ec50_ratio.value for each in responses]
    assert ratios == [None, None, pytest.approx(3, rel=0.01), pytest.approx(3, rel=0.01)]


def test_a_lost_reading_does_not_keep_a_screen_from_its_controls():
    rows = titration(3, sample="a", plate=1) + titration(3, gain=5, sample="a", plate=2)
    rows.append((None, {"sample": "a", "concentration": 1, "plate": 1}))
    (response,) = endpoint(rows).plate.dose_responses
    assert (response.metric, max(response.y)) == ("percent_of_control", pytest.approx(100.1))


def test_every_dose_response_of_a_large_screen_has_its_curve():
    rows = [row for number in range(30) for row in titration(3, sample=number)]
    curve = endpoint(rows).plate.dose_responses[-1].fit.curve
    assert curve.y == pytest.approx(100 / (1 + np.array(curve.x) / 3), abs=0.05)


def test_a_groups_mean_rate_is_the_one_that_is_compared():
    random = np.random.default_rng(0)
    series = [
        {"y": random.normal(1 / (1 + 99 * np.exp(-rate * HOURS)), 5e-4).tolist(), "sample": sample}
        for sample, rates in {"wt": (0.8, 0.8), "frail": (0.8, 0), "dead": (0, 0)}.items()
        for rate in rates
    ]
    analysis = ogive.fit(experiment(series, HOURS.tolist()), assay="growth", control="wt")
    plate = analysis.plate
    wt, frail, dead = (group.metrics["growth_rate"] for group in plate.groups)
    assert (frail.n, frail.mean, dead.mean) == (2, pytest.approx(wt.mean / 2, rel=0.03), 0)
    assert plate.comparisons[0].difference.value == pytest.approx(frail.mean - wt.mean)
    assert plate.groups[1].metrics["doubling_time"].n == 1
    assert [group.wells_without_growth for group in plate.groups] == [[], ["3"], ["4", "5"]]
    assert analysis.to_pandas("groups")["wells_without_growth"][2] == "4, 5"
    (warning,) = (each for each in plate.warnings if each.code == "partial_growth")
    assert "a replicate did: 3." in warning.message


def test_a_mean_curve_counts_every_reading_at_a_repeated_x():
    series = [{"y": [1, 3, 5, 7, 9, 13], "sample": "a"}] * 2
    (group,) = ogive.fit(experiment(series, [0, 0, 1, 1, 2, 2])).plate.groups
    assert group.curve.y == [2, 6, 11]
