"""Documents read by column, as a table needs them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from pydantic_core import from_json

from ogive.fitting.columns import MetricColumns
from ogive.numerics.arrays import Floats
from ogive.operations.results import Results
from ogive.reports import Document, with_quantities
from ogive.schemas.results import Result

ESTIMATE_FIELDS = ("value", "stderr", "low", "high")

# Of JSON values, or of numbers with NaN for null.
Column = Sequence[Any] | Floats

_BLOCK_CELLS = 100_000


class Block:
    """Some documents in a row."""

    def __init__(self, documents: list[Document]) -> None:
        self.documents = documents
        self._found: dict[str, list[Any]] = {"": documents}

    def __len__(self) -> int:
        return len(self.documents)

    def at(self, path: str) -> list[Any]:
        """Each document's value at a dotted path, or None."""
        if path not in self._found:
            parent, _, key = path.rpartition(".")
            self._found[path] = _picked(self.at(parent), key)
        return self._found[path]

    def field(self, path: str, key: str) -> list[Any]:
        """Of the objects at `path`. A key may hold dots."""
        return _picked(self.at(path), key)

    def estimate(self, path: str, key: str) -> Sequence[Column]:
        """A column for each of ESTIMATE_FIELDS."""
        found = self.field(path, key)
        return [_picked(found, name) for name in ESTIMATE_FIELDS]


def _picked(objects: list[Any], key: str) -> list[Any]:
    if not any(objects):
        return [None] * len(objects)
    return [each.get(key) if each else None for each in objects]


class ChunkBlock(Block):
    """The results of a chunk. Their estimates, which are most of them, never leave their arrays."""

    def __init__(self, results: Results, kind: type[Result], plate: Document | None) -> None:
        self._columns: dict[str, list[MetricColumns]] = {
            "fit.parameters": [fit.parameters for fit in results.fits],
            "fit.metrics": [fit.metrics for fit in results.fits],
            "metrics": results.metrics,
        }
        rest = copy(results)
        rest.metrics = []
        rest.fits = [
            replace(fit, parameter_names=[], metric_names=[], table=fit.table[:, :0], at=None)
            for fit in results.fits
        ]
        super().__init__(with_quantities(from_json(b"[%b]" % rest.json(kind)), plate))
        self._failed = list(results.notices.errors)

    def estimate(self, path: str, key: str) -> Sequence[Column]:
        table = np.full((len(ESTIMATE_FIELDS), len(self)), np.nan)
        if any(self.at(path)):
            table[:] = np.array(super().estimate(path, key), dtype=float)
        for columns in self._columns.get(path, ()):
            if key in columns.names:
                # Of two with one name, JSON keeps the last.
                place = len(columns.names) - 1 - columns.names[::-1].index(key)
                table[:, columns.wells] = columns.table[:, place].T
        if path == "metrics":
            table[:, self._failed] = np.nan
        table[np.isinf(table)] = np.nan
        return list(table)


@dataclass(frozen=True)
class Chunked:
    """A job's results, fetched or made anew whenever they are gone through."""

    chunks: Callable[[], Iterable[list[Document]]]
    blocks: Sequence[Block] | None = None  # if they can be had without the documents

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(self.chunks())


def blocks_of(documents: Iterable[Document], width: int) -> Iterable[Block]:
    """For a table of so many columns. No more documents are held than their source holds."""
    chunks: Iterable[list[Document]]
    if isinstance(documents, Chunked):
        if documents.blocks:
            return documents.blocks
        chunks = documents.chunks()
    else:
        chunks = [documents] if isinstance(documents, list) else ([each] for each in documents)
    step = _BLOCK_CELLS // width + 1
    return (Block(each[at : at + step]) for each in chunks for at in range(0, len(each), step))
