from itertools import product

import numpy as np
import pytest

import ogive
from benchmarks import conclusions, reference
from benchmarks.conclusions import endpoint, experiment
from ogive import Estimate
from tests.marks import needs_reference_files
from tests.ogive.assays import EXAMPLES, codes, expit

CYCLES = np.arange(1.0, 41)


def line(amounts=(1, 2, 5, 10, 20), **well):
    return [
        (0.1 * amount * error, {"role": "standard", "concentration": amount, **well})
        for amount in amounts
        for error in (0.99, 1.01)
    ]


def test_sera_are_read_back_through_their_dilutions():
    analysis = ogive.fit(ogive.read(EXAMPLES / "elisa.csv", layout=EXAMPLES / "elisa_map.csv"))
    (curve,) = analysis.plate.standard_curves
    assert (curve.model, curve.highest, analysis.plate.dose_responses) == ("4pl", 1000, [])
    for well, truth in (("A9", 820), ("A10", 95)):
        assert analysis[well].quantity.low < truth < analysis[well].quantity.high
    assert analysis["A11"].quantity == Estimate(None, None, None, 2 * curve.lowest)
    assert analysis["A1"].quantity is None
    assert analysis.plate.groups[-3].metrics["quantity"].mean == pytest.approx(820, rel=0.03)
    table = analysis.to_pandas().set_index("id")
    assert table["quantity"]["A9"] == analysis["A9"].quantity.value
    assert len(analysis.to_pandas("standards")) == 14
    assert b"4pl" in analysis.picture("svg", view="standards")


def test_each_plate_has_its_own_curve_and_one_without_standards_says_so():
    rows = line(plate="a") + [(2 * y, well) for y, well in line(plate="b")]
    analysis = endpoint(rows + [(0.8, {"plate": name}) for name in "abc"])
    found = [result.quantity and result.quantity.value for result in analysis[-3:]]
    assert found == [pytest.approx(8, rel=1e-3), pytest.approx(4, rel=1e-3), None]
    assert codes(analysis.plate) == ["no_standards"]
    assert [each.model for each in analysis.plate.standard_curves] == ["line"] * 2


def test_beyond_the_standards_there_is_only_a_bound():
    low, high = endpoint([*line(), (0.01, {}), (9, {"dilution": 10})])[-2:]
    assert low.quantity == Estimate(None, None, None, 1)
    assert high.quantity == Estimate(None, None, 200, None)


def test_a_falling_curve_is_read_back_by_the_model_that_is_named():
    amounts = np.repeat(np.geomspace(0.1, 1000, 8), 2)
    y = 2 / (1 + amounts / 10) ** 0.6 * np.tile([0.995, 1.005], 8) + 0.1
    rows = [
        (each, {"role": "standard", "concentration": x}) for each, x in zip(y, amounts, strict=True)
    ]
    analysis = endpoint([*rows, (2 / 4**0.6 + 0.1, {})], standard_model="5pl")
    found = analysis[-1].quantity
    assert (found.low < 30 < found.high, found.value) == (True, pytest.approx(30, rel=0.01))


def test_too_few_standards_are_named_and_the_readings_are_still_returned():
    analysis = endpoint([*line([1, 2]), (0.15, {})])
    assert (codes(analysis.plate), analysis[-1].quantity) == (["too_few_standards"], None)
    assert analysis[-1].metrics["reading"].value == 0.15


def test_read_back_intervals_hold():
    assert conclusions.simulated_read_back(60) >= 0.9


def amplified(cq, **well):
    return [
        {"y": (100 + 2000 * expit(0.7 * (CYCLES - cq - error))).tolist(), **well}
        for error in (-0.05, 0, 0.05)
    ]


