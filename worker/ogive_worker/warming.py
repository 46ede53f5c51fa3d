"""Compiles the kernels once for all the workers of a machine, and loads them before their use."""

import fcntl
import logging
import os
import threading

from ogive.numerics.jit import cache_folder
from ogive.operations import CATEGORIZE, OPERATIONS, Operation
from ogive_worker.errors import StartupError

logger = logging.getLogger(__name__)

_warm: set[str] = set()


def warm(operation: Operation) -> None:
    """Load an operation's kernels. The first process to want them compiles; the others wait."""
    if operation.name in _warm:
        return
    if not _is_compiled(operation):
        _compile(operation)
    operation.warm_up()
    _warm.add(operation.name)


def warm_all() -> None:
    for operation in OPERATIONS.values():
        if threading.main_thread().is_alive():  # or else an exit is waiting for this thread
            warm(operation)


def get_ready() -> None:
    """A first start answers as soon as it can categorize, and compiles the rest meanwhile."""
    if all(map(_is_compiled, OPERATIONS.values())):
        warm_all()
    else:
        warm(CATEGORIZE)
        threading.Thread(target=warm_all, name="compiler").start()


def _is_compiled(operation: Operation) -> bool:
    return (cache_folder() / operation.name).exists()


def _compile(operation: Operation) -> None:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = os.open(folder / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
    except OSError as error:
        message = f"Cannot keep compiled code in {folder} ({error.strerror}). Set NUMBA_CACHE_DIR."
        raise StartupError(message) from None
    with os.fdopen(lock, "w"):
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_compiled(operation):
            logger.info("Compiling the code for %s. This happens once.", operation.name)
            operation.warm_up()
            (folder / operation.name).touch()
