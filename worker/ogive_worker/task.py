"""The one task that workers run: analyse a chunk and save its results."""

import logging
import time
from collections import Counter
from dataclasses import dataclass, field

from pydantic_core import to_json

from ogive.batch import Batch
from ogive.operations import OPERATIONS, Operation
from ogive.plates.groups import measure, summarise
from ogive.schemas.plates import Plate
from ogive.schemas.requests import Options
from ogive.schemas.results import Notice, Result
from ogive_worker.planning import split
from ogive_worker.store.jobs import JobStore, NoSuchJobError
from ogive_worker.store.queue import Ticket
from ogive_worker.store.records import Header, JobRecord

logger = logging.getLogger(__name__)

# Compiled code cannot be interrupted, so it is given this much work at a time.
_SLICE_SECONDS = 0.1

_INTERNAL_ERROR = Notice(
    code="internal_error",
    message="Ogive failed on this series. Please report it, with the series and the options.",
)
_GIVEN_UP = Notice(
    code="given_up",
    message="Workers repeatedly died or ran out of time on the group of series that held this "
    "one. Submit it again in a smaller request.",
)


@dataclass
class _Output:
    """The results of a chunk so far, as the store keeps them."""

    operation: Operation
    runs: list[bytes] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, results: list[Result]) -> None:
        self.runs.append(to_json(results, inf_nan_mode="null")[1:-1])
        self.counts.update(map(self.operation.outcome, results))

    def add_errors(self, batch: Batch, error: Notice) -> None:
        results = [
            self.operation.result(id=name, metadata=metadata, status="error", error=error)
            for name, metadata in zip(batch.ids, batch.metadata, strict=True)
        ]
        self.add(self.operation.labelled(results, batch))


def run_chunk(store: JobStore, ticket: Ticket) -> None:
    claim = store.claim(ticket)
    if claim is None:
        return
    given_up = claim.attempt > ticket.max_attempts
    if given_up:
        logger.error("Giving up chunk %s after %d attempts.", ticket.id, ticket.max_attempts)
    if claim.batch is None:
        store.save_plate(ticket, None if given_up else _summarise(store, claim.job))
    elif _run_series(store, ticket, claim.job.header, claim.batch, given_up=given_up):
        store.save_plate(ticket, _summarise(store, claim.job))


def _run_series(
    store: JobStore, ticket: Ticket, header: Header, batch: Batch, *, given_up: bool
) -> bool:
    """Returns whether these were the last series of a plate."""
    deadline = time.monotonic() + ticket.deadline_seconds
    operation = OPERATIONS[header.operation]
    output = _Output(operation)
    if given_up:
        output.add_errors(batch, _GIVEN_UP)
    else:
        options = operation.options.model_validate(header.provenance.options)
        for span in split(operation.cost(batch.lengths, options), _SLICE_SECONDS):
            if span.start and not store.is_running(ticket.job_id):
                store.drop(ticket)
                return False
            if time.monotonic() > deadline:
                raise TimeoutError(f"Chunk {ticket.id} took over {ticket.deadline_seconds} s.")
            _analyse(batch.slice(span.start, span.stop), options, output, ticket)
    results = b",".join(output.runs)
    return store.save(ticket, results, output.counts, given_up=given_up, has_plate=header.has_plate)


def _summarise(store: JobStore, job: JobRecord) -> Plate | None:
    operation, options = OPERATIONS[job.header.operation], job.header.provenance.options
    wells = (well for chunk in store.read_chunks(job) for well in measure(operation, *chunk))
    try:
        return summarise(wells, store.read_blanks(job), options["dose_metric"], options["level"])
    except NoSuchJobError:
        return None  # it was deleted meanwhile


def _analyse(batch: Batch, options: Options, output: _Output, ticket: Ticket) -> None:
    """Add a result for each series, halving a batch that fails until the cause is alone."""
    try:
        output.add(output.operation.run(batch, options))
    except Exception:
        if len(batch) == 1:
            logger.exception("Series %r of chunk %s failed.", batch.ids[0], ticket.id)
            output.add_errors(batch, _INTERNAL_ERROR)
            return
    else:
        return
    middle = len(batch) // 2
    for half in (batch.slice(0, middle), batch.slice(middle, len(batch))):
        _analyse(half, options, output, ticket)
