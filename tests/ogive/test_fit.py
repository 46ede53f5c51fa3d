from functools import partial

import lmfit
import numpy as np
import pytest
from scipy.special import expit

import ogive
from benchmarks import fit_accuracy, shapes
from benchmarks.reference import PLATES
from ogive.experiment.wells import Wells
from ogive.models.catalogue import CATALOGUE
from ogive.models.formulas.syntax import parse
from ogive.operations import FIT
from ogive.readers import read_file
from ogive.schemas.files import FileOptions
from tests.marks import needs_reference_files
from tests.ogive.curves import PULSE, RISE, X, codes, noisy, values

DOSES = np.append(0, np.geomspace(0.01, 100, 11)).repeat(2)
SIGMOID = {"baseline": 0.2, "amplitude": 2, "rate": 0.7, "center": 11}
TRUTHS = {
    "logistic": SIGMOID,
    "gompertz": SIGMOID,
    "richards": SIGMOID | {"rate": 1.2, "shape": 3},
    "baranyi": SIGMOID | {"rate": 1.2, "growth": 9},
    "4pl": {"baseline": 0.2, "amplitude": 2, "hill": 1.3, "ec50": 0.8},
    "5pl": {"baseline": 0.2, "amplitude": 2, "hill": 1.6, "center": 0.8, "shape": 2.5},
}
TIME_COURSES = [name for name in TRUTHS if not CATALOGUE[name].doses]


@np.errstate(all="ignore")
def published(model, parameters, x):
    """The curve by the formula that GET /v1/models shows, which shares no code with the kernel."""
    text = CATALOGUE[model].formula
    if model == "5pl":
        text = f"baseline + amplitude * {text.partition('S = ')[2]}"
    formula = parse(text)
    return values(formula, np.array([parameters[name] for name in formula.parameters], float), x)


def found(result):
    estimates = {**result.fit.parameters, **result.fit.metrics}
    return {name: estimate.value for name, estimate in estimates.items()}


@pytest.mark.parametrize("model", TRUTHS)
@pytest.mark.parametrize("amplitude", [2, -2])
def test_each_model_finds_lmfits_optimum_and_errors_rising_or_falling(model, amplitude):
    truth = TRUTHS[model] | {"amplitude": amplitude}
    x = DOSES if CATALOGUE[model].doses else X
    y = noisy(published(model, truth, x), 0.005, seed=3)
    ours = ogive.fit(x, y, model=model).fit
    start = lmfit.create_params(**truth)
    theirs = lmfit.minimize(lambda p: published(model, p.valuesdict(), x) - y, start)
    assert ours.rss == pytest.approx(theirs.chisqr, rel=1e-6)
    for name, estimate in ours.parameters.items():
        assert estimate.value == pytest.approx(theirs.params[name].value, rel=1e-4), name
        assert estimate.stderr == pytest.approx(theirs.params[name].stderr, rel=1e-2), name


@pytest.mark.parametrize("model", TIME_COURSES)
@pytest.mark.parametrize("steepness", [1, 15])
def test_the_metrics_are_those_of_the_true_curve(model, steepness):
    truth = TRUTHS[model] | {"rate": steepness * TRUTHS[model]["rate"]}
    x, fine = np.linspace(0, 24, 961), np.linspace(0, 24, 480_001)
    y = published(model, truth, fine)
    slope = np.gradient(y, fine)
    top, blank = slope.argmax(), 0.15
    baseline = y[0] if model == "baranyi" else 0.2
    middle = np.searchsorted(y, (baseline + 2.2) / 2)
    clear = y > blank + 0.05 * (y.max() - blank)
    rate = np.max((slope / (y - blank))[clear])
    expected = {
        "maximum": 2.2,
        "midpoint": fine[middle],
        "slope": slope[middle],
        "max_slope": slope[top],
        "x_at_max_slope": fine[top],
        "lag": fine[top] - (y[top] - baseline) / slope[top],
        "auc": np.trapezoid(y, fine),
        "cq": fine[np.gradient(slope).argmax()],
        "x_at_threshold": fine[np.searchsorted(y, 0.7)],
    }
    result = ogive.fit(x, published(model, truth, x), model=model, threshold=0.7, blank=blank)
    assert {name: found(result)[name] for name in expected} == pytest.approx(expected, rel=3e-4)
    assert found(result)["growth_rate"] == pytest.approx(rate, rel=2e-3)
    assert found(result)["doubling_time"] == pytest.approx(np.log(2) / rate, rel=2e-3)


