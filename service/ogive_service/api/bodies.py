"""Reads and checks a JSON body.

FastAPI's body parameters would do this with the standard library's parser, several times slower,
and would hold the parsed body for as long as the client waits for its job.
"""

import codecs
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from ogive.schemas import limits
from ogive_service.api.problems import invalid, malformed

ModelT = TypeVar("ModelT", bound=BaseModel)

# Lists stop at their first fault, so only unknown fields come in such numbers.
_MOST_FAULTS_TO_READ = 100_000
_CENSUS = (
    (b"{[:", limits.MAX_STRUCTURE, "objects, arrays and fields"),
    (b",", limits.MAX_VALUES, "values"),
)


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(request: Request, limit: int) -> bytes:
    if media_type(request) != "application/json":
        raise malformed(415, "Content-Type", "Send JSON, with Content-Type: application/json")
    return b"".join([part async for part in limited_stream(request, limit)])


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


def parse_body(body: bytes, model: type[ModelT]) -> ModelT:
    check_structure("body", body)
    # In two steps, because model_validate_json needs three times the memory for a hostile body.
    # NaN and Infinity pass the first, so that the second can say in which field they are.
    try:
        document = from_json(body.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise malformed(400, "body", f"Must be valid JSON in UTF-8 ({error})") from None
    with refusing_faults():
        return model.model_validate(document)


@contextmanager
def refusing_faults() -> Iterator[None]:
    """For the validation of what a user sent, whose failure is a 422 and not our own fault."""
    try:
        yield
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS_TO_READ:
            message = f"Has over {_MOST_FAULTS_TO_READ:,} unknown fields; /docs lists the known"
            raise malformed(422, "body", message) from None
        raise invalid(error.errors(include_url=False, include_input=False)) from None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise malformed(413, "body", f"Must be at most {limit:,} bytes; split the request")
