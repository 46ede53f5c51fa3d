"""Takes a request's body off the wire: its declared type, and its bytes up to a limit."""

from collections.abc import AsyncGenerator

from fastapi import Request
from starlette.requests import ClientDisconnect

from ogive_service.api.problems import malformed


def check_json(request: Request) -> None:
    if _media_type(request) != "application/json":
        raise malformed(415, "Content-Type", "Send JSON, with Content-Type: application/json")


def form_type(request: Request) -> str:
    """The Content-Type, which holds the boundary between the parts."""
    if _media_type(request) != "multipart/form-data":
        raise malformed(415, "Content-Type", "Send a multipart form, as curl -F file=@NAME does")
    return request.headers["content-type"]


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


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise malformed(413, "body", f"Must be at most {limit:,} bytes; split the request")
