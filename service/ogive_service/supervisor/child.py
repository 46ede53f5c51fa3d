"""A process that is restarted when it dies, and that cannot outlive its supervisor."""

import logging
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

# A keeper shares a process group with its child and reads a pipe that only the supervisor holds.
# However the supervisor ends, kill -9 included, the pipe closes and the keeper ends the group.
_KEEPER = ("/bin/sh", "-c", "trap '' TERM; read _; kill -s TERM 0; /bin/sleep 1; kill -s KILL 0")

_FIRST_DELAY_SECONDS = 0.1
_LONGEST_DELAY_SECONDS = 5.0
# A child that lived this long did start properly, so its death begins a new count of failures.
_STEADY_SECONDS = 10.0
_GRACE_SECONDS = 5.0


class Child:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        descriptors: Sequence[int] = (),
        prepare: Callable[[], None] = lambda: None,
    ) -> None:
        """`prepare` is called before each start."""
        self.name = name
        self.deaths = 0
        self._command = command
        self._environment = {**os.environ, **(environment or {})}
        self._descriptors, self._prepare = descriptors, prepare
        self._keeper: subprocess.Popen[bytes] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._delay = _FIRST_DELAY_SECONDS
        self._start_time = 0.0  # of the last start or, while the child is down, the next

    def tend(self) -> None:
        """Start the child if that is due, or notice that it has died."""
        now = time.monotonic()
        if self._process is None or self._keeper is None:
            if now >= self._start_time:
                self._start()
        elif self._process.poll() is not None or self._keeper.poll() is not None:
            process = self._process
            self.kill()
            self.deaths += 1
            if now - self._start_time > _STEADY_SECONDS:
                self._delay = _FIRST_DELAY_SECONDS
            logger.warning(
                "The %s ended with status %d; restarting it in %.1f s.",
                self.name,
                process.returncode,
                self._delay,
            )
            self._start_time = now + self._delay
            self._delay = min(2 * self._delay, _LONGEST_DELAY_SECONDS)

    def ask_to_stop(self) -> None:
        if self._process is not None:
            self._process.terminate()

    def wait(self, seconds: float) -> None:
        if self._process is not None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(seconds)

    def kill(self) -> None:
        """End the child, its keeper and anything that it forked."""
        if self._keeper is not None:
            # A group of none but the dead is "not found" on Linux and "not permitted" on macOS.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._keeper.pid, signal.SIGKILL)
            self._keeper.communicate()
        if self._process is not None:
            self._process.wait()
        self._keeper = self._process = None

    def _start(self) -> None:
        self._prepare()
        self._start_time = time.monotonic()
        self._keeper = subprocess.Popen(_KEEPER, stdin=subprocess.PIPE, process_group=0)
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            env=self._environment,
            pass_fds=self._descriptors,
            process_group=self._keeper.pid,
            # At a limit on the size of files, the store then waits for room instead of dying.
            restore_signals=False,
        )


def stop(children: Iterable[Child]) -> None:
    """Ask all to stop at once, and kill those that take too long."""
    children = list(children)
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        child.wait(max(deadline - time.monotonic(), 0))
        child.kill()
