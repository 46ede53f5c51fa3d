"""Joint fits, weights, and the potencies beside the EC50."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

import ogive
from benchmarks import reference
from benchmarks.conclusions import experiment
from tests.marks import needs_reference_files
from tests.ogive.assays import expit, plate

X = np.linspace(0, 20, 25)
NOISE = np.random.default_rng(0).normal(0, 0.02, (3, X.size))
CURVES = (
    np.array([0.1 + top * expit(0.8 * (X - center)) for top, center in ((1, 8), (3, 11), (2, 9))])
    + NOISE
)
LOGISTIC = "baseline + amplitude / (1 + exp(-rate * (x - center)))"


@pytest.mark.parametrize(
    "model", [{"model": "logistic"}, {"model": "formula", "formula": LOGISTIC}]
)
def test_a_joint_fit_is_that_of_all_the_readings_at_once(model):
    def together(_, rate, *own):
        return np.concatenate(
            [b + a * expit(rate * (X - c)) for b, a, c in np.reshape(own, (3, 3))]
        )

    best, covariance = curve_fit(together, None, CURVES.ravel(), [1, 0, 1, 8, 0, 3, 11, 0, 2, 9])
    errors = np.sqrt(covariance.diagonal())
    for place, result in enumerate(ogive.fit(X, CURVES, share=["rate"], **model)):
        for name, number in (("rate", 0), ("center", 3 * place + 3)):
            found = result.fit.parameters[name]
            assert (found.value, found.stderr) == pytest.approx(
                (best[number], errors[number]), rel=1e-4
            )


def test_the_f_test_tells_what_is_shared_and_an_excluded_well_has_no_say():
    series = [{"y": y.tolist()} for y in CURVES]
    series.append({"y": expit(5 * (X - 3) + NOISE[0]).tolist(), "excluded": True})
    wells = experiment(series, X.tolist())
    same, other = (ogive.fit(wells, model="logistic", share=[name]) for name in ("rate", "center"))
    assert (same.joint_fit.p_value > 0.05, other.joint_fit.p_value < 1e-9) == (True, True)
    assert same.joint_fit.rss == pytest.approx(sum(result.fit.rss for result in same[:3]))
    assert [round(result.fit.parameters["rate"].value) for result in same] == [1, 1, 1, 5]
    assert same.to_pandas("joint_fit")["f"][0] == same.joint_fit.f


@pytest.mark.parametrize(
    ("options", "words"),
    [({"share": ["top"]}, "baseline, amplitude"), ({"share": ["a"], "model": "scurve"}, "named")],
)
def test_what_cannot_be_shared_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        ogive.fit(X, CURVES, **options)


def test_too_many_series_are_refused():
    with pytest.raises(ValueError, match="at most 200 series"):
        ogive.fit(X, np.tile(CURVES, (70, 1)), share=["baseline"])


@pytest.mark.parametrize(("weights", "power"), [("1/y", 0.5), ("1/y^2", 1)])
def test_weights_are_the_same_as_their_sigma(weights, power, tmp_path):
    y = CURVES[1]
    expected = ogive.fit(X, y, sigma=y**power, model="gompertz").fit.parameters["rate"].value
    weighted = ogive.fit(X, y, weights=weights, model="gompertz")
    plate(tmp_path, "x", X, {"y": y, "SD": y**power})
    (from_file,) = ogive.fit(ogive.read(tmp_path / "plate.csv", sd_column="sd"), model="gompertz")
    for result in (weighted, from_file):
        assert result.fit.parameters["rate"].value == pytest.approx(expected, rel=1e-5)
    assert abs(ogive.fit(X, y, model="gompertz").fit.parameters["rate"].value / expected - 1) > 0.01


def test_any_ecp_and_the_absolute_ic50_are_within_the_doses_or_null():
    doses = np.r_[0, np.geomspace(0.1, 1000, 12)]
    metrics = ogive.fit(doses, 20 + 80 / (1 + doses / 5), model="4pl", ecp=[1, 10, 75]).fit.metrics
    found = [metrics[name].value for name in ("ec1", "ec10", "ec75", "ic50")]
    assert found == [None, *map(pytest.approx, (5 / 9, 15, 25 / 3))]


@needs_reference_files
def test_two_herbicides_get_drcs_joint_fit():
    """drc stops a little short of the least RSS, which moves its doses in their fourth digit."""
    mustard = ogive.read(reference.EXPERIMENTS / "dose_s_alba.csv")
    analysis = ogive.fit(mustard, share=["baseline", "amplitude"], ecp=[10, 90])
    joint, ratio = analysis.joint_fit, analysis.joint_fit.ec50_ratios["Bentazone"]
    assert 8.5113 < joint.rss <= 8.511447
    assert (joint.separate_rss, joint.f, joint.p_value) == pytest.approx(
        (8.347949, 0.5876, 0.5588), rel=5e-4
    )
    assert (ratio.value, ratio.stderr) == (
        pytest.approx(0.4280479, rel=5e-4),
        pytest.approx(0.0439, rel=0.02),
    )
    found = [
        result.fit.metrics[name].value for result in analysis for name in ("ec10", "ec50", "ec90")
    ]
    assert found == pytest.approx(
        [26.677, 66.890545, 167.723, 18.5248, 28.632355, 44.2548], rel=3e-3
    )


def test_a_constant_well_of_a_plate_is_in_the_test_as_it_is_in_the_fit(tmp_path):
    wells = plate(tmp_path, "x", X, {"A1": CURVES[0], "A2": CURVES[1], "A3": 0 * X + 5})
    analysis = ogive.fit(wells, assay="general", model="logistic", share=["baseline"])
    assert analysis.joint_fit.rss == pytest.approx(sum(each.fit.rss for each in analysis))
    assert set(analysis.summary) == {"logistic"}
