"""Times rivals in turns, so that all of them meet the same machine."""

import os
import time
import tracemalloc
from contextlib import contextmanager

import numpy as np


@contextmanager
def one_core():
    """Threads that start inside the block stay on that core too."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def median_seconds(rivals, turns, clock=time.perf_counter):
    """For a mapping of names to functions. A first, untimed turn compiles and warms them."""
    times = {name: [] for name in rivals}
    for _ in range(1 + turns):
        for name, function in rivals.items():
            start = clock()
            _kept = function()  # freeing the results is not part of making them
            times[name].append(clock() - start)
            del _kept
    return {name: float(np.median(seconds[1:])) for name, seconds in times.items()}


def peak_bytes(function):
    """Of Python's and NumPy's allocations, which leave out a renderer's or calamine's own."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
