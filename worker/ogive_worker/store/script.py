"""Runs the Lua scripts."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from redis import Redis

from ogive_worker.store import keys

_ACTION = re.compile(r"^function actions\.(\w+).*?^end$", re.DOTALL | re.MULTILINE)


@cache
def _source(name: str, action: str | None = None) -> str:
    """Without its comments, indentation and other actions, since it is sent with every call."""
    text = (files("ogive_worker.store") / name).read_text("utf-8")
    lines = _ACTION.sub(lambda found: found[0] * (found[1] == action), text).splitlines()
    return "\n".join(filter(None, (line.partition("--")[0].strip() for line in lines)))


_SHARED = keys.PENDING, keys.RESERVED, keys.RESERVED_SUM, keys.STATISTICS, keys.OUTBOX


def change(client: Redis, action: str, job_id: str, *arguments: str | bytes | float) -> Any:
    """An action of jobs.lua. Returns its reply, and the tickets that the caller is to queue."""
    names = (*keys.of_job(job_id), *_SHARED, keys.REMOVALS)
    common = (action, job_id, keys.ENDED_CHANNEL, keys.OWNER_PREFIX, keys.LARGE_QUEUE)
    return client.eval(_source("jobs.lua", action), len(names), *names, *common, *arguments)


def find_page(client: Redis, key: str, edges: list[int], page: int, most_bytes: int) -> range:
    """The chunks of a page, counted from 1. There are none beyond the last page."""
    found: Any = client.eval(_source("pages.lua"), 1, key, page, most_bytes, *edges)
    return range(*found or (0,))
