"""Real worker processes, on a real store, under faults."""

import json
import signal
import sys
from contextlib import contextmanager

import pytest
from rq import Callback, Queue
from rq.serializers import JSONSerializer

from ogive_worker.store import keys
from ogive_worker.task import run_chunk
from tests import servers
from tests.ogive_service.jobs import library_results, plate


@contextmanager
def faulty_worker(redis_url):
    command = (sys.executable, "-m", "tests.ogive_worker.faulty_worker")
    with servers.running(*command, OGIVE_REDIS_URL=redis_url, OGIVE_LEASE_SECONDS=2) as worker:
        worker.expect("taking jobs")
        yield worker


def with_fault(request, position, **fault):
    request["series"][position]["metadata"] = fault
    return request


def outcome(store, job):
    """The record and the results of a job, once it has ended."""
    servers.wait_until(lambda: store.read(job.id).ended)
    record = store.read(job.id)
    pages = [store.read_page(job.id)]
    while pages[-1].has_more:
        pages.append(store.read_page(job.id, len(pages) + 1))
    runs = [run for page in pages for run in page.results]
    return record, json.loads(b"[%s]" % b",".join(runs))


def test_an_exception_is_narrowed_to_its_series(redis_url, redis, store, create):
    request = with_fault(plate(50), 17, **{"raise": True})
    with faulty_worker(redis_url) as worker:
        record, results = outcome(store, create(request))
        assert worker.output.count("Traceback") == 1
        servers.wait_until(lambda: not redis.keys(f"rq:*{record.id}*"))
    assert (record.status, record.counts["error"]) == ("finished", 1)
    failed, expected = results.pop(17), library_results(request)
    assert (failed["id"], failed["error"]["code"]) == ("17", "internal_error")
    assert results == expected[:17] + expected[18:]


@pytest.mark.parametrize("fault", [{"exit": True}, {"sleep": 600}], ids=["crash", "hang"])
def test_a_series_that_ends_its_workers_fails_alone(redis_url, redis, store, create, fault):
    request = with_fault(plate(30), 11, **fault)
    job = create(request, max_attempts=2, patience_seconds=1)
    for _ in range(2):
        with faulty_worker(redis_url) as worker:
            assert worker.process.wait(60) in (1, -signal.SIGALRM)
    with faulty_worker(redis_url):
        record, results = outcome(store, job)
        assert redis.scard("rq:workers") == 1  # the dead are forgotten
    failed, expected = results.pop(11), library_results(request)
    assert (record.status, failed["error"]["code"]) == ("finished", "crashed")
    assert results == expected[:11] + expected[12:]


def test_a_chunk_whose_workers_die_for_no_series_is_given_up(store, create):
    job = create(plate(3))
    for _ in range(10):
        store.claim(job.ticket)
    run_chunk(store, job.ticket)
    record, results = outcome(store, job)
    assert (record.status, {r["error"]["code"] for r in results}) == ("failed", {"given_up"})


def test_a_long_chunk_keeps_its_lease_but_stops_when_canceled(redis_url, redis, store, create):
    with faulty_worker(redis_url) as worker:
        record, _ = outcome(store, create(with_fault(plate(1), 0, sleep=4)))
        assert record.status == "finished"
        assert not redis.hexists(keys.STATISTICS, "retries")

        # Its first chunk starts slowly, and every later slice would kill the worker.
        request = with_fault(plate(2_000, starts=1000), 0, sleep=1)
        for position in range(16, 2_000):
            with_fault(request, position, exit=True)
        job = create(request)
        servers.wait_until(lambda: store.is_running(job.id))
        store.cancel(job.id)
        servers.wait_until(lambda: not redis.exists(keys.PENDING))
        assert worker.process.poll() is None


def test_a_lost_chunk_is_found_and_no_other_function_runs(
    redis_url, redis, store, create, tmp_path
):
    job = create(plate(1))
    small = Queue(keys.QUICK_QUEUE, redis, serializer=JSONSerializer)
    redis.lpop(small.key)
    foreign = small.enqueue("os.mkdir", str(tmp_path / "made"), on_failure=Callback("os.abort"))
    with faulty_worker(redis_url) as worker:
        assert outcome(store, job)[0].status == "finished"
        assert "not a task of Ogive" in worker.output
    assert foreign.get_status() == "failed"
    assert not (tmp_path / "made").exists()
