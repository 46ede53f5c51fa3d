import json

import numpy as np
import pytest
from scipy import stats

import ogive
from benchmarks.scurve_problems import IRIS_RSS, iris, iris_components
from tests.marks import needs_reference_files


def draws(size=200):
    return np.random.default_rng(0).normal(size=size)


def codes(result):
    return {warning.code for warning in result.warnings}


def assert_valid(found):
    x, density, cdf = map(np.array, (found.x, found.density, found.cdf))
    assert (x[0], x[-1]) == found.support
    assert (cdf[0], cdf[-1]) == (0, 1)
    assert (np.diff(cdf) > 0).all()
    assert 0 < density.min() <= density.max() <= found.peak_density * (1 + 1e-9)
    assert np.cumsum(np.diff(x) * (density[1:] + density[:-1]) / 2) == pytest.approx(
        cdf[1:], abs=1e-3
    )


@needs_reference_files
@pytest.mark.parametrize(("species", "measure"), IRIS_RSS)
def test_iris_gets_a_valid_distribution_and_the_papers_raw_fit(species, measure):
    sample = iris(species, measure)
    result = ogive.distribution(sample)
    found = result.distribution
    assert_valid(found)
    assert result.components == 2
    assert found.ecdf_distance < 0.062
    mean = np.trapezoid(np.multiply(found.x, found.density), found.x)
    assert mean == pytest.approx(sample.mean(), abs=0.05)

    paper = {"raw": True, "centers": "mode", "effort": "thorough"}
    raw = ogive.distribution(sample, components=iris_components(sample), **paper)
    assert raw.fit.rss <= 1.005 * IRIS_RSS[species, measure]


@needs_reference_files
def test_the_two_parameter_curve_of_setosa_sepal_length():
    sample = iris("setosa", "sepal_length")
    result = ogive.distribution(sample, raw=True, centers="mode", components=1, anchored=True)
    found = [result.fit.parameters[name].value for name in ("center_1", "offset", "a", "m")]
    assert [*found, result.fit.rss] == pytest.approx([5, 0.56, 7.0465, 1.7157, 0.023753], rel=5e-5)
    peak = result.distribution.normalized_peak
    assert peak.value == pytest.approx(0.3594, abs=5e-5)
    assert peak.edges == pytest.approx(np.linspace(4.3, 5.8, 8))
    assert peak.counts == np.histogram(sample, 7)[0].tolist()


def test_a_raw_fit_is_flagged_and_left_as_it_is():
    sample = draws().round(1)
    values = np.unique(sample)
    result = ogive.distribution(sample, raw=True, components=1, at=[*values, 9])
    assert {"raw_fit", "extrapolation"} <= codes(result)
    assert max(result.distribution.cdf) > 1
    residuals = result.fit.curve.y[:-1] - stats.ecdf(sample).cdf.probabilities
    assert result.fit.rss == pytest.approx(residuals @ residuals)


@pytest.mark.parametrize(
    "sample",
    [
        draws(100_000),
        draws(1000).round(),
        draws() * 1e300,
        draws() * 1e-300,
        np.exp(2 * draws(1000)),
        np.random.default_rng(0).standard_cauchy(5000),
        np.append(draws(400), 1e4),
        draws(400) + np.repeat([0, 100], [150, 250]),
    ],
    ids=["huge", "rounded", "vast", "minute", "skewed", "cauchy", "outlier", "clusters"],
)
def test_awkward_samples_get_a_sound_answer(sample):
    found = ogive.distribution(sample).distribution
    assert_valid(found)
    middles = (stats.rankdata(sample) - 0.5) / sample.size
    assert np.interp(sample, found.x, found.cdf) == pytest.approx(middles, abs=0.05)


@pytest.mark.parametrize(
    ("sample", "options", "code"),
    [
        ([], {}, "too_few_points"),
        ([None, None], {}, "too_few_points"),
        ([4] * 9, {}, "too_few_points"),
        ([0.3, 0.1 + 0.2, 1, 1], {}, "too_few_points"),
        ([1, 2, 3, 4], {"components": 2}, "too_few_points"),
        ([1, 2, 3, np.inf], {}, "not_finite"),
        ([-1.7e308, 0, 1.7e308], {}, "out_of_range"),
        ([5e-324, 1e-323, 2e-323], {}, "out_of_range"),
        (np.append(draws(), 1e300), {}, "lopsided_sample"),
        (np.exp(5 * draws(1000)) - 1, {}, "not_fitted"),
        (draws(), {"support": [0, None]}, "outside_support"),
        (draws(), {"centers": "mode"}, "no_repeated_values"),
    ],
)
def test_an_unusable_sample_gets_a_named_error(sample, options, code):
    result = ogive.distribution(sample, **options)
    assert (result.status, result.error.code, result.distribution) == ("error", code, None)


def test_tiny_gappy_and_ill_fitted_samples_are_flagged():
    result = ogive.distribution([1, None, 2, 4])
    assert_valid(result.distribution)
    assert codes(result) == {"missing_readings", "few_readings"}
    assert result.distribution.quantiles["0.5"].low is None
    two_humps = draws(600) + np.repeat([0, 8], 300)
    assert "poor_fit" in codes(ogive.distribution(two_humps, components=1))