@pytest.mark.parametrize("model", [*TIME_COURSES, "double_sigmoid", "5pl"])
def test_the_standard_error_of_each_metric_is_its_scatter(model):
    x = DOSES if model == "5pl" else X
    clean = published(model, TRUTHS[model], x) if model in TRUTHS else None
    if clean is None:
        clean = np.array(ogive.fit(X, PULSE, model=model, at=X).fit.curve.y)
    results = ogive.fit(x, noisy(clean, 0.004, count=300), model=model, threshold=0.7)
    for name in set(results[0].fit.metrics) - ({"cq"} if model == "5pl" else set()):
        value, stderr = np.array(
            [(e.value, e.stderr) for r in results for e in [r.fit.metrics[name]]]
        ).T
        assert np.median(stderr) == pytest.approx(value.std(), rel=0.2), name


@pytest.mark.parametrize("model", ["logistic", "gompertz", "4pl"])
def test_intervals_cover_the_truth(model):
    for share in fit_accuracy.coverage(model, model, 0, 1000).values():
        assert 0.92 <= share <= 0.98
    for share in fit_accuracy.coverage(model, model, 0.6, 1000).values():
        assert share >= 0.88


def test_auto_allows_for_having_taken_a_simpler_curve_than_the_true_one():
    assert fit_accuracy.coverage("baranyi", "auto", 0, 500)["max_slope"] > 0.915


@pytest.mark.parametrize("hill", [1.5, -1.5])
def test_the_5pl_takes_either_asymmetry_and_gives_the_true_ec50(hill):
    with np.errstate(divide="ignore"):
        y = 1 + 5 / (1 + (DOSES / 2) ** hill) ** 0.4
    result = ogive.fit(DOSES, y, model="5pl", at=[0])
    assert found(result)["ec50"] == pytest.approx(2 * (2**2.5 - 1) ** (1 / hill), rel=1e-5)
    assert [found(result)["baseline"], *result.fit.curve.y] == pytest.approx([y[0]] * 2)


def test_cq_is_the_same_on_the_logarithm_of_the_cycle():
    cycles, fine = np.arange(1.0, 46), np.linspace(1, 45, 44_001)
    y, smooth = (1 / (1 + (25 / each) ** 14) for each in (cycles, fine))
    expected = fine[np.diff(smooth, 2).argmax() + 1]
    assert found(ogive.fit(cycles, y, model="4pl"))["cq"] == pytest.approx(expected, abs=2e-3)


def test_baranyi_gives_the_rate_and_lag_of_log_counts_in_any_base():
    adjusted = X + np.log(np.exp(-0.9 * X) + np.exp(-4.5) - np.exp(-0.9 * X - 4.5)) / 0.9
    log_count = 7 + 0.9 * adjusted - np.log1p(np.expm1(0.9 * adjusted) * np.exp(-12))
    for y in (log_count, log_count / np.log(10)):
        result = found(ogive.fit(X, y, model="baranyi"))
        assert (result["growth_rate"], result["lag"]) == pytest.approx((0.9, 5), rel=0.01)


@pytest.mark.parametrize("model", [*TIME_COURSES, "double_sigmoid"])
def test_auto_ranks_the_true_model_first(model):
    clean = published(model, TRUTHS[model], X) if model in TRUTHS else PULSE
    result, *_ = results = ogive.fit(X, noisy(clean, 0.01, count=40))
    assert np.mean([each.fit.model == model for each in results]) > 0.75
    assert result.fit.model == result.ranking[0].model
    assert result.fit.bic == pytest.approx(result.ranking[0].bic)
    assert {rank.model for rank in result.ranking} == {n for n, e in CATALOGUE.items() if e.ranked}
    assert [rank.bic for rank in result.ranking] == sorted(rank.bic for rank in result.ranking)


def test_a_dip_is_a_double_sigmoid_upside_down():
    pulse, dip = (found(ogive.fit(X, s * noisy(PULSE), model="double_sigmoid")) for s in (1, -1))
    assert dip["amplitude"] == pytest.approx(-pulse["amplitude"])
    assert (dip["maximum"], dip["x_at_maximum"]) == (dip["baseline"], None)


