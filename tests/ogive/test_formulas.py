import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ogive
from ogive.models.formulas.evaluation import values, values_and_gradient
from ogive.models.formulas.functions import FUNCTIONS
from ogive.models.formulas.syntax import parse
from tests.ogive.curves import RISE, X, codes, noisy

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


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_gradient_matches_finite_differences(name):
    second = ", b - x" * (len(FUNCTIONS[name].derivatives) - 1)
    formula, point = parse(f"-{name}(a * x{second}) / (a + x) ^ b - b"), np.array([0.8, 1.1])
    steps = 1e-6 * np.eye(2)
    rises = [values(formula, point + h, PLACES) - values(formula, point - h, PLACES) for h in steps]
    gradient = values_and_gradient(formula, point, PLACES)[1]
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
