"""Each process's memory, on Linux. Run as `python -m benchmarks.memory`."""

import argparse
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.client import Server
from benchmarks.timing import seconds_for
from tests import servers
from tests.ogive_service import jobs

ROLES = ("api", "worker", "express worker", "store")
CLIENTS, ROUNDS, JOBS_EACH = 32, 5, 63  # 10,080 jobs


@contextmanager
def serving():
    """The URL, and the processes by role. They are found once, so a restart fails the run."""
    with TemporaryDirectory() as folder, servers.supervisor(folder, workers=2) as program:
        yield program.url, {name: servers.role(program, name) for name in ROLES}


def megabytes(roles, measure):
    """Of the largest process in each role. `VmRSS` is resident now, and `VmHWM` its peak."""

    def of(process):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(rf"{measure}:\s+(\d+) kB", status)[1]) * 1024 / 1e6

    return ", ".join(f"{name} {max(map(of, found)):.0f}" for name, found in roles.items())


def resident(api):
    """The bytes of the API and its subprocesses. A library that they share counts in each."""
    with suppress(psutil.NoSuchProcess):
        return sum(each.memory_info().rss for each in (api, *api.children()))
    return 0


def print_large_job():
    request = jobs.plate(100_000, points=100)
    for series in request["series"]:  # to fit in a body
        series["y"] = [round(value, 5) for value in series["y"]]
    body = json.dumps(request)
    with serving() as (url, roles), ThreadPoolExecutor() as pool:
        job, peak = pool.submit(Server(url).run, "categorize", body), 0
        while not job.done():
            peak = max(peak, resident(*roles["api"]))
            time.sleep(0.005)
        assert sum(len(json.loads(page)["results"]) for page in job.result()[1]) == 100_000
        print(f"100,000 series of 100 points, peak MB: {megabytes(roles, 'VmHWM')}")
        print(f"  the API with its subprocesses: {peak / 1e6:.0f} (target 300)")


def print_large_uploads():
    """Three at once, each with a key of its own, while /healthz is asked again and again."""
    request = jobs.plate(100_000, points=100)
    for series in request["series"]:
        series["y"] = [round(value, 8) for value in series["y"]]
    body, keys = json.dumps(request).encode(), ("ada", "bo", "cy")

    def send(key):
        headers = jobs.ASYNC | {"Content-Type": "application/json"}
        with servers.client(api.url, key) as client:
            client.post("/v1/categorize", content=body, headers=headers).raise_for_status()

    with (
        servers.redis_server() as url,
        servers.api(url, OGIVE_API_KEYS=",".join(keys)) as api,
        servers.client(api.url) as client,
        ThreadPoolExecutor() as pool,
    ):
        process, peak, stall = psutil.Process(api.process.pid), 0, 0
        client.get("/healthz")
        start, uploads = time.perf_counter(), [pool.submit(send, key) for key in keys]
        while not all(upload.done() for upload in uploads):
            stall = max(stall, seconds_for(client.get, "/healthz"))
            peak = max(peak, resident(process))
            time.sleep(0.02)
        for upload in uploads:
            upload.result()
    print(
        f"three uploads of {len(body) / 1e6:.0f} MB in {time.perf_counter() - start:.0f} s: "
        f"the API and its subprocesses peak at {peak / 1e6:.0f} MB, "
        f"{peak / len(body):.1f} times one; /healthz takes at most {stall:.2f} s"
    )


def print_small_jobs():
    request = jobs.plate(4)

    def send(url):
        with servers.client(url) as client:
            for _ in range(JOBS_EACH):
                job = jobs.run(client, request)
                assert job["status"] == "finished"
                # A job that is kept rightly takes room in the store until it expires.
                client.delete(f"/v1/jobs/{job['id']}").raise_for_status()

    with serving() as (url, roles), ThreadPoolExecutor(CLIENTS) as clients:
        for turn in range(1, ROUNDS + 1):
            list(clients.map(send, [url] * CLIENTS))
            print(f"after {turn * CLIENTS * JOBS_EACH:,} jobs, MB: {megabytes(roles, 'VmRSS')}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the largest job")
    is_quick = parser.parse_args().quick
    print_large_job()
    if not is_quick:
        print_large_uploads()
        print_small_jobs()


if __name__ == "__main__":
    main()
