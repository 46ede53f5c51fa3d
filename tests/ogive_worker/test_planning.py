import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ogive_worker.planning import PAGE_SIZE, plan_pages


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 5_000), st.floats(-12, 2), st.floats(0, 4))
def test_chunks_cover_each_page_exactly(count, typical, spread):
    costs = np.random.default_rng(count).lognormal(typical, spread, count)
    covered = [
        [series for span in page for series in range(span.start, span.stop)]
        for page in plan_pages(costs, 0 * costs)
    ]
    assert covered == [list(range(count)[i : i + PAGE_SIZE]) for i in range(0, count, PAGE_SIZE)]
    assert all(span.stop > span.start for page in plan_pages(costs, 0 * costs) for span in page)


def chunk_seconds(count, cost):
    costs = np.full(count, cost)
    return [span.seconds for page in plan_pages(costs, 0 * costs) for span in page]


def test_a_plate_is_one_chunk():
    assert len(chunk_seconds(96, 2e-4)) == 1


def test_a_job_of_two_seconds_is_shared_evenly_by_many_workers():
    seconds = chunk_seconds(10_000, 2e-4)
    assert 16 <= len(seconds) <= 48
    assert max(seconds) < 1.1 * min(seconds)


def test_a_long_job_has_short_chunks_but_not_countless_ones():
    assert max(chunk_seconds(100_000, 2e-3)) < 0.26
    assert len(chunk_seconds(100_000, 1.0)) <= 10_100
