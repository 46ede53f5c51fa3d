import base64
import json
import time
from pathlib import Path

import pytest
from pydantic_core import from_json

from ogive_service.api.access import ANYONE
from ogive_worker.store import keys
from ogive_worker.store.chunks import Output
from ogive_worker.store.jobs import NoSuchJobError
from ogive_worker.store.listing import read_newest
from ogive_worker.store.records import UnknownFormatError
from ogive_worker.task import run_chunk
from tests.ogive_service import plates
from tests.ogive_service.jobs import plate
from tests.servers import wait_until


def test_only_the_first_results_of_a_chunk_count(store, create):
    job = create(plate(1_001, points=3))
    last = job.ticket._replace(chunk=len(job.inputs) - 1)
    store.save(last, Output(b"first", {"ambiguous": 1}))
    store.save(last, Output(b"second", {"error": 1}))
    record = store.read(job.id)
    assert (record.done, record.counts, record.ended) == (1, {"ambiguous": 1}, False)
    assert store.claim(last) is None
    store.cancel(job.id)
    assert store.read_page(record.id, 2).results == [b"first"]


def test_a_canceled_job_takes_no_more_results(store, create):
    job = create(plate(1))
    store.claim(job.ticket)
    store.cancel(job.id)
    store.save(job.ticket, Output(b"late", {"ambiguous": 1}))
    record = store.read(job.id)
    assert (record.status, record.done, store.read_page(record.id, 1)[1]) == ("canceled", 0, [])


def test_a_late_result_does_not_bring_back_a_deleted_job(store, create, redis):
    job = create(plate(1))
    record = store.read(job.id)
    store.delete(job.id)
    store.save(job.ticket, Output(b"late", {"ambiguous": 1}))
    assert not redis.keys(f"ogive:*{job.id}*")
    assert not redis.exists(keys.PENDING, keys.RESERVED, keys.jobs_of(ANYONE))
    with pytest.raises(NoSuchJobError):
        store.read_page(record.id, 1)


def test_every_key_of_an_open_job_expires(store, create, redis):
    job = create(plate(1_001, points=3))
    store.save(job.ticket._replace(chunk=len(job.inputs) - 1), Output(b"{}", {"ambiguous": 1}))
    names = redis.keys("ogive:*") + redis.keys("rq:job:*")
    names.remove(keys.REMOVALS.encode())  # which must outlast the jobs that it names
    assert len(names) == 10
    assert all(redis.ttl(name) > 0 for name in names)


def test_nothing_is_left_of_an_expired_job_once_another_comes(store, create, redis):
    job = create(plate(1), retention_seconds=1)
    store.save(job.ticket, Output(b"{}", {"ambiguous": 1}))
    wait_until(lambda: not redis.keys(f"ogive:*{job.id}"))
    later = create(plate(1))
    assert redis.zrange(keys.jobs_of(ANYONE), 0, -1) == [later.id.encode()]


def test_a_job_that_format_1_stored_opens_whole(api_client, redis):
    """The fixture must never change: every later release has to read it."""
    stored = json.loads((Path(__file__).parent / "format_1.json").read_text())
    for key, fields in stored["hashes"].items():
        redis.hset(key, mapping={name: base64.b64decode(value) for name, value in fields.items()})
    url = f"/v1/jobs/{stored['job']['id']}"
    job = api_client.get(url).json()
    assert {name: job[name] for name in stored["job"]} == stored["job"]
    assert len(api_client.get(f"{url}/results.csv").text.splitlines()) == 1 + len(job["results"])
    assert api_client.get(f"{url}/plot.png").status_code == 200


def test_the_list_skips_any_number_of_expired_jobs(store, create, redis):
    ids = [create(plate(1)).id for _ in range(9)]
    redis.delete(*map(keys.record, ids[2:8]))
    first, before = read_newest(redis, ANYONE, 2)
    second, end = read_newest(redis, ANYONE, 2, before)
    assert ([job.id for job in first + second], end) == ([ids[8], ids[1], ids[0]], None)


def test_a_record_of_another_format_is_not_misread(store, create, redis):
    job = create(plate(1))
    redis.hset(keys.record(job.id), "format", 99)
    with pytest.raises(UnknownFormatError):
        store.read(job.id)


def test_a_chunk_is_queued_again_only_when_two_sweeps_miss_it(queue, create, redis):
    lost, _ = create(plate(1)), create(plate(1))
    redis.lpop(f"rq:queue:{keys.QUICK_QUEUE}")
    found = []
    for _ in range(4):
        redis.delete(keys.SWEEP_LOCK)
        found.append(queue.requeue_lost())
    assert found == [[], [lost.ticket], [], []]
    assert redis.lindex(f"rq:queue:{keys.QUICK_QUEUE}", 0).decode() == lost.ticket.id


def test_a_running_chunk_is_queued_again_only_once_its_lease_has_lapsed(queue, create, redis):
    def two_sweeps():
        return [(redis.delete(keys.SWEEP_LOCK), queue.requeue_lost())[1] for _ in range(2)]

    ticket, leases = create(plate(1)).ticket, f"rq:wip:{keys.QUICK_QUEUE}"
    redis.lpop(f"rq:queue:{keys.QUICK_QUEUE}")
    redis.zadd(leases, {f"{ticket.id}:execution": time.time() + 600})
    assert two_sweeps() == [[], []]
    redis.zadd(leases, {f"{ticket.id}:execution": time.time() - 2})
    assert two_sweeps() == [[], [ticket]]
    assert not redis.exists(leases)


def test_a_turn_that_is_repeated_or_late_leaves_nothing_of_its_own(store, create, redis):
    job = create(plate(3))
    first, again = (Output(b"{}" * count, {"ambiguous": count}) for count in (1, 2))
    store.pause(job.ticket, first)
    store.pause(job.ticket, again)
    store.pause(job.ticket._replace(start=2), again)  # as if the store had lost what led to it
    store.pause(job.ticket._replace(start=1), first)
    store.pause(job.ticket._replace(start=2), first)
    assert store.read_parts(job.ticket._replace(start=3)) == dict.fromkeys(range(3), first)
    assert redis.ttl(keys.parts(job.id)) > 0
    store.delete(job.id)
    store.pause(job.ticket._replace(start=3), first)
    assert not redis.keys(f"ogive:*{job.id}*")


def test_a_plate_whose_last_worker_died_is_concluded_by_the_next(store, create, monkeypatch):
    job = create(plates.request())
    ticket = job.ticket
    with monkeypatch.context() as patch:
        patch.setattr(store, "save_plate", lambda *_: None)
        run_chunk(store, ticket)
    assert store.read(job.id).status == "running"
    # A save that is repeated, as after a lost reply, must still say that the plate is due.
    assert store.save(ticket, Output(b"{}", {"sigmoidal": job.total}))
    run_chunk(store, ticket)
    record = store.read(job.id)
    assert (record.status, record.done) == ("finished", job.total)
    assert len(from_json(store.read_plate(record))["groups"]) == 9


def test_a_finished_job_is_never_served_without_some_of_its_results(store, create, redis):
    job = create(plate(1))
    run_chunk(store, job.ticket)
    redis.hdel(keys.results(job.id), "0")
    with pytest.raises(RuntimeError, match="lost some results"):
        store.read_page(job.id)
