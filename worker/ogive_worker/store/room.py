"""Refuses a job for which the store has no memory left."""

import math
import time

from redis import Redis

from ogive_worker.store import keys

# At its memory limit Redis refuses even RQ's bookkeeping, so new work is refused well before.
_USABLE_SHARE = 0.75
# A job smaller than this is left to that margin: its results are not reserved for, so that a long
# queue does not slow the check, and it may be let in on a recent measurement.
_NOTABLE_BYTES = 1_000_000
_RECENT_SECONDS = 1.0


class StoreFullError(Exception):
    """The store has no room for a job at present."""


class JobTooLargeError(Exception):
    """Even an empty store would have no room for a job."""


class Room:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._usable = self._free = 0.0
        self._measured_at = -math.inf

    def take(self, size: int) -> None:
        stale = time.monotonic() - self._measured_at > _RECENT_SECONDS
        if stale or size > min(self._free, _NOTABLE_BYTES):
            self._measure()
        if size > self._usable:
            raise JobTooLargeError
        if size > self._free:
            raise StoreFullError
        self._free -= size

    def _measure(self) -> None:
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.info("memory")
            pipeline.zrangebyscore(keys.RESERVED, _NOTABLE_BYTES, "+inf", withscores=True)
            memory, reservations = pipeline.execute()
        self._usable = _USABLE_SHARE * (memory["maxmemory"] or math.inf)
        self._free = self._usable - memory["used_memory"] - sum(held for _, held in reservations)
        self._measured_at = time.monotonic()
