import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import ogive
from benchmarks import shapes
from ogive.operations.categorize.schemas import CategorizeOptions
from tests.ogive.curves import PULSE, RISE, X, codes, coverage, noisy

RULES = ("adaptive", "sicegar")


def failed(result):
    return [test.name for test in result.tests if not test.passed]


@pytest.mark.parametrize(
    ("category", "shape"),
    [(category, shape) for category, members in shapes.SHAPES.items() for shape in members],
)
def test_shapes_are_recognised_under_every_kind_of_noise(category, shape):
    rng = np.random.default_rng(1)
    curves = [shapes.sample(shape, c, rng, 96, 0.03) for c in shapes.CONDITIONS for _ in range(6)]
    assert np.mean([ogive.categorize(*curve).category == category for curve in curves]) >= 0.9


def test_values_are_in_the_users_units_and_include_the_baseline():
    fit = ogive.categorize(60 * X + 1000, 500 * RISE + 1e4).fit
    found = {name: estimate.value for name, estimate in (fit.parameters | fit.metrics).items()}
    assert found == pytest.approx(
        {
            "baseline": 10_050,
            "amplitude": 1000,
            "rate": 1 / 60,
            "center": 1600,
            "maximum": 11_050,
            "final_level": 11_050,
            "midpoint": 1600,
            "midpoint_level": 10_550,
            "slope": 1000 / 240,
            "rise_time": 240,
            "lag": 1480,
            "reach_maximum": 1720,
        }
    )


def test_the_rate_is_unbiased_at_six_percent_noise():
    results = ogive.categorize(X, noisy(RISE, 0.12, count=400))
    rates = [result.fit.parameters["rate"].value for result in results if result.fit]
    assert len(rates) > 390
    assert np.median(rates) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("correlation", "least"), [(0, 0.92), (0.6, 0.86)])
def test_intervals_cover_the_truth(correlation, least):
    errors = lfilter([1], [1, -correlation], noisy(np.zeros(200), count=600), axis=1)[:, 100:]
    x = np.linspace(0, 24, 100)
    results = ogive.categorize(x, 2 * expit(x - 10) + errors)
    for name, truth in {"maximum": 2, "midpoint": 10, "slope": 0.5, "lag": 8}.items():
        assert least <= coverage(results, name, truth) <= 0.98, name


def test_quality_and_the_curve_agree_with_the_readings():
    y = noisy(PULSE)
    fit = ogive.categorize(X, y, at=X).fit
    rss = np.sum((y - fit.curve.y) ** 2)
    assert fit.rss == pytest.approx(rss)
    assert fit.r_squared == pytest.approx(1 - rss / np.var(y) / y.size)
    assert fit.aic == pytest.approx(y.size * (np.log(2 * np.pi * rss / y.size) + 1) + 16)
    assert fit.curve.slope == pytest.approx(np.gradient(fit.curve.y, X), abs=0.03)


def test_the_band_covers_the_true_curve():
    curves = [result.fit.curve for result in ogive.categorize(X, noisy(RISE, count=300), at=X)]
    assert 0.92 < np.mean([(curve.low < RISE) & (curve.high > RISE) for curve in curves]) < 0.98


@pytest.mark.parametrize("rules", RULES)
def test_detail_adds_the_working_and_changes_nothing(rules):
    plain, full = (ogive.categorize(X, noisy(PULSE), rules=rules, detail=d) for d in (False, True))
    assert (plain.category, plain.tests, plain.candidates) == ("double_sigmoidal", None, None)
    assert (full.reason, full.fit) == (plain.reason, plain.fit)
    assert full.candidates.double_sigmoidal == full.fit
    assert full.candidates.sigmoidal.rss > full.fit.rss
    assert all(name.startswith("sigmoidal.") for name in failed(full))


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(
    ("y", "name", "value"),
    [
        (RISE, "minimum_for_intensity_maximum", 3),
        (RISE, "intensity_range", 3),
        (RISE, "aic", -1000),
        (RISE, "t0_max_int", 0),
        (RISE, "sm_tmax_intensity_ratio", 1),
        (PULSE, "dsm_tmax_intensity_ratio", 0.1),
    ],
)
def test_each_threshold_reaches_its_own_test(rules, y, name, value):
    assert ogive.categorize(X, noisy(y), rules=rules).fit
    result = ogive.categorize(X, noisy(y), rules=rules, thresholds={name: value}, detail=True)
    assert any(test.endswith(name) for test in failed(result))
    assert result.category != ogive.categorize(X, noisy(y), rules=rules).category


