"""Clears up what a power cut or a kill leaves in the private store's folder."""

import logging
import os
from pathlib import Path

logger = logging.getLogger(__name__)

_BLOCK_BYTES = 2**20


def clear_up(folder: Path) -> None:
    """While no store is running."""
    # Half-written copies of the store, which hold jobs that may since have been deleted.
    for path in folder.glob("temp-rewriteaof-*"):
        path.unlink()
    for path in folder.glob("*/*.incr.aof"):
        if dropped := _drop_zeros(path):
            logger.warning("Dropped %d unwritten bytes from the end of the store's log.", dropped)


def _drop_zeros(path: Path) -> int:
    """A file can grow before its data is written. Nothing that was flushed is lost with the zeros,
    since every command ends in a line break; the store itself drops one that is cut short.
    """
    with path.open("r+b") as log:
        size = end = log.seek(0, os.SEEK_END)
        while end:
            start = log.seek(max(end - _BLOCK_BYTES, 0))
            end = start + len(log.read(end - start).rstrip(b"\0"))
            if end > start:
                break
        if end < size:
            log.truncate(end)
    return size - end
