"""Cuts a job into chunks, the units of work that workers take from the queue."""

from ogive.numerics.arrays import Floats
from ogive.pipeline import Span, split

PAGE_SIZE = 1_000

# A job is cut into about this many chunks, so that all workers share it and end together...
_CHUNKS_PER_JOB = 24
# ...but none so short that the few milliseconds of queueing matter,
_SHORTEST_SECONDS = 0.05
# none so long that a small job waits noticeably for a free worker,
_LONGEST_SECONDS = 0.25
# and never so many that storing them holds up the store.
_MOST_CHUNKS = 10_000


def plan_pages(costs: Floats) -> list[list[Span]]:
    """The chunks of each page. None straddles two, so a page is its chunks' results end to end."""
    total = float(costs.sum())
    seconds = min(max(total / _CHUNKS_PER_JOB, _SHORTEST_SECONDS), _LONGEST_SECONDS)
    seconds = max(seconds, total / _MOST_CHUNKS)
    return [
        split(costs[first : first + PAGE_SIZE], seconds, first)
        for first in range(0, len(costs), PAGE_SIZE)
    ]
