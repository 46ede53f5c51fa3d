import lmfit
import numpy as np
import pytest
import scipy.special
from scipy.optimize import curve_fit

from benchmarks.kernel import INNER_LOOPS, compiled_afresh, vector_width
from ogive.fitting.reporting import uncertainty
from ogive.models.baranyi import BARANYI
from ogive.models.dose_response import FIVE_PARAMETER
from ogive.models.double_sigmoid import DOUBLE_SIGMOID
from ogive.models.gompertz import GOMPERTZ
from ogive.models.logistic import LOGISTIC
from ogive.models.metrics import METRICS, Metric
from ogive.models.regression import Regression
from ogive.models.richards import RICHARDS
from ogive.numerics.curves import Curves
from ogive.numerics.elementary import expit, softplus
from ogive.numerics.jit import kernel
from ogive.numerics.points import Points
from ogive.numerics.significance import f_test, fit_trends
from ogive.numerics.solver.interface import Bounds
from ogive.numerics.solver.linear_algebra import normal_equations, solve_damped
from ogive.numerics.solver.multistart import Search, solve
from ogive.numerics.solver.predict import predict
from tests.ogive.curves import noisy

U = np.linspace(0, 1, 60)
TRUTHS = {LOGISTIC: [0.1, 0.8, 20, 0.4], DOUBLE_SIGMOID: [0.1, 0.8, 30, 0.25, 18, 0.4, 0.3]}
each_model = pytest.mark.parametrize("model", TRUTHS, ids=lambda model: model.name)


def values(model, parameters, x=U):
    return predict(model.evaluate, np.array([parameters], dtype=float), x[None])[0, -1]


def closed_forms(model, parameters):
    found = np.empty((METRICS, 1))
    model.measure(np.array([parameters], dtype=float), found)
    return {name: found[Metric[name], 0] for name in model.closed_forms}


def one_curve(y, weight=None):
    return Curves(np.array([0, y.size]), U, y, np.ones(y.size) if weight is None else weight)


def around(model, truth):
    return model.bounds(
        1, {n: (v / 10, v * 3) for n, v in zip(model.parameters, truth, strict=True)}
    )


def test_expit_is_exact_to_rounding():
    z = np.concatenate([np.linspace(-70, 70, 2001), [-np.inf, -1e300, 1e300, np.inf]])
    assert [expit(each) for each in z] == pytest.approx(scipy.special.expit(z), abs=4e-16, rel=0)


def test_softplus_keeps_its_digits_in_the_lower_tail():
    z = np.linspace(-55, 70, 2001)
    expected = np.transpose([np.logaddexp(0, z), scipy.special.expit(z)])
    assert np.array([softplus(each) for each in z]) == pytest.approx(expected, rel=2e-14, abs=0)


@pytest.mark.parametrize(
    ("model", "typical"),
    [
        *TRUTHS.items(),
        (GOMPERTZ, [0.1, -0.8, 20, 0.4]),
        (RICHARDS, [0.1, 0.8, 20, 0.4, 3]),
        (RICHARDS, [0.1, 0.8, 20, 0.4, 0.005]),
        (BARANYI, [0.1, 0.8, 20, 0.4, 6]),
        (FIVE_PARAMETER, [0.1, 0.8, 20, 0.4, 3]),
        (FIVE_PARAMETER, [0.1, 0.8, -20, 0.4, 3]),
    ],
)
def test_the_jacobian_matches_finite_differences(model, typical):
    rng = np.random.default_rng(0)
    for _ in range(20):
        point = typical * rng.uniform(0.3, 2, len(model.parameters))
        jacobian = predict(model.evaluate, point[None], U[None])[0, :-1]
        steps = 1e-6 * np.eye(point.size)
        differences = [(values(model, point + h) - values(model, point - h)) / 2e-6 for h in steps]
        assert jacobian == pytest.approx(np.array(differences), abs=1e-6)


@each_model
@pytest.mark.parametrize("seed", range(3))
def test_the_optimum_is_lmfits(model, seed):
    truth = TRUTHS[model]
    y = noisy(values(model, truth), 0.03, seed=seed)
    curves = one_curve(y)
    ours = solve(model.evaluate, curves, around(model, truth), model.guess(curves))
    start = lmfit.create_params(**dict(zip(model.parameters, truth, strict=True)))
    theirs = lmfit.minimize(lambda p: values(model, list(p.valuesdict().values())) - y, start)
    assert ours.converged[0]
    assert ours.rss[0] == pytest.approx(theirs.chisqr, rel=1e-5)


@each_model
def test_the_covariance_of_independent_weighted_noise_is_scipys(model):
    truth, sigma = TRUTHS[model], 1 + U
    curves, bounds = one_curve(noisy(values(model, truth), 0.01), 1 / sigma), around(model, truth)
    solution = solve(model.evaluate, curves, bounds, model.guess(curves))
    _, theirs = curve_fit(lambda _, *p: values(model, p), U, curves.y, truth, sigma)
    (root,), _ = uncertainty(Regression(model, bounds, curves, solution), 0.95, correlated=False)
    ours = root.T @ root
    assert ours.diagonal() == pytest.approx(theirs.diagonal(), rel=5e-3)


