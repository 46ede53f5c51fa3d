"""`ogive api` and `ogive worker`, started separately on one store."""

from redis import Redis

from tests import servers
from tests.ogive_service import jobs


def test_a_job_waits_for_a_worker_and_readiness_tells_whether_there_is_one(api_client, redis_url):
    request = jobs.plate(10)
    job_id = jobs.submit(api_client, request)
    jobs.problem(api_client.get("/readyz"), 503)
    with servers.worker(redis_url) as worker:
        worker.expect("taking jobs")
        job = jobs.poll(api_client, job_id, jobs.PATIENT)
        assert job["results"] == jobs.library_results(request)
        assert api_client.get("/readyz").status_code == 200
        worker.process.terminate()
        assert worker.process.wait(30) == 0
    jobs.problem(api_client.get("/readyz"), 503)


def test_serve_uses_the_store_that_it_is_given(redis_url, tmp_path):
    with (
        servers.supervisor(tmp_path / "unused", OGIVE_REDIS_URL=redis_url) as program,
        servers.client(program.url) as client,
    ):
        job = jobs.run(client, jobs.plate(1))
    assert not (tmp_path / "unused").exists()
    with Redis.from_url(redis_url) as redis:
        assert redis.keys(f"*{job['id']}")
