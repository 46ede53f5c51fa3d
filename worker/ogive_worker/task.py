"""The one task that workers run: analyse a chunk and save its results."""

import logging
import signal
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ogive import pipeline
from ogive.conclusions.measures import Measures
from ogive.experiment.wells import Wells
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.rivals import Rival
from ogive.operations.results import Results
from ogive.pipeline import Plan
from ogive.schemas.plates import PlateSummary
from ogive.schemas.results import Notice
from ogive_worker import logs
from ogive_worker.pace import pace_of
from ogive_worker.store import keys
from ogive_worker.store.chunks import ChunkStore, Claim, Output
from ogive_worker.store.jobs import NoSuchJobError
from ogive_worker.store.packing import pack_fits, pack_measures, unpack_fits, unpack_measures
from ogive_worker.store.queue import Ticket
from ogive_worker.store.records import JobRecord
from ogive_worker.warming import warm

logger = logging.getLogger(__name__)

# After its turn, the rest of a chunk waits behind the work of other keys.
_SHORT_TURN_SECONDS, _LONG_TURN_SECONDS = 0.07, 0.3
_OVERRUN_SECONDS = 0.3  # of the processor: a turn so long had no place in a short queue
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
        self._counts: Counter[str] = Counter()
        self._fits: list[FittedCurves] = []
        self._rivals: list[Rival] = []
        self._measures: list[Measures] = []

    def __len__(self) -> int:
        return self._counts.total()

    def add(self, results: Results) -> None:
        operation = self.plan.operation
        run = results.json(operation.result)
        counts = Counter(results.outcomes(operation.tally))
        if self._has_plate:
            self._measures.append(pipeline.measures_of(results, self.plan))
        self._append(run, counts, [each.fit for each in results.fits], results.rivals)

    def add_packed(self, part: Output, wells: Wells) -> None:
        """The results of a turn, given the wells of its whole chunk."""
        if self._has_plate:
            own = wells.slice(len(self), len(self) + part.series)
            self._measures.append(unpack_measures(part.measures, own))
        fits, rivals = unpack_fits(part.fits) if part.fits else ([], [])
        self._append(part.results, part.counts, fits, rivals)

    def _append(
        self, run: bytes, counts: Mapping[str, int], fits: list[FittedCurves], rivals: list[Rival]
    ) -> None:
        first = len(self)
        self._runs.append(run)
        self._counts.update(counts)
        self._fits += [replace(fit, wells=fit.wells + first) for fit in fits]
        self._rivals += [Rival(replace(f, wells=f.wells + first), r) for f, r in rivals]

    def packed(self) -> Output:
        return Output(
            b",".join(self._runs),
            self._counts,
            pack_fits(self._fits, self._rivals) if self._fits else b"",
            pack_measures(Measures.join(self._measures)) if self._has_plate else b"",
        )


def run_chunk(store: ChunkStore, ticket: Ticket) -> None:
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
    start, used = time.monotonic(), time.thread_time()
    output, rest = _Output(plan, claim.job.header.has_plate), claim.wells
    if ticket.start:
        rest = rest.slice(ticket.start, len(rest))
    if given_up:
        output.add(_failed(rest, _GIVEN_UP))
    elif not _take_turn(store, ticket, claim, rest, output):
        store.drop(ticket)
        return
    if ticket.queue != keys.LARGE_QUEUE and time.thread_time() - used > _OVERRUN_SECONDS:
        store.mark_slow(claim.job)
    if len(output) < len(rest):
        store.pause(ticket, output.packed())
        return
    packed, parts = output.packed(), store.read_parts(ticket)
    if parts is None:
        store.drop(ticket)
        return
    if parts:
        whole = _Output(plan, claim.job.header.has_plate)
        for part in (*parts.values(), packed):
            whole.add_packed(part, claim.wells)
        packed = whole.packed()
    if store.save(ticket, packed, time.monotonic() - start, given_up=given_up, starts=parts):
        store.save_plate(ticket, _conclude(store, claim.job, plan))


def _take_turn(
    store: ChunkStore, ticket: Ticket, claim: Claim, wells: Wells, output: _Output
) -> bool:
    """Analyse wells until the turn is over. Returns False if the job has ended meanwhile.

    After a worker has died on a chunk, its series are run one by one, to find any that is to blame.
    That takes one turn, however long, since the next would not know to go on in that way.
    """
    operation, options, assay = output.plan
    spent = np.append(0, operation.cost(wells.lengths, options, assay).cumsum())
    turn = _LONG_TURN_SECONDS if ticket.queue == keys.LARGE_QUEUE else _SHORT_TURN_SECONDS
    began, elapsed = time.monotonic(), 0.0
    pace, one_by_one = pace_of(ticket.job_id), claim.attempt > 1
    while (first := len(output)) < len(wells):
        series, stop = ticket.start + first, first + 1
        if options.is_joint:
            stop = len(wells)
        elif not one_by_one:
            stop = pace.next_stop(spent, first, turn, elapsed)
        some = wells.slice(first, stop)
        if 1 + claim.job.strikes.get((ticket.chunk, series), 0) >= ticket.max_attempts:
            logger.error("Giving up series %d of chunk %d.", series, ticket.chunk)
            output.add(
                _failed(some if options.is_joint else wells.slice(first, first + 1), _CRASHED)
            )
            continue
        if one_by_one:
            is_wanted = store.start_series(ticket, series)
        else:
            is_wanted = first == 0 or store.is_running(ticket.job_id)
        if not is_wanted:
            return False
        with _exit_after(ticket.patience_seconds + _SLOWEST * (spent[stop] - spent[first])):
            _analyse(some, output, ticket)
        elapsed = time.monotonic() - began
        pace.note(spent[stop], elapsed)
        if not one_by_one and pace.is_turn_over(spent, stop, turn, elapsed):
            break
    if one_by_one:  # or a death while saving would be blamed on the last series
        store.end_series(ticket)
    return True


@contextmanager
def _exit_after(seconds: float) -> Iterator[None]:
    """An alarm that nothing handles ends the process. No gentler way stops compiled code."""
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _conclude(store: ChunkStore, job: JobRecord, plan: Plan) -> PlateSummary | None:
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
        if len(wells) == 1 or output.plan.options.is_joint:
            logger.exception("A series of chunk %d failed.", ticket.chunk)
            output.add(_failed(wells, _INTERNAL_ERROR))
            return
    else:
        return
    middle = len(wells) // 2
    for half in (wells.slice(0, middle), wells.slice(middle, len(wells))):
        _analyse(half, output, ticket)
