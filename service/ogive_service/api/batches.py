"""Cuts the series out of a large JSON body, so that they can be parsed a few at a time.

Parsed whole, each reading would be a Python object, and then be copied by its validation.
"""

import re
from typing import NamedTuple

_BATCH_BYTES = 250_000
# Up to the next bracket that is not in a string.
_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{}])', re.DOTALL)
_SERIES_KEY = re.compile(rb'"series"\s*+:\s*+\[\Z')
_NEXT_OBJECT = re.compile(rb"[ \t\r\n]*+(,)[ \t\r\n]*+\{")
_DEEPEST = 200  # as in the parser


class Cut(NamedTuple):
    array: slice  # the value of "series", with its brackets
    batches: list[slice]  # of its items, without the commas between batches


def cut_series(body: bytes) -> Cut | None:
    """None if there is no array of series. Whether the pieces are JSON is left to the parser."""
    depth, place, edges = 0, 0, []
    while 0 <= depth <= _DEEPEST and (found := _BRACKET.match(body, place)):
        place = found.end()
        if found[1] in b"[{":
            depth += 1
            if depth == 2 and _SERIES_KEY.search(body, found.start(), place):
                edges = [place - 1]
            continue
        depth -= 1
        if edges and depth == 1:
            ends = [*edges[1:], place - 1]
            batches = [slice(start + 1, end) for start, end in zip(edges, ends, strict=True)]
            return Cut(slice(edges[0], place), batches) if found[1] == b"]" else None
        if depth == 0:
            break
        is_due = edges and depth == 2 and place - edges[-1] > _BATCH_BYTES
        if is_due and (comma := _NEXT_OBJECT.match(body, place)):
            edges.append(comma.start(1))
    return None
