"""One key's single curve, while another does its worst. Run as `python -m benchmarks.neighbours`.

The other key's clients run in a process of their own, and repeat their requests.
"""

import argparse
import multiprocessing
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

import numpy as np
from pydantic_core import to_json

from benchmarks.latency import curve_request
from benchmarks.timing import seconds_for
from tests import servers
from tests.ogive_service import jobs

JSON = {"Content-Type": "application/json"}
WAVES = "+".join(f"a{n}*sin(b{n}*x)" for n in range(10))


def posts(operation, request, clients):
    body, headers = to_json(request), JSON | jobs.ASYNC
    return [
        {"method": "POST", "url": f"/v1/{operation}", "content": body, "headers": headers}
    ] * clients


def gets(client, request, paths, clients):
    job = jobs.run(client, request)["id"]
    return [{"method": "GET", "url": f"/v1/jobs/{job}{path}"} for path in paths] * clients


def formulas(text, points, **options):
    return posts("fit", jobs.plate(1, points, model="formula", formula=text, **options), 4)


def doses(count):
    request = jobs.plate(count, points=8)
    for place, series in enumerate(request["series"]):
        series |= {"sample": place // 5, "concentration": 3 ** (place % 5)}
    return request


# Each gives the noisy key's requests, from its client and the URL of a host that never answers.
LOADS = {
    "nothing": lambda *_: [],
    "short jobs": lambda *_: posts("categorize", jobs.plate(300), 16),
    "jobs of a second": lambda *_: posts("fit", jobs.plate(200, points=100), 4),
    "long jobs": lambda *_: posts("categorize", jobs.plate(20, points=20_000, starts=1000), 2),
    "slow series": lambda *_: posts("fit", jobs.plate(1, 30_000, model="5pl", loss="robust"), 4),
    "long formulas": lambda *_: formulas(WAVES, 100),
    "hard formulas": lambda *_: formulas("a*sin(b*x+c)**d", 20, loss="robust", starts=2),
    "dose responses": lambda *_: posts("categorize", doses(1_500), 4),
    "many tiny series": lambda *_: posts(
        "categorize", {"x": [1], "series": [{"y": [1]}] * 18_000}, 16
    ),
    "large uploads": lambda *_: posts("categorize", jobs.plate(60_000, points=100), 3),
    "exports": lambda client, _: gets(
        client, jobs.plate(10_000), ("/results.xlsx", "/results.csv", "/plot.png"), 16
    ),
    "pages": lambda client, _: gets(
        client, jobs.plate(100, at=list(range(10_000))), ("", "/input"), 24
    ),
    "webhooks": lambda _, silent: posts("categorize", jobs.plate(1) | {"webhook_url": silent}, 4),
}


def make_noise(url, load, silent, started):
    def repeat(request):
        while True:
            with client.stream(**request) as response:
                for _ in response.iter_raw():
                    pass
            assert response.is_success or response.status_code in (429, 503), response.status_code

    with servers.client(url, "noisy") as client:
        requests = LOADS[load](client, silent)
        with ThreadPoolExecutor(len(requests) + 1) as pool:
            repeats = pool.map(repeat, requests)
            started.set()
            list(repeats)


def measure(load, seconds):
    """The seconds of each of the quiet key's curves."""
    context, body = multiprocessing.get_context("spawn"), curve_request()
    started, times = context.Event(), []
    with socket.create_server(("127.0.0.1", 0)) as silent, TemporaryDirectory() as folder:
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        settings = {"OGIVE_API_KEYS": "noisy,quiet", "OGIVE_WEBHOOK_HOSTS": host}
        with (
            servers.supervisor(folder, workers=2, **settings) as program,
            servers.client(program.url, "quiet") as client,
        ):

            def one_curve():
                job = client.post("/v1/categorize", content=body, headers=JSON | jobs.PATIENT)
                assert job.json()["status"] == "finished"

            arguments = program.url, load, f"http://{host}/", started
            noise = context.Process(target=make_noise, args=arguments)
            noise.start()
            try:
                one_curve()
                assert started.wait(servers.START_SECONDS)
                end = time.monotonic() + seconds
                while time.monotonic() < end:
                    time.sleep(0.05)
                    times.append(seconds_for(one_curve))
                assert noise.is_alive() or load == "nothing"
            finally:
                noise.kill()
                noise.join()
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", nargs="+", choices=LOADS, default=LOADS, metavar="NAME")
    parser.add_argument("--seconds", type=float, default=15)
    options = parser.parse_args()
    for load in options.load:
        times = measure(load, options.seconds)
        print(f"{load:18} median {np.median(times):.3f} s, worst {max(times):.3f} s", flush=True)


if __name__ == "__main__":
    main()
