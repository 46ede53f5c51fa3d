"""What must not change a result: units, order, company."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ogive
from benchmarks import shapes
from ogive.experiment.wells import Wells
from ogive.operations import CATEGORIZE

ALL_SHAPES = [shape for members in shapes.SHAPES.values() for shape in members]
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)
generators = st.integers(0, 2**32).map(np.random.default_rng)
curves = st.builds(
    shapes.sample, st.sampled_from(ALL_SHAPES), st.sampled_from(shapes.CONDITIONS), generators
)
factors = st.floats(-100, 100).map(lambda power: 10**power)


@seeded
@given(curves, factors, factors, st.floats(-1000, 1000))
def test_units_and_the_origin_of_x_change_no_decision(curve, x_factor, y_factor, shift):
    x, y = curve
    moved = (x + shift * np.ptp(x)) * x_factor
    assert ogive.categorize(moved, y * y_factor).category == ogive.categorize(x, y).category


@seeded
@given(curves, generators)
def test_the_order_of_the_readings_changes_nothing(curve, rng):
    x, y = curve
    order = rng.permutation(x.size)
    assert ogive.categorize(x[order], y[order]) == ogive.categorize(x, y)


@seeded
@given(curves)
def test_detail_changes_no_answer(curve):
    full = ogive.categorize(*curve, detail=True)
    assert full.model_copy(update={"tests": None, "candidates": None}) == ogive.categorize(*curve)


@pytest.mark.parametrize("options", [{}, {"rules": "sicegar"}, {"effort": "thorough", "seed": 7}])
def test_a_series_gets_the_same_bits_alone_as_in_any_batch(options):
    rng = np.random.default_rng(0)
    samples = [
        shapes.sample(shape, condition, rng, int(rng.integers(3, 130)))
        for shape in ALL_SHAPES
        for condition in shapes.CONDITIONS
    ]
    series = [{"x": x.tolist(), "y": y.tolist()} for x, y in samples]
    request = CATEGORIZE.request(series=series, options=options | {"detail": True, "at": [1.0]})
    wells = Wells.from_request(request)
    chunks = [wells, *(wells.slice(i, i + 1) for i in range(len(wells)))]
    together, *alone = (
        CATEGORIZE.run(each, request.options).objects(CATEGORIZE.result) for each in chunks
    )
    assert together == [result for (result,) in alone]


@seeded
@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=30), st.booleans())
def test_any_numbers_get_an_answer_or_an_error(points, sicegar):
    x, y = np.reshape(points, (-1, 2)).T
    result = ogive.categorize(x, y, rules="sicegar" if sicegar else "adaptive", detail=True)
    assert (result.category is None) == (result.error is not None)
    assert type(result).model_validate_json(result.model_dump_json()) == result
