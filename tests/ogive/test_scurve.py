import numpy as np
import pytest
from scipy.special import expit

import ogive
from benchmarks.scurve_problems import CURVE_RSS, CURVES, LOGISTIC_ERRORS, diauxic, gompertz

PLAIN = {"penalty": 0}


def scurve(x, y, **options):
    return ogive.fit(x, y, model="scurve", **options)


def codes(result):
    return {warning.code for warning in result.warnings}


def s_curve(u, a, m):
    return 2 / (3 * a) ** 0.5 * np.sinh(np.arcsinh(1.5 * (3 * a) ** 0.5 * m * u) / 3)


def noise(shape, sigma=0.01, correlation=0.0):
    draws = np.random.default_rng(0).normal(0, sigma, shape)
    for i in range(1, draws.shape[-1] if correlation else 0):
        draws[..., i] = (
            correlation * draws[..., i - 1] + (1 - correlation**2) ** 0.5 * draws[..., i]
        )
    return draws


@pytest.mark.parametrize(("name", "count"), CURVE_RSS)
def test_the_papers_centres_reach_the_rss_of_the_papers_method(name, count):
    result = scurve(*CURVES[name], components=count, centers="steepest", effort="thorough", **PLAIN)
    assert result.components == count
    assert result.fit.rss <= 1.005 * CURVE_RSS[name, count][0]


@pytest.mark.parametrize("name", CURVES)
def test_a_thorough_search_finds_the_best_known_three_free_components(name):
    fit = scurve(*CURVES[name], components=3, effort="thorough", **PLAIN).fit
    assert fit.rss == pytest.approx(CURVE_RSS[name, 3][2], rel=0.005, abs=0)


@pytest.mark.parametrize("count", [3, 5, 7])
@pytest.mark.parametrize("centers", LOGISTIC_ERRORS)
def test_a_few_components_follow_a_logistic_closely(centers, count):
    x, y = CURVES["logistic"]
    curve = scurve(x, y, components=count, centers=centers, at=x, **PLAIN).fit.curve
    assert np.abs(curve.y - y).max() <= LOGISTIC_ERRORS[centers][count]


@pytest.mark.parametrize(
    ("name", "count", "phases"),
    [("gompertz", 3, [8.05]), ("diauxic", 4, [6.02, 18.05]), ("height", 4, [14.41])],
)
def test_the_defaults_choose_the_size_and_find_the_phases(name, count, phases):
    result = scurve(*CURVES[name])
    assert result.components == count
    assert [phase.x.value for phase in result.phases] == pytest.approx(phases, abs=0.01)
    assert ("max_slope_at_edge" in codes(result)) == (name == "height")


def test_the_steepest_phase_is_the_maximum_slope_with_its_interval():
    result = scurve(*CURVES["gompertz"])
    (phase,), steepest = result.phases, result.fit.metrics["max_slope"]
    assert steepest.value == pytest.approx(0.187, rel=0.02)
    assert (phase.slope.value, phase.slope.low, phase.slope.high) == pytest.approx(
        (steepest.value, steepest.low, steepest.high)
    )
    assert phase.y.value == pytest.approx(gompertz(phase.x.value), abs=0.01)


def test_three_rises_and_a_decline_are_phases():
    x = np.linspace(0, 30, 150)
    rises = sum(expit(2 * (x - center)) for center in (5, 15, 25))
    found = scurve(x, rises + noise(x.size, 0.02)).phases
    assert [phase.x.value for phase in found] == pytest.approx([5, 15, 25], abs=0.2)
    found = scurve(x, expit(x - 8) - 0.6 * expit(x - 22) + noise(x.size)).phases
    assert [phase.slope.value for phase in found] == pytest.approx([0.25, -0.15], rel=0.15)


def test_noise_has_no_phases_and_a_step_has_one():
    x = np.linspace(0, 10, 60)
    assert not any(result.phases for result in scurve(x, noise((20, x.size))))
    assert [phase.x.value for phase in scurve(x, x > 5).phases] == pytest.approx([5], abs=0.1)


@pytest.mark.parametrize(("correlation", "least"), [(0, 0.92), (0.6, 0.88)])
def test_intervals_cover_and_phases_are_counted_right(correlation, least):
    x = CURVES["gompertz"][0]
    # With a tenth as many curves, chance alone moves the median ratio by 0.03.
    results = scurve(x, gompertz(x) + noise((1500, x.size), correlation=correlation))
    slopes = [result.fit.metrics["max_slope"] for result in results]
    assert np.mean([each.low < 0.5 / np.e < each.high for each in slopes]) >= least
    assert np.median([each.high / each.low for each in slopes]) < 1.3
    assert np.mean([len(result.phases) == 1 for result in results]) >= least


def test_cancelling_weights_leave_the_metrics_determined():
    metrics = scurve(*CURVES["logistic"]).fit.metrics
    for name, truth in {"auc": 5, "maximum": expit(5), "midpoint": 0}.items():
        assert metrics[name].value == pytest.approx(truth, abs=1e-4)
        assert metrics[name].stderr < 1e-4