def test_bounds_and_fixed_values_are_in_the_users_units():
    settings = {
        "baseline": {"fixed": 0.1},
        "rate": {"max": 0.5},
        "center": {"start": 9, "fixed": True},
    }
    result = ogive.fit(X, noisy(RISE), model="logistic", parameters=settings)
    assert result.fit.parameters["baseline"] == ogive.Estimate(0.1, None, None, None)
    assert (found(result)["center"], found(result)["rate"]) == pytest.approx((9, 0.5))
    assert [w.message for w in result.warnings if w.code == "at_bound"] == [
        "The fit stopped at the limit set for rate. Widen it, or try another model."
    ]
    y = published("4pl", TRUTHS["4pl"], DOSES)
    capped = ogive.fit(DOSES, y, model="4pl", parameters={"ec50": {"min": 0, "max": 0.5}})
    assert found(capped)["ec50"] == pytest.approx(0.5)


@pytest.mark.parametrize("model", ["logistic", "auto", "formula"])
def test_the_robust_loss_names_outliers_and_fits_without_them(model):
    options = {
        "model": model,
        "formula": "b + a/(1 + exp(k*(c - x)))" if model == "formula" else None,
    }
    y, bad = noisy(RISE, 0.02), np.isin(X, [3, 10, 20, 20.5])
    y[bad] += [1e4, 0.5, -0.6, -0.6]
    robust = ogive.fit(X, y, loss="robust", **options)
    assert robust.fit == ogive.fit(X[~bad], y[~bad], **options).fit
    assert "x = 3, 10, 20, 20.5." in robust.warnings[0].message


def test_the_robust_loss_keeps_a_second_phase():
    x = np.linspace(0, 30, 91)
    y = noisy(expit(1.5 * (x - 6)) + 0.6 * expit(1.5 * (x - 20)), 0.01)
    result = ogive.fit(x, y, loss="robust")
    assert "outliers" not in codes(result)
    assert [phase.x.value for phase in result.phases] == pytest.approx([6, 20], abs=0.2)


def test_the_robust_loss_seldom_touches_clean_series():
    results = ogive.fit(X, noisy(RISE, 0.06, count=300), model="logistic", loss="robust")
    assert sum("outliers" in codes(result) for result in results) < 20


@pytest.mark.parametrize("model", ["logistic", "richards", "scurve"])
def test_readings_at_the_blank_do_not_inflate_the_growth_rate(model):
    x = np.linspace(0, 30, 121)
    results = ogive.fit(x, noisy(expit(0.6 * (x - 18)), 0.01, count=30), model=model)
    assert np.median([found(r)["growth_rate"] for r in results]) == pytest.approx(0.6, rel=0.15)


def test_the_means_of_five_doses_give_the_ec50_of_their_replicates():
    doses = np.array([0, 0.3, 1, 3, 30])
    rows = noisy(published("4pl", TRUTHS["4pl"], doses), 0.2, count=4)
    pooled = ogive.fit(np.tile(doses, 4), rows.ravel(), model="4pl")
    means = ogive.fit(doses, rows.mean(axis=0), model="4pl")
    assert means.fit.metrics["ec50"].value == pytest.approx(found(pooled)["ec50"], rel=1e-4)


def test_the_mean_of_replicates_fits_as_they_do():
    rows = noisy(expit(X - np.array([[8], [10], [12]])).ravel(), 0.02).reshape(3, -1)
    for model in TIME_COURSES:
        *wells, mean = ogive.fit(X, [*rows, rows.mean(axis=0)], model=model)
        middles = [found(well)["midpoint"] for well in wells]
        assert found(mean)["midpoint"] == pytest.approx(np.mean(middles), abs=0.2)


@pytest.mark.parametrize(
    ("x", "y", "options", "code"),
    [
        (X[:20], RISE[:20], {}, "plateau_not_reached"),
        (X[:20], RISE[:20], {}, "max_slope_at_edge"),
        (X[:-18], RISE[18:], {}, "negative_lag"),
        (X[:-18], RISE[18:], {}, "baseline_not_seen"),
        (X, PULSE, {}, "poor_fit"),
        (X, RISE, {"threshold": 5}, "threshold_not_crossed"),
        (X, RISE, {"at": [30]}, "extrapolation"),
        (DOSES, DOSES / (DOSES + 200), {"model": "4pl"}, "ec50_outside_doses"),
    ],
)
def test_what_the_readings_do_not_bear_out_is_flagged(x, y, options, code):
    assert code in codes(ogive.fit(x, noisy(y, 0.001), **{"model": "logistic"} | options))
    assert not codes(ogive.fit(X, noisy(RISE, 0.001), model="logistic"))


