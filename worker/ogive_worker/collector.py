"""Tunes Python's cycle collector for processes that build many short-lived objects."""

import gc

_ALLOCATIONS_PER_COLLECTION = 200_000


def relax_collector() -> None:
    """Call once everything is imported.

    Requests and results hold no cycles, yet by default half the time of parsing a large request
    goes to searching them, and every loaded module, for some.
    """
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
