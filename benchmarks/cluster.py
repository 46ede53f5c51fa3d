"""APIs and workers started separately on one Redis over TCP.

Run as `python -m benchmarks.cluster`.
"""

import time
from contextlib import ExitStack

import numpy as np
from redis import Redis

from tests import servers
from tests.ogive_service import jobs

OUTAGE_SECONDS = 30


def started(stack, url, *flags):
    worker = stack.enter_context(servers.worker(url, *flags))
    worker.expect("taking jobs")
    return worker


def seconds_for(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def print_scaling(stack, url, client, redis):
    """The second worker joins in every other turn, so both counts meet the same machine."""
    request, times = jobs.plate(6_000, points=100, effort="thorough"), []

    def redis_seconds():
        usage = redis.info("cpu")
        return usage["used_cpu_sys"] + usage["used_cpu_user"]

    started(stack, url)
    for _ in range(5):
        one = seconds_for(jobs.run, client, request)
        with ExitStack() as second:
            started(second, url)
            before = redis_seconds(), servers.metric(client, "ogive_fitting_seconds_count")
            two = seconds_for(jobs.run, client, request)
            chunks = servers.metric(client, "ogive_fitting_seconds_count") - before[1]
            times.append(
                (one, two, one / two, (redis_seconds() - before[0]) / chunks, 2 * two / chunks)
            )
    one, two, ratio, store, chunk = np.median(times, axis=0)
    print(f"thorough job: one worker {one:.2f} s, two {two:.2f} s, ratio {ratio:.2f}")
    print(f"a chunk takes a worker {1e3 * chunk:.0f} ms, and Redis {1e3 * store:.2f} ms of CPU")


def print_fairness(stack, url, client):
    started(stack, url, "--express")
    huge = jobs.submit(client, jobs.plate(20_000, points=100, starts=1000))
    waits = []
    for _ in range(100):
        time.sleep(0.05)
        waits.append(seconds_for(jobs.run, client, jobs.plate(1)))
    print(f"one curve during a huge job: median {np.median(waits):.3f} s, worst {max(waits):.3f} s")
    client.post(f"/v1/jobs/{huge}/cancel")
    idle = seconds_for(servers.wait_until, lambda: not Redis.from_url(url).exists("ogive:pending"))
    print(f"after a cancel, the workers are free in {idle:.2f} s")


def print_recovery(url, client):
    with ExitStack() as stack:
        victim = started(stack, url)
        job = jobs.submit(client, jobs.plate(1, points=100_000, starts=1000))
        servers.wait_until(lambda: jobs.poll(client, job)["status"] == "running")
        started(stack, url)
        victim.process.kill()
        seconds = seconds_for(
            servers.wait_until, lambda: servers.metric(client, "ogive_chunk_retries_total")
        )
        print(f"a dead worker's chunk restarts after {seconds:.1f} s")
        client.delete(f"/v1/jobs/{job}")


def print_rejoining(url, client):
    with servers.Link(url) as link, ExitStack() as stack:
        worker, request = started(stack, link.url), jobs.slow_plate(500)
        job = jobs.submit(client, request)
        servers.wait_until(lambda: jobs.poll(client, job)["progress"]["done"])
        link.cut(OUTAGE_SECONDS)
        ready = seconds_for(servers.wait_until, lambda: client.get("/readyz").is_success)
        same = jobs.poll(client, job, jobs.PATIENT)["results"] == jobs.library_results(request)
        assert worker.process.poll() is None
        print(
            f"cut off {OUTAGE_SECONDS} s, a worker is back in {ready:.1f} s; results same: {same}"
        )


def main():
    durable = ("--appendonly", "yes", "--appendfsync", "always")
    with (
        servers.redis_server(*durable, tcp=True) as url,
        servers.api(url) as api,
        servers.client(api.url) as client,
    ):
        print_recovery(url, client)
        print_rejoining(url, client)
        with ExitStack() as stack:
            print_scaling(stack, url, client, Redis.from_url(url))
            print_fairness(stack, url, client)


if __name__ == "__main__":
    main()
