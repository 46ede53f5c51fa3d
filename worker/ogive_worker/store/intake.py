"""Lets a new job into the store, or says why not."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from redis import Redis

from ogive_worker.settings import WEEK_SECONDS, Settings
from ogive_worker.store import keys
from ogive_worker.store.jobs import JobStore
from ogive_worker.store.queue import ChunkQueue, Ticket
from ogive_worker.store.records import FORMAT, Header, JobRecord
from ogive_worker.store.room import Room
from ogive_worker.store.script import change

# The chunks of a large job that are queued at first. jobs.lua lets in the rest.
_FIRST_CHUNKS = 8
_MOST_UNCHECKED = 100


class KeyReusedError(Exception):
    """An idempotency key came with another request than before."""


class TooMuchQueuedError(Exception):
    """The owner has as much unfinished work as it may."""


@dataclass(frozen=True)
class NewJob:
    id: str
    header: Header
    total: int
    tickets: list[Ticket]
    inputs: list[bytes]  # the packed wells for each ticket
    result_bytes: int  # an estimate
    seconds: float  # an estimate
    retention_seconds: int
    blanks: bytes | None = None  # as JSON, for the summary of a plate
    listed: bool = True


class Intake:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis, self._settings = redis, settings
        self._room, self._queue = Room(redis), ChunkQueue(redis)
        # Short jobs that an owner far below its limit may add without the cost of a round trip.
        self._unchecked: Counter[str] = Counter()

    def admit(self, job: NewJob, owner: str, idempotency_key: str = "") -> JobRecord:
        """Store a job and queue it, all or nothing; or return the one that has its key."""
        earlier = self._look(job, owner, idempotency_key)
        if not earlier:
            self._room.take(sum(map(len, job.inputs)) + job.result_bytes)
            created = self._create(job, owner, idempotency_key)
            if isinstance(created, list):
                self.flush()
                return JobRecord.parse_pairs(job.id, created)
            earlier = created
        self.flush()  # the first request for it may not have got that far
        record = JobStore(self._redis).read(earlier.decode())
        if not record.header.has_same_request(job.header):
            raise KeyReusedError
        return record

    def flush(self) -> None:
        """Have the private store's log reach the disk, while the workers already go ahead.

        With `appendfsync always`, each of a chunk's five writes would wait for the disk in turn.
        """
        if folder := self._settings.store_log_folder:
            for path in folder.glob("*.incr.aof"):
                # A rewrite removes a log only once the one that replaces it is on disk.
                with suppress(FileNotFoundError), path.open("rb", buffering=0) as log:
                    os.fsync(log.fileno())

    def _look(self, job: NewJob, owner: str, idempotency_key: str) -> bytes:
        """The id of the job that has this key, if any. Raises if the owner may add no more."""
        is_long = job.seconds >= 1
        if not (idempotency_key or is_long) and self._unchecked[owner] > 0:
            self._unchecked[owner] -= 1
            return b""
        earlier, jobs, seconds = change(self._redis, "look", job.id, owner, idempotency_key)
        spare = self._settings.max_open_jobs - jobs
        self._unchecked[owner] = min(spare // 10, _MOST_UNCHECKED)
        # What is already queued is compared, so that any one job can be run alone.
        if not earlier and (spare <= 0 or (is_long and seconds >= self._settings.max_open_seconds)):
            raise TooMuchQueuedError
        return bytes(earlier)

    def check_room(self) -> None:
        """Raises `StoreFullError` if even the smallest job would be refused."""
        self._room.take(0)

    def _create(self, job: NewJob, owner: str, idempotency_key: str) -> list[bytes] | bytes:
        is_large = job.tickets[0].queue == keys.LARGE_QUEUE
        tickets = job.tickets[:_FIRST_CHUNKS] if is_large else job.tickets
        fields: dict[str, str | int] = {
            "format": FORMAT,
            "header": job.header.model_dump_json(),
            "total": job.total,
            "chunks": len(job.tickets),
            "released": len(tickets),
            "retention": job.retention_seconds,
        }
        if job.header.has_plate:
            fields["has_plate"] = 1
        if job.header.webhook_url:
            fields["webhook"] = "pending"
        # A short retention must not remove a job that is still waiting its turn.
        lifetime = max(job.retention_seconds, WEEK_SECONDS)
        terms = owner, idempotency_key, job.result_bytes, job.seconds, lifetime, int(job.listed)
        with self._redis.pipeline() as transaction:
            for ticket, packed in zip(job.tickets, job.inputs, strict=True):
                transaction.hset(keys.inputs(job.id), str(ticket.chunk), packed)
            if job.blanks is not None:
                transaction.hset(keys.inputs(job.id), keys.BLANKS, job.blanks)
            self._queue.add(tickets, transaction)
            change(transaction, "create", job.id, *terms, *chain(*fields.items()))
            reply: list[bytes] | bytes = transaction.execute()[-1]
        return reply
