"""Measures one analysis of one dataset through each interface for which there is time."""

import time
import warnings
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from benchmarks.client import OverLimitError
from benchmarks.survey.datasets import PLATE_WELLS
from benchmarks.survey.floors import uncollected
from benchmarks.timing import repeated

OVER_THE_LIMIT, SKIPPED, FAILED = "over the limit", "skipped", "failed"
USUAL_POINTS = 200
PROBE_SERIES = 6  # one of each kind of synthetic curve
PROBE_SECONDS = 0.01
REPEAT_SHARE, PEER_SHARE = 0.05, 0.2  # of a cell's budget
RSS_TOLERANCE = 1.001


@dataclass(frozen=True)
class Cell:
    seconds: float
    floor: float


@dataclass
class Row:
    analysis: str
    dataset: str
    series: int
    cells: dict[str, Cell | str] = field(default_factory=dict)  # or why there is none
    peer: float | None = None  # its seconds for all the series
    notes: list[str] = field(default_factory=list)


def library_cost(analysis, dataset):
    """Roughly the seconds of a call, and of each further series in it."""
    x, y = dataset.arrays

    def seconds(count):
        rows = y[np.resize(dataset.order, count)]
        return repeated(partial(analysis.run, x, rows), PROBE_SECONDS, time.process_time)[0]

    one = seconds(1)
    if len(y) == 1:
        return one, 0
    # Where series are quick, the call's own cost would hide that of a few.
    count = PROBE_SERIES if one > PROBE_SECONDS else 4 * PROBE_SERIES
    return one, max(seconds(count) - one, 0) / (count - 1)


def is_essential(case, interface):
    """Such cells run whatever they cost, so that every run covers each analysis, way and size."""
    dataset = case.dataset
    if dataset.path:
        return False
    if dataset.points == USUAL_POINTS and dataset.series == 1:
        return True
    if dataset.points == USUAL_POINTS and dataset.series == PLATE_WELLS:
        return interface.name == "library" or case.analysis.name == "categorize adaptive"
    return case.analysis.name == "categorize adaptive" and dataset.readings <= 2_000_000


def _obstacle(case, interface, cost, budget):
    """Why a cell is not to be run, if it is not."""
    series, readings = case.dataset.series, case.dataset.readings
    if readings > interface.most_readings:
        return OVER_THE_LIMIT
    estimate = np.dot(cost, (1, series)) + np.dot(interface.seconds, (1, series, readings))
    return SKIPPED if estimate > budget and not is_essential(case, interface) else None


def measure(case, interfaces, cost, budget):
    """`cost` is from `library_cost`, and `budget` is the seconds that one cell may take."""
    row = Row(case.analysis.name, case.dataset.name, case.dataset.series)
    needs_peer = True
    for interface in interfaces:
        if obstacle := _obstacle(case, interface, cost, budget):
            row.cells[interface.name] = obstacle
            continue
        try:
            row.cells[interface.name], output = _time(case, interface, REPEAT_SHARE * budget)
        except OverLimitError:
            row.cells[interface.name] = OVER_THE_LIMIT
        except Exception as error:  # one failure should not cost the rest of a long run
            row.cells[interface.name] = FAILED
            row.notes.append(f"{interface.name}: {error!r}")
        else:
            results = output if interface.name == "library" else []
            # At once, since a shared machine's speed drifts.
            if interface.analyses and needs_peer:
                _add_peer(row, case, results, budget)
                needs_peer = False
            errors = Counter(result.error.code for result in results if result.error)
            row.notes += [f"{count:,} with `{code}`" for code, count in errors.items()]
    if case.server:
        case.server.delete_jobs()
    return row


def _time(case, interface, seconds):
    call, floor_of = interface.prepare(case)
    ours, output = repeated(call, seconds, interface.clock)
    # A floor starts a process only if its interface does.
    clock = time.process_time if interface.served else interface.clock
    floor = sum(repeated(uncollected(bare), seconds / 2, clock)[0] for bare in floor_of(output))
    return Cell(ours, floor), output


def _add_peer(row, case, results, budget):
    peer = case.analysis.peer
    if case.dataset.arrays[1].shape[1] > peer.most_points:
        row.notes.append("too long for the peer")
        return
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            seconds, outputs = zip(*_peer_sample(peer, case.dataset, budget), strict=True)
    except ModuleNotFoundError as error:
        row.notes.append(f"no peer without {error.name}")
        return
    row.peer = np.mean(seconds) * row.series
    if len(seconds) < row.series:
        row.notes.append(f"peer scaled from {len(seconds):,} series")
    if peer.gives_rss and results:
        pairs = zip((results[number] for number in case.dataset.order), outputs, strict=False)
        no_worse = [ours.fit.rss <= RSS_TOLERANCE * rss for ours, rss in pairs if ours.fit]
        row.notes.append(f"RSS no worse in {sum(no_worse):,} of {len(no_worse):,}")


def _peer_sample(peer, dataset, budget):
    """The seconds and output for one series after another, until the peer's time is spent."""
    x, y = dataset.arrays
    deadline = time.process_time() + PEER_SHARE * budget
    for count, readings in enumerate(y[dataset.order[:PLATE_WELLS]], 1):
        known = np.isfinite(readings)
        call = peer.prepare(x if x is None else x[known], readings[known], dataset.period)
        yield repeated(call, REPEAT_SHARE * budget if len(y) == 1 else 0, time.process_time)
        if count >= PROBE_SERIES and time.process_time() > deadline:
            return
