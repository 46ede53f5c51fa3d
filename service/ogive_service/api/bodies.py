"""Reads and checks a JSON body.

FastAPI's body parameters would do this with the standard library's parser, several times slower,
and would hold the parsed body for as long as the client waits for its job.
"""

import codecs
import os
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from typing import IO, Any, TypeVar
from uuid import uuid4

from pydantic_core import from_json

from ogive.experiment.wells import Wells
from ogive.schemas import limits, requests
from ogive_service.api.batches import Cut, Scan, scan
from ogive_service.api.plain_series import PLAIN_FIELDS, read_plain
from ogive_service.api.problems import ProblemError, malformed, refusing_faults

RequestT = TypeVar("RequestT", bound=requests.Request[Any])

_SHORT_BYTES = 500_000  # a longer body is parsed in batches
_WHOLE_BYTES = 16_000_000  # the most that is parsed at once, whatever it holds
_PLAIN_BYTES = 4_000_000  # more than a batch takes that ends in the longest series
_MOST_VALUES_AT_ONCE = 1_000_000  # far more than a batch holds, or all that is not a series


def check_structure(field: str, text: bytes) -> None:
    if len(text) > _SHORT_BYTES:
        _check_census(field, scan(BytesIO(text)))


def _check_census(field: str, found: Scan) -> None:
    # Counting is far quicker than parsing, and "{}," would take 25 times its size in memory.
    for seen, most, what in (
        (found.structure, limits.MAX_STRUCTURE, "objects, arrays and fields"),
        (found.commas, limits.MAX_VALUES, "values"),
    ):
        if seen > most:
            raise malformed(413, field, f"Must hold at most {most:,} {what}; split the request")


def parse_body(body: IO[bytes], model: type[RequestT]) -> tuple[RequestT, Wells]:
    """The request, which may lack all but its first series, and the wells of all."""
    size = body.seek(0, os.SEEK_END)
    if size > _SHORT_BYTES:
        _check_census("body", found := scan(body))
        try:
            if found.cut:
                return _parse_in_batches(body, found.cut, model)
        except ProblemError:
            if size > _WHOLE_BYTES:  # any other is read again, for a fuller list of its faults
                raise
    # In two steps, because model_validate_json needs three times the memory for a hostile body.
    # NaN and Infinity pass the first, so that the second can say in which field they are.
    document = _parse(_read(body, slice(0, size)), "body")
    with refusing_faults():
        request = model.model_validate(document)
    return request, Wells.from_request(request)


def _read(body: IO[bytes], span: slice) -> bytes:
    body.seek(span.start)
    return body.read(-1 if span.stop is None else span.stop - span.start)


def _parse(text: bytes, field: str, where: str = "") -> Any:
    if len(text) > _WHOLE_BYTES and text.count(b",") > _MOST_VALUES_AT_ONCE:
        raise malformed(422, field, f"Must have at most {limits.MAX_POINTS:,} values in an array")
    try:
        return from_json(text.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise malformed(400, "body", f"Must be valid JSON in UTF-8 ({error}{where})") from None


def _parse_in_batches(body: IO[bytes], cut: Cut, model: type[RequestT]) -> tuple[RequestT, Wells]:
    """Each batch is checked as a request of its own, which knows the ids of the earlier ones."""
    stand_in, earlier = uuid4().hex, dict[str, int]()
    before, after = _read(body, slice(0, cut.array.start)), _read(body, slice(cut.array.stop, None))
    rest = b'%b"%b"%b' % (before, stand_in.encode(), after)
    document = _parse(rest, "body", ", not counting the series")
    if not isinstance(document, dict) or document.get("series") != stand_in:
        raise malformed(422, "series", "Give it once")

    def checked(batch: slice, fields: dict[str, Any]) -> RequestT:
        series = _parse(_read_batch(body, batch), "series", f", counted from byte {batch.start:,}")
        if len(earlier) + len(series) > limits.MAX_SERIES:
            raise malformed(422, "series", f"List should have at most {limits.MAX_SERIES} items")
        with refusing_faults(len(earlier)):
            return model.model_validate(fields | {"series": series}, context={"earlier": earlier})

    def parts() -> Iterator[Wells]:
        shared, wells = {"x": request.x, "options": request.options}, Wells.from_request(request)
        # Only while they have all been so, since each that is not would be parsed twice.
        are_plain = all(series.model_fields_set <= PLAIN_FIELDS for series in request.series)
        for batch in cut.batches[1:]:
            earlier.update(zip(wells.ids, count(len(earlier))))
            yield wells
            is_quick = are_plain and batch.stop - batch.start <= _PLAIN_BYTES
            plain = read_plain(_read_batch(body, batch), request.x, earlier) if is_quick else None
            are_plain = plain is not None
            wells = plain or Wells.from_request(checked(batch, shared), len(earlier))
        yield wells

    request = checked(cut.batches[0], document)
    return request, Wells.join(parts())


def _read_batch(body: IO[bytes], batch: slice) -> bytes:
    return b"[%b]" % _read(body, batch)
