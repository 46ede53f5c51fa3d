"""Nothing that was acknowledged is lost to a full disk, a full store or a power cut."""

from contextlib import contextmanager, suppress

import numpy as np
import psutil
import pytest
from redis import Redis

from ogive_worker.store import keys
from tests import servers
from tests.marks import linux_only
from tests.ogive_service import jobs
from tests.ogive_service.jobs import ASYNC, PATIENT


@contextmanager
def serving(folder, **variables):
    with servers.supervisor(folder, **variables) as program, servers.client(program.url) as client:
        yield program, client


def workers_of(program):
    return servers.role(program, "worker") + servers.role(program, "express worker")


def is_on_disk(folder, text):
    try:
        return any(text in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    except FileNotFoundError:  # the store is changing its files
        return True


@linux_only
def test_a_job_that_the_disk_refuses_is_not_acknowledged():
    with (
        servers.redis_server("--appendonly", "yes") as url,
        servers.api(url) as api,
        servers.client(api.url) as client,
    ):
        request = jobs.slow_plate(100)
        kept = jobs.submit(client, request)
        # No worker is running, so the job's own write is the first to fail.
        with servers.full_disk(servers.process_of(url)):
            jobs.problem(client.post("/v1/categorize", json=jobs.plate(1), headers=ASYNC), 503)
            jobs.problem(client.delete(f"/v1/jobs/{kept}"), 503)
            assert "disk is full" in jobs.problem(client.get("/readyz"), 503)["detail"]
            assert jobs.poll(client, kept)["status"] == "queued"
        with servers.worker(url):
            assert jobs.poll(client, kept, PATIENT)["results"] == jobs.library_results(request)


@pytest.mark.parametrize("fault", [pytest.param("disk", marks=linux_only), "memory"])
def test_a_worker_waits_for_room_and_blames_no_series(fault):
    request = jobs.slow_plate(100)
    with (
        servers.redis_server("--appendonly", "yes") as url,
        servers.api(url) as api,
        servers.client(api.url) as client,
        servers.worker(url) as worker,
    ):
        job_id = jobs.submit(client, request)
        servers.wait_until(lambda: jobs.poll(client, job_id)["status"] == "running")
        store = servers.process_of(url)
        with servers.full_disk(store) if fault == "disk" else servers.full_store(url):
            worker.expect("Waiting for room")
        assert jobs.poll(client, job_id, PATIENT)["results"] == jobs.library_results(request)
        assert worker.process.poll() is None


def test_whatever_a_small_store_accepts_finishes_and_outlives_a_power_cut(tmp_path):
    request = jobs.plate(96, detail=True)
    with serving(tmp_path, OGIVE_STORE_MEMORY="32MiB") as (program, client):
        with servers.paused(workers_of(program)):
            replies = [
                client.post("/v1/categorize", json=request, headers=ASYNC) for _ in range(40)
            ]
        assert {reply.status_code for reply in replies} == {202, 503}
        accepted = [reply.json()["id"] for reply in replies if reply.is_success]
        expected = jobs.library_results(request)
        for job_id in accepted:
            assert jobs.poll(client, job_id, PATIENT)["results"] == expected
        assert servers.metric(client, "ogive_store_used_bytes") < 0.75 * 2**25
        with servers.paused(workers_of(program)):
            last = jobs.submit(client, request)
            everything = psutil.Process(program.process.pid).children(recursive=True)
            program.process.kill()
            for process in everything:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        servers.wait_until(lambda: not any(map(servers.is_alive, everything)))

    # The store is now far past its limit, and its log ends in half a command and then zeros.
    (log,) = tmp_path.rglob("*.incr.aof")
    # It also has a gap, as a full disk leaves between two commands.
    log.write_bytes(log.read_bytes().replace(b"*1\r\n$5\r\nMULTI", b"\0\0*1\r\n$5\r\nMULTI", 1))
    with log.open("ab") as file:
        file.write(b"*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSE" + bytes(1_500_000))
    with serving(tmp_path, OGIVE_STORE_MEMORY="2MiB") as (_, client):
        for job_id in (accepted[0], last):
            assert jobs.poll(client, job_id, PATIENT)["results"] == expected
        jobs.problem(client.get("/readyz"), 503)
        assert client.delete(f"/v1/jobs/{last}").status_code == 204


def test_serve_starts_on_a_full_store_so_that_jobs_can_be_deleted(api_client, redis_url, tmp_path):
    job_id = jobs.submit(api_client, jobs.plate(1))
    with servers.full_store(redis_url), serving(tmp_path, OGIVE_REDIS_URL=redis_url) as (_, client):
        jobs.problem(client.post("/v1/categorize", json=jobs.plate(1)), 503)
        assert client.delete(f"/v1/jobs/{job_id}").status_code == 204


def test_deleted_and_expired_readings_leave_the_disk(tmp_path):
    readings = {"deleted": 271.828, "expired": 314.159, "kept": 141.421}
    flags = "--appendonly", "yes", "--dir", tmp_path, "--rdbcompression", "no"
    with (
        servers.redis_server(*flags) as url,
        servers.api(url, OGIVE_ERASE_SECONDS=1, OGIVE_RETENTION_SECONDS=1) as api,
        servers.client(api.url) as client,
    ):

        def on_disk():
            return {n for n, y in readings.items() if is_on_disk(tmp_path, np.float64(y).tobytes())}

        ids = {
            name: jobs.submit(client, {"x": [0, 1], "series": [{"y": [y, 1]}]})
            for name, y in readings.items()
        }
        assert on_disk() == readings.keys()
        client.delete(f"/v1/jobs/{ids['deleted']}")
        client.post(f"/v1/jobs/{ids['expired']}/cancel")
        servers.wait_until(lambda: on_disk() == {"kept"})
        # Nothing is left to bring on another rewrite.
        servers.wait_until(lambda: Redis.from_url(url).zcard(keys.REMOVALS) == 1)
