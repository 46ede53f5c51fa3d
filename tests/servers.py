"""Real servers for tests and benchmarks, on loopback, stopped when their block ends."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from urllib.parse import urlsplit

import httpx

from ogive_service.supervisor.private_store import find_server

OGIVE = (sys.executable, "-m", "ogive_service")
ROOT = Path(__file__).parent.parent
# Generous, because the first start compiles the kernels.
START_SECONDS = 600


def wait_until(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {condition}")
        time.sleep(0.02)
    return value


def environment(**variables):
    """This process's environment, with none of the developer's own Ogive settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OGIVE_")}
    return inherited | {name: str(value) for name, value in variables.items()}


class Program:
    """A running process and what it has printed."""

    def __init__(self, process, log):
        self.process = process
        self._log = log

    @property
    def output(self):
        return self._log.read_text()

    def expect(self, pattern):
        """Wait until the output matches."""

        def printed():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.output)
            if ended and not match:
                raise RuntimeError(f"Ended without printing {pattern!r}:\n{self.output}")
            return match

        return wait_until(printed, START_SECONDS)

    @property
    def url(self):
        return self.expect(r"(?:ready|listening) at (http://\S+)\s")[1]


@contextmanager
def running(*command, **variables):
    """Run a command, with extra environment variables."""
    with NamedTemporaryFile("a") as log:
        process = subprocess.Popen(
            [str(part) for part in command],
            stdout=log,
            stderr=log,
            cwd=ROOT,
            env=environment(**variables),
        )
        program = Program(process, Path(log.name))
        try:
            yield program
        except BaseException:
            print(program.output, file=sys.stderr)
            raise
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()
            process.wait()


def supervisor(data_dir, workers=1, port=0, **variables):
    """`ogive serve`, without waiting for it to be ready."""
    flags = ("--port", port, "--workers", workers, "--data-dir", data_dir)
    return running(*OGIVE, "serve", *flags, **variables)


@contextmanager
def serve(workers=2, **variables):
    """The base URL of a ready `ogive serve` with an empty store."""
    with TemporaryDirectory() as folder, supervisor(folder, workers, **variables) as program:
        yield program.url


@contextmanager
def unused_port():
    """A loopback port on which nothing listens, and which nothing else can take meanwhile."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@contextmanager
def redis_server(*flags):
    """The URL of an empty Redis."""
    with TemporaryDirectory(dir="/tmp") as folder:
        path = f"{folder}/redis.sock"
        private = ("--port", 0, "--unixsocket", path, "--dir", folder, "--save", "")
        with running(find_server(), *private, *flags):
            wait_until(lambda: Path(path).exists())
            yield f"unix://{path}"


def api(redis_url, **variables):
    return running(*OGIVE, "api", "--port", 0, OGIVE_REDIS_URL=redis_url, **variables)


def worker(redis_url, **variables):
    return running(*OGIVE, "worker", OGIVE_REDIS_URL=redis_url, **variables)


def client(url):
    # Without trust_env, no proxy of the developer's is sent loopback traffic.
    return httpx.Client(base_url=url, timeout=120, trust_env=False)


def results(client, operation, series, **options):
    """The results of a job, from all its pages."""
    request = {"series": series, "options": options}
    page = client.post(f"/v1/{operation}", json=request, headers={"Prefer": "wait=100"})
    assert page.status_code == 200, page.text
    found = page.json()["results"]
    while following := page.json()["next"]:
        page = client.get(following).raise_for_status()
        found += page.json()["results"]
    return found


def raw_pages(url, operation, body):
    """A job's pages as bytes, from submit to the last byte, with the least work in the client."""
    headers = {"Content-Type": "application/json", "Prefer": "wait=300"}
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("POST", f"/v1/{operation}", body, headers)
        pages = [connection.getresponse().read()]
        assert b'"status":"finished"' in pages[0][:200], pages[0][:200]
        while following := json.loads(pages[-1].rpartition(b'"next":')[2][:-1]):
            connection.request("GET", following.removeprefix(url))
            pages.append(connection.getresponse().read())
    return pages
