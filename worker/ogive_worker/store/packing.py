"""Columns as bytes: the length of a JSON header, the header, and then the arrays as float64."""

import struct
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray
from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from ogive.conclusions.measures import Measures
from ogive.experiment.wells import Wells
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.rivals import Rival
from ogive.models.catalogue import CATALOGUE
from ogive.numerics.arrays import Floats, repeated
from ogive.numerics.scaling import Scale
from ogive.schemas.wells import AnalysedWell

_HEADER_LENGTH = struct.Struct("<Q")
_FLOAT = np.dtype("<f8")
_SHORT_BYTES = 16_384
_CONTENTS: TypeAdapter[list[AnalysedWell | None] | None] = TypeAdapter(
    list[AnalysedWell | None] | None
)


Pieces = list[bytes | memoryview]


def _pieces(header: dict[str, Any], arrays: Sequence[NDArray[Any]]) -> Pieces:
    text = to_json(header | {"sizes": [array.size for array in arrays]})
    numbers = (np.ascontiguousarray(array, _FLOAT).ravel().view(np.uint8) for array in arrays)
    return [_HEADER_LENGTH.pack(len(text)), text, *(each.data for each in numbers)]


def _pack(header: dict[str, Any], arrays: Sequence[NDArray[Any]]) -> bytes:
    return b"".join(_pieces(header, arrays))


def _header(packed: bytes) -> tuple[dict[str, Any], int]:
    """With the place where it ends."""
    end = _HEADER_LENGTH.size + _HEADER_LENGTH.unpack_from(packed)[0]
    return from_json(packed[_HEADER_LENGTH.size : end]), end


def _unpack(packed: bytes) -> tuple[dict[str, Any], list[Floats]]:
    header, end = _header(packed)
    numbers: Floats = np.frombuffer(packed, _FLOAT, offset=end)
    return header, np.split(numbers, np.cumsum(header["sizes"], dtype=int))[:-1]


def pack_wells(wells: Wells) -> Pieces:
    """To be joined. They share the readings' memory, which is most of a job's."""
    readings = [*wells.as_given(), *([] if wells.as_read is None else [wells.as_read])]
    header = {
        "ids": wells.ids,
        "metadata": wells.metadata,
        "wells": wells.contents,
        "offsets": wells.offsets.tolist(),
        "facts": {name: values.shape for name, values in wells.plate_facts.items()},
    }
    columns = [_once(column, wells.offsets[1]) for column in readings]
    return _pieces(header, [*wells.plate_facts.values(), *columns])


def unpack_wells(packed: bytes) -> Wells:
    header, arrays = _unpack(packed)
    offsets, names = np.array(header["offsets"], dtype=np.int64), header.get("facts", {})
    # Repeating also copies, which gives the kernels the writable, aligned arrays they expect.
    x, y, sigma, *as_read = (repeated(column, offsets[-1]) for column in arrays[len(names) :])
    facts = {
        name: values.reshape(names[name]).copy()
        for name, values in zip(names, arrays, strict=False)
    }
    contents = _CONTENTS.validate_python(header["wells"])
    for well in contents or ():
        if well and well.blank:
            well.role = "blank"  # format 1 has no roles
    readings = offsets, x, y, sigma
    return Wells(
        header["ids"], header["metadata"], *readings, contents, next(iter(as_read), None), facts
    )


def _once(column: Floats, length: int) -> Floats:
    """Only the first `length` values if the rest repeat them, as a shared x does."""
    first = column[: max(length, 1)]
    for start in (column[: 2 * length], column):  # the second well nearly always settles it
        if repeated(first, start.size).tobytes() != start.tobytes():
            return column
    return first


def pack_fits(fits: Iterable[FittedCurves], rivals: Iterable[Rival]) -> bytes:
    """A matrix for each model, with a row for each well. The reach of a chosen fit is NaN."""
    models, matrices = [], []
    for fit, reach in (*(Rival(fit, np.full(fit.wells.size, np.nan)) for fit in fits), *rivals):
        scale, (rows, columns) = fit.scale, np.tril_indices(fit.parameters.shape[1])
        models.append((fit.model.name, fit.model.variant, scale.log_x, fit.wells.size))
        parts = [
            *(fit.wells, reach, fit.critical_value),
            *(scale.x_origin, scale.x_span, scale.y_origin, scale.y_span),
            *(fit.parameters, fit.covariance_root[:, rows, columns]),
        ]
        matrices.append(
            np.column_stack(parts if fit.constants is None else [*parts, fit.constants])
        )
    return _pack({"models": models}, matrices)


def unpack_fits(packed: bytes) -> tuple[list[FittedCurves], list[Rival]]:
    header, matrices = _unpack(packed)
    fits, rivals = [], []
    for (name, variant, log_x, count), numbers in zip(header["models"], matrices, strict=True):
        model = CATALOGUE[name].member(variant)
        size = len(model.parameters)
        rows, columns = np.tril_indices(size)
        edges = np.cumsum([3, 4, size, rows.size])
        head, axes, parameters, triangles, constants = np.hsplit(numbers.reshape(count, -1), edges)
        (wells, reach, critical), root = head.T, np.zeros((count, size, size))
        root[:, rows, columns] = triangles
        x_origin, x_span, y_origin, y_span = axes.T
        fit = FittedCurves(
            model,
            wells.astype(np.int64),
            Scale(x_origin, x_span, y_origin, y_span, log_x),
            parameters.copy(),
            root,
            critical,
            constants if constants.size else None,
        )
        if np.isnan(reach[0]):
            fits.append(fit)
        else:
            rivals.append(Rival(fit, reach))
    return fits, rivals


def pack_results(json: bytes) -> bytes:
    """A quarter of the size, which spares the store most of its memory, disk and time."""
    return json if len(json) < _SHORT_BYTES else zstandard.compress(json, level=1)


def unpack_results(packed: bytes) -> bytes:
    return zstandard.decompress(packed) if packed.startswith(zstandard.FRAME_HEADER) else packed


def pack_texts(texts: Sequence[bytes]) -> bytes:
    header = _pack({"lengths": list(map(len, texts))}, [])
    return b"".join((header, *texts))


def unpack_texts(packed: bytes) -> list[bytes]:
    header, end = _header(packed)
    return [packed[a:b] for a, b in pairwise(accumulate(header["lengths"], initial=end))]


def pack_measures(measures: Measures) -> bytes:
    """Without what the chunk's wells hold."""
    header = {"outcomes": measures.outcomes, "names": measures.names}
    return _pack(header, [measures.values, measures.reported])


def unpack_measures(packed: bytes, wells: Wells) -> Measures:
    header, arrays = _unpack(packed)
    values, reported = (array.reshape(len(wells), -1) for array in arrays)
    return Measures(wells, header["outcomes"], header["names"], values, reported != 0)
