"""Reads, cancels and deletes jobs."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from redis import Redis

from ogive.conclusions.measures import Measures
from ogive.experiment.wells import Wells
from ogive.fitting.curve import FittedCurve
from ogive.reports import Document, with_quantities
from ogive.schemas.plates import Blank
from ogive_worker.store import format_1, keys
from ogive_worker.store.packing import (
    unpack_fits,
    unpack_measures,
    unpack_results,
    unpack_wells,
)
from ogive_worker.store.records import JobRecord, Snapshot
from ogive_worker.store.script import change, find_page

_PAGE_BYTES = 16 * 2**20
_INPUT_PAGE_BYTES = _PAGE_BYTES // 8  # packed: as JSON, each reading has its x beside it


class NoSuchJobError(Exception):
    """The job never existed, was deleted or has expired."""


class NoSuchPageError(Exception):
    """The job has fewer pages."""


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
        change(self._redis, "cancel", job_id)

    def delete(self, job_id: str) -> None:
        if not change(self._redis, "delete", job_id)[0]:
            raise NoSuchJobError


def _has_quantities(plate: bytes | None) -> bool:
    """Without parsing it. A user's text cannot match, since its quotes are escaped."""
    return b'"quantities":[{' in (plate or b"")


def _documents(run: bytes | None) -> list[Document]:
    documents: list[Document] = from_json(b"[%b]" % unpack_results(run or b""))
    return documents
