"""Finds the series in a large JSON body, so that they can be parsed a few at a time.

Parsed whole, each reading would be a Python object, and then be copied by its validation. The body
is read in blocks and never held. Whether the pieces are JSON is left to the parser.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np

from ogive.numerics.arrays import Integers

_BLOCK_BYTES = 2**18
_BATCH_BYTES = 200_000
_NEAR_BYTES = 1_000  # as far as a key or a comma is looked for
_SERIES_KEY = re.compile(rb'[{,]\s*+"series"\s*+:\s*+\Z')
_NEXT_OBJECT = re.compile(rb"[ \t\r\n]*+(,)[ \t\r\n]*+\{")
_STEPS = np.zeros(256, dtype=np.int8)  # in depth, by character
_STEPS[[*b"[{"]], _STEPS[[*b"]}"]] = 1, -1


class Cut(NamedTuple):
    array: slice  # the value of "series", with its brackets
    batches: list[slice]  # of its items, without the commas between batches


class Scan(NamedTuple):
    """The counts take in the characters within strings, and so are upper bounds."""

    structure: int  # objects, arrays and fields
    commas: int
    cut: Cut | None  # None unless there is a long array of series


def scan(body: IO[bytes]) -> Scan:
    structure = commas = depth = quotes = 0
    cutter = _Cutter(body)
    for start, block in _blocks(body):
        text = np.frombuffer(block, np.uint8)
        commas += int(np.count_nonzero(text == ord(",")))
        places = np.flatnonzero((text >= ord(":")) | (text == ord('"')))  # so no digit
        marks = text[places]
        steps, quoted = _STEPS[marks], quotes + np.cumsum(marks == ord('"'))
        structure += int(np.count_nonzero((steps > 0) | (marks == ord(":"))))
        steps[quoted % 2 == 1] = 0
        depths = depth + np.cumsum(steps)
        if places.size:
            depth, quotes = depths[-1], quoted[-1]
        places += start
        cutter.follow(
            opened=places[(steps > 0) & (depths == 2)],
            items=places[(steps < 0) & (depths == 2)],
            closed=places[(steps < 0) & (depths == 1)],
        )
    return Scan(structure, commas, cutter.cut)


def _blocks(body: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each with its place, and with blanks for the quotes and backslashes that are escaped."""
    start, escape = 0, b""
    while block := _read(body, start, _BLOCK_BYTES):
        text = escape + block
        if b"\\" in text:
            text = text.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
        yield start - len(escape), text
        start, escape = start + len(block), b"\\" * text.endswith(b"\\")


def _read(body: IO[bytes], start: int, size: int) -> bytes:
    body.seek(start)
    return body.read(size)


class _Cutter:
    """Follows the objects and arrays that are the values of the body's own fields."""

    def __init__(self, body: IO[bytes]) -> None:
        self._body = body
        self._edges: list[int] = []  # of the value that is open: its bracket, and then commas
        self.cut: Cut | None = None

    def follow(self, opened: Integers, items: Integers, closed: Integers) -> None:
        """Given the places, in one block, at which values open, their items end and they close."""
        if self._edges:
            self._go_on(items, closed)
        ends = np.append(closed, np.iinfo(np.int64).max)[np.searchsorted(closed, opened)]
        for start in opened[ends - opened > _BATCH_BYTES].tolist():
            key = _read(self._body, max(start - _NEAR_BYTES, 0), min(start, _NEAR_BYTES))
            if _SERIES_KEY.search(key) and _read(self._body, start, 1) == b"[":
                self._edges = [start]
                self._go_on(items[items > start], closed[closed > start])

    def _go_on(self, items: Integers, closed: Integers) -> None:
        edges, items = self._edges, items[items < closed[0]] if closed.size else items
        while (items := items[items > edges[-1] + _BATCH_BYTES]).size:
            end = int(items[0]) + 1
            if not (comma := _NEXT_OBJECT.match(_read(self._body, end, _NEAR_BYTES))):
                break
            edges.append(end + comma.start(1))
        if closed.size:
            end, self._edges = int(closed[0]), []
            if _read(self._body, end, 1) == b"]":
                batches = [slice(a + 1, b) for a, b in pairwise([*edges, end])]
                self.cut = Cut(slice(edges[0], end + 1), batches)
