"""The forecaster's parts, each against a slower and plainer calculation."""

import numpy as np
import pytest

from ogive.numerics.solver.predict import predict
from ogive.operations.forecast import discrepancy, sampling, smoothing, trend
from ogive.operations.forecast.autoregression import limit_roots, recurse, stacked_coefficients
from ogive.operations.forecast.backtest import Backtest
from ogive.operations.forecast.blocks import NEIGHBOURS, block_means, single_steps
from ogive.operations.forecast.transforms import TRANSFORMS

WALK = np.random.default_rng(0).normal(size=80).cumsum()


def test_the_stack_is_the_mean_of_the_papers_features():
    """Each feature regresses on one more lag, the differences and the features before it."""
    m = 3
    lags = np.lib.stride_tricks.sliding_window_view(WALK, 2 * m)[:, ::-1]
    features = np.empty((len(lags), 0))
    for j in range(1, m + 1):
        window = lags[:, : m + j]
        inputs = np.column_stack((np.ones(len(lags)), window, np.diff(window), features))
        weights = np.linalg.lstsq(inputs[:-1], WALK[2 * m :], rcond=1e-10)[0]
        features = np.column_stack((features, inputs @ weights))
    ours = recurse(stacked_coefficients(WALK, m, 1e-24, True), WALK, 1)
    assert ours == pytest.approx([features[-1].mean()])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("ridge", [1e-6, 0.01])
def test_a_ridged_stack_is_the_mean_of_ridge_regressions(ridge, intercept):
    m = 4
    lags = np.lib.stride_tricks.sliding_window_view(WALK[:-1], 2 * m)[:, ::-1]
    inputs = np.column_stack((np.full(len(lags), float(intercept)), lags))
    penalties = np.diag([0, *[(ridge * len(lags)) ** 0.5] * 2 * m])
    rows, targets = np.vstack((inputs, penalties)), np.append(WALK[2 * m :], np.zeros(2 * m + 1))
    expected = np.zeros(2 * m + 1)
    for size in range(m + 2, 2 * m + 2):
        expected[:size] += np.linalg.lstsq(rows[:, :size], targets)[0] / m
    assert stacked_coefficients(WALK, m, ridge, intercept) == pytest.approx(expected, abs=1e-9)


def test_the_filter_agrees_with_the_gaussian_process_written_out():
    """For the last kind: a strong wandering, and noise that grows."""
    d, n, gap = discrepancy, 201, 1 / 200
    t = gap * np.arange(n + 40)
    y = np.maximum(t[:n] - t[2], 0) / (1 - t[2])
    activity = np.append(y**2, np.ones(40))
    added = d.STRONG * gap * (activity + d.IDLE_WANDERING)
    response = -np.expm1(-np.maximum(t[:, None] - (t - gap / 2), 0))
    smooth = d.VAGUE + d.SLOPE_SHARE * (response * added) @ response.T
    smooth += d.LEVEL_SHARE * np.minimum.outer(added.cumsum(), added.cumsum())
    past = smooth[:n, :n] + np.diag(1 + d.NOISE_GROWTH * y**2) / (1 + d.NOISE_GROWTH)
    columns = np.random.default_rng(0).normal(size=(n, 3)).cumsum(axis=0)
    solved, shared = np.linalg.solve(past, columns), smooth[n:, :n]

    found = d.Discrepancies(t[:n], y)
    squares, products = found.products(columns)
    assert squares[-1] == pytest.approx((columns * solved).sum(axis=0))
    assert products[-1] == pytest.approx(columns[:, 0] @ solved)
    prior = d.NOISE_GROWTH_LOG_PRIOR + d.WANDERING_LOG_PRIOR
    assert found.log_weights[-1] == pytest.approx(prior - np.linalg.slogdet(past)[1] / 2)
    mean, variance = found.ahead(t[n:], columns, np.full(3, -1))
    assert mean == pytest.approx(shared @ solved)
    unknown = smooth[n:, n:] - shared @ np.linalg.solve(past, shared.T)
    assert variance[:, 0] == pytest.approx(unknown.diagonal(), rel=1e-3)


