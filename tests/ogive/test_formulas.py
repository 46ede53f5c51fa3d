import re

import lmfit
import numpy as np
import pytest
import scipy.special
from hypothesis import given, settings
from hypothesis import strategies as st

import ogive
from ogive.models.formulas.functions import FUNCTIONS, argument_count
from ogive.models.formulas.syntax import parse
from ogive.numerics.jit import Kernel
from tests.ogive.curves import RISE, X, codes, formula_rows, noisy, values

LOGISTIC = "b + a / (1 + exp(-k * (x - c)))"
PLACES = np.linspace(0.1, 0.9, 8)


def fit(formula, x=X, y=None, **options):
    return ogive.fit(
        x, noisy(RISE) if y is None else y, model="formula", formula=formula, **options
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y = a * x^2", 2 * PLACES**2),
        (" -a ** 2\n + x", PLACES - 4),
        ("a^3^2 * x / 2e-1", 512 * PLACES / 0.2),
        ("lambda * pi * ln(x)", 2 * np.pi * np.log(PLACES)),
        ("max(x, 1/a)", np.maximum(PLACES, 0.5)),
    ],
)
def test_a_formula_is_read_as_scientists_write_it(text, expected):
    assert values(parse(text), np.array([2.0]), PLACES) == pytest.approx(expected)


@pytest.mark.parametrize("interpreted", [False, True], ids=["compiled", "interpreted"])
@pytest.mark.parametrize("name", [*FUNCTIONS, "^"])
@np.errstate(all="ignore")
def test_each_function_is_numpys_at_every_size(name, interpreted, monkeypatch):
    monkeypatch.setattr(Kernel, "interpreted", interpreted)
    sizes = np.concatenate([np.logspace(-320, 308, 300), np.linspace(0, 3, 25), [700, 710, 750]])
    x = np.concatenate([sizes, -sizes])
    others = {"ln": np.log, "min": np.minimum, "max": np.maximum, "erf": scipy.special.erf}
    if name == "^" or argument_count(FUNCTIONS[name]) == 2:
        text, function = ("x ^ a", np.power) if name == "^" else (f"{name}(x, a)", others[name])
        cases = [(a, function(x, a)) for a in (0.0, 0.7, -1.5, 3.0, -2.0)]
    else:
        text, cases = f"{name}(a * x)", [(1.0, (others.get(name) or getattr(np, name))(x))]
    for a, expected in cases:
        np.testing.assert_allclose(values(parse(text), [a], x), expected, 3e-13, 1e-307)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_gradient_matches_finite_differences(name):
    second = ", b - x" * (argument_count(FUNCTIONS[name]) - 1)
    formula, point = parse(f"-{name}(a * x{second}) / (a + x) ^ b - b"), np.array([0.8, 1.1])
    steps = 1e-6 * np.eye(2)
    rises = [values(formula, point + h, PLACES) - values(formula, point - h, PLACES) for h in steps]
    gradient = formula_rows(formula, point, PLACES)[:-1]
    assert gradient == pytest.approx(np.array(rises) / 2e-6, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("__import__('os')", 12),
        ("a * x.real", 5),
        ("a^2 + open(x)", 7),
        ("a * exp[x]", 8),
        ("a * x; b", 6),
        ("a * 2x", 6),
        ("a^2 * (x + 1", 7),
        ("a * x +", 8),
        ("a * x // 2", 1),
        ("a if x else b", 3),
        ("a * exp(x, 2)", 5),
        ("a * exp", 5),
        ("a * x * 1e999", 9),
        ("a * x * 0,5", 1),
        ("a * x * µ", 9),
        ("a * exp(*x)", 9),
        ("-" * 900 + "a*x", 100),
    ],
)
def test_anything_else_is_refused_at_its_place(text, place):
    with pytest.raises(ValueError, match=rf"^at character {place}\b|nested too deeply"):
        parse(text)