def test_modes_and_quantiles_are_those_of_the_curve():
    sample = draws(600) / 2 + np.repeat([-1.25, 1.25], 300)
    found = ogive.distribution(sample).distribution
    assert [mode.x for mode in found.modes] == pytest.approx([-1.25, 1.25], abs=0.25)
    at = [each.value for each in found.quantiles.values()] + [mode.x for mode in found.modes]
    curve = ogive.distribution(sample, at=at).fit.curve
    assert curve.y[:-2] == pytest.approx([float(p) for p in found.quantiles], abs=1e-9)
    assert curve.slope[-2:] == pytest.approx([mode.density for mode in found.modes])


def test_nothing_lies_outside_a_given_support():
    result = ogive.distribution(np.abs(draws()), support=(0, None), at=[-1, 99])
    assert_valid(result.distribution)
    assert result.distribution.support[0] == 0
    assert (result.fit.curve.y, result.fit.curve.slope) == ([0, 1], [0, 0])


@pytest.mark.parametrize("decimals", [9, 1])
def test_intervals_are_those_of_a_sample_and_not_of_a_regression(decimals):
    results = ogive.distribution(draws((150, 100)).round(decimals), at=[0.5])
    quartiles = [result.distribution.quantiles["0.25"] for result in results]
    assert np.mean([q.low < stats.norm.ppf(0.25) < q.high for q in quartiles]) > 0.92
    assert np.median([q.high - q.low for q in quartiles]) < 0.75
    spread = np.std([q.value for q in quartiles])
    assert np.median([q.stderr for q in quartiles]) == pytest.approx(spread, rel=0.25)
    bands = [result.fit.curve for result in results]
    assert np.mean([b.low[0] < stats.norm.cdf(0.5) < b.high[0] for b in bands]) > 0.92
    assert {each.stderr for each in results[0].fit.parameters.values()} == {None}


def test_a_quantiles_interval_is_scipys():
    sample = draws()
    for probability, ours in ogive.distribution(sample, level=0.9).distribution.quantiles.items():
        theirs = stats.quantile_test(sample, p=float(probability)).confidence_interval(0.9)
        widened = min(theirs.low, ours.value), max(theirs.high, ours.value)
        assert (ours.low, ours.high) == pytest.approx(widened, abs=1e-8)


def test_order_units_and_batch_change_nothing():
    rows = draws((3, 80))
    together, alone = ogive.distribution(rows)[1], ogive.distribution(rows[1, ::-1])
    assert (alone.fit, alone.distribution) == (together.fit, together.distribution)
    moved = ogive.distribution(1e3 * rows[1] + 5).distribution
    assert moved.cdf == pytest.approx(alone.distribution.cdf, abs=1e-9)
    assert moved.peak_density == pytest.approx(alone.distribution.peak_density / 1e3)


def test_the_quick_search_finds_densities_as_good_as_a_thorough_one():
    population = stats.Mixture(
        [stats.Normal(), stats.Normal(mu=3.5, sigma=0.4)], weights=[0.88, 0.12]
    )
    rows, x = population.sample((100, 200), rng=np.random.default_rng(0)), np.linspace(-5, 6, 221)

    def error(effort):
        found = [each.fit.curve.slope for each in ogive.distribution(rows, at=x, effort=effort)]
        return np.abs(found - population.pdf(x)).mean()

    assert error("quick") < 1.03 * error("thorough")


def test_a_sample_gets_the_same_answer_beside_any_others():
    rows = np.full((6, 400), np.nan)
    samples = draws(7), draws(400), np.append(draws(399), 1e4), [1, 1], draws(90).round(), [np.inf]
    for row, sample in zip(rows, samples, strict=True):
        row[: len(sample)] = sample
    for row, together in zip(rows, ogive.distribution(rows, at=[0.5]), strict=True):
        alone = ogive.distribution(row, at=[0.5])
        assert alone.model_dump(exclude={"id"}) == together.model_dump(exclude={"id"})


def test_the_service_answers_as_the_library_does(client):
    sample = [*draws(60).tolist(), None]
    request = {"series": [{"y": sample}, {"y": [1, 1]}], "options": {"support": [-9, None]}}
    job = client.post("/v1/distribution", json=request, headers={"Prefer": "wait=100"}).json()
    assert job["summary"] == {"ok": 1, "error": 1}
    expected = ogive.distribution(sample, support=[-9, None]).model_dump_json()
    assert job["results"][0] == json.loads(expected)


@pytest.mark.parametrize(
    ("request_body", "words"),
    [
        ({"x": [1], "series": [{"y": [1]}]}, "x: Is not used"),
        ({"series": [{"y": [1], "x": [1]}]}, "series[0].x: Is not used"),
        ({"series": [{"y": [1], "sigma": [1]}]}, "series[0].sigma: Is not used"),
        ({"series": [{"y": [1]}], "options": {"support": [2, 1]}}, "lower below upper"),
        ({"series": [{"y": [1]}], "options": {"support": [0, 1], "raw": True}}, "support or raw"),
    ],
)
def test_the_service_refuses_what_does_not_apply(client, request_body, words):
    response = client.post("/v1/distribution", json=request_body)
    assert response.status_code == 422
    assert words in response.text
