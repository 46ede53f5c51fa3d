"""One curve over HTTP, beside a bare RQ round trip. Run as `python -m benchmarks.latency`.

The bare side is RQ at its best: a job that does nothing, a worker that neither forks nor logs, a
unix socket, no persistence, and a blocking wait for the result. Ogive's side is a default
`ogive serve`. Each has one worker, and they take turns so that both meet the same machine.
"""

import argparse
import json
import statistics
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
from redis import Redis
from rq import Queue

from tests import servers

WARM_UP_ROUNDS = 30
# Lets a worker finish its bookkeeping, so that a trip is timed from an idle service.
PAUSE_SECONDS = 0.01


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


def milliseconds(trip, *arguments):
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    trip(*arguments)
    return 1e3 * (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500)
    rounds = parser.parse_args().rounds
    body = curve_request()
    rq_worker = (sys.executable, "-m", "rq.cli", "worker", "--quiet", "-w", "rq.SimpleWorker")
    with (
        servers.redis_server() as redis_url,
        servers.running(*rq_worker, "--url", redis_url),
        servers.serve(workers=1) as url,
        closing(HTTPConnection(urlsplit(url).netloc)) as connection,
    ):
        queue = Queue(connection=Redis.from_url(redis_url, socket_timeout=None))
        times = [
            (milliseconds(bare_trip, queue), milliseconds(ogive_trip, connection, body))
            for _ in range(WARM_UP_ROUNDS + rounds)
        ]
    bare, ogive = zip(*times[WARM_UP_ROUNDS:], strict=True)
    for name, trips in (("bare RQ round trip", bare), ("one curve over HTTP", ogive)):
        slow = np.percentile(trips, 95)
        print(
            f"{name:20} median {statistics.median(trips):5.2f} ms, 95th percentile {slow:5.2f} ms"
        )
    print(f"ratio of medians     {statistics.median(ogive) / statistics.median(bare):.2f}")


if __name__ == "__main__":
    main()
