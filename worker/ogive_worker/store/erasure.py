"""Gets deleted and expired jobs off the disk, by having the store rewrite its log."""

import logging
from typing import Any

from redis import Redis, ResponseError
from redis.exceptions import NoPermissionError

from ogive_worker.store import keys
from ogive_worker.store.connection import microseconds

logger = logging.getLogger(__name__)

# A rewrite copies the whole store, so a larger one gathers removals for longer.
_BYTES_PER_SECOND = 1_000_000
_SHORTEST_SECONDS = 20


def note_earlier_jobs(redis: Redis) -> None:
    """Format 1 did not say when its jobs go, nor whether any have gone."""
    for key in redis.scan_iter(keys.record("*"), count=1_000):
        milliseconds: Any = redis.pexpiretime(key)
        redis.zadd(keys.REMOVALS, {key.rpartition(b":")[2]: 1_000 * milliseconds})
    statistics: Any = redis.hlen(keys.STATISTICS)
    if statistics:
        redis.zadd(keys.REMOVALS, {"earlier": microseconds(redis)})


class Eraser:
    def __init__(self, redis: Redis, longest_seconds: int) -> None:
        self._redis, self._longest_seconds = redis, longest_seconds
        self._begun_at = 0  # of the latest rewrite
        self._rewriter: str | None = None  # the run of the store that is making it

    def tend(self) -> None:
        """Begin a rewrite if one is due, or notice that it has ended."""
        oldest: Any = self._redis.zrange(keys.REMOVALS, 0, 0, withscores=True)
        if not oldest or oldest[0][1] > (now := microseconds(self._redis)):
            return
        facts: Any = self._redis.info()
        if facts.get("aof_rewrite_in_progress") or facts.get("aof_rewrite_scheduled"):
            return
        rewriter, self._rewriter = self._rewriter, None
        wait = max(facts["used_memory"] / _BYTES_PER_SECOND, _SHORTEST_SECONDS)
        if not facts.get("aof_enabled"):
            self._forget(now)
        elif rewriter == facts["run_id"] and facts["aof_last_bgrewrite_status"] == "ok":
            self._forget(self._begun_at)
        elif now - max(oldest[0][1], self._begun_at) >= 1e6 * min(wait, self._longest_seconds):
            self._begin(now, facts["run_id"])

    def _begin(self, now: int, run_id: str) -> None:
        due: Any = self._redis.zrangebyscore(keys.REMOVALS, "-inf", now)
        with self._redis.pipeline(transaction=False) as pipeline:
            # A rewrite would copy a key that has expired unnoticed.
            for job_id in map(bytes.decode, due):
                pipeline.exists(*keys.of_job(job_id))
            pipeline.ping()  # which fails if the disk is full
            pipeline.execute()
        self._begun_at = now
        try:
            self._redis.bgrewriteaof()
        except ResponseError as error:
            if not (isinstance(error, NoPermissionError) or "unknown command" in str(error)):
                raise
            logger.warning("The store refuses BGREWRITEAOF, so deleted jobs stay on its disk.")
            self._forget(now)
        else:
            self._rewriter = run_id

    def _forget(self, until: int) -> None:
        self._redis.zremrangebyscore(keys.REMOVALS, "-inf", until)
