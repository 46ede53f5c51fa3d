"""Faults under load, on Linux. Run as `python -m benchmarks.chaos`.

Workers, the API and the store are killed, the store and its disk fill up, and the power is cut.
Clients submit jobs as the example LIMS client does. Every job that was acknowledged must be in the
store at the end, once, with the results that the library gives undisturbed.
"""

import argparse
import itertools
import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from redis import RedisError

from examples import lims_client
from ogive import Analysis
from ogive.operations import CATEGORIZE
from ogive.submission import Submission
from tests import servers
from tests.ogive_service import jobs, plates


def analysed(request):
    checked = CATEGORIZE.request.model_validate(request)
    return Analysis(Submission.of_request(CATEGORIZE, checked, "")).documents


def impatient_client(url):
    """It repeats a request after a second. After half a minute, it would miss most faults."""
    client = servers.client(url)
    client.event_hooks["response"] = [lambda response: response.headers.pop("Retry-After", None)]
    return client


def load(url, number, request, expected, stop):
    """Returns whether each run had the expected results, by its name."""
    runs = {}
    with impatient_client(url) as client:
        while not runs or not stop.is_set():
            name = f"run-{number}-{len(runs)}"
            found = lims_client.categorize(client, name, request | {"metadata": {"run": name}})
            runs[name] = found == expected
            if not runs[name]:
                pairs = itertools.zip_longest(found, expected)
                print(name, "differs first in", next(pair for pair in pairs if pair[0] != pair[1]))
    return runs


def delete_some(url, stop):
    """Has the store rewrite its log now and then, so that faults strike that too."""
    with impatient_client(url) as client:
        for number in itertools.count():
            if stop.wait(5):
                break
            request = jobs.plate(1) | {"metadata": {"run": None}}
            headers = {"Idempotency-Key": f"deleted-{number}"}
            job = lims_client.send(client, "POST", "/v1/categorize", json=request, headers=headers)
            with suppress(httpx.TransportError):
                client.delete(f"/v1/jobs/{job['id']}")


class Faults:
    """Each returns whether it found something to strike."""

    def __init__(self, program, folder, rng, pause_seconds):
        self._program, self._folder, self._rng = program, Path(folder), rng
        self._pause_seconds = pause_seconds

    def pause(self):
        time.sleep(self._rng.uniform(0, 2 * self._pause_seconds))

    def kill(self, *roles):
        """One process of a role, or all processes of several."""
        found = [process for role in roles for process in servers.role(self._program, role)]
        for process in self._rng.sample(found, 1) if len(roles) == 1 and found else found:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return bool(found)

    def fill_store(self):
        with suppress(RedisError), servers.full_store(servers.store_url(self._program)):
            self.pause()
            return True
        return False

    def fill_disk(self, then=lambda: None):
        for store in servers.role(self._program, "store"):
            with suppress(psutil.NoSuchProcess), servers.full_disk(store):
                self.pause()
                then()
                return True
        return False

    def cut_power(self):
        """All die, and the log is left longer than what was written to it."""
        with servers.paused([psutil.Process(self._program.process.pid)]):
            stores = servers.role(self._program, "store")
            self.kill("store", "api", "worker", "express worker")
            servers.wait_until(lambda: not any(map(servers.is_alive, stores)))
            if logs := list(self._folder.rglob("*.incr.aof")):
                with max(logs, key=lambda log: int(log.name.split(".")[2])).open("ab") as log:
                    log.write(bytes(self._rng.randrange(1, 100_000)))
        return bool(logs)

    def in_turn(self):
        return itertools.cycle(
            {
                "worker": lambda: self.kill("worker"),
                "full disk": self.fill_disk,
                "api": lambda: self.kill("api"),
                "full store": self.fill_store,
                "store": lambda: self.kill("store"),
                "express worker": lambda: self.kill("express worker"),
                "full disk, then store": lambda: self.fill_disk(lambda: self.kill("store")),
                "all workers": lambda: self.kill("worker", "express worker"),
                "power cut": self.cut_power,
            }.items()
        )


def run(count, pause_seconds, seed=0, **variables):
    """Returns the faults by kind, the number of jobs, and the number that came to each harm."""
    requests = [jobs.slow_plate(150), jobs.plate(1_200), jobs.plate(1), plates.request()]
    expected = [analysed(request) for request in requests]
    stop, struck = threading.Event(), Counter()
    with (
        TemporaryDirectory() as folder,
        servers.supervisor(folder, workers=2, **variables) as program,
        servers.client(program.url) as client,
        ThreadPoolExecutor() as pool,
    ):
        clients = [
            pool.submit(load, program.url, number, requests[number], expected[number], stop)
            for number in range(len(requests))
        ]
        deleting = pool.submit(delete_some, program.url, stop)
        faults = Faults(program, folder, random.Random(seed), pause_seconds)
        try:
            for name, strike in faults.in_turn():
                faults.pause()
                while not strike():  # its victim is still restarting
                    time.sleep(0.1)
                struck[name] += 1
                if struck.total() == count:
                    break
        finally:
            stop.set()
        deleting.result()
        runs = {name: is_same for each in clients for name, is_same in each.result().items()}
        stored, page = Counter(), {"next": "/v1/jobs?limit=1000"}
        while page["next"]:
            page = lims_client.send(client, "GET", page["next"])
            found = ((job["metadata"]["run"], job["status"]) for job in page["jobs"])
            stored.update((name, status) for name, status in found if name)
    harms = {
        "lost": sum(stored[name, "finished"] == 0 for name in runs),
        "duplicated": stored.total() - len(runs),
        "different": sum(not is_same for is_same in runs.values()),
    }
    return struck, len(runs), harms


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=300)
    parser.add_argument("--pause", type=float, default=1.2, help="mean seconds between faults")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    struck, count, harms = run(options.faults, options.pause, options.seed, OGIVE_ERASE_SECONDS=60)
    print(f"{struck.total()} faults {json.dumps(struck)}; {count} jobs {json.dumps(harms)}")
    raise SystemExit(any(harms.values()))


if __name__ == "__main__":
    main()
