"""Turns a submission into a job that is ready to be stored."""

import math
from dataclasses import replace
from itertools import accumulate

from pydantic_core import to_json

from ogive import pipeline
from ogive.experiment.wells import Wells
from ogive.pipeline import Plan
from ogive.submission import Submission
from ogive_worker.planning import plan_pages
from ogive_worker.settings import Settings
from ogive_worker.store import keys
from ogive_worker.store.intake import NewJob
from ogive_worker.store.packing import pack_wells
from ogive_worker.store.queue import Ticket
from ogive_worker.store.records import Header

# Jobs expected to take no longer than these overtake the others.
_QUEUES = ((0.1, keys.QUICK_QUEUE), (1.0, keys.SMALL_QUEUE), (math.inf, keys.LARGE_QUEUE))
# Costs are rough and machines are shared, so only a series that is far too slow is stopped.
_PATIENCE_SECONDS = 30
# For reserving room in the store.
_BYTES_PER_RESULT = 3_000
_BYTES_PER_CURVE_POINT = 100
_REFIT_SECONDS = 60


def prepare_job(job_id: str, submission: Submission, settings: Settings) -> NewJob:
    operation, experiment, order = submission
    prepared = pipeline.prepare(experiment, operation, order.options)
    header = Header(
        **dict(submission.description(prepared)),
        webhook_url=order.webhook_url,
        has_plate=prepared.wells.contents is not None,
        page_edges=[],
    )
    job = _cut(job_id, header, prepared.wells, prepared.plan, settings)
    return replace(job, blanks=to_json(prepared.blanks)) if prepared.blanks else job


def prepare_refit(job_id: str, original: Header, well: Wells, settings: Settings) -> NewJob:
    """A well of a job in format 1, which kept no fits, for the service's own brief use."""
    header = original.model_copy(update={"has_plate": False, "webhook_url": None})
    job = _cut(job_id, header, well, header.plan(), settings)
    return replace(job, retention_seconds=_REFIT_SECONDS, listed=False)


def _cut(job_id: str, header: Header, wells: Wells, plan: Plan, settings: Settings) -> NewJob:
    operation, options, _ = plan
    costs = operation.cost(wells.lengths, options)
    pages = plan_pages(costs)
    spans = [span for page in pages for span in page]
    seconds = float(costs.sum())
    queue = next(name for most, name in _QUEUES if seconds <= most)
    header.page_edges = list(accumulate(map(len, pages), initial=0))
    return NewJob(
        id=job_id,
        header=header,
        total=len(wells),
        tickets=[
            Ticket(job_id, chunk, queue, _PATIENCE_SECONDS, settings.max_attempts)
            for chunk in range(len(spans))
        ],
        inputs=[pack_wells(wells.slice(span.start, span.stop)) for span in spans],
        result_bytes=len(wells)
        * (
            _BYTES_PER_RESULT
            + options.stored_fit_bytes
            + _BYTES_PER_CURVE_POINT * options.curve_points
        ),
        seconds=seconds,
        retention_seconds=settings.retention_seconds,
    )
