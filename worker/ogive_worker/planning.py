"""Cuts a job into chunks, the units of work that workers take from the queue."""

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.pipeline import Span, split

PAGE_SIZE = 1_000

# A job is cut into about this many chunks, so that all workers share it and end together...
_CHUNKS_PER_JOB = 24
# ...but none so short that the few milliseconds of queueing matter,
_SHORTEST_SECONDS = 0.08
# none so long that a small job waits noticeably for a free worker,
_LONGEST_SECONDS = 0.25
# and never so many that storing them holds up the store.
_MOST_CHUNKS = 10_000
# Nor is any so large that a page, which is made of whole chunks, could not be kept small.
_MOST_BYTES = 8_000_000


def plan_pages(costs: Floats, sizes: Floats) -> list[list[Span]]:
    """The chunks of each run of PAGE_SIZE series, given the seconds and bytes of each series.

    None straddles two runs, so a page is the results of some chunks, end to end.
    """
    total = float(costs.sum())
    seconds = min(max(total / _CHUNKS_PER_JOB, _SHORTEST_SECONDS), _LONGEST_SECONDS)
    seconds = max(seconds, total / _MOST_CHUNKS)
    weights = np.maximum(costs, sizes * (seconds / _MOST_BYTES))
    return [
        split(weights[first : first + PAGE_SIZE], seconds, first)
        for first in range(0, len(costs), PAGE_SIZE)
    ]
