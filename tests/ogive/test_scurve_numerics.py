import lmfit
import numpy as np
import pytest

import ogive
from benchmarks.scurve_problems import CURVES
from ogive.models.scurve import centers, projection, shape, slopes
from ogive.numerics.peaks import prominent

X = np.linspace(0, 1, 41)
SUM = np.array([0.3, 0.5, 12.0, 0.4, -0.2, 3.0, 0.7])


def rows_of(evaluate, parameters, x=X, width=None):
    rows = np.empty((parameters.size + 1, width or x.size))
    evaluate(parameters, x, rows)
    return rows


def differences(function, point):
    steps = 1e-6 * np.eye(point.size)
    return np.array([(function(point + h) - function(point - h)) / 2e-6 for h in steps])


@pytest.mark.parametrize(
    ("a", "mu", "root", "slope"),
    [  # from 400-digit arithmetic
        (1, 1, 0.68232780382801933, 0.41723798792621878),
        (1, 1e-12, 1e-12, 1),
        (1, 1e6, 99.996666666667901, 3.3334444444442387e-5),
        (1, 1e8, 464.15816521638121, 1.5471986716872485e-6),
        (1e-12, 0.3, 0.29999999999997299, 0.99999999999973),
        (1e12, 1, 9.9996666666667901e-5, 3.3334444444442387e-5),
    ],
)
def test_the_curve_is_exact_where_cardanos_formula_fails(a, mu, root, slope):
    g, steepness = shape.root(a**0.5 * mu)
    assert g / a**0.5 == pytest.approx(root, rel=1e-15, abs=0)
    assert steepness == pytest.approx(slope, rel=1e-10, abs=0)


def test_the_root_solves_its_cubic_at_every_size():
    g = np.concatenate([np.logspace(-50, 49, 3000), np.linspace(-4, 4, 2001)])
    found = rows_of(shape.evaluate, np.array([0.0, 1, 1, 0]), g**3 + g)[-1]
    np.testing.assert_allclose(found, g, rtol=1e-15)


@pytest.mark.parametrize(
    ("evaluate", "point"), [(shape.evaluate, SUM), (shape.evaluate_line, SUM[:3])]
)
def test_the_jacobian_matches_finite_differences(evaluate, point):
    expected = differences(lambda moved: rows_of(evaluate, moved)[-1], point)
    np.testing.assert_allclose(rows_of(evaluate, point)[:-1], expected, atol=1e-7)


@pytest.mark.parametrize("offset_penalty", [projection.FREE, projection.HELD])
def test_the_projected_jacobian_gives_the_true_gradient(offset_penalty):
    weight = np.linspace(0.5, 2, X.size)
    arrays = np.array([0, X.size]), X, np.sin(3 * X), weight, np.array([0.1])
    table = projection.new_table(projection.Readings(*arrays, offset_penalty), 0, 2)
    point = SUM[[2, 3, 5, 6]]

    def rows(shapes):
        return rows_of(projection.evaluate_projected, shapes, table.ravel(), table.shape[1])

    expected = differences(lambda moved: (rows(moved)[-1] ** 2).sum(), point)
    np.testing.assert_allclose(2 * rows(point)[:-1] @ rows(point)[-1], expected, rtol=1e-5)


def test_slopes_and_their_zeros_match_a_fine_grid():
    parameters = np.array([0, 1, 200, 0.3, -2, 5, 0.35, 1, 50, 0.8])
    x = np.linspace(0, 1, 200_001)
    rows = slopes.derivatives(parameters, x)
    np.testing.assert_allclose(rows[0], rows_of(shape.evaluate, parameters, x)[-1], atol=1e-13)
    np.testing.assert_allclose(rows[1], np.gradient(rows[0], x), atol=1e-4 * rows[1].max())
    for order in (slopes.SLOPE, slopes.CURVATURE):
        expected = np.gradient(rows[order - 1], x)
        changes = x[np.flatnonzero(np.diff(expected > 0))]
        assert slopes.breaks(parameters, order)[1:-1] == pytest.approx(changes, abs=1e-5)


@pytest.mark.parametrize("end", [0.6, 0.35])
def test_the_steepest_point_of_a_stretch_and_its_gradient_match_a_search(end):
    def steepest(parameters):
        return slopes.steepest_points(parameters[None], np.array([[[0.1, end, 1.0]]]))[0, :, 0]

    x = np.linspace(0.1, end, 100_001)
    rows = np.array([x, *slopes.derivatives(SUM, x)[:2]])
    assert steepest(SUM)[:, 0] == pytest.approx(rows[:, rows[2].argmax()], abs=1e-5)
    expected = differences(lambda moved: steepest(moved)[:, 0], SUM)
    np.testing.assert_allclose(steepest(SUM)[:, 1:], expected.T, atol=1e-4)


def test_only_inner_peaks_that_stand_clear_are_prominent():
    assert prominent([10, 2, 6, 5.5, 5.8, 1, 1.5, 0, 4, 0], least=1) == [2, 8]


def test_the_steepest_rule_averages_replicates_and_breaks_ties_to_the_left():
    x, y = np.array([0.0, 1, 1, 2, 3, 4]), np.array([0.0, 0, 2, 4, 7, 5])
    found = centers.steepest(x, y, np.ones(6))
    assert found.tolist() == [[1.5, 2.5, 3.5, 0.5], [2.5, 5.5, 6, 0.5]]


def test_the_weighted_optimum_is_lmfits():
    x, y = CURVES["gompertz"]
    sigma = np.linspace(1, 4, x.size).astype(np.float32)
    fit = ogive.fit(x, y, sigma=sigma, model="scurve", components=1, penalty=0).fit

    def residuals(p):
        z = p["rate_1"] * (x - p["center_1"])
        g = 2 / 3**0.5 * np.sinh(np.arcsinh(1.5 * 3**0.5 * z) / 3)
        return (p["offset"] + p["weight_1"] * g - y) / sigma

    start = lmfit.create_params(offset=0.5, weight_1=0.3, rate_1=1, center_1=8)
    for name, theirs in lmfit.minimize(residuals, start).params.items():
        assert fit.parameters[name].value == pytest.approx(theirs.value, rel=2e-3)
