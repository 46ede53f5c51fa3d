"""The one task that workers run: analyse a chunk and save its results."""

import logging
import time
from collections import Counter
from dataclasses import dataclass, field

from pydantic_core import to_json

from ogive.batch import Batch
from ogive.operations import OPERATIONS, Operation
from ogive.schemas.requests import Options
from ogive.schemas.results import Notice, Result
from ogive_worker.planning import split
from ogive_worker.store.jobs import JobStore
from ogive_worker.store.queue import Ticket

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
        tally = self.operation.tally
        names = ["error" if r.status == "error" else str(getattr(r, tally)) for r in results]
        self.runs.append(to_json(results, inf_nan_mode="null")[1:-1])
        self.counts.update(names)

    def add_errors(self, batch: Batch, error: Notice) -> None:
        self.add(
            [
                self.operation.result(id=name, metadata=metadata, status="error", error=error)
                for name, metadata in zip(batch.ids, batch.metadata, strict=True)
            ]
        )


def run_chunk(store: JobStore, ticket: Ticket) -> None:
    deadline = time.monotonic() + ticket.deadline_seconds
    claim = store.claim(ticket)
    if claim is None:
        return
    operation = OPERATIONS[claim.header.operation]
    output = _Output(operation)
    given_up = claim.attempt > ticket.max_attempts
    if given_up:
        logger.error("Giving up chunk %s after %d attempts.", ticket.id, ticket.max_attempts)
        output.add_errors(claim.batch, _GIVEN_UP)
    else:
        options = operation.options.model_validate(claim.header.provenance.options)
        for span in split(operation.cost(claim.batch.lengths, options), _SLICE_SECONDS):
            if span.start and not store.is_running(ticket.job_id):
                store.drop(ticket)
                return
            if time.monotonic() > deadline:
                raise TimeoutError(f"Chunk {ticket.id} took over {ticket.deadline_seconds} s.")
            _analyse(claim.batch.slice(span.start, span.stop), options, output, ticket)
    store.save(ticket, b",".join(output.runs), output.counts, given_up=given_up)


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
