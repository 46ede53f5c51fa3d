"""Starts the store, the API and the workers in order, and stops them in reverse."""

import logging
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType

from redis import Redis, RedisError

from ogive_service.listener import address_of, listen
from ogive_service.supervisor.child import Child, stop
from ogive_service.supervisor.power_cut import clear_up
from ogive_service.supervisor.private_store import private_store
from ogive_worker.errors import StartupError
from ogive_worker.settings import Settings
from ogive_worker.store import keys
from ogive_worker.store.connection import answers, checked_url, connect
from ogive_worker.store.fitness import takes_writes
from ogive_worker.store.queue import ChunkQueue

logger = logging.getLogger(__name__)

# -P keeps modules in the current folder from standing in for Ogive's own imports.
_OGIVE = (sys.executable, "-P", "-m", "ogive_service")
_TICK_SECONDS = 0.05
_PROBE_SECONDS = 0.5
_DEATHS_BEFORE_READY = 3


class _StopRequestedError(Exception):
    pass


class _Supervisor:
    def __init__(self) -> None:
        self.children: list[Child] = []
        self._stop_requested = False
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._request_stop)

    def start(self, child: Child) -> None:
        self.children.append(child)
        child.tend()

    def tick(self) -> None:
        time.sleep(_TICK_SECONDS)
        if self._stop_requested:
            raise _StopRequestedError
        for child in self.children:
            child.tend()

    def wait_until(self, condition: Callable[[], bool], advice: str = "See above for why.") -> None:
        """For start-up, when a child that keeps dying needs a person rather than a restart."""
        while not condition():
            self.tick()
            for child in self.children:
                if child.deaths >= _DEATHS_BEFORE_READY:
                    raise StartupError(f"The {child.name} does not start. {advice}")

    def _request_stop(self, number: int, frame: FrameType | None) -> None:
        # Only a flag: an exception here could land between starting a child and recording it.
        self._stop_requested = True


def serve(settings: Settings, host: str, port: int, workers: int, data_dir: Path) -> None:
    """Run until SIGINT or SIGTERM."""
    supervisor = _Supervisor()
    with suppress(_StopRequestedError), ExitStack() as cleanup:
        # A socket's path is limited to about 100 bytes, which the data folder or TMPDIR may exceed.
        scratch = Path(cleanup.enter_context(TemporaryDirectory(prefix="ogive-", dir="/tmp")))
        if settings.redis_url is None:
            private = private_store(data_dir, scratch / "store.sock")
            store = cleanup.enter_context(private)
            url, locks = store.url, [store.lock]
        else:
            store, url, locks = None, checked_url(settings), []
        listener = cleanup.enter_context(listen(host, port, settings))

        if store is not None:
            logger.info("Keeping jobs in %s, with %s at %s", data_dir, store.command[0], url)
            server = Child(
                "store",
                store.command,
                descriptors=locks,
                prepare=lambda: clear_up(store.log.parent),
            )
            cleanup.callback(stop, [server])
            supervisor.start(server)
            supervisor.wait_until(lambda: answers(url), f"See {store.log} for why.")

        environment = {"OGIVE_REDIS_URL": url}
        if store is not None:
            environment["OGIVE_STORE_LOG_FOLDER"] = str(store.appended)
        descriptor = listener.fileno()
        api = Child(
            "API", [*_OGIVE, "api", f"--fd={descriptor}"], environment, [descriptor, *locks]
        )
        worker = [*_OGIVE, "worker"]
        children = [api, *(Child("worker", worker, environment, locks) for _ in range(workers))]
        children.append(Child("express worker", [*worker, "--express"], environment, locks))
        cleanup.callback(stop, children)
        for child in children:
            supervisor.start(child)
        redis = cleanup.enter_context(connect(url))
        supervisor.wait_until(lambda: _has_workers(redis, workers) and _answers(listener))

        address = address_of(listener)
        print(f"Ogive is ready at {address} (workers: {workers}; try {address}/docs)", flush=True)
        while True:
            supervisor.tick()
    logger.info("Stopped.")


def _has_workers(redis: Redis, workers: int) -> bool:
    """Or none can start until the store has room, for which a user needs the API."""
    with suppress(RedisError):
        count = ChunkQueue(redis).count_workers
        return (count() >= workers and count(keys.EXPRESS_PREFIX) > 0) or not takes_writes(redis)
    return False


def _answers(listener: socket.socket) -> bool:
    host, port, *_ = listener.getsockname()
    connection = HTTPConnection(host, port, timeout=_PROBE_SECONDS)
    with suppress(OSError, HTTPException), closing(connection):
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
