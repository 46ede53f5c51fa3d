"""Runs the API's long work in processes of its own.

In a thread, it would hold the interpreter's lock against every other request. The standard pool
cannot be handed an open file, and fails all its calls when one of its processes is killed.
"""

import logging
import math
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import IO, Any, TypeVar

from anyio import CapacityLimiter, to_thread

from ogive.numerics.jit import Kernel
from ogive_service.api.backend import Backend
from ogive_service.api.problems import EXPECTED, unavailable
from ogive_worker import logs
from ogive_worker.heap import relax_collector

logger = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_IDLE = 2


class _Process:
    def __init__(self, backend: Backend) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
            self.popen = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()]
            )
        self._pipe.send((backend.settings, backend.url))

    def call(self, task: tuple[Any, ...], file: IO[bytes] | None) -> tuple[Any, Exception | None]:
        self._pipe.send((*task, logs.context.get({}), file is not None))
        if file is not None:
            send_handle(self._pipe, file.fileno(), self.popen.pid)
        outcome: tuple[Any, Exception | None] = self._pipe.recv()
        return outcome

    def end(self) -> None:
        self.popen.kill()
        self.popen.wait()


class Subprocesses:
    """One is kept ready, and others start when they are needed. Their callers keep them few."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._all: set[_Process] = set()
        self._idle: list[_Process] = []
        self._is_closed = False
        self._threads = CapacityLimiter(math.inf)

    async def run(
        self,
        function: Callable[..., T],
        *arguments: Any,
        file: IO[bytes] | None = None,
        is_large: bool = False,
    ) -> T:
        """`function(backend, *arguments)`, with the `file` last if there is one.

        After work that `is_large`, the process ends, which alone gives all its memory back.
        """
        task = function, arguments
        value: T = await to_thread.run_sync(self._run, task, file, is_large, limiter=self._threads)
        return value

    def keep_one_ready(self) -> None:
        """Starting one takes half a second, for which no request should wait."""
        if not self._all and not self._is_closed:
            self._idle.append(self._start())

    def close(self) -> None:
        self._is_closed = True
        for process in list(self._all):
            process.end()

    def _run(self, task: tuple[Any, ...], file: IO[bytes] | None, is_large: bool) -> Any:
        process, is_kept = self._take(), False
        try:
            value, error = process.call(task, file)
            is_kept = not is_large and len(self._idle) < _MOST_IDLE
        except (EOFError, OSError):
            logger.error("A subprocess of the API died.")
            raise unavailable("The server may be short of memory. Try again in a moment.") from None
        finally:
            if is_kept:
                self._idle.append(process)
            else:
                self._end(process)
                self.keep_one_ready()
        if error:
            raise error
        return value

    def _take(self) -> _Process:
        with suppress(IndexError):
            while (process := self._idle.pop()).popen.poll() is not None:
                self._end(process)
            return process
        return self._start()

    def _start(self) -> _Process:
        process = _Process(self._backend)
        self._all.add(process)
        return process

    def _end(self, process: _Process) -> None:
        process.end()
        self._all.discard(process)


def _answer(pipe: Connection, backend: Backend) -> None:
    function, arguments, context, has_file = pipe.recv()
    logs.context.set(context)
    outcome: tuple[Any, Exception | None]
    with ExitStack() as stack:
        files = [stack.enter_context(open(recv_handle(pipe), "r+b"))] if has_file else []  # noqa: PTH123
        try:
            outcome = function(backend, *arguments, *files), None
        except EXPECTED as error:
            outcome = None, error
        except Exception as error:
            logger.exception("A request failed.")  # here, where its traceback is
            outcome = None, OSError(error.errno, "") if isinstance(error, OSError) else Exception()
        pipe.send(outcome)


def _serve(pipe: Connection) -> None:
    """Until the API ends, in whatever way."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Kernel.interpreted = True
    with suppress(EOFError, OSError):
        backend = Backend(*pipe.recv())
        logs.start_logging(backend.settings.log_format)
        import_module("ogive_service.api.uploads")  # now, and not while a request waits
        relax_collector()
        while True:
            _answer(pipe, backend)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
