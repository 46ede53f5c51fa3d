from concurrent.futures import ThreadPoolExecutor

from redis import Redis

from ogive_worker.store.jobs import JobStore
from tests import servers
from tests.ogive_service import jobs


def test_results_come_in_pages_of_a_thousand(client):
    job = jobs.run(client, jobs.plate(2_001))
    pages = list(jobs.pages(client, job))
    assert [len(page["results"]) for page in pages] == [1_000, 1_000, 1]
    first = client.get(f"/v1/jobs/{job['id']}/results").json()
    assert first == {"results": job["results"], "next": job["next"]}
    assert jobs.problem(client.get(f"/v1/jobs/{job['id']}/results?page=4"), 404)["errors"]


def test_a_full_last_page_has_no_next(client):
    assert jobs.run(client, jobs.plate(1_000))["next"] is None


def test_a_large_job_shows_progress_is_overtaken_and_can_be_canceled(client):
    job_id = jobs.submit(client, jobs.slow_plate(5_000))
    servers.wait_until(lambda: jobs.poll(client, job_id)["progress"]["done"])
    assert jobs.run(client, jobs.plate(1))["status"] == "finished"
    running = jobs.poll(client, job_id)
    assert (running["status"], running["results"], running["next"]) == ("running", [], None)
    jobs.problem(client.get(f"/v1/jobs/{job_id}/results"), 409)

    canceled = client.post(f"/v1/jobs/{job_id}/cancel").json()
    assert canceled["status"] == "canceled"
    assert 0 < len(jobs.all_results(client, canceled)) == canceled["progress"]["done"] < 5_000
    # This one queues behind what is left of the canceled job.
    jobs.run(client, jobs.slow_plate(150))
    assert jobs.poll(client, job_id) == canceled


def test_cancel_leaves_an_ended_job_as_it_is(client):
    job = jobs.run(client, jobs.plate(1))
    assert client.post(f"/v1/jobs/{job['id']}/cancel").json() == job


def test_a_deleted_job_is_gone_from_every_route(client):
    job_id = jobs.run(client, jobs.plate(1))["id"]
    path = f"/v1/jobs/{job_id}"
    assert client.delete(path).status_code == 204
    for response in (
        client.get(path),
        client.get(f"{path}/results"),
        client.post(f"{path}/cancel"),
        client.delete(path),
    ):
        jobs.problem(response, 404)
    assert job_id not in [job["id"] for job in client.get("/v1/jobs").json()["jobs"]]


def test_jobs_are_listed_newest_first_in_pages(api_client):
    ids = [jobs.submit(api_client, jobs.plate(1)) for _ in range(5)]
    pages = jobs.pages(api_client, api_client.get("/v1/jobs?limit=2").json())
    listed = [[job["id"] for job in page["jobs"]] for page in pages]
    assert listed == [[ids[4], ids[3]], [ids[2], ids[1]], [ids[0]]]


def test_waiters_hold_no_thread_or_connection_and_are_all_woken(api_client, redis_url):
    response = api_client.post("/v1/categorize", json=jobs.plate(1), headers={"Prefer": "wait=0.1"})
    assert response.status_code == 202
    job_id = response.json()["id"]
    with ThreadPoolExecutor(80) as pool, Redis.from_url(redis_url) as redis:
        redis.config_resetstat()
        # Longer than the client's timeout, so only a notification can answer these.
        forever = {"Prefer": "wait=300"}
        waiters = [pool.submit(jobs.poll, api_client, job_id, forever) for _ in range(80)]
        servers.wait_until(
            lambda: redis.info("commandstats").get("cmdstat_hgetall", {}).get("calls") == 80
        )
        assert len(redis.client_list()) < 50
        api_client.post(f"/v1/jobs/{job_id}/cancel")
        assert {waiter.result()["status"] for waiter in waiters} == {"canceled"}


def test_a_waiter_looks_again_if_the_store_fails_just_as_its_job_ends(api_client, redis_url):
    job_id = jobs.submit(api_client, jobs.plate(1))
    with ThreadPoolExecutor() as pool, Redis.from_url(redis_url) as redis:
        redis.config_resetstat()
        waiter = pool.submit(jobs.poll, api_client, job_id, {"Prefer": "wait=300"})
        servers.wait_until(lambda: "cmdstat_hgetall" in redis.info("commandstats"))
        redis.execute_command("ACL", "SETUSER", "default", "-hgetall")
        JobStore(redis).cancel(job_id)
        servers.wait_until(redis.acl_log)
        redis.execute_command("ACL", "SETUSER", "default", "+hgetall")
        assert waiter.result()["status"] == "canceled"


def test_the_log_stays_json_when_a_route_is_first_used(redis_url):
    with servers.api(redis_url) as api, servers.client(api.url) as client:
        job = f"/{jobs.submit(client, jobs.plate(1))}"
        for path in ("", *(job + end for end in ("/results", "/input", "/curve", "/plot.svg"))):
            client.get(f"/v1/jobs{path}")
        assert all(line.startswith("{") for line in api.output.splitlines()[1:]), api.output


def test_a_job_expires_only_after_it_has_ended(redis_url):
    with (
        servers.api(redis_url, OGIVE_RETENTION_SECONDS=1) as api,
        servers.client(api.url) as client,
    ):
        waiting, ended = (jobs.submit(client, jobs.plate(1)) for _ in range(2))
        client.post(f"/v1/jobs/{ended}/cancel")
        servers.wait_until(lambda: client.get(f"/v1/jobs/{ended}").status_code == 404)
        assert [job["id"] for job in client.get("/v1/jobs").json()["jobs"]] == [waiting]
