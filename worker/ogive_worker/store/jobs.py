"""Reads and changes jobs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from redis import Redis

from ogive.conclusions.measures import Measures
from ogive.experiment.wells import Wells
from ogive.fitting.curve import FittedCurve
from ogive.reports import Document
from ogive.schemas.plates import Blank, PlateSummary
from ogive_worker.store import format_1, keys
from ogive_worker.store.packing import unpack_fits, unpack_measures, unpack_wells
from ogive_worker.store.queue import ChunkQueue, Ticket, queue_key
from ogive_worker.store.records import JobRecord, Snapshot
from ogive_worker.store.script import change


class NoSuchJobError(Exception):
    """The job never existed, was deleted or has expired."""


@dataclass(frozen=True)
class Claim:
    """A chunk that a worker is about to run, for the `attempt`th time."""

    attempt: int
    job: JobRecord
    wells: Wells | None  # None if all that is left to do is the summary of the plate


class Output(NamedTuple):
    """What is kept of a chunk."""

    results: bytes  # JSON objects, joined by commas
    counts: Mapping[str, int]  # of each well once, by outcome
    fits: bytes = b""
    measures: bytes = b""


class StoredWell(NamedTuple):
    well: Wells  # as it was analysed
    result: Document
    fit: FittedCurve | None


class JobStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def owner(self, job_id: str) -> str | None:
        owner: Any = self._redis.hget(keys.record(job_id), "owner")
        return None if owner is None else str(owner.decode())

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

    def read_chunks(self, job: JobRecord) -> Iterator[tuple[Wells, list[Document]]]:
        """Each chunk's wells and results. A chunk that was canceled has none of the latter."""
        for chunk in range(job.header.page_edges[-1]):
            wells, (run,) = self._read_chunk(job, chunk, "")
            yield wells, _documents(run)

    def read_input(self, job: JobRecord, page: int) -> Iterator[Wells]:
        """The wells of a page, counted from 1, with their readings as they were read."""
        blanks = self.read_blanks(job) if job.format == 1 else []
        for chunk in range(job.header.page_edges[page - 1], job.header.page_edges[page]):
            wells, _ = self._read_chunk(job, chunk)
            yield format_1.with_readings(wells, blanks, job.header.plan()) if blanks else wells

    def read_measures(self, job: JobRecord) -> Iterator[Measures]:
        for chunk in range(job.header.page_edges[-1]):
            wells, (packed,) = self._read_chunk(job, chunk, keys.MEASURES)
            if packed is None:
                _, (run,) = self._read_chunk(job, chunk, "")
                yield format_1.measures(wells, _documents(run), job.header.plan())
            else:
                yield unpack_measures(packed, wells)

    def find(self, job: JobRecord, name: str) -> StoredWell | None:
        """The well with this id, if it has been analysed."""
        for chunk in range(job.header.page_edges[-1]):
            if name in self._read_chunk(job, chunk)[0].ids:
                wells, (run, fits) = self._read_chunk(job, chunk, "", keys.FITS)
                if run is None:
                    break
                place = wells.ids.index(name)
                fit = FittedCurve.of(place, *unpack_fits(fits)) if fits else None
                return StoredWell(wells.slice(place, place + 1), _documents(run)[place], fit)
        return None

    def _read_chunk(
        self, job: JobRecord, chunk: int, *prefixes: str
    ) -> tuple[Wells, list[bytes | None]]:
        with self._redis.pipeline() as snapshot:
            snapshot.hget(keys.inputs(job.id), str(chunk))
            for prefix in prefixes:
                snapshot.hget(keys.results(job.id), f"{prefix}{chunk}")
            packed, *parts = snapshot.execute()
        if packed is None:
            raise NoSuchJobError
        return unpack_wells(packed), parts

    def read_newest(
        self, owner: str, count: int, before: int | None
    ) -> tuple[list[JobRecord], int | None]:
        """Up to `count` jobs, newest first, and the `before` that gives the next ones, if any."""
        found: list[tuple[JobRecord, int]] = []
        while len(found) <= count:
            newest = "+inf" if before is None else f"({before}"
            entries: Any = self._redis.zrevrangebyscore(
                keys.jobs_of(owner), newest, "-inf", start=0, num=count + 1, withscores=True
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
        change(self._redis, "cancel", job_id)

    def delete(self, job_id: str) -> None:
        if not change(self._redis, "delete", job_id):
            raise NoSuchJobError

    def claim(self, ticket: Ticket) -> Claim | None:
        """Count an attempt at a chunk. None if its results are no longer needed."""
        reply = change(self._redis, "claim", ticket.job_id, ticket.id, ticket.chunk)
        if not reply:
            return None
        attempt, pairs, *packed = reply
        job = JobRecord.parse_pairs(ticket.job_id, pairs)
        return Claim(attempt, job, unpack_wells(packed[0]) if packed else None)

    def is_running(self, job_id: str) -> bool:
        return self._redis.hget(keys.record(job_id), "status") == b"running"

    def drop(self, ticket: Ticket) -> None:
        """Tell the sweep that a chunk was left unfinished on purpose."""
        self._redis.hdel(keys.PENDING, ticket.id)

    def start_series(self, ticket: Ticket, series: int) -> bool:
        """Note which series of a chunk is to blame if the worker dies. False if the job ended."""
        return bool(change(self._redis, "try", ticket.job_id, ticket.chunk, series))

    def save(
        self, ticket: Ticket, output: Output, seconds: float = 0, *, given_up: bool = False
    ) -> bool:
        """Keep a chunk's results unless it has some. Returns whether `save_plate` is now due.

        The last chunk of a job without a plate ends it. A job with a chunk that was `given_up`
        ends as failed.
        """
        chunk = (ticket.id, ticket.chunk, to_json(ticket), queue_key(ticket.queue))
        outcome = (to_json(output.counts), seconds, int(given_up))
        with self._redis.pipeline() as transaction:
            parts = {"": output.results, keys.FITS: output.fits, keys.MEASURES: output.measures}
            for prefix, part in parts.items():
                if part:
                    transaction.hsetnx(keys.results(ticket.job_id), f"{prefix}{ticket.chunk}", part)
            change(transaction, "save", ticket.job_id, *chunk, *outcome)
            plate_is_due, *released = transaction.execute()[-1]
        if released:  # they are pending already, so a sweep finds them if this process dies now
            ChunkQueue(self._redis).enqueue([ticket._replace(chunk=each) for each in released])
        return bool(plate_is_due)

    def save_plate(self, ticket: Ticket, plate: PlateSummary | None) -> None:
        """End the job: as failed if its plate could not be summarised."""
        json = to_json(plate, inf_nan_mode="null")
        change(self._redis, "save_plate", ticket.job_id, ticket.id, keys.PLATE, json)


def _documents(run: bytes | None) -> list[Document]:
    documents: list[Document] = from_json(b"[%b]" % (run or b""))
    return documents
