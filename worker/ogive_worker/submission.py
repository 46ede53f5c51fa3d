"""Turns a checked request into a job that is ready to be stored."""

from itertools import accumulate
from typing import Any

from ogive import __version__
from ogive.batch import Batch
from ogive.operations import Operation
from ogive.schemas.requests import Request
from ogive_worker.planning import plan_pages
from ogive_worker.settings import Settings
from ogive_worker.store import keys
from ogive_worker.store.jobs import NewJob
from ogive_worker.store.packing import pack
from ogive_worker.store.queue import Ticket
from ogive_worker.store.records import Header, Provenance

# A job expected to take no longer than this overtakes the others.
_SMALL_JOB_SECONDS = 1.0
# Costs are rough and machines are shared, so only a chunk that is far too slow is stopped.
_DEADLINE_SECONDS = 60
_DEADLINE_FACTOR = 50
# For reserving room in the store.
_BYTES_PER_RESULT = 3_000
_BYTES_PER_CURVE_POINT = 100


def prepare_job(
    job_id: str, operation: Operation, request: Request[Any], input_sha256: str, settings: Settings
) -> NewJob:
    batch = Batch.from_request(request)
    costs = operation.cost(batch.lengths, request.options)
    pages = plan_pages(costs)
    spans = [span for page in pages for span in page]
    queue = keys.SMALL_QUEUE if costs.sum() <= _SMALL_JOB_SECONDS else keys.LARGE_QUEUE
    deadlines = [int(_DEADLINE_SECONDS + _DEADLINE_FACTOR * span.seconds) for span in spans]
    options = request.options.model_dump(mode="json")
    curve_points = request.options.curve_points
    return NewJob(
        id=job_id,
        header=Header(
            operation=operation.name,
            metadata=request.metadata,
            provenance=Provenance(version=__version__, options=options, input_sha256=input_sha256),
            page_edges=list(accumulate(map(len, pages), initial=0)),
        ),
        total=len(batch),
        tickets=[
            Ticket(job_id, chunk, queue, deadline, settings.max_attempts)
            for chunk, deadline in enumerate(deadlines)
        ],
        inputs=[pack(batch.slice(span.start, span.stop)) for span in spans],
        result_bytes=len(batch) * (_BYTES_PER_RESULT + _BYTES_PER_CURVE_POINT * curve_points),
        retention_seconds=settings.retention_seconds,
    )
