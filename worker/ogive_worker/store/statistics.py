"""What the store has counted, for all APIs and workers together."""

from collections import defaultdict
from typing import Any, NamedTuple

from redis import Redis

from ogive_worker.store import keys
from ogive_worker.store.queue import ChunkQueue

HISTOGRAM_BASE = 4.0  # as in jobs.lua


class Statistics(NamedTuple):
    # By family and then label. A histogram's labels are "sum" and powers of its base.
    counts: dict[str, dict[str, float]]
    queued_chunks: dict[str, int]
    open_jobs: int
    workers: int
    memory_used: int
    memory_limit: int


def read_statistics(redis: Redis, budget: int) -> Statistics:
    queue = ChunkQueue(redis)
    stored: Any = redis.hgetall(keys.STATISTICS)
    counts: dict[str, dict[str, float]] = defaultdict(dict)
    for name, value in stored.items():
        family, _, label = name.decode().partition(":")
        counts[family][label] = float(value)
    memory: Any = redis.info("memory")
    sizes = memory["used_memory"], memory["maxmemory"] or budget
    return Statistics(
        counts, queue.depths(), redis.zcard(keys.RESERVED), queue.count_workers(), *sizes
    )