def test_the_two_parameter_curve_passes_through_its_centre():
    x = np.linspace(-3, 4, 36)  # the steepest segment is from 0.4 to 0.6
    fit = scurve(
        x, 2 + s_curve(x - 0.5, 3, -1.5), components=1, centers="steepest", anchored=True
    ).fit
    found = {name: fit.parameters[name] for name in ("a", "m", "offset", "center_1")}
    assert [each.value for each in found.values()] == pytest.approx([3, -1.5, 2, 0.5], rel=1e-4)
    assert [each.stderr is None for each in found.values()] == [False, False, True, True]

    x, y = CURVES["logistic"]
    curve = scurve(x, y, components=1, centers="steepest", anchored=True, at=[-0.05]).fit.curve
    assert curve.y == pytest.approx([(y[49] + y[50]) / 2])


def test_the_papers_symbols_give_the_fitted_curve():
    x, y = CURVES["diauxic"]
    result = scurve(x, 50 * y, at=x)
    p = {name: each.value for name, each in result.fit.parameters.items()}
    numbers = range(1, result.components + 1)
    curve = sum(
        p[f"p_{i}"] * (s_curve(x - p[f"center_{i}"], p["a"], p[f"m_{i}"]) + p["offset"])
        for i in numbers
    )
    assert curve == pytest.approx(result.fit.curve.y, rel=1e-7)
    assert [p[f"center_{i}"] for i in numbers] == sorted(p[f"center_{i}"] for i in numbers)


@pytest.mark.parametrize(
    "options", [{}, {"components": 1}, {"components": 1, "centers": "steepest", "anchored": True}]
)
def test_a_straight_line_is_the_limit_where_a_is_zero(options):
    x = np.arange(20.0)
    result = scurve(x, 3 - 2 * x, at=[100], **options)
    assert result.fit.parameters["a"].value == 0
    assert result.fit.parameters["m"].value == pytest.approx(-2)
    assert result.fit.curve.y == pytest.approx([-197])
    assert result.fit.metrics["x_at_max_slope"].value is None
    assert result.phases == []


def test_the_penalty_shrinks_cancelling_weights():
    def heaviest(penalty):
        fit = scurve(*CURVES["gompertz"], components=3, penalty=penalty).fit
        return max(abs(fit.parameters[f"weight_{i}"].value) for i in (1, 2, 3))

    assert heaviest(0) > 3 * heaviest(None) > 9 * heaviest(0.01)


@pytest.mark.parametrize("options", [{}, {"penalty": 0.3}, {"effort": "thorough"}])
def test_another_component_never_raises_the_rss(options):
    sums = [scurve(*CURVES["height"], components=n, **options).fit.rss for n in range(1, 8)]
    assert (np.diff(sums) <= 1e-9).all()


def test_random_starts_are_seeded_and_can_do_better():
    def rss(**options):
        return scurve(*CURVES["erf"], components=5, penalty=0, **options).fit.rss

    assert rss(starts=30, seed=1) == rss(starts=30, seed=1) != rss(starts=30, seed=2)
    assert rss(effort="thorough") < rss() / 2


def test_units_change_nothing():
    x, y = CURVES["diauxic"]
    first, second = scurve(x, y), scurve(3600 * x + 1e5, 1e-6 * y - 1e-5)
    assert second.fit.rss * 1e12 == pytest.approx(first.fit.rss, rel=1e-6)
    assert second.phases[1].x.high == pytest.approx(3600 * first.phases[1].x.high + 1e5)
    assert second.fit.parameters["a"].value == pytest.approx(1e12 * first.fit.parameters["a"].value)


@pytest.mark.parametrize("options", [{"model": "scurve", "starts": 8}, {"model": "auto"}])
def test_a_result_does_not_depend_on_its_batch(options):
    x = np.linspace(0, 30, 61)
    rows = np.array([diauxic(x), gompertz(x), x / 30, 0 * x, diauxic(x), -diauxic(x)] * 2)
    rows += noise(rows.shape)
    rows[4, 10:20] = np.nan
    for row, together in zip(rows, ogive.fit(x, rows, at=[7], **options), strict=True):
        alone = ogive.fit(x, row, at=[7], **options)
        assert alone.model_dump(exclude={"id"}) == together.model_dump(exclude={"id"})


def test_auto_takes_a_sum_for_two_phases_and_not_for_one():
    assert len(ogive.fit(*CURVES["diauxic"]).phases) == 2
    assert ogive.fit(*CURVES["gompertz"]).phases is None


def test_a_reading_with_a_large_sigma_counts_for_little():
    x, y = CURVES["gompertz"]
    spoilt = (x > 7) & (x < 9)
    curve = scurve(x, y + spoilt, sigma=np.where(spoilt, 1e4, 1), at=[8]).fit.curve
    assert curve.y == pytest.approx([gompertz(8)], abs=0.02)


def test_a_long_curve_is_fitted_to_its_noise():
    x = np.linspace(0, 30, 20_000)
    result = scurve(x, diauxic(x) + noise(x.size))
    assert result.fit.rss / x.size == pytest.approx(1e-4, rel=0.03)
    assert [phase.x.value for phase in result.phases] == pytest.approx([6, 18], abs=0.1)


def test_too_few_readings_and_extrapolation_are_named():
    assert scurve(range(7), np.arange(7) ** 2, components=2).error.code == "not_fitted"
    assert "no_asymptotes" in codes(scurve(*CURVES["erf"], at=[4]))
    assert "no_asymptotes" not in codes(scurve(*CURVES["erf"], at=[-3, 3]))
