"""The RQ side of the store. RQ carries only tickets; the job's record is the truth."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from redis import Redis
from redis.client import Pipeline
from rq import Queue, Retry, Worker
from rq.command import PUBSUB_CHANNEL_TEMPLATE
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.utils import as_text, current_timestamp
from rq.worker_registration import clean_worker_registry

from ogive_worker.settings import WEEK_SECONDS
from ogive_worker.store import keys
from ogive_worker.store.script import change

CHUNK_TASK = "run_chunk"  # a label that workers recognise, not a path that they import
QUEUE_NAMES = (keys.QUICK_QUEUE, keys.SMALL_QUEUE, keys.LARGE_QUEUE)

_SWEEP_INTERVAL_MILLISECONDS = 1_500
_SUSPECT_SECONDS = 60
_RQ_RETRIES = 20
_FAILURE_SECONDS = 3_600


class Ticket(NamedTuple):
    """All that is needed to queue one chunk, or to queue it again."""

    job_id: str
    chunk: int
    queue: str
    patience_seconds: int  # beyond the estimate, before a series counts as hung
    max_attempts: int  # at one series
    owner: str
    start: int = 0  # the series of the chunk at which an earlier turn stopped

    @property
    def id(self) -> str:
        return f"{self.job_id}-{self.chunk}-{self.start}-{self.queue}"  # as in jobs.lua


def queue_key(name: str) -> str:
    return Queue.redis_queue_namespace_prefix + name


class ChunkQueue:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._queues = {name: Queue(name, redis, serializer=JSONSerializer) for name in QUEUE_NAMES}

    def enqueue(self, released: list[bytes]) -> None:
        """Tickets that jobs.lua has made pending, so that a sweep finds them if this fails."""
        if released:
            with self._redis.pipeline() as transaction:
                self.add([Ticket(*from_json(each)) for each in released], transaction)
                transaction.execute()

    def depths(self) -> dict[str, int]:
        """The tickets that wait for each queue, by its name without the format."""
        pending: Any = self._redis.hvals(keys.PENDING)
        tickets = [Ticket(*from_json(each)) for each in pending]
        depths = {}
        with self._redis.pipeline(transaction=False) as pipeline:
            for name in QUEUE_NAMES:
                for owner in {ticket.owner for ticket in tickets if ticket.queue == name}:
                    pipeline.llen(keys.lane(owner, name))
                depths[name.removesuffix(keys.QUEUE_SUFFIX)] = sum(pipeline.execute())
        return depths

    def adopt_earlier(self) -> None:
        """Take over the tickets of format 1, whose keys and queues had no format in their names."""
        old_pending = keys.PENDING.rpartition(":")[0]
        pending: Any = self._redis.hgetall(old_pending)
        for name, json in pending.items():
            old = Ticket(*from_json(json), "")  # type: ignore[call-arg]
            ticket = to_json(old._replace(queue=old.queue + keys.QUEUE_SUFFIX))
            self._redis.delete(queue_key(old.queue), Job.key_for(name.decode()))
            self.enqueue(change(self._redis, "adopt", old.job_id, ticket, old_pending, name)[1])

    def requeue_lost(self) -> list[Ticket]:
        """Queue again each pending chunk that two sweeps in a row find neither queued nor running.

        A chunk is running while its lease lasts. It has none if its worker died just after taking
        it, but one sweep cannot tell that from a live worker which is about to start it.
        """
        if not self._redis.set(keys.SWEEP_LOCK, 1, nx=True, px=_SWEEP_INTERVAL_MILLISECONDS):
            return []
        for queue in self._queues.values():
            clean_worker_registry(queue)  # of the dead
        registries = [
            registry.key
            for queue in self._queues.values()
            for registry in (queue.started_job_registry, queue.failed_job_registry)
        ]
        with self._redis.pipeline() as snapshot:
            for registry in registries:  # whose scores are the times at which entries lapse
                snapshot.zremrangebyscore(registry, 0, current_timestamp())
            snapshot.hgetall(keys.PENDING)
            snapshot.smembers(keys.SUSPECTS)
            for queue in self._queues.values():
                snapshot.lrange(queue.key, 0, -1)
                snapshot.zrange(queue.started_job_registry.key, 0, -1)
            pending, suspects, *places = snapshot.execute()[len(registries) :]
        # A running chunk is listed as "ticket:execution".
        missing = pending.keys() - {entry.partition(b":")[0] for place in places for entry in place}
        lost = [Ticket(*from_json(pending[name])) for name in missing & suspects]
        with self._redis.pipeline() as transaction:
            transaction.delete(keys.SUSPECTS)
            if new := missing - suspects:
                transaction.sadd(keys.SUSPECTS, *new)
                transaction.expire(keys.SUSPECTS, _SUSPECT_SECONDS)
            self.add(lost, transaction, at_front=True)
            transaction.execute()
        return lost

    def count_workers(self, prefix: str = keys.WORKER_PREFIX) -> int:
        return self._count(self._connected(prefix))

    def count_other_workers(self) -> int:
        """Those of a release with another format."""
        names = (name for kind in keys.WORKER_KINDS for name in self._connected(kind))
        own = keys.WORKER_PREFIX, keys.EXPRESS_PREFIX
        return self._count([name for name in names if not name.startswith(own)])

    def _connected(self, prefix: str) -> list[str]:
        """The names of workers. A killed one is not among them."""
        channels = self._redis.pubsub_channels(PUBSUB_CHANNEL_TEMPLATE % f"{prefix}*")
        return [as_text(channel).rpartition(":")[2] for channel in channels]

    def _count(self, names: list[str]) -> int:
        """Of the workers that are beating, which a hung one is not."""
        beating = [Worker.redis_worker_namespace_prefix + name for name in names]
        return self._redis.exists(*beating) if beating else 0

    def add(
        self, tickets: Iterable[Ticket], transaction: Pipeline, *, at_front: bool = False
    ) -> None:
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