def test_bounds_hold_and_equal_bounds_fix():
    curves = one_curve(values(LOGISTIC, TRUTHS[LOGISTIC]))
    ranges = {"baseline": (0.12, 0.12), "amplitude": (0, 2), "rate": (1, 15), "center": (0, 1)}
    found = solve(LOGISTIC.evaluate, curves, LOGISTIC.bounds(1, ranges), LOGISTIC.guess(curves))
    assert found.parameters[0, [0, 2]].tolist() == [0.12, 15]
    assert found.parameters[0, 3] == pytest.approx(0.4, abs=0.02)


def test_random_starts_find_an_optimum_that_the_guess_misses_in_a_foreign_model():
    @kernel()
    def wave(parameters, x, rows):
        for i in range(x.size):
            rows[0, i] = x[i] * np.cos(parameters[0] * x[i])
            rows[1, i] = np.sin(parameters[0] * x[i])

    bounds = Bounds(np.array([[1.0]]), np.array([[60.0]]), np.array([False]))
    problem = wave, one_curve(np.sin(45 * U)), bounds, np.array([[[5.0]]])
    assert solve(*problem).rss[0] > 10
    assert solve(*problem, Search(starts=40)).parameters[0, 0] == pytest.approx(45)


@each_model
def test_the_metrics_are_those_of_the_curve(model):
    x = np.linspace(-1, 2.5, 350_001)
    y = values(model, TRUTHS[model], x)
    slope, peak = np.gradient(y, x), y.argmax()
    up = np.searchsorted(y[:peak], (y[0] + y[peak]) / 2)
    rise_time = (y[peak] - y[0]) / slope[up]
    expected = {
        "baseline": y[0],
        "maximum": y[peak],
        "final_level": y[-1],
        "midpoint": x[up],
        "midpoint_level": y[up],
        "slope": slope[up],
        "rise_time": rise_time,
        "lag": x[up] - rise_time / 2,
        "reach_maximum": x[up] + rise_time / 2,
    }
    if model is DOUBLE_SIGMOID:
        down = peak + np.searchsorted(-y[peak:], -(y[peak] + y[-1]) / 2)
        decline_time = (y[-1] - y[peak]) / slope[down]
        expected |= {
            "x_at_maximum": x[peak],
            "decline_start": x[down] - decline_time / 2,
            "decline_midpoint": x[down],
            "decline_midpoint_level": y[down],
            "decline_slope": slope[down],
            "decline_time": decline_time,
            "decline_end": x[down] + decline_time / 2,
        }
    assert closed_forms(model, TRUTHS[model]) == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize("name", INNER_LOOPS)
def test_the_inner_loops_are_vectorised(name):
    assert vector_width(compiled_afresh(*INNER_LOOPS[name])) >= 2


@pytest.mark.parametrize("size", range(1, 12))
def test_a_damped_step_is_numpys_and_infinite_damping_holds_a_parameter(size):
    rng = np.random.default_rng(size)
    rows, weight, damping = rng.normal(size=(size + 1, 37)), rng.random(37), rng.random(size)
    damping[1::3] = np.inf
    products, factors = np.empty((2, size + 4, size + 4))
    normal_equations(rows, weight, products)
    step, expected, free = np.empty(size), np.zeros(size), np.isfinite(damping)
    assert solve_damped(products, damping, factors, step)
    jacobian = rows[:-1][free]
    matrix = jacobian * weight @ jacobian.T + np.diag(damping[free])
    expected[free] = np.linalg.solve(matrix, jacobian * weight @ rows[-1])
    assert step == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_double_sigmoid_peaks_where_it_says_at_any_rates(seed):
    rng = np.random.default_rng(seed)
    for rate, decline_rate in [(20, 20), *10 ** rng.uniform(-1, 4, (40, 2))]:
        distance = 10 ** rng.uniform(-4, 0.3)
        parameters = [0, 1, rate, 0, decline_rate, distance, 0]
        peak = closed_forms(DOUBLE_SIGMOID, parameters)["x_at_maximum"]
        rising = np.log(rate) + scipy.special.log_expit(-rate * peak)
        falling = np.log(decline_rate) + scipy.special.log_expit(decline_rate * (peak - distance))
        assert rising == pytest.approx(falling, abs=1e-9)


def test_the_trends_are_numpys_weighted_polynomials():
    rng = np.random.default_rng(0)
    x, y, weight = np.sort(rng.random(40)), rng.normal(size=40), rng.uniform(0.2, 1, 40)
    residuals = np.empty((3, 40))
    rss = fit_trends(Points(x, y, weight), tuple(residuals))
    fitted = [np.polyval(np.polyfit(x, y, degree, w=weight), x) for degree in range(3)]
    assert residuals == pytest.approx((y - fitted) * weight)
    assert rss == pytest.approx((residuals**2).sum(axis=1))


def test_the_f_test_is_scipys_and_proves_nothing_without_freedom():
    assert f_test(12.0, 3, 0.8, 17, 0.0) == pytest.approx(scipy.special.fdtrc(3, 17, 5))
    assert f_test(12.0, 3, np.inf, 0, 0.0) == 1
