"""What all the assays have in common: their choice, their units, their reports, their targets."""

import csv
import runpy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ogive
from benchmarks import assays, reference
from ogive.assays import ASSAYS
from ogive.experiment.wells import Wells
from ogive.operations import FIT
from tests.marks import needs_reference_files
from tests.ogive.assays import DEFAULTS, EXAMPLES, expit, plate, values

HOURS = np.arange(0, 24.1, 0.25)
RISE = expit(HOURS - 8)
FILES = {"growth": "growth", "qpcr": "qpcr", "melt": "melt", "dose_response": "doses"}


def example(assay):
    return ogive.read(EXAMPLES / f"{FILES[assay]}.csv")


def test_the_examples_are_what_their_program_makes(tmp_path):
    runpy.run_path(EXAMPLES / "make_assay_examples.py")["main"](tmp_path)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert len(made) == 10
    assert made == {name: (EXAMPLES / name).read_text() for name in made}


@pytest.mark.parametrize("assay", FILES)
def test_each_is_recognised_and_can_be_overridden(assay):
    assert ogive.categorize(example(assay)).assay.name == assay
    plain = ogive.fit(example(assay), assay="general", model="logistic")
    assert (plain.assay.name, dict(plain[0].metrics)) == ("general", {})


@pytest.mark.parametrize(
    ("heading", "x", "y"),
    [
        ("Time (h)", HOURS, 500 + 4000 * RISE),  # fluorescence
        ("Time (h)", HOURS, 1 + 2 * RISE),  # relative to its start
        ("Time (min)", HOURS, 0.1 + RISE),  # an enzyme
        ("log concentration", HOURS - 30, RISE),
    ],
)
def test_lookalikes_are_general(tmp_path, heading, x, y):
    assert (
        ogive.fit(plate(tmp_path, heading, x, {"A1": y}), model="logistic").assay.name == "general"
    )


def test_sicegars_rules_heed_no_assay():
    experiment = example("growth")
    analysis, wells = ogive.categorize(experiment, rules="sicegar"), experiment.wells
    alone = ogive.categorize(
        wells.x[wells.points(0)], wells.y.reshape(len(wells), -1), rules="sicegar"
    )
    assert [(r.category, r.fit) for r in analysis] == [(r.category, r.fit) for r in alone]
    asked = ogive.categorize(experiment, rules="sicegar", assay="growth")
    assert [r.reason for r in asked] == [r.reason for r in alone]


def test_a_hump_that_is_trivial_beside_its_plate_is_no_signal_but_a_weak_rise_is_one(tmp_path):
    hump = 550 + 120 * expit(3 * (HOURS - 3)) * expit(-(HOURS - 12) / 2)
    wells = {"hit": 550 + 5000 * RISE, "hump": hump, "weak": 550 + 200 * RISE}
    analysis = ogive.categorize(plate(tmp_path, "Time (h)", HOURS, wells))
    assert [result.category for result in analysis] == ["sigmoidal", "no_signal", "sigmoidal"]
    assert ogive.categorize(HOURS, hump).category == "double_sigmoidal"


@pytest.mark.parametrize("assay", FILES)
def test_a_well_gets_the_same_bits_alone_as_in_any_chunk(assay):
    wells, options = example(assay).wells, FIT.options()
    chunks = [wells, *(wells.slice(i, i + 1) for i in range(len(wells)))]
    together, *alone = (
        FIT.run(each, options, ASSAYS[assay]).objects(FIT.result) for each in chunks
    )
    assert together == [result for (result,) in alone]


@pytest.mark.parametrize("assay", FILES)
@settings(max_examples=30)
@given(st.lists(st.tuples(st.floats(0, 50), st.floats(-1e300, 1e300)), min_size=1, max_size=30))
def test_any_numbers_get_an_answer_or_an_error(assay, points):
    wells = Wells.from_rows(np.array([*np.transpose(points), np.ones(len(points))])[:, None])
    (result,) = FIT.run(wells, FIT.options(), ASSAYS[assay]).objects(FIT.result)
    assert (result.metrics is None) == (result.error is not None)
    assert FIT.result.model_validate_json(result.model_dump_json()).id == "0"


