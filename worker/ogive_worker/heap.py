"""Tunes the management of memory for processes that build many short-lived objects."""

import gc

_ALLOCATIONS_PER_COLLECTION = 200_000
_LARGEST_REUSED_BYTES = 16 * 2**20


def relax_collector() -> None:
    """Call once everything is imported.

    Requests and results hold no cycles, yet by default half the time of parsing a large request
    goes to searching them, and every loaded module, for some.
    """
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)


def reuse_freed_memory() -> None:
    """Otherwise each chunk's arrays are given back to the system, and faulted in for the next.

    glibc keeps free up to twice the largest block that it has seen freed; see M_MMAP_THRESHOLD in
    mallopt(3). This block is never touched, and so takes no memory itself.
    """
    bytes(_LARGEST_REUSED_BYTES)