@settings(derandomize=True, deadline=None, max_examples=1000, database=None)
@given(st.lists(st.sampled_from([*"xab()+-*/^,.1e_ \n='[0", "exp(", "lambda", "min(", "9" * 400])))
def test_any_text_is_either_arithmetic_or_a_clear_refusal(pieces):
    try:
        formula = parse("a*x+" + "".join(pieces))
    except ValueError as error:
        refusal = str(error)
    else:
        with np.errstate(all="ignore"):
            assert values(formula, np.ones(len(formula.parameters)), PLACES).shape == PLACES.shape
        return
    assert re.match(r"at character \d+|must have", refusal)


@pytest.mark.parametrize(("x", "factor"), [(X, 1), (3600 * X + 1.7e9, 1e5), (X, 1e300)])
def test_without_starts_a_formula_agrees_with_the_compiled_model(x, factor):
    y = factor * noisy(RISE)
    ours, compiled = fit(LOGISTIC, x, y).fit, ogive.fit(x, y, model="logistic").fit
    pairs = [*zip(ours.parameters.values(), compiled.parameters.values(), strict=True)]
    pairs += [(ours.metrics[name], compiled.metrics[name]) for name in ("max_slope", "auc", "cq")]
    for mine, theirs in pairs:
        assert mine.value == pytest.approx(theirs.value, rel=1e-5)
        assert mine.stderr == pytest.approx(theirs.stderr, rel=5e-3)


@pytest.mark.parametrize("count", [25, 2000])
@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("a*exp(-k*x) + b*exp(-l*x)", [2, 1, 1, 0.1]),
        ("b + a*exp(-((x - m)/s)^2)", [1, 3, 12, 2]),
        ("b + a*min(max(x - l, 0), d)", [0.2, 0.1, 5, 8]),
    ],
)
def test_random_starts_reach_at_least_the_true_curves_rss(formula, truth, count):
    x = np.linspace(0, 24, count)
    noise = np.random.default_rng(0).normal(0, 0.02, count)
    assert (
        fit(formula, x, values(parse(formula), np.array(truth), x) + noise).fit.rss < noise @ noise
    )


@pytest.mark.parametrize(
    ("formula", "function", "truth"),
    [
        ("a*x / (k + x)", lambda x, a, k: a * x / (k + x), {"a": 9, "k": 4}),
        ("a*exp(-k*x) + b", lambda x, a, k, b: a * np.exp(-k * x) + b, {"a": 2, "k": 0.3, "b": 1}),
        (
            "a*sin(w*x) + x^p",
            lambda x, a, w, p: a * np.sin(w * x) + x**p,
            {"a": 1, "w": 2, "p": 0.5},
        ),
    ],
)
def test_the_optimum_and_its_errors_are_lmfits(formula, function, truth):
    y = noisy(function(X + 1, **truth))
    starts = {name: {"start": 1.02 * value} for name, value in truth.items()}
    ours = fit(formula, X + 1, y, parameters=starts).fit.parameters
    for name, theirs in lmfit.Model(function).fit(y, x=X + 1, **truth).params.items():
        assert ours[name].value == pytest.approx(theirs.value, abs=1e-3 * theirs.stderr)
        assert ours[name].stderr == pytest.approx(theirs.stderr, rel=1e-3)


def test_lmfit_follows_a_bent_valley_that_the_solver_cannot_finish():
    x, truth = np.linspace(50, 125, 16), [0.0056, 6181, 345]
    formula, starts = "a * exp(b / (x + c))", {"a": 2, "b": 4e5, "c": 2.5e4}
    y = values(parse(formula), truth, x) + np.random.default_rng(0).normal(0, 1, x.size)
    found = fit(formula, x, y, parameters={name: {"start": v} for name, v in starts.items()}).fit
    assert [each.value for each in found.parameters.values()] == pytest.approx(truth, rel=0.05)
    assert found.converged


