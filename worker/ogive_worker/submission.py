"""Turns a submission into a job that is ready to be stored."""

import math
from dataclasses import replace
from itertools import accumulate, chain

import numpy as np
from pydantic_core import to_json

from ogive import pipeline
from ogive.experiment.wells import Wells
from ogive.pipeline import Plan, Span
from ogive.schemas import limits
from ogive.submission import Submission
from ogive_worker.planning import plan_pages
from ogive_worker.settings import Settings
from ogive_worker.store import keys
from ogive_worker.store.intake import NewJob
from ogive_worker.store.packing import pack_wells
from ogive_worker.store.queue import Ticket
from ogive_worker.store.records import Header, JobRecord

# Jobs expected to take no longer than these overtake the others,
_QUEUES = ((0.1, keys.QUICK_QUEUE), (1.0, keys.SMALL_QUEUE), (math.inf, keys.LARGE_QUEUE))
# unless a step that cannot be interrupted, a series or the summary of a plate, is longer than this.
_LONGEST_SHORT_STEP = 0.1
_SUMMARY_SECONDS_PER_WELL = 6e-5
# Costs are rough and machines are shared, so only a series that is far too slow is stopped.
_PATIENCE_SECONDS = 30
# For reserving room in the store.
_BYTES_PER_JOB = 4_000  # its record, its tickets and its entries in lists
_BYTES_PER_MEASURES = 1_600  # of a well of a plate
_BYTES_PER_GROUP = 12_000  # in the summary of a plate, with its curve and comparisons
_JSON_BYTES_PER_READING = 50

_REFIT_RETENTION_SECONDS = 60


def prepare_job(job_id: str, owner: str, submission: Submission, settings: Settings) -> NewJob:
    operation, experiment, order = submission
    prepared = pipeline.prepare(experiment, operation, order.options)
    header = Header(
        **dict(submission.description(prepared)),
        webhook_url=order.webhook_url,
        has_plate=prepared.has_conclusions,
        page_edges=[],
    )
    job = _cut(job_id, owner, header, prepared.wells, prepared.plan, settings)
    if not prepared.blanks:
        return job
    blanks = to_json(prepared.blanks)
    return replace(job, blanks=blanks, result_bytes=job.result_bytes + len(blanks))


def prepare_refit(job_id: str, original: JobRecord, well: Wells, settings: Settings) -> NewJob:
    """A well of a job in format 1, which kept no fits, for the service's own brief use."""
    header = original.header.model_copy(update={"has_plate": False, "webhook_url": None})
    job = _cut(job_id, original.owner, header, well, header.plan(), settings)
    return replace(job, retention_seconds=_REFIT_RETENTION_SECONDS, listed=False)


def _cut(
    job_id: str, owner: str, header: Header, wells: Wells, plan: Plan, settings: Settings
) -> NewJob:
    operation, options, assay = plan
    costs = operation.cost(wells.lengths, options, assay)
    # What a result repeats of its series.
    echoes = np.array([len(to_json(each)) if each else 0 for each in wells.metadata])
    echoes += len(to_json(wells.ids)) // len(wells) + 1
    if wells.contents:
        echoes += [len(to_json(each)) for each in wells.contents]
    sizes = echoes + float(options.result_bytes)
    # Its results and its input are read in separate pages.
    pages = plan_pages(costs, np.maximum(sizes, echoes + _JSON_BYTES_PER_READING * wells.lengths))
    if options.is_joint:
        pages = [[Span(0, len(wells), float(costs.sum()))]]
    header.page_edges = list(accumulate(map(len, pages), initial=0))

    seconds, longest_step = float(costs.sum()), float(costs.max())
    size = (
        _BYTES_PER_JOB + len(to_json(header)) + sizes.sum() + len(wells) * options.stored_fit_bytes
    )
    if header.has_plate:
        longest_step = max(longest_step, len(wells) * _SUMMARY_SECONDS_PER_WELL)
        groups = min(len(wells), limits.MAX_GROUPS)
        size += len(wells) * _BYTES_PER_MEASURES + groups * _BYTES_PER_GROUP + 2 * echoes.sum()
    may_be_short = options.is_predictable and longest_step <= _LONGEST_SHORT_STEP
    length = seconds if may_be_short else math.inf
    queue = next(name for most, name in _QUEUES if length <= most)
    return NewJob(
        id=job_id,
        header=header,
        total=len(wells),
        ticket=Ticket(job_id, 0, queue, _PATIENCE_SECONDS, settings.max_attempts, owner),
        inputs=[pack_wells(wells.slice(span.start, span.stop)) for span in chain(*pages)],
        result_bytes=int(size),
        seconds=seconds,
        retention_seconds=settings.retention_seconds,
    )
