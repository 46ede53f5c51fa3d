"""Kills workers, the API and the store under load. Run as `python -m benchmarks.chaos`.

Clients submit jobs as the example LIMS client does. Every job that was acknowledged must be in the
store at the end, once, with the results that the library gives undisturbed.
"""

import argparse
import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil

from examples import lims_client
from tests import servers
from tests.ogive_service import jobs

VICTIMS = (
    ("worker",),
    ("api",),
    ("worker",),
    ("store",),
    ("express worker",),
    ("store", "api", "worker"),
)


def load(url, client_number, requests, stop):
    """Returns the results of each run, by its name and the number of its request."""
    runs = {}
    with servers.client(url) as client:
        while not runs or not stop.is_set():
            name, which = f"run-{client_number}-{len(runs)}", client_number % len(requests)
            request = requests[which] | {"metadata": {"run": name}}
            runs[name, which] = lims_client.categorize(client, name, request)
    return runs


def kill(program, roles, rng):
    """One process of a role, or all processes of several. Returns the roles of those killed."""
    found = [(role, process) for role in roles for process in servers.role(program, role)]
    killed = []
    for role, process in rng.sample(found, 1) if len(roles) == 1 and found else found:
        with suppress(psutil.NoSuchProcess):
            process.kill()
            killed.append(role)
    return killed


def run(kills, pause_seconds, seed=0, **variables):
    """Returns the kills by role, the number of jobs, and the number with each kind of fault."""
    requests = [jobs.slow_plate(150), jobs.plate(1_200), jobs.plate(1)]
    expected = [jobs.library_results(request) for request in requests]
    rng, stop, killed = random.Random(seed), threading.Event(), Counter()
    with (
        TemporaryDirectory() as folder,
        servers.supervisor(folder, workers=2, **variables) as program,
        servers.client(program.url) as client,
        ThreadPoolExecutor() as pool,
    ):
        clients = [pool.submit(load, program.url, n, requests, stop) for n in range(4)]
        try:
            for roles in VICTIMS * kills:
                if killed.total() < kills:
                    time.sleep(rng.uniform(0, 2 * pause_seconds))
                    killed.update(kill(program, roles, rng))
        finally:
            stop.set()
        runs = {name: found for each in clients for name, found in each.result().items()}
        stored, page = Counter(), {"next": "/v1/jobs?limit=1000"}
        while page["next"]:
            page = lims_client.send(client, "GET", page["next"])
            stored.update((job["metadata"]["run"], job["status"]) for job in page["jobs"])
    faults = {
        "lost": sum(stored[name, "finished"] == 0 for name, _ in runs),
        "duplicated": stored.total() - len(runs),
        "different": sum(found != expected[which] for (_, which), found in runs.items()),
    }
    return killed, len(runs), faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=60)
    parser.add_argument("--pause", type=float, default=3, help="mean seconds between kills")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    killed, count, faults = run(options.kills, options.pause, options.seed)
    print(f"{killed.total()} kills {json.dumps(killed)}; {count} jobs {json.dumps(faults)}")
    raise SystemExit(any(faults.values()))


if __name__ == "__main__":
    main()