@pytest.mark.parametrize("model", ["auto", "logistic", "4pl"])
def test_noise_has_no_shape(model):
    result = ogive.fit(X, noisy(np.ones(X.size)), model=model)
    assert "no_better_than_flat" in codes(result)
    assert result.fit.metrics["ec50" if model == "4pl" else "lag"].value is None


@pytest.mark.parametrize(
    ("x", "y", "model", "code"),
    [
        (X, np.ones(X.size), "auto", "constant"),
        (X[:4], RISE[:4], "logistic", "not_fitted"),
        (X[:2], RISE[:2], "auto", "too_few_points"),
        (X - 1, RISE, "4pl", "negative_dose"),
    ],
)
def test_a_failed_fit_is_an_error_and_never_zeros(x, y, model, code):
    result = ogive.fit(x, y, model=model)
    assert (result.status, result.error.code, result.fit) == ("error", code, None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "cubic"}, "must be one of auto"),
        ({"formula": "a*x"}, "given together"),
        ({"model": "formula"}, "given together"),
        ({"parameters": {"baseline": {"fixed": 0}}}, "auto takes none"),
        ({"model": "4pl", "parameters": {"top": {}}}, "baseline, amplitude, hill, ec50"),
        ({"model": "4pl", "parameters": {"ec50": {"start": 0}}}, "must be positive"),
        ({"model": "4pl", "parameters": {"hill": {"min": 2, "max": 1}}}, "min must not be above"),
        ({"model": "4pl", "parameters": {"hill": {"fixed": True}}}, "give fixed a number"),
        ({"model": "4pl", "components": 2}, "only to the models scurve"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        ogive.fit(X, RISE, **options)


@pytest.mark.parametrize(
    "options", [{}, {"model": "5pl", "starts": 9}, {"model": "baranyi", "loss": "robust"}]
)
def test_a_series_gets_the_same_bits_alone_as_in_any_batch(options):
    rng = np.random.default_rng(0)
    every = [shape for members in shapes.SHAPES.values() for shape in members]
    samples = [
        shapes.sample(shape, rng.choice(shapes.CONDITIONS), rng, int(rng.integers(3, 70)))
        for shape in 2 * every
    ]
    series = [{"x": x.tolist(), "y": y.tolist()} for x, y in samples]
    request = FIT.request(series=series, options=options | {"at": [1.0], "threshold": 1.0})
    wells = Wells.from_request(request)
    chunks = [wells, *(wells.slice(i, i + 1) for i in range(len(wells)))]
    together, *alone = (FIT.run(each, request.options).objects(FIT.result) for each in chunks)
    assert together == [result for (result,) in alone]


@pytest.mark.parametrize("analyse", [partial(ogive.fit, model="logistic"), ogive.categorize])
def test_a_weak_rise_that_is_fitted_as_a_step_promises_no_precise_lag(analyse):
    x = np.linspace(0, 24, 73)
    rows = 1 / (1 + np.exp(6 - 0.6 * x)) + np.random.default_rng(0).normal(0, 0.4, (600, x.size))
    fits = [each.fit for each in analyse(x, rows) if each.fit and each.fit.model == "logistic"]
    steps = [each for each in fits if each.parameters["rate"].value is None]
    assert len(steps) > 30
    assert {each.metrics["lag"].low for each in steps} == {None}
    lags = [each.metrics["lag"] for each in fits if each.metrics["lag"].low is not None]
    assert np.mean([lag.low < 10 - 2 / 0.6 < lag.high for lag in lags]) > 0.89


@pytest.mark.parametrize("options", [{"model": "logistic"}, {"centers": "steepest"}])
def test_anchored_is_refused_where_it_would_do_nothing(options):
    with pytest.raises(ValueError, match="applies only with"):
        ogive.fit(range(9), range(9), anchored=True, **options)


@needs_reference_files
def test_the_quick_search_follows_each_start_of_a_double_sigmoid_to_its_end():
    plate = (PLATES / "bmg_rtquic_384.xlsx").read_bytes()
    wells = read_file(plate, FileOptions()).channels[0].series
    fit = partial(ogive.fit, wells[0].x, [well.y for well in wells], model="double_sigmoid")
    quick, best = (np.array([r.fit.rss for r in fit(starts=starts)]) for starts in (None, 60))
    # Most of the rest are flat wells. Ending descents near the best point so far leaves 0.70.
    assert np.mean(quick < 1.02 * best) > 0.75