def test_the_sampler_finds_the_moments_of_a_narrow_and_tilted_gaussian():
    center, spread = np.array([1, -2, 0.5]), np.array([[1, 0, 0], [3, 1, 0], [-2, 1, 1]]) / 10

    def scores(draws):
        return np.linalg.solve(spread, draws - center[:, None])

    first = sampling.Proposal(np.zeros(3), np.eye(3))
    moments = []
    for seed in range(20):
        found = sampling.sample(lambda draws: -(scores(draws) ** 2).sum(axis=0) / 2, first, seed)
        assert found.converged
        moments.append([scores(found.draws) ** power @ found.weights for power in (1, 2)])
    np.testing.assert_allclose(np.mean(moments, axis=0), [[0] * 3, [1] * 3], atol=0.1)


@pytest.mark.parametrize(
    "roots", [(1.3, 0.5), (1.1j, -1.1j, 0.2), (-2, 1.5, 0.9, 0.1), (0.9, -0.5)]
)
def test_roots_are_brought_within_the_limit_and_no_further(roots):
    coefficients = np.append(0.3, -np.poly(roots)[1:])
    before = recurse(coefficients, WALK, 1)
    limit_roots(coefficients, WALK, 1.01)
    largest = np.abs(np.roots(np.append(1, -coefficients[1:]))).max()
    assert largest == pytest.approx(min(1.01, np.abs(roots).max()))
    assert recurse(coefficients, WALK, 1) == pytest.approx(before)


@pytest.mark.parametrize("name", TRANSFORMS)
def test_each_transform_is_undone(name):
    y = 5 - np.exp(-np.linspace(0, 2, 50))
    whole, _ = TRANSFORMS[name](y, 0)
    _, undo = TRANSFORMS[name](y[:40], 10)
    np.testing.assert_allclose(undo(whole[None, -10:])[0], y[40:], rtol=1e-5)


def test_block_means_of_a_polynomial_give_back_its_steps():
    y = np.polyval([1, -2, 0, 3, 1, 4], np.linspace(-1, 1, 140))
    means = block_means(y, 7)
    steps = single_steps(means[:10], means[None, 10:], 7)[0]
    np.testing.assert_allclose(steps, y[70 : -7 * NEIGHBOURS], atol=1e-10)


def test_the_trends_gradient_is_that_of_its_curve():
    parameters, t = np.array([[0.5, 2, 3, 4.0]]), np.linspace(0, 1.5, 7)[None]
    *gradient, curve = predict(trend._evaluate, parameters, t)[0]
    moved = predict(trend._evaluate, parameters + 1e-7 * np.eye(4), t.repeat(4, axis=0))[:, -1]
    np.testing.assert_allclose(gradient, (moved - curve) / 1e-7, atol=1e-5)


def test_smoothing_continues_the_curves_of_its_own_models():
    steps = np.arange(30)
    damped, line = 4 - 3 * 0.9**steps, 1 + 0.5 * steps
    np.testing.assert_allclose(smoothing.damped_trend(damped[:20], 10), damped[20:], atol=1e-6)
    np.testing.assert_allclose(smoothing.theta(line[:20], 10), line[20:], atol=1e-6)


def test_a_backtest_never_sees_what_it_forecasts():
    y = WALK + np.resize([3.0, -1, 0, -2], WALK.size)
    changed = np.append(y[:-8], y[-8:] + np.resize([5, -5], 8))
    first, second = (Backtest(each, 8, period=4) for each in (y, changed))
    tested = slice(first.actual.size)
    np.testing.assert_array_equal(
        first.path(smoothing.theta)[tested], second.path(smoothing.theta)[tested]
    )
