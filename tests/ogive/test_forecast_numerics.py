"""The forecaster's parts, each against a slower and plainer calculation."""

import numpy as np
import pytest
from scipy.special import expit, ndtr

from ogive.assays.growth.analogues import Sketches, continuations
from ogive.numerics.quantiles import chance_of_reaching_zero, quantiles_at
from ogive.numerics.rows import window_means
from ogive.numerics.solver.predict import predict
from ogive.operations.forecast import smoothing, trend
from ogive.operations.forecast.autoregression import limit_roots, recurse, stacked_coefficients
from ogive.operations.forecast.backtest import Backtest
from ogive.operations.forecast.blocks import NEIGHBOURS, block_means, single_steps
from ogive.operations.forecast.culture.axes import AHEAD, DEVIATES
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


def test_quantiles_of_a_normal_distribution_give_its_other_quantiles_and_its_tails():
    means, wanted = np.array([-3.0, -0.4, 0, 1.1, 7]), np.array([-3.1, 0.2, 1.645])
    table = (means + 2 * DEVIATES[:, None])[None]
    assert quantiles_at(table, DEVIATES, wanted)[0] == pytest.approx(means + 2 * wanted[:, None])
    assert chance_of_reaching_zero(table, DEVIATES)[0] == pytest.approx(ndtr(means / 2))


@pytest.mark.parametrize("count", [5, 32, 125])
def test_window_means_of_a_line_lie_on_it_away_from_its_ends(count):
    means = window_means(np.linspace(3, 5, count)[None], 32)[0]
    assert means[1:-1] == pytest.approx(np.linspace(3, 5, 32)[1:-1], abs=1e-3)


def test_an_analogue_that_ran_earlier_gives_the_change_to_come():
    def curve(t):
        return 0.1 + expit(t - 8)

    running, earlier = curve(np.linspace(0, 8, 60)), curve(np.linspace(0, 30, 60) + 1.5) + 0.3
    known = Sketches.of(np.array([8.0, 30]), np.array([running, earlier]), np.array([False, True]))
    pool = np.array([[1]])
    ((mean, deviation, weight), _) = continuations(known, np.array([0]), pool, pool, AHEAD)[0]
    is_known = 8 * (1 + AHEAD) - 1.5 <= 30
    is_known[-1] = True
    assert (weight > 0).tolist() == is_known.tolist()
    assert mean[is_known] == pytest.approx((curve(8 * (1 + AHEAD)) - curve(8))[is_known], abs=0.015)
    assert deviation == pytest.approx(0, abs=1e-9)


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
    first, second = (Backtest(each, np.ones(y.size, bool), 8, period=4) for each in (y, changed))
    tested = slice(first.actual.size)
    np.testing.assert_array_equal(
        first.path(smoothing.theta)[tested], second.path(smoothing.theta)[tested]
    )
