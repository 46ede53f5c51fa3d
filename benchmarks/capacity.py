"""Start-up time and the largest requests. Run as `python -m benchmarks.capacity`."""

import json
import time
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import expit

from benchmarks.timing import median_seconds
from tests import servers


def seconds_to_start(cache):
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        with servers.supervisor(folder, workers=2, NUMBA_CACHE_DIR=cache) as program:
            assert program.url
            return time.perf_counter() - start


def print_request(client, count, points):
    x = np.linspace(0, 24, points)
    rows = expit(x - 10) + np.random.default_rng(0).normal(0, 0.05, (count, points))
    body = json.dumps({"x": x.tolist(), "series": [{"y": y} for y in rows.round(5).tolist()]})
    headers = {"Content-Type": "application/json", "Prefer": "wait=300"}

    def run():
        job = client.post("/v1/categorize", content=body, headers=headers).json()
        assert job["status"] == "finished"
        client.delete(f"/v1/jobs/{job['id']}")

    seconds = median_seconds({"job": run}, turns=3)["job"]
    print(f"{count:,} series of {points:,} points, {len(body) / 1e6:.0f} MB: {seconds:.1f} s")


def main():
    with TemporaryDirectory() as cache:
        first, *later = (seconds_to_start(cache) for _ in range(6))
    print(f"ready in {first:.1f} s at first, and later in {np.median(later):.1f} s")
    with servers.serve() as url, servers.client(url) as client:
        print_request(client, 100_000, 100)
        print_request(client, 100, 100_000)


if __name__ == "__main__":
    main()
