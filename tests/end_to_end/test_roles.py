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


def test_two_apis_and_two_workers_share_jobs_over_tcp_and_a_cut_off_worker_rejoins():
    request = jobs.slow_plate(300)
    with (
        servers.redis_server(tcp=True) as url,
        servers.Link(url) as link,
        servers.api(url) as first_api,
        servers.api(url) as second_api,
        servers.worker(url) as near,
        servers.worker(link.url, OGIVE_LEASE_SECONDS=2) as far,
        servers.client(first_api.url) as first,
        servers.client(second_api.url) as second,
    ):
        servers.wait_until(lambda: first.get("/readyz").json().get("workers") == 2)
        job_id = jobs.submit(first, request)
        servers.wait_until(lambda: jobs.poll(second, job_id)["progress"]["done"])
        link.cut(3)
        assert jobs.poll(second, job_id, jobs.PATIENT)["results"] == jobs.library_results(request)
        near.process.terminate()
        near.process.wait(30)
        assert jobs.run(second, jobs.plate(3))["status"] == "finished"
        servers.wait_until(lambda: first.get("/readyz").json().get("workers") == 1)
        assert far.process.poll() is None


def test_two_large_jobs_take_turns(client):
    first, second = (jobs.submit(client, jobs.slow_plate(count)) for count in (5_000, 5_001))
    servers.wait_until(lambda: jobs.poll(client, second)["progress"]["done"])
    assert jobs.poll(client, first)["progress"]["done"] < 2_500
    for job_id in (first, second):
        client.delete(f"/v1/jobs/{job_id}")


def test_an_express_worker_leaves_long_jobs_to_the_others(api_client, redis_url):
    long = jobs.submit(api_client, jobs.slow_plate(500))
    with servers.worker(redis_url, "--express"):
        assert jobs.run(api_client, jobs.plate(1))["status"] == "finished"
        assert jobs.poll(api_client, long, {"Prefer": "wait=1"})["status"] == "queued"
        jobs.problem(api_client.get("/readyz"), 503)
