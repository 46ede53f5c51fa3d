"""Reads the series of a screen, which are only ids and readings, in half the usual time.

It takes only what the request's model would take, and leaves all else for that to judge.
"""

import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from ogive.experiment.wells import Wells, end_to_end
from ogive.schemas import limits

PLAIN_FIELDS = {"id", "y"}


def read_plain(
    text: bytes, x: list[float | None] | None, earlier: Mapping[str, int]
) -> Wells | None:
    """The wells of a JSON array of series, given the request's x and the ids that came before."""
    # Booleans would be packed as numbers. One letter is found far more quickly than a word.
    if any(word[:1] in text and word in text for word in (b"true", b"false")):
        return None
    try:
        series = orjson.loads(text)
        rows = [each["y"] for each in series]
        ids = [each.get("id", str(place)) for place, each in enumerate(series, len(earlier))]
        is_plain = set().union(*series) <= PLAIN_FIELDS and set(map(type, rows)) == {list}
        if not (is_plain and _are_new_ids(ids, earlier)):
            return None
        y = end_to_end(rows)
    except (ValueError, TypeError, KeyError, struct.error):
        return None
    lengths = list(map(len, rows))
    if max(lengths) > limits.MAX_POINTS or (x is not None and set(lengths) != {len(x)}):
        return None
    shared = np.array([None] if x is None else x, dtype=float)
    return Wells(ids, [{}] * len(ids), np.cumsum([0, *lengths]), shared, y, np.ones(1))


def _are_new_ids(ids: list[Any], earlier: Mapping[str, int]) -> bool:
    return (
        set(map(type, ids)) == {str}
        and 0 < min(map(len, ids)) <= max(map(len, ids)) <= limits.MAX_ID_LENGTH
        and len(ids) == len(set(ids))
        and earlier.keys().isdisjoint(ids)
        and len(earlier) + len(ids) <= limits.MAX_SERIES
    )
