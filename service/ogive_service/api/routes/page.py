"""The web page and its files. They hold no data, and the page fetches all else from the API."""

from pathlib import Path

from fastapi import APIRouter, Response

from ogive_service.api.problems import ProblemError

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).parents[2] / "web"
# Not left to `mimetypes`, whose answers depend on the machine.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".csv": "text/csv",
}
_FILES = {
    path.relative_to(_FOLDER).as_posix(): path
    for path in _FOLDER.rglob("*")
    if path.suffix in _MEDIA_TYPES
}
_HEADERS = {
    # A chart becomes a PNG by way of a blob.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@router.get("/")
def get_page() -> Response:
    return get_page_file("index.html")


@router.get("/web/{name:path}")
def get_page_file(name: str) -> Response:
    if name not in _FILES:
        raise ProblemError(404, "The web page has no such file.")
    path = _FILES[name]
    return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix], headers=_HEADERS)