def test_every_metric_has_its_unit_and_the_table_leads_with_the_answers(tmp_path):
    analysis = ogive.fit(example("growth"))
    units = analysis.units
    assert (units.x, units.y) == ("h", "OD")
    assert {*analysis[0].metrics, *analysis[0].fit.metrics} <= units.metrics.keys()
    expected = {"growth_rate": "1/h", "lag": "h", "auc": "OD·h", "max_slope": "OD/h"}
    assert expected.items() <= units.metrics.items()
    analysis.save(path := tmp_path / "results.csv")
    header, row, *_ = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert len(set(header)) == len(header)
    first = header.index("subtracted") + 1
    assert header[first : first + 2] == ["call", "growth_rate"]
    assert row[header.index("growth_rate.unit")] == "1/h"
    assert float(row[first + 1]) == values(analysis[0])["growth_rate"]


@pytest.mark.parametrize(
    ("assay", "words"),
    [
        ("growth", ["tangent", "1/h", "OD, less the blank"]),
        ("qpcr", ["cq 18.8", "cycle"]),
        ("melt", ["tm 5", "temperature (°C)"]),
        ("dose_response", ["ec50 39.68 nM", "dose (nM)"]),
    ],
)
def test_pictures_show_the_assays_answers(assay, words):
    for analysis in (ogive.fit(example(assay)), ogive.categorize(example(assay))):
        first, *_ = (
            analysis.picture("svg", result.id).decode() for result in analysis[:: len(analysis) - 1]
        )
        assert [each for each in words if each not in first] == []
        assert f"Numbers: {ASSAYS[assay].headline[0]} (" in analysis.picture("svg").decode()


def test_a_positive_sample_has_no_negative_quantile():
    (result,) = ogive.distribution(
        ogive.read(DEFAULTS / "waiting_times.csv", operation="distribution")
    )
    assert min(each.low for each in result.distribution.quantiles.values()) >= 0
    assert result.distribution.support[0] == 0


@needs_reference_files
def test_growth_beats_the_gaussian_process():
    scores = assays.simulated(reference.records(reference.CULTURES))
    error, held, width, lag, held_alone, _ = scores.values()
    assert (error < 0.033, min(held, held_alone) >= 0.9, width < 0.15, lag < 0.15) == (True,) * 4


@needs_reference_files
def test_real_plates_get_the_rates_that_labs_find_by_hand():
    close, median_cv, mean_cv, sterile, lags = assays.growth_plates(assays.GROWTH_PLATES).values()
    assert close >= 0.9
    assert max(median_cv, mean_cv) <= 1.1
    assert (sterile, lags) == (0, 0)


@needs_reference_files
def test_published_growth_rates_are_met():
    gen5 = ogive.categorize(ogive.read(reference.PLATES / "gen5_od600.csv"))
    rates = [values(gen5[well])["growth_rate"] for well in ("B2", "B3", "B4")]
    assert rates == pytest.approx([0.55, 0.46, 0.51], rel=0.1)
    easylinear = ogive.categorize(ogive.read(reference.PLATES / "long_tetracycline.tsv"))["D/1/0"]
    assert values(easylinear)["growth_rate"] == pytest.approx(0.2049, rel=0.1)


@needs_reference_files
def test_the_other_assays_meet_their_targets():
    scatter, false, missed = assays.qpcr().values()
    assert (scatter <= 0.95, false <= 10, missed <= 1) == (True,) * 3
    assert list(assays.seeding().values()) == [0, 0]
    assert assays.melts()["within 2 °C"] >= 0.97
    close, false = assays.doses().values()
    assert (close >= 0.95, false <= 0.06) == (True, True)


def test_the_tests_of_a_well_do_not_depend_on_the_calls_of_its_chunk(tmp_path):
    wells = {"hit": 550 + 5000 * RISE, "drifts": 550 - HOURS}
    hit, drifts = ogive.categorize(plate(tmp_path, "Time (h)", HOURS, wells), detail=True)
    assert (hit.tests[0].name, drifts.tests[0].name) == ("signal", "assay")
