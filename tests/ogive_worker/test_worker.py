"""Real worker processes, on a real store, under faults."""

import json
import sys
from contextlib import contextmanager

from rq import Callback, Queue
from rq.serializers import JSONSerializer

from ogive_worker.store import keys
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
    runs = [run for page in range(record.pages) for run in store.read_page(record, page + 1)[1]]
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


def test_a_chunk_that_kills_workers_is_given_up_despite_stale_locks(
    redis_url, redis, store, create
):
    job = create(with_fault(plate(1_001), 1_000, exit=True), max_attempts=1)
    with faulty_worker(redis_url) as worker:
        assert worker.process.wait(60) == 1
    for lock in ("clean_registries", "clean_started_registry"):
        redis.set(f"rq:{lock}:{job.tickets[0].queue}", 1, ex=899)
    with faulty_worker(redis_url):
        record, results = outcome(store, job)
    assert (record.status, record.done, record.counts["error"]) == ("failed", 1_001, 1)
    assert results[-1]["error"]["code"] == "given_up"


def test_a_chunk_longer_than_the_lease_keeps_it_but_a_hung_one_ends_its_worker(
    redis_url, redis, store, queue, create
):
    with faulty_worker(redis_url) as first, faulty_worker(redis_url) as second:
        # With one attempt allowed, a lease that ran out would fail the job.
        record, _ = outcome(store, create(with_fault(plate(1), 0, sleep=4.5), max_attempts=1))
        assert record.status == "finished"

        hung = create(with_fault(plate(1), 0, sleep=600), max_attempts=1, deadline_seconds=1)
        assert outcome(store, hung)[0].status == "failed"
        assert {first.process.poll(), second.process.poll()} == {None, 1}
        assert queue.count_workers() == 1


def test_a_chunk_stops_between_slices_when_canceled_or_overdue(redis_url, redis, store, create):
    def long_chunk(**fields):
        """A job whose first chunk starts slowly and would kill its worker at the end."""
        request = plate(2_000, starts=500)
        with_fault(request, 0, sleep=1.2)
        for position in range(16, 2_000):
            with_fault(request, position, exit=True)
        job = create(request, **fields)
        redis.hdel(keys.PENDING, *(ticket.id for ticket in job.tickets[1:]))
        redis.delete(*(f"rq:job:{ticket.id}" for ticket in job.tickets[1:]))
        return job

    with faulty_worker(redis_url) as worker:
        job = long_chunk()
        servers.wait_until(lambda: store.is_running(job.id))
        store.cancel(job.id)
        servers.wait_until(lambda: not redis.exists(keys.PENDING))

        job = long_chunk(deadline_seconds=1, max_attempts=1)
        servers.wait_until(lambda: store.read(job.id).counts.get("error"))
        assert "TimeoutError" in worker.output
        assert worker.process.poll() is None


def test_a_lost_chunk_is_found_and_no_other_function_runs(
    redis_url, redis, store, create, tmp_path
):
    job = create(plate(1))
    small = Queue(keys.SMALL_QUEUE, redis, serializer=JSONSerializer)
    redis.lpop(small.key)
    foreign = small.enqueue("os.mkdir", str(tmp_path / "made"), on_failure=Callback("os.abort"))
    with faulty_worker(redis_url) as worker:
        assert outcome(store, job)[0].status == "finished"
        assert "not a task of Ogive" in worker.output
    assert foreign.get_status() == "failed"
    assert not (tmp_path / "made").exists()
