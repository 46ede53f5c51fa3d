"""Reads and checks a JSON body.

FastAPI's body parameters would do this with the standard library's parser, several times slower,
and would hold the parsed body for as long as the client waits for its job.
"""

import codecs
import os
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import chain, count
from typing import IO, Any, TypeVar
from uuid import uuid4

from fastapi import Request
from pydantic import ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from ogive.experiment.wells import Wells
from ogive.schemas import limits, requests
from ogive_service.api.batches import Cut, Scan, scan
from ogive_service.api.problems import ProblemError, invalid, malformed

RequestT = TypeVar("RequestT", bound=requests.Request[Any])

_SHORT_BYTES = 500_000  # a longer body is parsed in batches
_WHOLE_BYTES = 16_000_000  # the most that is parsed at once, whatever it holds
_MOST_VALUES_AT_ONCE = 1_000_000  # far more than a batch holds, or all that is not a series
# Lists stop at their first fault, so only unknown fields come in such numbers.
_MOST_FAULTS_TO_READ = 100_000


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def check_json(request: Request) -> None:
    if media_type(request) != "application/json":
        raise malformed(415, "Content-Type", "Send JSON, with Content-Type: application/json")


async def limited_stream(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise malformed(415, "Content-Encoding", "Send the body uncompressed")
    _check_size(int(request.headers.get("content-length", 0)), limit)
    size = 0
    try:
        async for part in request.stream():
            size += len(part)
            _check_size(size, limit)
            yield part
    except ClientDisconnect:
        raise malformed(400, "body", "The connection closed before its end") from None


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
        where = f", counted from byte {batch.start:,}"
        series = _parse(b"[%b]" % _read(body, batch), "series", where)
        if len(earlier) + len(series) > limits.MAX_SERIES:
            raise malformed(422, "series", f"List should have at most {limits.MAX_SERIES} items")
        with refusing_faults(len(earlier)):
            return model.model_validate(fields | {"series": series}, context={"earlier": earlier})

    def wells_of(part: RequestT) -> Wells:
        wells = Wells.from_request(part, len(earlier))
        earlier.update(zip(wells.ids, count(len(earlier))))
        return wells

    request = checked(cut.batches[0], document)
    shared = {"x": request.x, "options": request.options}
    later = (checked(batch, shared) for batch in cut.batches[1:])
    return request, Wells.join(map(wells_of, chain([request], later)))


@contextmanager
def refusing_faults(first_series: int = 0) -> Iterator[None]:
    """For the validation of what a user sent, whose failure is a 422 and not our own fault."""
    try:
        yield
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS_TO_READ:
            message = f"Has over {_MOST_FAULTS_TO_READ:,} unknown fields; /docs lists the known"
            raise malformed(422, "body", message) from None
        faults = error.errors(include_url=False, include_input=False)
        for fault in faults:
            match fault["loc"]:
                case ("series", int(place), *rest):
                    fault["loc"] = ("series", first_series + place, *rest)
        raise invalid(faults) from None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise malformed(413, "body", f"Must be at most {limit:,} bytes; split the request")
