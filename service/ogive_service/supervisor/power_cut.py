"""Clears up what a power cut, a kill or a full disk leaves in the private store's folder."""

import logging
import os
import shutil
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
        if _was_refused(folder / "server.log"):
            _close_gaps(path)


def _was_refused(server_log: Path) -> bool:
    """Whether the store's last words were that it could not read its log."""
    if not server_log.exists():
        return False
    with server_log.open("rb") as lines:
        lines.seek(max(server_log.stat().st_size - 300, 0))
        return b"Bad file format" in lines.read()


def _close_gaps(path: Path) -> None:
    """When a full disk cuts a write short, Redis 7.0 takes it back; but in a log that a rewrite
    began, it then writes on from where it had got to, which leaves zeros between two commands.
    """
    mended = path.with_name("mending")
    try:
        with path.open("rb") as old, mended.open("wb") as new:
            while head := old.readline().lstrip(b"\0"):
                new.write(head)
                if not head.endswith(b"\r\n") or head[:1] not in b"*$":
                    break  # cut short, or damaged in another way: that is for the store to judge
                if head.startswith(b"$"):
                    new.write(old.read(int(head[1:]) + 2))
            shutil.copyfileobj(old, new)
            new.flush()
            os.fsync(new.fileno())
        if mended.stat().st_size < path.stat().st_size:
            mended.replace(path)
            logger.warning("Closed a gap that a full disk left in the store's log.")
    except (OSError, ValueError) as error:
        logger.warning("The store's log could not be mended: %s.", type(error).__name__)
    finally:
        mended.unlink(missing_ok=True)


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
