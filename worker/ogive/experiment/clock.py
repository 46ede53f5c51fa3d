"""An x in hours as a time by the clock, for files that have dates or times of day."""

import math
from datetime import timedelta, timezone

import numpy as np

from ogive.experiment.experiment import UNDATED, Experiment
from ogive.numerics.arrays import Floats


def clock_facts(experiment: Experiment) -> dict[str, Floats]:
    """In seconds: the local time at which each well's x is 0, and how far that is ahead of UTC."""
    if not any(experiment.starts):
        return {}
    clocks = np.full((len(experiment.starts), 2), np.nan)
    for clock, start in zip(clocks, experiment.starts, strict=True):
        if start:
            clock[0] = (start.replace(tzinfo=None) - UNDATED).total_seconds()
            if (offset := start.utcoffset()) is not None:
                clock[1] = offset.total_seconds()
    return {"clock": clocks}


def time_at(clock: Floats, hours: float) -> str | None:
    """In ISO 8601, to the minute."""
    start, offset = clock.tolist()
    try:
        moment = UNDATED + timedelta(minutes=round(start / 60 + hours * 60))
    except (ValueError, OverflowError):  # unknown, or beyond the calendar
        return None
    if not math.isnan(offset):
        moment = moment.replace(tzinfo=timezone(timedelta(seconds=offset)))
    is_dated = not 0 <= start < timedelta(days=1).total_seconds()
    return (moment if is_dated else moment.time()).isoformat(timespec="seconds")
