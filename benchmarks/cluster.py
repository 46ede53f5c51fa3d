"""APIs and workers started separately on one Redis over TCP.

Run as `python -m benchmarks.cluster`.
"""

import argparse
import json
import time
from contextlib import ExitStack
from datetime import datetime
from functools import partial

import numpy as np
import psutil
from redis import Redis

from benchmarks.client import Server
from benchmarks.timing import seconds_for
from ogive_worker.store import keys
from tests import servers
from tests.ogive_service import jobs

OUTAGE_SECONDS = 30
TURNS = 7


def started(stack, url, *flags):
    worker = stack.enter_context(servers.worker(url, *flags))
    worker.expect("taking jobs")
    return worker


def print_scaling(url, client, first, operation, request, targets=("", "")):
    """A second worker joins in every other turn, so that both counts meet the same machine."""
    body, times = json.dumps(request).encode(), []
    server = Server(str(client.base_url))

    def run():
        """The seconds from submit to last byte, and those of them in which workers had the job."""
        start = time.perf_counter()
        job, _ = server.run(operation, body)
        seconds, state = time.perf_counter() - start, client.get(f"{job}/status").json()
        made, ended = (datetime.fromisoformat(state[f"{n}_at"]) for n in ("created", "finished"))
        return np.array([seconds, (ended - made).total_seconds()])

    def totals(*workers):
        usage = Redis.from_url(url).info("cpu")
        work = sum(sum(psutil.Process(each.process.pid).cpu_times()[:2]) for each in workers)
        chunks = servers.metric(client, "ogive_fitting_seconds_count")
        return np.array([usage["used_cpu_sys"] + usage["used_cpu_user"], work, chunks])

    for _ in range(TURNS):
        one = run()
        with ExitStack() as stack:
            second = started(stack, url)
            run()  # a new process has yet to be given its memory
            before, two = totals(first, second), run()
            store, work, chunks = totals(first, second) - before
        server.delete_jobs()
        times.append((one[0], two[0], *(one / two), 1e3 * work / chunks, 1e3 * store / chunks))
    one, two, ratio, own_ratio, work, store = np.median(times, axis=0)
    print(f"{operation}: one worker {one:.2f} s, two {two:.2f} s, ratio {ratio:.2f}{targets[0]}")
    print(f"  without sending the job and reading its results, {own_ratio:.2f}")
    print(f"  a chunk takes a worker {work:.0f} ms of CPU, and Redis {store:.2f} ms")
    print(f"  so one Redis can feed about {work / store:.0f} workers{targets[1]}")


def print_fairness(stack, url, client):
    started(stack, url, "--express")
    huge = jobs.submit(client, jobs.plate(20_000, points=100, starts=1000))
    waits = []
    for _ in range(100):
        time.sleep(0.05)
        waits.append(seconds_for(jobs.run, client, jobs.plate(1)))
    print(f"one curve during a huge job: median {np.median(waits):.3f} s, worst {max(waits):.3f} s")
    client.post(f"/v1/jobs/{huge}/cancel")
    idle = seconds_for(servers.wait_until, lambda: not Redis.from_url(url).exists(keys.PENDING))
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only how a quick job scales")
    is_quick = parser.parse_args().quick
    durable = ("--appendonly", "yes", "--appendfsync", "always")
    with (
        servers.redis_server(*durable, tcp=True) as url,
        servers.api(url) as api,
        servers.client(api.url) as client,
    ):
        if not is_quick:
            print_recovery(url, client)
            print_rejoining(url, client)
        with ExitStack() as stack:
            scale = partial(print_scaling, url, client, started(stack, url))
            scale("categorize", jobs.plate(10_000, points=100), (" (target 1.6)", " (target 20)"))
            if not is_quick:
                scale("fit", jobs.plate(300, points=100, effort="thorough"))
                print_fairness(stack, url, client)


if __name__ == "__main__":
    main()
