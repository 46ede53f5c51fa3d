"""Log lines: JSON for a collector, or text for a terminal."""

import json
import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

# Fields for every line that is logged on behalf of one request or chunk.
context: ContextVar[dict[str, Any]] = ContextVar("context")

_FIELDS = ("request_id", "job_id", "method", "route", "status", "milliseconds")


class _Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        known = context.get({}) | vars(record)
        fields = {name: known[name] for name in _FIELDS if name in known}
        time, trace = datetime.fromtimestamp(record.created, UTC), None
        if record.exc_info and record.exc_info[0]:
            # Without the exception's own message, which may quote a user's readings.
            frames = "".join(traceback.format_tb(record.exc_info[2]))
            trace = f"Traceback:\n{frames}{record.exc_info[0].__name__}"
        if not self._as_json:
            pairs = "".join(f" {name}={value}" for name, value in fields.items())
            line = f"{time.astimezone():%F %T} {record.getMessage()}{pairs}"
            return f"{line}\n{trace}" if trace else line
        head = {"time": time.isoformat(timespec="milliseconds"), "level": record.levelname.lower()}
        tail = {"exception": trace} if trace else {}
        return json.dumps(head | {"message": record.getMessage()} | fields | tail)


def start_logging(style: str | None) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=style == "json" if style else not sys.stderr.isatty()))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.getLogger("httpx").setLevel(logging.WARNING)  # it would log each webhook's URL
