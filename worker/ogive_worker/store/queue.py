"""The RQ side of the store. RQ carries only tickets; the job's record is the truth."""

from collections.abc import Iterable
from typing import NamedTuple

from pydantic_core import from_json, to_json
from redis import Redis
from redis.client import Pipeline
from rq import Queue, Retry, Worker
from rq.command import PUBSUB_CHANNEL_TEMPLATE
from rq.serializers import JSONSerializer
from rq.utils import as_text

from ogive_worker.settings import WEEK_SECONDS
from ogive_worker.store import keys

CHUNK_TASK = "run_chunk"  # a label that workers recognise, not a path that they import
QUEUE_NAMES = (keys.QUICK_QUEUE, keys.SMALL_QUEUE, keys.LARGE_QUEUE)

_SWEEP_INTERVAL_MILLISECONDS = 1_500
_SUSPECT_SECONDS = 60
_LOCK_SECONDS = 5
_RQ_RETRIES = 20
_FAILURE_SECONDS = 3_600


class Ticket(NamedTuple):
    """All that is needed to queue one chunk, or to queue it again."""

    job_id: str
    chunk: int
    queue: str
    patience_seconds: int  # beyond the estimate, before a series counts as hung
    max_attempts: int  # at one series

    @property
    def id(self) -> str:
        return f"{self.job_id}-{self.chunk}"


def queue_key(name: str) -> str:
    return Queue.redis_queue_namespace_prefix + name


class ChunkQueue:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._queues = {name: Queue(name, redis, serializer=JSONSerializer) for name in QUEUE_NAMES}

    def add(self, tickets: list[Ticket], transaction: Pipeline) -> None:
        transaction.hset(keys.PENDING, mapping={ticket.id: to_json(ticket) for ticket in tickets})
        self._enqueue(tickets, transaction, at_front=False)

    def enqueue(self, tickets: list[Ticket]) -> None:
        """Tickets that are already pending."""
        with self._redis.pipeline() as transaction:
            self._enqueue(tickets, transaction, at_front=False)
            transaction.execute()

    def depths(self) -> dict[str, int]:
        return {name: queue.count for name, queue in self._queues.items()}

    def requeue_lost(self) -> list[Ticket]:
        """Queue again each pending chunk that two sweeps in a row find neither queued nor running.

        RQ forgets a chunk if its worker dies just after taking it. One sweep cannot tell that
        from a live worker which is about to start it.
        """
        if not self._redis.set(keys.SWEEP_LOCK, 1, nx=True, px=_SWEEP_INTERVAL_MILLISECONDS):
            return []
        with self._redis.pipeline() as snapshot:
            snapshot.hgetall(keys.PENDING)
            snapshot.smembers(keys.SUSPECTS)
            for queue in self._queues.values():
                snapshot.lrange(queue.key, 0, -1)
                snapshot.zrange(queue.started_job_registry.key, 0, -1)
            pending, suspects, *places = snapshot.execute()
        # A running chunk is listed as "ticket:execution".
        missing = pending.keys() - {entry.partition(b":")[0] for place in places for entry in place}
        lost = [Ticket(*from_json(pending[name])) for name in missing & suspects]
        with self._redis.pipeline() as transaction:
            transaction.delete(keys.SUSPECTS)
            if new := missing - suspects:
                transaction.sadd(keys.SUSPECTS, *new)
                transaction.expire(keys.SUSPECTS, _SUSPECT_SECONDS)
            self._enqueue(lost, transaction, at_front=True)
            transaction.execute()
        return lost

    def cap_locks(self) -> None:
        """Shorten RQ's maintenance locks: one left by a dead worker stops recovery for minutes."""
        with self._redis.pipeline(transaction=False) as pipeline:
            for queue in self._queues.values():
                for lock in (
                    queue.registry_cleaning_key,
                    queue.started_job_registry.cleanup_lock_key,
                ):
                    pipeline.expire(lock, _LOCK_SECONDS, lt=True)
            pipeline.execute()

    def count_workers(self, prefix: str = keys.WORKER_PREFIX) -> int:
        """Workers that are connected, which a killed one is not, and beating, unlike a hung one."""
        channels = self._redis.pubsub_channels(PUBSUB_CHANNEL_TEMPLATE % f"{prefix}*")
        names = [as_text(channel).rpartition(":")[2] for channel in channels]
        beating = [Worker.redis_worker_namespace_prefix + name for name in names]
        return self._redis.exists(*beating) if beating else 0

    def _enqueue(self, tickets: Iterable[Ticket], transaction: Pipeline, *, at_front: bool) -> None:
        for ticket in tickets:
            call = Queue.prepare_data(
                CHUNK_TASK,
                args=list(ticket),
                job_id=ticket.id,
                description=ticket.id,
                # The record counts attempts. When RQ has run out of these, a sweep takes over.
                retry=Retry(_RQ_RETRIES, enqueue_at_front=True),
                at_front=at_front,
                ttl=WEEK_SECONDS,
                failure_ttl=_FAILURE_SECONDS,
            )
            self._queues[ticket.queue].enqueue_many([call], pipeline=transaction)
