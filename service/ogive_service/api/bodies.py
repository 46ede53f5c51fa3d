"""Reads and checks a JSON body.

FastAPI's body parameters would do this with the standard library's parser, several times slower,
and would hold the parsed body for as long as the client waits for its job.
"""

import codecs
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
from fastapi import Request
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from ogive.schemas import limits, requests
from ogive_service.api.batches import Cut, cut_series
from ogive_service.api.problems import invalid, malformed

RequestT = TypeVar("RequestT", bound=requests.Request[Any])

_WHOLE_BYTES = 16_000_000  # a longer body is parsed in batches
_MOST_VALUES_AT_ONCE = 1_000_000  # far more than a batch holds, or all that is not a series
# Lists stop at their first fault, so only unknown fields come in such numbers.
_MOST_FAULTS_TO_READ = 100_000
_CENSUS = (
    (b"{[:", limits.MAX_STRUCTURE, "objects, arrays and fields"),
    (b",", limits.MAX_VALUES, "values"),
)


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
    # Counting is far quicker than parsing, and "{}," would take 25 times its size in memory.
    for marks, most, what in _CENSUS:
        if len(text) > most and sum(map(text.count, marks)) > most:
            raise malformed(413, field, f"Must hold at most {most:,} {what}; split the request")


def parse_body(body: bytes, model: type[RequestT]) -> RequestT:
    check_structure("body", body)
    # In two steps, because model_validate_json needs three times the memory for a hostile body.
    # NaN and Infinity pass the first, so that the second can say in which field they are.
    cut = cut_series(body) if len(body) > _WHOLE_BYTES else None
    document = _parse_in_batches(body, cut, model) if cut else _parse(body, "body")
    with refusing_faults():
        return model.model_validate(document)


def _parse(text: bytes, field: str, where: str = "") -> Any:
    if len(text) > _WHOLE_BYTES and text.count(b",") > _MOST_VALUES_AT_ONCE:
        raise malformed(422, field, f"Must have at most {limits.MAX_POINTS:,} values in an array")
    try:
        return from_json(text.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise malformed(400, "body", f"Must be valid JSON in UTF-8 ({error}{where})") from None


def _parse_in_batches(body: bytes, cut: Cut, model: type[RequestT]) -> Any:
    """The document, with its series already checked and their readings as arrays."""
    stand_in = uuid4().hex
    rest = b'%b"%b"%b' % (body[: cut.array.start], stand_in.encode(), body[cut.array.stop :])
    document = _parse(rest, "body", ", not counting the series")
    if not isinstance(document, dict) or document.get("series") != stand_in:
        raise malformed(422, "series", "Give it once")
    series: list[requests.Series] = []
    for batch in cut.batches:
        items = _parse(b"[%b]" % body[batch], "series", f", counted from byte {batch.start:,}")
        with refusing_faults(len(series)):
            checked = _list_of_series(model).validate_python(items)
        for one in checked:
            for name in ("x", "y", "sigma"):
                if (values := getattr(one, name)) is not None:
                    vars(one)[name] = np.array(values, dtype=float)
        series += checked
        if len(series) > limits.MAX_SERIES:
            break  # for the request to refuse
    return document | {"series": series}


@cache
def _list_of_series(model: type[RequestT]) -> TypeAdapter[list[requests.Series]]:
    return TypeAdapter(model.model_fields["series"].rebuild_annotation())


@contextmanager
def refusing_faults(first_series: int | None = None) -> Iterator[None]:
    """For the validation of what a user sent, whose failure is a 422 and not our own fault."""
    try:
        yield
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS_TO_READ:
            message = f"Has over {_MOST_FAULTS_TO_READ:,} unknown fields; /docs lists the known"
            raise malformed(422, "body", message) from None
        faults = error.errors(include_url=False, include_input=False)
        for fault in faults if first_series is not None else ():
            place = [(first_series or 0) + int(index) for index in fault["loc"][:1]]
            fault["loc"] = ("series", *place, *fault["loc"][1:])
        raise invalid(faults) from None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise malformed(413, "body", f"Must be at most {limit:,} bytes; split the request")
