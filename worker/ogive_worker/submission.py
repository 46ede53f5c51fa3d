"""Turns a checked request into a job that is ready to be stored."""

import math
from dataclasses import replace
from itertools import accumulate

from pydantic_core import to_json

from ogive.batch import Batch
from ogive.operations import OPERATIONS, Operation
from ogive.plates.blanks import subtract_blanks
from ogive.schemas.requests import Options
from ogive.uploads import Submission
from ogive_worker.planning import plan_pages
from ogive_worker.settings import Settings
from ogive_worker.store import keys
from ogive_worker.store.intake import NewJob
from ogive_worker.store.packing import pack
from ogive_worker.store.queue import Ticket
from ogive_worker.store.records import Header, Provenance

# Jobs expected to take no longer than these overtake the others.
_QUEUES = ((0.1, keys.QUICK_QUEUE), (1.0, keys.SMALL_QUEUE), (math.inf, keys.LARGE_QUEUE))
# Costs are rough and machines are shared, so only a series that is far too slow is stopped.
_PATIENCE_SECONDS = 30
# For reserving room in the store.
_BYTES_PER_RESULT = 3_000
_BYTES_PER_CURVE_POINT = 100
_REPEAT_SECONDS = 60


def prepare_job(
    job_id: str, operation: Operation, submission: Submission, settings: Settings
) -> NewJob:
    request = submission.request
    batch, blanks, warnings = subtract_blanks(Batch.from_request(request), operation)
    header = Header(
        operation=operation.name,
        metadata=request.metadata,
        provenance=Provenance.of(submission),
        warnings=[*submission.warnings, *warnings],
        webhook_url=request.webhook_url,
        has_plate=batch.wells is not None,
        page_edges=[],
    )
    job = _plan(job_id, header, batch, request.options, settings)
    return replace(job, blanks=to_json(blanks)) if blanks else job


def prepare_repeat(
    job_id: str, original: Header, batch: Batch, options: Options, settings: Settings
) -> NewJob:
    """Some of a job's series again, with other options, for the service's own brief use."""
    provenance = original.provenance.model_copy(update={"options": options.model_dump(mode="json")})
    header = Header(operation=original.operation, metadata={}, provenance=provenance, page_edges=[])
    job = _plan(job_id, header, batch, options, settings)
    return replace(job, retention_seconds=_REPEAT_SECONDS, listed=False)


def _plan(
    job_id: str, header: Header, batch: Batch, options: Options, settings: Settings
) -> NewJob:
    costs = OPERATIONS[header.operation].cost(batch.lengths, options)
    pages = plan_pages(costs)
    spans = [span for page in pages for span in page]
    seconds = float(costs.sum())
    queue = next(name for most, name in _QUEUES if seconds <= most)
    header.page_edges = list(accumulate(map(len, pages), initial=0))
    return NewJob(
        id=job_id,
        header=header,
        total=len(batch),
        tickets=[
            Ticket(job_id, chunk, queue, _PATIENCE_SECONDS, settings.max_attempts)
            for chunk in range(len(spans))
        ],
        inputs=[pack(batch.slice(span.start, span.stop)) for span in spans],
        result_bytes=len(batch)
        * (_BYTES_PER_RESULT + _BYTES_PER_CURVE_POINT * options.curve_points),
        seconds=seconds,
        retention_seconds=settings.retention_seconds,
    )
