"""Follows exports that an instrument is still writing."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ogive.readers import File
from ogive.readers.documents import Document
from ogive.readers.formats.allotrope import is_document
from ogive.readers.messages import FileError

_POLL_SECONDS = 0.5


def changes(paths: Sequence[Path]) -> Iterator[float]:
    """At once, and whenever a file changes: the time at which the last was written."""
    seen = None
    while True:
        state = list(map(_state, paths))
        if state != seen:
            seen = state
            yield max(state)[0]
        time.sleep(_POLL_SECONDS)


def _state(path: Path) -> tuple[float, int]:
    try:
        status = path.stat()
    except OSError:  # it is yet to be written, or is being replaced
        return 0, -1
    return status.st_mtime, status.st_size


def whole_lines(file: File) -> File:
    """Less a last line that has no end yet, in which 0.5 may be all there is so far of 0.523."""
    with suppress(FileError):  # the reader will say so
        text = None if is_document(file.data) else Document(file.data).text
        if text and text.lines and not text.lines[-1].endswith("\n"):
            return File(file.name, "".join(text.lines[:-1]).encode())
    return file
