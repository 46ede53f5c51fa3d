"""Real servers for tests and benchmarks, on loopback, stopped when their block ends."""

import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from urllib.parse import urlsplit

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis, RedisError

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
def running(*command, cwd=ROOT, **variables):
    """Run a command, with extra environment variables."""
    with NamedTemporaryFile("a") as log:
        process = subprocess.Popen(
            [str(part) for part in command],
            stdout=log,
            stderr=log,
            cwd=cwd,
            env=environment(**variables),
            restore_signals=False,  # so that a limit on the size of files is like a full disk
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
def redis_server(*flags, tcp=False):
    """The URL of an empty Redis."""
    with unused_port() as port:
        pass
    with TemporaryDirectory(dir="/tmp") as folder:
        path = f"{folder}/redis.sock"
        private = ("--bind", "127.0.0.1", "--port", port * tcp, "--unixsocket", path)
        with running(find_server(), *private, "--dir", folder, "--save", "", *flags):
            wait_until(lambda: _accepts(path))  # it opens this after the port
            yield f"redis://127.0.0.1:{port}/0" if tcp else f"unix://{path}"


def _accepts(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(path) == 0


class Link:
    """A relay to a Redis on TCP that can fall silent, as a pulled cable does."""

    def __init__(self, redis_url):
        self._port, self._is_up, self._sockets = urlsplit(redis_url).port, threading.Event(), []
        self._is_up.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}/0"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._break(self._listener, *self._sockets)

    def cut(self, seconds):
        """What was under way is lost."""
        self._is_up.clear()
        time.sleep(seconds)
        self._break(*self._sockets)
        self._is_up.set()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                far = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += near, far
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if self._is_up.is_set():
                    sink.sendall(data)
        self._break(source, sink)

    @staticmethod
    def _break(*ends):
        for end in ends:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)


def role(program, name):
    """The processes of `ogive serve` in one role: "worker", "express worker", "api" or "store"."""
    found = []
    for process in psutil.Process(program.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            words = process.cmdline()
            if "--express" in words:
                words = ["express worker"]
            if name in words or (name == "store" and "unixsocket" in " ".join(words)):
                found.append(process)
    return found


def store_url(program):
    """Of the private store of `ogive serve`."""
    return program.expect(r"unix://\S+\.sock")[0]


@contextmanager
def paused(processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


@contextmanager
def full_disk(store):
    """No file of this process can grow. Linux alone can do that to another process."""
    store.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    try:
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            store.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)


@contextmanager
def full_store(url):
    """Redis refuses whatever would take memory."""
    with Redis.from_url(url) as redis:
        redis.setrange("filler", 2**25, "x")
        redis.config_set("maxmemory", 2**24)
        try:
            yield
        finally:
            with suppress(RedisError):  # one that was killed has forgotten it
                redis.config_set("maxmemory", 0)
                redis.delete("filler")


def process_of(url):
    with Redis.from_url(url) as redis:
        return psutil.Process(redis.info("server")["process_id"])


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return next(each.value for each in samples if (each.name, each.labels) == (name, labels))


def api(redis_url, **variables):
    return running(*OGIVE, "api", "--port", 0, OGIVE_REDIS_URL=redis_url, **variables)


def worker(redis_url, *flags, **variables):
    return running(*OGIVE, "worker", *flags, OGIVE_REDIS_URL=redis_url, **variables)


def client(url, key=None):
    # Without trust_env, no proxy of the developer's is sent loopback traffic.
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)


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
