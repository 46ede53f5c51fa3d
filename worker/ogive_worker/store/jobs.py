"""Creates, reads and changes jobs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from pydantic_core import from_json, to_json
from redis import Redis

from ogive.batch import Batch
from ogive.schemas.plates import Blank, Plate
from ogive_worker.settings import WEEK_SECONDS
from ogive_worker.store import keys
from ogive_worker.store.packing import unpack
from ogive_worker.store.queue import ChunkQueue, Ticket
from ogive_worker.store.records import FORMAT, Header, JobRecord, Snapshot
from ogive_worker.store.room import Room

_SCRIPT = (files("ogive_worker.store") / "jobs.lua").read_text("utf-8")

_PRUNED_AT_ONCE = 100


class NoSuchJobError(Exception):
    """The job never existed, was deleted or has expired."""


@dataclass(frozen=True)
class NewJob:
    id: str
    header: Header
    total: int
    tickets: list[Ticket]
    inputs: list[bytes]  # one packed batch for each ticket
    result_bytes: int  # an estimate
    retention_seconds: int
    blanks: bytes | None = None  # as JSON, for the summary of a plate
    listed: bool = True


@dataclass(frozen=True)
class Claim:
    """A chunk that a worker is about to run, for the `attempt`th time."""

    attempt: int
    job: JobRecord
    batch: Batch | None  # None if all that is left to do is the summary of the plate


class JobStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._room = Room(redis)

    def create(self, job: NewJob, queue: ChunkQueue) -> JobRecord:
        """Store a job and queue its chunks, all or nothing."""
        self._room.take(sum(map(len, job.inputs)) + job.result_bytes)
        with self._redis.pipeline() as transaction:
            for ticket, packed in zip(job.tickets, job.inputs, strict=True):
                transaction.hset(keys.inputs(job.id), str(ticket.chunk), packed)
            if job.blanks is not None:
                transaction.hset(keys.inputs(job.id), keys.BLANKS, job.blanks)
            queue.add(job.tickets, transaction)
            # A short retention must not remove a job that is still waiting its turn.
            lifetime = max(job.retention_seconds, WEEK_SECONDS)
            _change(
                transaction,
                "create",
                job.id,
                FORMAT,
                job.header.model_dump_json(),
                job.total,
                job.result_bytes,
                job.retention_seconds,
                lifetime,
                int(job.listed),
            )
            return JobRecord.parse_pairs(job.id, transaction.execute()[-1])

    def read(self, job_id: str) -> JobRecord:
        stored: Any = self._redis.hgetall(keys.record(job_id))
        if not stored:
            raise NoSuchJobError
        return JobRecord.parse(job_id, stored)

    def read_page(self, job: JobRecord, page: int) -> Snapshot:
        """The job as it is now and, if it has ended, the results of a page, counted from 1."""
        chunks = range(job.header.page_edges[page - 1], job.header.page_edges[page])
        with self._redis.pipeline() as snapshot:
            snapshot.hgetall(keys.record(job.id))
            snapshot.hmget(keys.results(job.id), [keys.PLATE, *map(str, chunks)])
            stored, (plate, *runs) = snapshot.execute()
        if not stored:
            raise NoSuchJobError
        job = JobRecord.parse(job.id, stored)
        return Snapshot(job, [run for run in runs if run is not None and job.ended], plate)

    def read_plate(self, job: JobRecord) -> bytes | None:
        plate: Any = self._redis.hget(keys.results(job.id), keys.PLATE)
        return plate or None

    def read_blanks(self, job: JobRecord) -> list[Blank]:
        blanks: Any = self._redis.hget(keys.inputs(job.id), keys.BLANKS)
        return [Blank(**fields) for fields in from_json(blanks or b"[]")]

    def read_chunks(self, job: JobRecord) -> Iterator[tuple[Batch, list[dict[str, Any]]]]:
        """Each chunk's series and results. A chunk that was canceled has none of the latter."""
        for chunk in map(str, range(job.header.page_edges[-1])):
            with self._redis.pipeline() as snapshot:
                snapshot.hget(keys.inputs(job.id), chunk)
                snapshot.hget(keys.results(job.id), chunk)
                packed, run = snapshot.execute()
            if packed is None:
                raise NoSuchJobError
            yield unpack(packed), from_json(b"[%b]" % (run or b""))

    def read_newest(self, count: int, before: int | None) -> tuple[list[JobRecord], int | None]:
        """Up to `count` jobs, newest first, and the `before` that gives the next ones, if any."""
        found: list[tuple[JobRecord, int]] = []
        while len(found) <= count:
            newest = "+inf" if before is None else f"({before}"
            entries: Any = self._redis.zrevrangebyscore(
                keys.JOBS, newest, "-inf", start=0, num=count + 1, withscores=True
            )
            if not entries:
                return [job for job, _ in found], None
            with self._redis.pipeline(transaction=False) as pipeline:
                for job_id, _ in entries:
                    pipeline.hgetall(keys.record(job_id.decode()))
                for (job_id, created), stored in zip(entries, pipeline.execute(), strict=True):
                    before = int(created)
                    if stored:
                        found.append((JobRecord.parse(job_id.decode(), stored), before))
        return [job for job, _ in found[:count]], found[count - 1][1]

    def cancel(self, job_id: str) -> None:
        """End a job that is still open. Its queued chunks are dropped as workers reach them."""
        _change(self._redis, "cancel", job_id)

    def delete(self, job_id: str) -> None:
        if not _change(self._redis, "delete", job_id):
            raise NoSuchJobError

    def claim(self, ticket: Ticket) -> Claim | None:
        """Count an attempt at a chunk. None if its results are no longer needed."""
        reply = _change(self._redis, "claim", ticket.job_id, ticket.id, ticket.chunk)
        if not reply:
            return None
        attempt, pairs, *packed = reply
        job = JobRecord.parse_pairs(ticket.job_id, pairs)
        return Claim(attempt, job, unpack(packed[0]) if packed else None)

    def is_running(self, job_id: str) -> bool:
        return self._redis.hget(keys.record(job_id), "status") == b"running"

    def drop(self, ticket: Ticket) -> None:
        """Tell the sweep that a chunk was left unfinished on purpose."""
        self._redis.hdel(keys.PENDING, ticket.id)

    def save(
        self,
        ticket: Ticket,
        results: bytes,
        counts: Mapping[str, int],
        *,
        given_up: bool = False,
        has_plate: bool = False,
    ) -> bool:
        """Keep a chunk's results unless it has some. Returns whether `save_plate` is now due.

        The last chunk of a job without a plate ends it. `counts` counts each series once. A job
        with a chunk that was `given_up` ends as failed.
        """
        outcome = (results, to_json(counts), int(given_up), int(has_plate))
        return bool(_change(self._redis, "save", ticket.job_id, ticket.id, ticket.chunk, *outcome))

    def save_plate(self, ticket: Ticket, plate: Plate | None) -> None:
        """End the job: as failed if its plate could not be summarised."""
        json = to_json(plate, inf_nan_mode="null")
        _change(self._redis, "save_plate", ticket.job_id, ticket.id, keys.PLATE, json)

    def prune(self) -> None:
        """Take the oldest jobs off the shared lists if they have expired."""
        oldest: Any = self._redis.zrange(keys.JOBS, 0, _PRUNED_AT_ONCE - 1)
        # Jobs expire in nearly the order of their creation, so one look usually settles it.
        if not oldest or self._redis.exists(keys.record(oldest[0].decode())):
            return
        for job_id in oldest:
            if not self._redis.exists(keys.record(job_id.decode())):
                _change(self._redis, "delete", job_id.decode())


def _change(client: Redis, action: str, job_id: str, *arguments: str | bytes | int) -> Any:
    """Run one of the actions in jobs.lua."""
    own = (keys.record(job_id), keys.inputs(job_id), keys.results(job_id))
    names = (*own, keys.JOBS, keys.PENDING, keys.RESERVED)
    return client.eval(_SCRIPT, len(names), *names, action, job_id, keys.ENDED_CHANNEL, *arguments)
