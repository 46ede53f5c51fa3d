"""One curve over HTTP, beside a bare RQ round trip. Run as `python -m benchmarks.latency`.

The bare side is RQ at its best: a job that does nothing, a worker that neither forks nor logs, a
unix socket, no persistence, and a blocking wait for the result. Ogive's side is a default
`ogive serve`. Each has one worker, and they take turns so that both meet the same machine.
The times are medians.
"""

import argparse
import json
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
from redis import Redis
from rq import Queue

from tests import servers

TRIPS_PER_TURN = 25
# Seconds before each trip. After a pause the worker is free, but the processor's caches are cold.
PAUSES = {"back to back": 0, "from idle": 0.01}


def curve_request():
    x = np.linspace(0, 24, 100)
    y = 1 / (1 + np.exp(10 - x)) + np.random.default_rng(0).normal(0, 0.03, x.size)
    return json.dumps({"x": x.tolist(), "series": [{"y": y.tolist()}]}).encode()


def bare_trip(queue):
    result = queue.enqueue("builtins.int").latest_result(timeout=60)
    assert result.return_value == 0


def ogive_trip(connection, body):
    connection.request("POST", "/v1/categorize", body, {"Content-Type": "application/json"})
    assert json.load(connection.getresponse())["summary"] == {"sigmoidal": 1}


def turn(pause, trip, *arguments):
    """The milliseconds of each of a run of trips."""
    times = []
    for _ in range(TRIPS_PER_TURN):
        time.sleep(pause)
        start = time.perf_counter()
        trip(*arguments)
        times.append(1e3 * (time.perf_counter() - start))
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=20)
    turns = parser.parse_args().turns
    body = curve_request()
    rq_worker = (sys.executable, "-m", "rq.cli", "worker", "--quiet", "-w", "rq.SimpleWorker")
    with (
        servers.redis_server() as redis_url,
        servers.running(*rq_worker, "--url", redis_url),
        servers.serve(workers=1) as url,
        closing(HTTPConnection(urlsplit(url).netloc)) as connection,
    ):
        queue = Queue(connection=Redis.from_url(redis_url, socket_timeout=None))
        for name, pause in PAUSES.items():
            times = [
                (turn(pause, bare_trip, queue), turn(pause, ogive_trip, connection, body))
                for _ in range(1 + turns)
            ]
            # The first turn warms both sides up.
            bare, ogive = np.median(times[1:], axis=(0, 2))
            print(f"{name:12}  RQ {bare:.1f} ms  Ogive {ogive:.1f} ms  ratio {ogive / bare:.2f}")


if __name__ == "__main__":
    main()
