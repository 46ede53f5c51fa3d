"""The one task that workers run: analyse a chunk and save its results."""

import logging
import signal
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pydantic_core import to_json

from ogive import pipeline
from ogive.conclusions.measures import Measures
from ogive.experiment.wells import Wells
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.rivals import Rival
from ogive.operations.results import Results
from ogive.pipeline import Plan, Span, split
from ogive.schemas.plates import PlateSummary
from ogive.schemas.results import Notice
from ogive_worker import logs
from ogive_worker.store.jobs import Claim, JobStore, NoSuchJobError, Output
from ogive_worker.store.packing import pack_fits, pack_measures
from ogive_worker.store.queue import Ticket
from ogive_worker.store.records import JobRecord
from ogive_worker.warming import warm

logger = logging.getLogger(__name__)

# Compiled code cannot be interrupted, so it is given this much work at a time.
_SLICE_SECONDS = 0.1
_SLOWEST = 20  # times its estimate, beyond a ticket's patience
_UNEXPLAINED_DEATHS = 10  # of workers on one chunk, while they were analysing none of its series
_PLATE_SECONDS = 600

_INTERNAL_ERROR = Notice(
    code="internal_error",
    message="Ogive failed on this series. Please report it, with the series and the options.",
)
_CRASHED = Notice(
    code="crashed",
    message="Workers repeatedly died or hung on this series. Please report it, with the options.",
)
_GIVEN_UP = Notice(
    code="given_up",
    message="Workers repeatedly died on the group of series that held this "
    "one. Submit it again in a smaller request.",
)


def _failed(wells: Wells, error: Notice) -> Results:
    results = Results(wells)
    results.notices.errors = dict.fromkeys(range(len(wells)), error)
    return results


class _Output:
    """The results of a chunk so far."""

    def __init__(self, plan: Plan, has_plate: bool) -> None:
        self.plan, self._has_plate = plan, has_plate
        self._runs: list[bytes] = []
        self._outcomes: list[str] = []
        self._fits: list[FittedCurves] = []
        self._rivals: list[Rival] = []
        self._measures: list[Measures] = []

    def add(self, results: Results) -> None:
        operation, first = self.plan.operation, len(self._outcomes)
        run = to_json(results.objects(operation.result), inf_nan_mode="null")[1:-1]
        if self._has_plate:
            self._measures.append(pipeline.measures_of(results, self.plan))
        self._runs.append(run)
        self._outcomes += results.outcomes(operation.tally)
        self._fits += [replace(each.fit, wells=each.fit.wells + first) for each in results.fits]
        self._rivals += [Rival(replace(f, wells=f.wells + first), r) for f, r in results.rivals]

    def packed(self) -> Output:
        return Output(
            b",".join(self._runs),
            Counter(self._outcomes),
            pack_fits(self._fits, self._rivals) if self._fits else b"",
            pack_measures(Measures.join(self._measures)) if self._has_plate else b"",
        )


def run_chunk(store: JobStore, ticket: Ticket) -> None:
    logs.context.set({"job_id": ticket.job_id})
    claim = store.claim(ticket)
    if claim is None:
        return
    given_up = claim.attempt > _UNEXPLAINED_DEATHS
    if given_up:
        logger.error("Giving up chunk %d.", ticket.chunk)
    plan = claim.job.header.plan()
    warm(plan.operation)  # outside the time limit of a series
    if claim.wells is None:
        store.save_plate(ticket, None if given_up else _conclude(store, claim.job, plan))
        return
    start, output = time.monotonic(), _Output(plan, claim.job.header.has_plate)
    if given_up:
        output.add(_failed(claim.wells, _GIVEN_UP))
    elif not _run_series(store, ticket, claim, claim.wells, output):
        store.drop(ticket)
        return
    if store.save(ticket, output.packed(), time.monotonic() - start, given_up=given_up):
        store.save_plate(ticket, _conclude(store, claim.job, plan))


def _run_series(
    store: JobStore, ticket: Ticket, claim: Claim, wells: Wells, output: _Output
) -> bool:
    """Returns False if the job has ended meanwhile.

    After a worker has died on a chunk, its series are run one by one, to find any that is to blame.
    """
    operation, options, _ = output.plan
    costs, one_by_one = operation.cost(wells.lengths, options), claim.attempt > 1
    singles = (Span(series, series + 1, cost) for series, cost in enumerate(costs.tolist()))
    for span in singles if one_by_one else split(costs, _SLICE_SECONDS):
        some = wells.slice(span.start, span.stop)
        if 1 + claim.job.strikes.get((ticket.chunk, span.start), 0) >= ticket.max_attempts:
            logger.error("Giving up series %d of chunk %d.", span.start, ticket.chunk)
            output.add(_failed(some, _CRASHED))
            continue
        if one_by_one:
            is_wanted = store.start_series(ticket, span.start)
        else:
            is_wanted = span.start == 0 or store.is_running(ticket.job_id)
        if not is_wanted:
            return False
        with _exit_after(ticket.patience_seconds + _SLOWEST * span.seconds):
            _analyse(some, output, ticket)
    return True


@contextmanager
def _exit_after(seconds: float) -> Iterator[None]:
    """An alarm that nothing handles ends the process. No gentler way stops compiled code."""
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _conclude(store: JobStore, job: JobRecord, plan: Plan) -> PlateSummary | None:
    try:
        with _exit_after(_PLATE_SECONDS):
            return pipeline.conclude(list(store.read_measures(job)), store.read_blanks(job), plan)
    except NoSuchJobError:
        return None  # it was deleted meanwhile


def _analyse(wells: Wells, output: _Output, ticket: Ticket) -> None:
    """Add a result for each series, halving the wells that fail until the cause is alone."""
    try:
        output.add(pipeline.analyse(wells, output.plan))
    except Exception:
        if len(wells) == 1:
            logger.exception("A series of chunk %d failed.", ticket.chunk)
            output.add(_failed(wells, _INTERNAL_ERROR))
            return
    else:
        return
    middle = len(wells) // 2
    for half in (wells.slice(0, middle), wells.slice(middle, len(wells))):
        _analyse(half, output, ticket)
