"""How keys and long chunks take turns, and how much room a job is given."""

import time
from uuid import uuid4

import numpy as np
import pytest
from pydantic_core import from_json

from ogive import pipeline
from ogive.operations import OPERATIONS
from ogive.submission import Submission
from ogive_worker import pace, task
from ogive_worker.settings import Settings
from ogive_worker.store import keys
from ogive_worker.store.intake import Intake
from ogive_worker.store.queue import QUEUE_NAMES, Ticket, queue_key
from ogive_worker.submission import prepare_job
from tests.ogive_service import plates
from tests.ogive_service.jobs import plate


def prepared(name, request):
    operation = OPERATIONS[name]
    submission = Submission.of_request(operation, operation.request.model_validate(request), "")
    return prepare_job(uuid4().hex, "ada", submission, Settings())


@pytest.fixture
def work(redis, store):
    """Runs every ticket here, in the order of the queues, and returns them."""

    def work():
        tickets = []
        while popped := redis.lmpop(3, *map(queue_key, QUEUE_NAMES), direction="LEFT"):
            tickets.append(Ticket(*from_json(redis.hget(keys.PENDING, popped[1][0]))))
            task.run_chunk(store, tickets[-1])
        return tickets

    return work


def test_keys_take_turns_however_many_jobs_each_has(create, work, queue, store, redis):
    owners = ["ada"] * 6 + ["bo"] * 2
    ids = [create(plate(1), owner=owner).id for owner in owners]
    assert queue.depths() == {"ogive-quick": 8, "ogive-small": 0, "ogive-large": 0}
    store.delete(ids[0])
    store.cancel(ids[2])
    assert [ids.index(ticket.job_id) for ticket in work()] == [0, 6, 1, 7, 3, 4, 5]
    assert not redis.exists(keys.PENDING, keys.RESERVED, keys.lane("ada", keys.QUICK_QUEUE))


def test_a_key_gets_no_more_of_the_workers_by_sending_more_long_jobs(create, work):
    for owner in ("ada", "ada", "ada", "bo"):
        create(plate(2_001, points=3), owner=owner, queue=keys.LARGE_QUEUE)
    assert [ticket.owner for ticket in work() if not ticket.start][:4].count("bo") == 2


@pytest.mark.parametrize("operation", ["categorize", "fit"])
def test_a_chunk_that_outlasts_its_turn_waits_and_gives_the_same_results(
    redis, store, work, monkeypatch, operation
):
    def kept(job):
        record = store.read(job.id)
        curves = [store.find(record, well["id"]).fit for well in plates.series()]
        bands = [curve and curve.predict(plates.HOURS) for curve in curves]
        return record.counts, store.read_page(job.id)[1:], bands

    whole, cut = (prepared(operation, plates.request()) for _ in range(2))
    monkeypatch.setattr(task, "_SHORT_TURN_SECONDS", 1e9)
    monkeypatch.setattr(task, "_OVERRUN_SECONDS", 1e9)
    Intake(redis, Settings()).admit(whole)
    assert len(work()) == len(whole.inputs)

    monkeypatch.setattr(task, "_SHORT_TURN_SECONDS", 1e-9)
    monkeypatch.setattr(pace, "_FIRST_SLICE_SECONDS", 0)
    Intake(redis, Settings()).admit(cut)
    tickets = work()
    assert len(tickets) == cut.total
    task.run_chunk(store, tickets[1])  # as after a lease that ran out
    assert kept(cut) == kept(whole)
    assert not redis.exists(keys.parts(cut.id), keys.PENDING)


def test_slices_are_few_at_a_good_pace_and_short_at_a_bad_one():
    spent, job = np.arange(81) / 1_000 - 1e-9 * np.arange(81), pace.pace_of("a")
    assert job.next_stop(spent, 0, turn=0.07, elapsed=0) == 10
    job.note(estimated=0.01, elapsed=0.008)
    assert job.next_stop(spent, 10, turn=0.07, elapsed=0.008) == 80
    assert pace.pace_of("a").next_stop(spent, 0, turn=0.07, elapsed=0) == 80
    assert pace.pace_of("b").next_stop(spent, 0, turn=0.07, elapsed=0) == 10
    job.note(estimated=0.01, elapsed=0.05)
    assert job.next_stop(spent, 10, turn=0.07, elapsed=0.05) == 17
    assert [job.is_turn_over(spent, first, 0.07, 0.085) for first in (17, 75)] == [True, False]


def test_a_key_whose_short_job_overran_has_its_next_ones_taken_for_long(
    create, work, store, monkeypatch
):
    def analyse(wells, plan, real=pipeline.analyse):
        until = time.thread_time() + wells.metadata[0].get("seconds", 0)
        while time.thread_time() < until:
            pass
        return real(wells, plan)

    monkeypatch.setattr(pipeline, "analyse", analyse)
    slow = plate(1)
    slow["series"][0]["metadata"] = {"seconds": 0.4}
    create(slow, owner="ada")
    second, other = create(plate(1), owner="ada"), create(plate(1), owner="bo")
    queues = {ticket.job_id: ticket.queue for ticket in work()}
    assert (queues[second.id], queues[other.id]) == (keys.LARGE_QUEUE, keys.QUICK_QUEUE)
    assert store.read(second.id).status == "finished"


def test_a_job_with_a_step_that_may_be_long_is_not_short():
    for operation, request in [
        ("fit", plate(1, model="formula", formula="a*x")),
        ("categorize", plate(1, points=9_000, starts=200)),
        ("categorize", {"x": [0], "series": [{"y": [0], "sample": n} for n in range(2_000)]}),
    ]:
        job = prepared(operation, request)
        assert (job.seconds < 1, job.ticket.queue) == (True, keys.LARGE_QUEUE)


def wandering(points, **options):
    rows = np.random.default_rng(1).normal(size=(6, points)).cumsum(axis=1)
    x = (np.arange(points) / 7).tolist()
    return {"series": [{"x": x, "y": row} for row in rows.tolist()], "options": options}


AT = np.linspace(0, 24, 300).tolist()
LARGE_RESULTS = {
    "categorize": plate(14, points=100),
    "categorize detail": plate(14, points=100, detail=True, at=AT),
    "categorize plate": plates.request(),
    "categorize metadata": {"series": [{"x": [1], "y": [1], "metadata": {"a": "b" * 16_000}}]},
    "fit": wandering(3_000),
    "fit components": wandering(300, model="scurve", components=12, at=AT),
    "fit plate": plates.request(model="richards"),
    "distribution": {
        "series": [{"y": (np.arange(1_000) % 12 + np.sin(np.arange(1_000)) / 9).tolist()}],
        "options": {"components": 12},
    },
    "forecast": wandering(50, horizon=300),
}


@pytest.mark.parametrize("case", LARGE_RESULTS)
def test_results_fit_in_the_room_that_was_held_for_them(redis, store, work, case):
    job = prepared(case.split()[0], LARGE_RESULTS[case])
    Intake(redis, Settings()).admit(job)
    work()
    assert store.read(job.id).status == "finished"
    taken = sum(map(len, redis.hvals(keys.results(job.id)) + redis.hvals(keys.record(job.id))))
    assert taken < job.result_bytes