def test_a_start_that_rises_still_finds_a_fall():
    x = np.linspace(0, 68, 200)
    y = noisy(0.9 + 1 / (1 + np.exp(0.15 * (x - 42))))
    starts = {name: {"start": v} for name, v in {"b": 0.1, "a": 1, "k": 0.5, "c": 12}.items()}
    assert fit(LOGISTIC, x, y, parameters=starts).fit.parameters["c"].value == pytest.approx(
        42, abs=1
    )


def test_a_start_on_a_narrow_peak_among_many_readings_is_kept():
    x, formula = np.linspace(0, 100, 20_000), "b + a*exp(-((x - m)/s)^2)"
    y = noisy(values(parse(formula), [1, 3, 37.4, 0.05], x))
    starts = {name: {"start": v} for name, v in {"b": 1, "a": 2, "m": 37.42, "s": 0.1}.items()}
    found = fit(formula, x, y, parameters=starts).fit.parameters
    assert [each.value for each in found.values()] == pytest.approx([1, 3, 37.4, 0.05], rel=0.02)


def test_blind_starts_find_every_ec50_over_five_decades_of_dose():
    doses, ec50s = np.append(0, np.geomspace(0.17, 1e4, 11)), np.geomspace(3, 1000, 40)
    rows = 1 / (1 + doses / ec50s[:, None]) + np.random.default_rng(0).normal(0, 0.01, (40, 12))
    results = fit("b + (t - b) / (1 + (x / c)^h)", doses, rows)
    assert [each.fit.parameters["c"].value for each in results] == pytest.approx(ec50s, rel=0.2)


def test_a_curve_may_be_asked_for_at_no_places():
    assert fit("a + b*x", at=[]).fit.curve.y == []


def test_a_power_of_dose_zero_is_fitted():
    doses = np.array([0, 0.1, 0.3, 1, 3, 10, 30])
    found = fit("top / (1 + (x / e) ^ h)", doses, 8 / (1 + (doses / 2) ** 0.7)).fit.parameters
    assert [each.value for each in found.values()] == pytest.approx([8, 2, 0.7])


def test_bounds_fixed_values_and_weights_apply():
    result = fit(LOGISTIC, parameters={"b": {"fixed": 0}, "k": {"min": 0.1, "max": 0.5}})
    assert [result.fit.parameters[name].value for name in "bk"] == pytest.approx([0, 0.5])
    assert "at_bound" in codes(result)
    slope = fit("a * x", [1, 2, 3, 4], [1, 2, 3, 40], sigma=[1, 1, 1, 1e4]).fit.parameters["a"]
    assert slope.value == pytest.approx(1, abs=1e-4)


def test_parameters_that_cannot_be_told_apart_are_null():
    result = fit("a * b * x + c", y=noisy(X))
    assert [result.fit.parameters[name].value is None for name in "abc"] == [True, True, False]
    assert "undetermined" in codes(result)


@pytest.mark.parametrize("formula", ["a * log(x - 5)", "a + 9^9^9^9^x"])
def test_a_formula_that_is_not_finite_is_an_error(formula):
    assert fit(formula).error.code == "not_fitted"


def test_e_under_an_exponent_with_x_is_eulers_number():
    x = np.arange(10.0)
    found = fit("a * e^(-k * x)", x, 5 * np.exp(-0.3 * x)).fit.parameters
    assert {name: each.value for name, each in found.items()} == pytest.approx({"a": 5, "k": 0.3})


@pytest.mark.parametrize(
    ("formula", "name"),
    [("a * exp(-exp(mu * e / a * (lag - x) + 1))", "e"), ("a * x / (k + X)", "X")],
)
def test_a_name_that_may_be_no_parameter_must_be_declared(formula, name):
    with pytest.raises(ValueError, match=f"list {name} under parameters"):
        fit(formula)
    assert name in fit(formula, parameters={name: {"start": 1}}).fit.parameters


def test_a_straight_line_has_no_growth_rate():
    lines = ogive.fit(X, np.outer(range(1, 9), X) + np.sin(7 * X), model="formula", formula="a+b*x")
    assert {line.fit.metrics["growth_rate"].value for line in lines} == {None}