def test_a_spike_is_left_out_and_named():
    y = noisy(RISE)
    y[40] += 5
    result = ogive.categorize(X, y)
    assert (result.category, codes(result)) == ("sigmoidal", ["outliers"])
    assert "x = 20." in result.warnings[0].message
    assert result.fit.metrics["maximum"].value == pytest.approx(2.1, abs=0.03)


def test_sigma_discounts_poor_readings():
    y, sigma = noisy(RISE, 0.01), np.ones(X.size)
    y[30:40] += 0.2
    sigma[30:40] = 100
    maximum = ogive.categorize(X, y, sigma=sigma).fit.metrics["maximum"]
    assert maximum.value == pytest.approx(2.1, abs=0.01)


def test_a_blanks_drift_is_no_signal_but_a_sigmoid_on_a_high_background_is():
    assert ogive.categorize(X, noisy(1 + 0.004 * X, 0.01)).category == "no_signal"
    assert ogive.categorize(X, noisy(1000 + RISE)).category == "sigmoidal"


@pytest.mark.parametrize(
    ("y", "category"),
    [
        (noisy(750 - 250 * np.exp(-X / 3) - X, 8, seed=1), "no_signal"),  # a well that warms up
        (1.16 - 0.002 * X, "no_signal"),  # a precise instrument's drift
        (X - 0.002 * (X - 12) ** 3 / 12, "ambiguous"),  # all but straight
        (1 - np.exp(-np.logaddexp(0, 2 * (X - 1.8)) / 20), "sigmoidal"),  # a short lag
        (
            expit(2 * (X - 6)) * (1 - 0.15 * np.sin(X / 2.5) ** 2 - expit(X - 24)),
            "double_sigmoidal",
        ),
    ],
)
def test_precise_readings_are_judged_as_a_biologist_would(y, category):
    assert ogive.categorize(X, noisy(y, 0.001 * np.ptp(y))).category == category


def test_the_slope_of_a_step_is_null_with_a_warning():
    result = ogive.categorize(X, noisy(1.0 * (X > 10), 0.01))
    assert result.fit.metrics["slope"].value is None
    assert 10 <= result.fit.metrics["midpoint"].value <= 10.5
    assert "undetermined" in codes(result)


def test_an_extrapolated_plateau_is_flagged():
    assert "plateau_not_reached" in codes(ogive.categorize(X[:24], noisy(RISE, 0.005)[:24]))


def test_detail_shows_a_losing_double_sigmoid_searched_in_full():
    rows = noisy(np.tile(RISE, 40)).reshape(40, -1)
    quick, full = (ogive.categorize(X, rows, detail=True, starts=starts) for starts in (None, 6))
    ours, theirs = ([r.candidates.double_sigmoidal.rss for r in each] for each in (quick, full))
    assert ours == pytest.approx(theirs, rel=1e-3)


def test_a_dose_metric_is_accepted_just_if_a_result_can_hold_it():
    held = {name for y in (RISE, PULSE) for name in ogive.categorize(X, noisy(y)).fit.metrics}
    assert set(CategorizeOptions().reported_metrics) == held
    with pytest.raises(ValueError, match=r"dose_metric must be one of .*slope"):
        ogive.categorize(X, RISE, dose_metric="max_slope")
