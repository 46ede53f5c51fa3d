"""A batch as bytes: the length of a JSON header, the header, then x, y and sigma as float64."""

import struct

import numpy as np
from pydantic_core import from_json, to_json

from ogive.batch import Batch, Floats

_HEADER_LENGTH = struct.Struct("<Q")
_FLOAT = np.dtype("<f8")


def pack(batch: Batch) -> bytes:
    columns = [_once(column, batch.offsets[1]) for column in (batch.x, batch.y, batch.sigma)]
    header = to_json(
        {
            "ids": batch.ids,
            "metadata": batch.metadata,
            "wells": batch.wells,
            "offsets": batch.offsets.tolist(),
            "sizes": [column.size for column in columns],
        }
    )
    numbers = (column.astype(_FLOAT, copy=False).tobytes() for column in columns)
    return b"".join((_HEADER_LENGTH.pack(len(header)), header, *numbers))


def unpack(packed: bytes) -> Batch:
    end = _HEADER_LENGTH.size + _HEADER_LENGTH.unpack_from(packed)[0]
    header = from_json(packed[_HEADER_LENGTH.size : end])
    offsets = np.array(header["offsets"], dtype=np.int64)
    columns = np.split(np.frombuffer(packed, _FLOAT, offset=end), np.cumsum(header["sizes"][:-1]))
    # Repeating also copies, which gives the kernels the writable, aligned arrays they expect.
    x, y, sigma = (np.resize(column, offsets[-1]) for column in columns)
    return Batch(header["ids"], header["metadata"], offsets, x, y, sigma, header["wells"])


def _once(column: Floats, length: int) -> Floats:
    """Only the first `length` values if the rest repeat them, as a shared x does."""
    first = column[:length]
    return first if np.resize(first, column.size).tobytes() == column.tobytes() else column
