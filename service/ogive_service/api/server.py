"""Runs the application under uvicorn."""

import socket
import sys

import uvicorn

from ogive.numerics.jit import Kernel
from ogive_service.api.app import create_app
from ogive_service.api.service import Service
from ogive_worker.heap import relax_collector
from ogive_worker.settings import Settings

_GRACE_SECONDS = 4


def run_api(settings: Settings, url: str, listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM."""
    Kernel.interpreted = True  # drawing a stored fit is not worth numba's memory
    service = Service(settings, url)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # A client that is waiting gets its job's address rather than a broken connection.
            service.endings.close()
            await super().shutdown(sockets)

    configuration = uvicorn.Config(
        create_app(service),
        log_config=None,
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    configuration.load()
    relax_collector()
    # A short request changes threads a dozen times, and each time waits this long for a busy one.
    sys.setswitchinterval(0.001)
    Server(configuration).run([listener])