def test_expression_is_corrected_for_efficiency_and_for_every_reference():
    series = []
    for sample, cqs in (("untreated", (25, 18, 20)), ("treated", (22, 19, 20))):
        for target, cq in zip(("myc", "actb", "gapdh"), cqs, strict=True):
            series += amplified(cq, sample=sample, factors={"target": target})
    options = {"assay": "qpcr", "control": "untreated", "reference_targets": ["ACTB", "gapdh"]}
    (plain,) = ogive.fit(experiment(series, CYCLES.tolist()), **options).plate.expression
    assert (plain.target, plain.ratio.value) == ("myc", pytest.approx(2**3.5, rel=1e-3))
    assert plain.ratio.low < plain.ratio.value < plain.ratio.high
    for amount in (1, 10, 100):
        cq = 30 - np.log(amount) / np.log(1.8)
        series += amplified(cq, role="standard", concentration=amount, factors={"target": "myc"})
    (corrected,) = ogive.fit(experiment(series, CYCLES.tolist()), **options).plate.expression
    assert (corrected.efficiency, corrected.ratio.value) == pytest.approx(
        (1.8, 1.8**3 * 2**0.5), rel=1e-3
    )
    lacking = ogive.fit(
        experiment(series, CYCLES.tolist()), **options | {"reference_targets": ["b2m"]}
    )
    assert (lacking.plate.expression, "no_expression" in codes(lacking.plate)) == ([], True)


def expression_of(series):
    options = {"assay": "qpcr", "control": "wt", "reference_targets": ["18S"]}
    return ogive.fit(experiment(series, CYCLES.tolist()), **options).plate


def genes(myc, reference=15, dilution=None, **well):
    return amplified(myc, factors={"Gene name": "myc"}, **well) + amplified(
        reference, factors={"Gene name": "18S"}, dilution=dilution, **well
    )


def test_expression_allows_for_the_dilution_of_a_well():
    (found,) = expression_of(genes(25, sample="wt") + genes(24, 18, 8, sample="a")).expression
    assert found.ratio.value == pytest.approx(2, rel=1e-3)


def test_expression_keeps_the_groups_of_a_sample_apart():
    series = genes(25, sample="wt", group="warm") + genes(28, sample="wt", group="cold")
    series += genes(24, sample="a", group="warm") + genes(25, sample="a", group="cold")
    found = {each.factors["group"]: each.ratio.value for each in expression_of(series).expression}
    assert found == pytest.approx({"warm": 2, "cold": 8}, rel=1e-3)


def test_a_control_at_dose_0_serves_the_expression_at_every_dose():
    control = genes(25, sample="wt", concentration=0)
    (found,) = expression_of(control + genes(23, sample="a", concentration=5)).expression
    assert found.ratio.value == pytest.approx(4, rel=1e-3)
    assert codes(expression_of(control)) == ["no_expression"]


def test_the_efficiency_of_a_target_is_the_mean_over_its_plates():
    series = genes(25, sample="wt") + genes(24, sample="a")
    for efficiency, amount in product((1.8, 2.0), (1, 10, 100)):
        well = {"role": "standard", "concentration": amount, "plate": efficiency}
        cq = 30 - np.log(amount) / np.log(efficiency)
        series += amplified(cq, factors={"Gene name": "myc"}, **well)
    assert expression_of(series).expression[0].ratio.value == pytest.approx(1.9, rel=1e-3)


def test_a_standard_without_an_amount_is_named():
    analysis = endpoint([*line(), (0.3, {"role": "standard"}), (0.8, {})])
    assert codes(analysis.plate) == ["standard_without_amount"]
    assert analysis[-1].quantity.value == pytest.approx(8, rel=0.02)


def test_a_well_that_lacks_the_standards_factors_is_named():
    analysis = endpoint([*line(factors={"matrix": "buffer"}), (0.8, {"factors": {"matrix": "x"}})])
    assert (codes(analysis.plate), analysis[-1].quantity) == (["no_standards"], None)


@needs_reference_files
def test_real_standards_that_are_left_out_are_read_back():
    assert conclusions.standards_left_out() >= 0.9


@needs_reference_files
def test_a_long_elisa_table_needs_no_map():
    plate = ogive.fit(ogive.read(reference.EXPERIMENTS / "elisa_gtools.csv")).plate
    controls = [each.quantity.value for each in plate.quantities if "/156.25" in each.well]
    assert (len(plate.standard_curves), controls) == (4, pytest.approx([156.25] * 4, rel=0.15))


@needs_reference_files
def test_a_cyclers_standards_give_its_efficiency_and_unknowns():
    analysis = ogive.fit(ogive.read(reference.SHARED / "data/standards/stepone_std.rdml"))
    assert analysis.plate.standard_curves[0].efficiency == pytest.approx(1.95, abs=0.05)
    found = [analysis[well].quantity.value for well in ("A1", "A4", "A7")]
    assert found == [None, pytest.approx(2500, rel=0.05), pytest.approx(5000, rel=0.05)]
