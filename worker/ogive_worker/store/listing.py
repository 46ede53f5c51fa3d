"""An owner's jobs, newest first."""

from collections.abc import Callable
from typing import Any

from redis import Redis

from ogive_worker.store import keys
from ogive_worker.store.records import JobRecord

_AT_ONCE = 25
# Of headers, which hold metadata and options: those that one page lists, and that it looks through.
_MOST_LISTED_BYTES, _MOST_READ_BYTES = 8_000_000, 32_000_000


def read_newest(
    redis: Redis,
    owner: str,
    count: int,
    before: int | None = None,
    after: int = 0,
    is_wanted: Callable[[JobRecord], bool] = lambda _: True,
) -> tuple[list[JobRecord], int | None]:
    """Up to `count` jobs made between two times, and the `before` that gives the next, if any."""
    found: list[JobRecord] = []
    listed = read = 0
    while True:
        newest = "+inf" if before is None else f"({before}"
        entries: Any = redis.zrevrangebyscore(
            keys.jobs_of(owner), newest, f"({after}", start=0, num=_AT_ONCE, withscores=True
        )
        if not entries:
            return found, None
        with redis.pipeline(transaction=False) as pipeline:
            for job_id, _ in entries:
                pipeline.hgetall(keys.record(job_id.decode()))
            records = pipeline.execute()
        for (job_id, created), stored in zip(entries, records, strict=True):
            if read > _MOST_READ_BYTES:
                return found, before
            if stored:
                read += len(stored[b"header"])
                if is_wanted(job := JobRecord.parse(job_id.decode(), stored)):
                    if len(found) == count or listed > _MOST_LISTED_BYTES:
                        return found, before
                    found.append(job)
                    listed += len(stored[b"header"])
            before = int(created)
