import gc

import numpy as np
import pytest

import ogive
from ogive.assays import ASSAYS
from ogive.experiment.wells import Wells
from ogive.schemas.requests import Series
from tests.ogive.curves import RISE, X, codes, noisy

Y = noisy(RISE)


@pytest.mark.parametrize(
    ("x", "y", "options", "code"),
    [
        ([], [], {}, "too_few_points"),
        (X[:4], Y[:4], {}, "too_few_points"),
        (X // 8, Y, {}, "too_few_points"),
        (X, [None] * X.size, {}, "too_few_points"),
        (X, np.where(X == 3, np.inf, Y), {}, "not_finite"),
        (X, np.sign(Y - 1) * 1.7e308, {}, "out_of_range"),
        (np.where(X == 3, 3e6, X), Y, {}, "lopsided_x"),
        (X, Y, {"sigma": X}, "invalid_sigma"),
        (X - 30, Y, {"rules": "sicegar"}, "x_not_positive"),
    ],
)
def test_a_series_that_cannot_be_analysed_gets_an_error(x, y, options, code):
    result = ogive.categorize(x, y, **options)
    assert (result.status, result.error.code) == ("error", code)
    assert (result.category, result.fit) == (None, None)


@pytest.mark.parametrize("level", [0, 0.1, -5, 1e-300, 1e300])
def test_a_constant_has_no_signal(level):
    assert ogive.categorize(X, np.full(X.size, level)).category == "no_signal"


def test_a_flip_of_the_last_digit_is_no_signal():
    assert ogive.categorize(X, np.where(X > 10, 0.091, 0.090)).category == "no_signal"


@pytest.mark.parametrize("factor", [1e-300, 1e300])
def test_extreme_units_give_the_same_values_or_null(factor):
    usual, extreme = ogive.categorize(X, Y), ogive.categorize(X / factor, Y * factor)
    maximum = usual.fit.metrics["maximum"].value
    assert extreme.fit.metrics["maximum"].value / factor == pytest.approx(maximum)
    assert (extreme.fit.metrics["slope"].value, extreme.fit.rss) == (None, None)
    assert codes(extreme) == ["out_of_range"]


def test_missing_readings_are_left_out_and_counted():
    gaps = np.arange(X.size) % 7 == 3
    expected = ogive.categorize(X[~gaps], Y[~gaps]).fit
    for y in (np.where(gaps, None, Y), np.where(gaps, np.nan, Y), np.ma.array(Y, mask=gaps)):
        result = ogive.categorize(X, y)
        assert result.fit == expected
        assert result.warnings[0].message.startswith("7 of 49")


def test_the_longest_series_is_fitted():
    x = np.linspace(0, 24, 100_000)
    result = ogive.categorize(x, noisy(np.interp(x, X, RISE)))
    assert result.fit.metrics["midpoint"].value == pytest.approx(10, abs=0.01)


@pytest.mark.parametrize(
    ("x", "y", "options", "cause"),
    [
        (X[1:], Y, {}, "x has shape"),
        (X, np.array([Y, Y]).T, {}, "one series to a row"),
        (X, [[Y]], {}, "one or two dimensions"),
        (X, ["high"] * X.size, {}, "y must be numbers"),
        (X.astype("timedelta64[h]"), Y, {}, "convert times"),
        (X, Y, {"rule": "sicegar"}, "rule"),
        (X, Y, {"starts": 0}, "starts"),
    ],
)
def test_malformed_arguments_are_named(x, y, options, cause):
    with pytest.raises(ValueError, match=cause):
        ogive.categorize(x, y, **options)


def test_the_callers_arrays_and_collector_are_left_as_they_were():
    x, y = X[::-1].copy(), Y.copy()
    x.flags.writeable = y.flags.writeable = False
    assert ogive.categorize(x, y).status == "ok"
    assert gc.isenabled()


@pytest.mark.parametrize("assay", ASSAYS)
def test_no_spacing_or_shape_of_a_short_series_stops_its_neighbours(assay):
    rng, series = np.random.default_rng(0), []
    for count in (1, 3, 5, 6, 13, 30):
        steps, u = np.arange(count, dtype=float), np.linspace(0, 1, count)
        spacings = steps, steps // 2, 2 ** (20 * u), np.append(steps[:-1] / 1000, count)
        shapes = 0 * u, u, 1 - u, u > 0.5, u == 0, u == 1, steps % 2, rng.normal(size=count)
        series += [Series(x=x.tolist(), y=(y * 1.0).tolist()) for x in spacings for y in shapes]
    ids = [str(place) for place in range(len(series))]
    experiment = ogive.Experiment(Wells.from_series(ids, series))
    for operation in (ogive.categorize, ogive.fit):
        results = operation(experiment, assay=assay).results
        assert [result.id for result in results] == ids
        assert {result.status for result in results[-31:-24]} == {"ok"}  # 30 even readings
