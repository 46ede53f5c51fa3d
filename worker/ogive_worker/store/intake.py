"""Lets a new job into the store, or says why not."""

import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pydantic_core import to_json
from redis import Redis, RedisError
from rq.job import Job

from ogive_worker.settings import WEEK_SECONDS, Settings
from ogive_worker.store import keys
from ogive_worker.store.jobs import JobStore
from ogive_worker.store.packing import Pieces
from ogive_worker.store.queue import ChunkQueue, Ticket, queue_key
from ogive_worker.store.records import FORMAT, Header, JobRecord
from ogive_worker.store.script import change

# A larger input is written in pieces, so that neither the store nor the disk is held up for long.
_PIECE_BYTES, _FLUSH_BYTES = 2_000_000, 8_000_000
_STAGING_SECONDS = 120
_READY_BYTES = 20_000  # the room that a job of one curve takes


class KeyReusedError(Exception):
    """An idempotency key came with another request than before."""


class TooMuchQueuedError(Exception):
    """The owner has as much unfinished work as it may."""


class StoreFullError(Exception):
    """The store has no room for a job at present."""


class JobTooLargeError(Exception):
    """Even an empty store would have no room for a job."""


class UnwrittenError(RedisError):
    """What the store was given has not reached its disk."""


_REFUSALS = {
    b"too_much": TooMuchQueuedError,
    b"full": StoreFullError,
    b"too_large": JobTooLargeError,
    b"unwritten": UnwrittenError,
}


@dataclass(frozen=True)
class NewJob:
    id: str
    header: Header
    total: int
    ticket: Ticket  # of the first chunk. Each leads to the next
    inputs: list[Pieces]  # the packed wells of each chunk
    result_bytes: int  # the most that they should take
    seconds: float  # an estimate
    retention_seconds: int
    blanks: bytes | None = None  # as JSON, for the summary of a plate
    listed: bool = True


class Intake:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis, self._settings, self._queue = redis, settings, ChunkQueue(redis)

    def admit(self, job: NewJob, idempotency_key: str = "") -> JobRecord:
        """Store a job and queue it, all or nothing; or return the one that has its key."""
        inputs = {str(chunk): packed for chunk, packed in enumerate(job.inputs)}
        if job.blanks is not None:
            inputs[keys.BLANKS] = [job.blanks]
        size = sum(map(len, chain(*inputs.values())))
        terms = {
            "owner": job.ticket.owner,
            "key": idempotency_key,
            "inputs": len(inputs),
            "bytes": job.result_bytes,
            "seconds": job.seconds,
            "listed": job.listed,
            # A short retention must not remove a job that is still waiting its turn.
            "lifetime": max(job.retention_seconds, WEEK_SECONDS),
            "most_jobs": self._settings.max_open_jobs,
            "most_seconds": self._settings.max_open_seconds,
            "budget": self._settings.store_budget,
        }
        reply = None
        if idempotency_key or size > _PIECE_BYTES:
            whole = to_json(terms | {"bytes": job.result_bytes + size})
            reply, _ = change(self._redis, "look", job.id, whole)
        verdict, found = _accepted(reply or self._create(job, inputs, to_json(terms)))
        if verdict == b"created":
            self.flush(job.id)
            return JobRecord.parse_pairs(job.id, found)
        self.flush(found.decode())  # the first request for it may not have got that far
        record = JobStore(self._redis).read(found.decode())
        if not record.header.has_same_request(job.header):
            raise KeyReusedError
        return record

    def flush(self, job_id: str | None = None) -> None:
        """See that what the store has answered so far is on disk, with this job if one is named.

        Unless Redis syncs every write, it answers even one that its log refused; but then it
        refuses a PING. The private store leaves syncing to this, while the workers go ahead: with
        `appendfsync always`, each of a chunk's five writes would wait for the disk in turn.
        """
        with self._redis.pipeline(transaction=False) as check:
            check.ping()
            if job_id:  # the store may have restarted since, without it
                check.exists(keys.record(job_id))
            if not all(check.execute()):
                raise UnwrittenError
        if folder := self._settings.store_log_folder:
            try:
                for path in folder.glob("*.incr.aof"):
                    # A rewrite removes a log only once the one that replaces it is on disk.
                    with suppress(FileNotFoundError), path.open("rb", buffering=0) as log:
                        os.fsync(log.fileno())
            except OSError as error:
                raise UnwrittenError from error

    def check_room(self) -> None:
        """Raises if even the smallest job would be refused."""
        self._redis.ping()
        reply, _ = change(
            self._redis, "look_for_room", "-", _READY_BYTES, self._settings.store_budget
        )
        if reply:
            raise StoreFullError

    def _create(self, job: NewJob, inputs: dict[str, Pieces], terms: bytes) -> list[Any]:
        fields: dict[str, str | int] = {
            "format": FORMAT,
            "header": job.header.model_dump_json(),
            "operation": job.header.operation,
            "total": job.total,
            "chunks": len(job.inputs),
            "retention": job.retention_seconds,
        }
        if job.header.has_plate:
            fields["has_plate"] = 1
        if job.header.webhook_url:
            fields["webhook"] = "pending"
        entry = to_json(job.ticket), queue_key(job.ticket.queue), Job.key_for(job.ticket.id)
        with self._redis.pipeline() as transaction:
            size = unflushed = 0
            for name, pieces in inputs.items():
                if size > _PIECE_BYTES:
                    change(transaction, "stage", job.id, _STAGING_SECONDS)
                    transaction.execute()
                    size, unflushed = 0, unflushed + size
                if unflushed > _FLUSH_BYTES:
                    self.flush()
                    unflushed = 0
                packed = b"".join(pieces)
                transaction.hset(keys.inputs(job.id), name, packed)
                size += len(packed)
            self._queue.add([job.ticket], transaction)
            change(transaction, "create", job.id, terms, *entry, *chain(*fields.items()))
            reply: list[Any] = transaction.execute()[-1][0]
        return reply


def _accepted(reply: list[Any]) -> list[Any]:
    if reply[0] in _REFUSALS:
        raise _REFUSALS[reply[0]]
    return reply
