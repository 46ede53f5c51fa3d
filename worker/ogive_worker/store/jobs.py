"""Reads and changes jobs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from redis import Redis

from ogive.conclusions.measures import Measures
from ogive.experiment.wells import Wells
from ogive.fitting.curve import FittedCurve
from ogive.reports import Document, with_quantities
from ogive.schemas.plates import Blank, PlateSummary
from ogive_worker.store import format_1, keys
from ogive_worker.store.packing import (
    pack_results,
    pack_texts,
    unpack_fits,
    unpack_measures,
    unpack_results,
    unpack_texts,
    unpack_wells,
)
from ogive_worker.store.queue import ChunkQueue, Ticket
from ogive_worker.store.records import JobRecord, Snapshot
from ogive_worker.store.script import change, find_page

_PAGE_BYTES = 16 * 2**20
_INPUT_PAGE_BYTES = _PAGE_BYTES // 8  # packed: as JSON, each reading has its x beside it
_SLOW_SECONDS = 60


class NoSuchJobError(Exception):
    """The job never existed, was deleted or has expired."""


class NoSuchPageError(Exception):
    """The job has fewer pages."""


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

    @property
    def series(self) -> int:
        return sum(self.counts.values())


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

    def read_page(self, job_id: str, page: int = 1) -> Snapshot:
        """The job as it is now and, if it has ended, the results of a page, counted from 1."""
        job = self.read(job_id)
        if not job.ended:
            return Snapshot(job, [])
        chunks = self._page(job, keys.results(job_id), page, _PAGE_BYTES)
        with self._redis.pipeline() as snapshot:
            snapshot.hget(keys.record(job_id), "status")
            snapshot.hmget(keys.results(job_id), [keys.PLATE, *map(str, chunks)])
            status, (plate, *runs) = snapshot.execute()
        if status != job.status.encode():  # it was deleted, or the store restarted without its end
            return self.read_page(job_id, page)
        if job.status == "finished" and not all(runs):
            raise RuntimeError(f"The store has lost some results of job {job_id}.")
        runs = [unpack_results(run) for run in runs if run]
        if _has_quantities(plate):
            results = with_quantities([*chain(*map(_documents, runs))], from_json(plate))
            runs = [to_json(results)[1:-1]]
        return Snapshot(job, runs, plate, chunks.stop < job.chunks)

    def _page(self, job: JobRecord, key: str, page: int, most_bytes: int) -> range:
        if chunks := find_page(self._redis, key, job.header.page_edges, page, most_bytes):
            return chunks
        raise NoSuchPageError

    def read_plate(self, job: JobRecord) -> bytes | None:
        plate: Any = self._redis.hget(keys.results(job.id), keys.PLATE)
        return plate or None

    def read_blanks(self, job: JobRecord) -> list[Blank]:
        blanks: Any = self._redis.hget(keys.inputs(job.id), keys.BLANKS)
        return [Blank(**fields) for fields in from_json(blanks or b"[]")]

    def read_chunks(self, job: JobRecord) -> Iterator[tuple[Wells, list[Document]]]:
        """Each chunk's wells and results. A chunk that was canceled has none of the latter."""
        plate = self._quantities(job)
        for chunk in range(job.chunks):
            wells, (run,) = self._read_chunk(job, chunk, "")
            yield wells, with_quantities(_documents(run), plate)

    def _quantities(self, job: JobRecord) -> Document | None:
        """The job's plate, if it has any."""
        plate = self.read_plate(job) if job.header.plan().assay.standard_metric else None
        return from_json(plate) if plate and _has_quantities(plate) else None

    def read_input(self, job: JobRecord, page: int) -> tuple[list[Wells], bool]:
        """The wells of a page with their readings as they were read, and whether more follow."""
        chunks = self._page(job, keys.inputs(job.id), page, _INPUT_PAGE_BYTES)
        found = [self._read_chunk(job, chunk)[0] for chunk in chunks]
        if job.format == 1 and (blanks := self.read_blanks(job)):
            found = [format_1.with_readings(wells, blanks, job.header.plan()) for wells in found]
        return found, chunks.stop < job.chunks

    def read_measures(self, job: JobRecord) -> Iterator[Measures]:
        for chunk in range(job.chunks):
            wells, (packed,) = self._read_chunk(job, chunk, keys.MEASURES)
            if packed is None:
                _, (run,) = self._read_chunk(job, chunk, "")
                yield format_1.measures(wells, _documents(run), job.header.plan())
            else:
                yield unpack_measures(packed, wells)

    def find(self, job: JobRecord, name: str) -> StoredWell | None:
        """The well with this id, if it has been analysed."""
        for chunk in range(job.chunks):
            if name in self._read_chunk(job, chunk)[0].ids:
                wells, (run, fits) = self._read_chunk(job, chunk, "", keys.FITS)
                if run is None:
                    break
                place = wells.ids.index(name)
                fit = FittedCurve.of(place, *unpack_fits(fits)) if fits else None
                (result,) = with_quantities([_documents(run)[place]], self._quantities(job))
                return StoredWell(wells.slice(place, place + 1), result, fit)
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

    def cancel(self, job_id: str) -> None:
        """End a job that is still open. Its queued chunks are dropped as workers reach them."""
        self._change("cancel", job_id)

    def delete(self, job_id: str) -> None:
        if not self._change("delete", job_id):
            raise NoSuchJobError

    def claim(self, ticket: Ticket) -> Claim | None:
        """Count an attempt at a chunk. None if its results are no longer needed."""
        with self._redis.pipeline() as transaction:
            change(transaction, "claim", ticket.job_id, to_json(ticket))
            transaction.hget(keys.inputs(ticket.job_id), str(ticket.chunk))  # slow through Lua
            (reply, released), packed = transaction.execute()
        self._enqueue(released)
        if not reply:
            return None
        attempt, pairs, has_wells = reply
        job = JobRecord.parse_pairs(ticket.job_id, pairs)
        return Claim(attempt, job, unpack_wells(packed) if has_wells else None)

    def is_running(self, job_id: str) -> bool:
        return self._redis.hget(keys.record(job_id), "status") == b"running"

    def drop(self, ticket: Ticket) -> None:
        """Tell the sweep that a chunk was left unfinished on purpose."""
        self._redis.hdel(keys.PENDING, ticket.id)

    def start_series(self, ticket: Ticket, series: int) -> bool:
        """Note which series of a chunk is to blame if the worker dies. False if the job ended."""
        return bool(self._change("try", ticket.job_id, ticket.chunk, series))

    def end_series(self, ticket: Ticket) -> None:
        self._redis.hdel(keys.record(ticket.job_id), f"trying:{ticket.chunk}")

    def mark_slow(self, job: JobRecord) -> None:
        """Keep the owner's jobs of this operation out of the short queues for a while."""
        self._redis.set(keys.slow_mark(job.owner, job.header.operation), 1, ex=_SLOW_SECONDS)

    def pause(self, ticket: Ticket, part: Output) -> None:
        """Keep the results of a turn, and leave the rest of the chunk for another."""
        results = pack_results(part.results)
        packed = pack_texts([results, to_json(part.counts), part.fits, part.measures])
        self._change("pause", ticket.job_id, to_json(ticket), ticket.start + part.series, packed)

    def read_parts(self, ticket: Ticket) -> dict[int, Output] | None:
        """Those of a chunk's earlier turns, by their first series. None if they are not needed."""
        parts, start = {}, 0
        while start < ticket.start:
            packed: Any = self._redis.hget(keys.parts(ticket.job_id), f"{ticket.chunk}:{start}")
            if packed is None:
                return None
            results, counts, fits, measures = unpack_texts(packed)
            parts[start] = Output(unpack_results(results), from_json(counts), fits, measures)
            start += parts[start].series
        # A store that lost its last writes may since have cut the chunk elsewhere.
        return parts if start == ticket.start else None

    def save(
        self,
        ticket: Ticket,
        output: Output,
        seconds: float = 0,
        *,
        given_up: bool = False,
        starts: Iterable[int] = (),
    ) -> bool:
        """Keep a chunk's results unless it has some. Returns whether `save_plate` is now due.

        The last chunk of a job without a plate ends it. A job with a chunk that was `given_up`
        ends as failed. `starts` are those of the parts that the results replace.
        """
        results, size = pack_results(output.results), len(output.results)
        outcome = (
            to_json(output.counts),
            seconds,
            int(given_up),
            size,
            int(results == output.results),
        )
        with self._redis.pipeline() as transaction:
            parts = {"": results, keys.FITS: output.fits, keys.MEASURES: output.measures}
            for prefix, part in parts.items():
                if part:
                    transaction.hsetnx(keys.results(ticket.job_id), f"{prefix}{ticket.chunk}", part)
            for start in starts:
                transaction.hdel(keys.parts(ticket.job_id), f"{ticket.chunk}:{start}")
            change(transaction, "save", ticket.job_id, ticket.id, ticket.chunk, *outcome)
            plate_is_due, _ = transaction.execute()[-1]
        return bool(plate_is_due)

    def save_plate(self, ticket: Ticket, plate: PlateSummary | None) -> None:
        """End the job: as failed if its plate could not be summarised."""
        json = to_json(plate, inf_nan_mode="null")
        self._change("save_plate", ticket.job_id, ticket.id, keys.PLATE, json)

    def _change(self, action: str, job_id: str, *arguments: str | bytes | float) -> Any:
        reply, released = change(self._redis, action, job_id, *arguments)
        self._enqueue(released)
        return reply

    def _enqueue(self, released: list[bytes]) -> None:
        if released:
            ChunkQueue(self._redis).enqueue(released)


def _has_quantities(plate: bytes | None) -> bool:
    """Without parsing it. A user's text cannot match, since its quotes are escaped."""
    return b'"quantities":[{' in (plate or b"")


def _documents(run: bytes | None) -> list[Document]:
    documents: list[Document] = from_json(b"[%b]" % unpack_results(run or b""))
    return documents
