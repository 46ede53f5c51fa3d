"""What a worker does in the store: it claims a chunk, and pauses it or saves its results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from ogive.experiment.wells import Wells
from ogive.schemas.plates import PlateSummary
from ogive_worker.store import keys
from ogive_worker.store.jobs import JobStore
from ogive_worker.store.packing import (
    pack_results,
    pack_texts,
    unpack_results,
    unpack_texts,
    unpack_wells,
)
from ogive_worker.store.queue import ChunkQueue, Ticket
from ogive_worker.store.records import JobRecord
from ogive_worker.store.script import change

_SLOW_SECONDS = 60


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


class ChunkStore(JobStore):
    """A chunk's bytes go beside each script, in its transaction: they are slow through Lua."""

    def claim(self, ticket: Ticket) -> Claim | None:
        """Count an attempt at a chunk. None if its results are no longer needed."""
        with self._redis.pipeline() as transaction:
            change(transaction, "claim", ticket.job_id, to_json(ticket))
            transaction.hget(keys.inputs(ticket.job_id), str(ticket.chunk))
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
        return bool(change(self._redis, "try", ticket.job_id, ticket.chunk, series)[0])

    def end_series(self, ticket: Ticket) -> None:
        self._redis.hdel(keys.record(ticket.job_id), f"trying:{ticket.chunk}")

    def mark_slow(self, job: JobRecord) -> None:
        """Keep the owner's jobs of this operation out of the short queues for a while."""
        self._redis.set(keys.slow_mark(job.owner, job.header.operation), 1, ex=_SLOW_SECONDS)

    def pause(self, ticket: Ticket, part: Output) -> None:
        """Keep the results of a turn, and leave the rest of the chunk for another."""
        results = pack_results(part.results)
        packed = pack_texts([results, to_json(part.counts), part.fits, part.measures])
        with self._redis.pipeline() as transaction:
            transaction.hsetnx(keys.parts(ticket.job_id), f"{ticket.chunk}:{ticket.start}", packed)
            change(transaction, "pause", ticket.job_id, to_json(ticket), ticket.start + part.series)
            _, released = transaction.execute()[-1]
        self._enqueue(released)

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
        is_short = int(results == output.results)
        outcome = to_json(output.counts), seconds, int(given_up), size, is_short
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
        change(self._redis, "save_plate", ticket.job_id, ticket.id, keys.PLATE, json)

    def _enqueue(self, released: list[bytes]) -> None:
        ChunkQueue(self._redis).enqueue(released)
