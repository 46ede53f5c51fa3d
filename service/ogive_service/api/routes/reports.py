"""A job's results as a table or a picture."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Annotated, Any

from fastapi import Query, Request, Response

from ogive.experiment.wells import Wells
from ogive.reports import Document, Format, NothingToDrawError, View, plots, tables
from ogive.reports.blocks import Chunked
from ogive.reports.columns import results_table
from ogive_service.api.access import owner_of
from ogive_service.api.backend import Backend
from ogive_service.api.documents import job_fields
from ogive_service.api.downloads import Download, blocks_of
from ogive_service.api.problems import malformed
from ogive_service.api.routes.common import QueryInput, job_router
from ogive_service.api.service import service_of
from ogive_service.api.stored_wells import find
from ogive_worker.store.jobs import StoredWell
from ogive_worker.store.records import JobRecord

_TABLES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_HELD_BYTES = 6_000_000  # of JSON, at most: results that are parsed once and kept meanwhile
_ANY_FILE = "application/octet-stream"
_PICTURES: dict[Format, str] = {"svg": "image/svg+xml", "png": "image/png"}
# A picture holds users' text. Even opened as a page of its own, it may run and fetch nothing.
_INERT = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
}

router = job_router(404, 409, 413, 422, 503)


class PlotQuery(QueryInput):
    series: str | None = None
    """The id of one series to draw, in place of the whole plate."""
    view: View | None = None
    """A picture of what the wells say together, in place of either."""


def _add_route(stem: str, extension: str, media_type: str, endpoint: Any) -> None:
    # Generators of clients pass over a reply whose media type they do not know.
    binary = {"schema": {"type": "string", "format": "binary"}}
    own = {"schema": {"type": "string"}} if media_type.startswith("text/") else binary
    content = {media_type: own, _ANY_FILE: binary}
    router.add_api_route(
        f"/{{job_id}}/{stem}.{extension}",
        endpoint,
        name=f"get_{stem}_{extension}",
        response_class=Response,
        responses={200: {"content": content}},
    )


def _as_accepted(request: Request, media_type: str) -> str:
    return _ANY_FILE if request.headers.get("accept") == _ANY_FILE else media_type


def _write_table(backend: Backend, job: JobRecord, extension: str, file: IO[bytes]) -> None:
    def chunks() -> Iterator[list[Document]]:
        return (documents for _, documents in backend.store.read_chunks(job))

    # A table goes through the results twice, and a workbook more often.
    is_small = job.total * job.header.plan().options.result_bytes <= _HELD_BYTES
    results = Chunked(list(chunks()).copy if is_small else chunks)
    if extension == "xlsx":
        tables.write_xlsx(job_fields(job, backend.store.read_plate(job)), results, file)
    else:
        file.writelines(tables.csv_blocks(results_table(job_fields(job), results)))
    file.flush()


def _add_table(extension: str, media_type: str) -> None:
    async def get_table(request: Request, job_id: str) -> Response:
        """One row for each series of a job that has ended."""
        service = service_of(request)
        job = await service.ended(owner_of(request), job_id)
        blocks = blocks_of(
            lambda file: service.report(_write_table, job, extension, file=file),
            service.shares[job.owner].transfers,
            is_appended=extension == "csv",
        )
        headers = {"Content-Disposition": f'attachment; filename="ogive-{job.id}.{extension}"'}
        kind = _as_accepted(request, media_type)
        return Download(await anext(blocks), blocks, headers=headers, media_type=kind)

    _add_route("results", extension, media_type, get_table)


def _draw_plate(backend: Backend, job: JobRecord, format: Format, view: View | None) -> bytes:
    plots.check_count(job.total)
    chunks, results = zip(*backend.store.read_chunks(job), strict=True)
    documents, wells = list(chain(*results)), Wells.join(chunks)
    if view is None:
        return plots.plate(job_fields(job), documents, wells, format)
    fields = job_fields(job, backend.store.read_plate(job))
    try:
        return plots.view(
            fields, documents, wells, lambda name: find(backend, job, name).fit, view, format
        )
    except NothingToDrawError as error:
        raise malformed(422, "view", str(error)) from None


def _draw_well(job: JobRecord, found: StoredWell, format: Format) -> bytes:
    return plots.series(job_fields(job), found.result, found.well, found.fit, format)


def _add_picture(extension: Format, media_type: str) -> None:
    async def get_picture(
        request: Request, job_id: str, query: Annotated[PlotQuery, Query()]
    ) -> Response:
        """The whole plate, or one series with its fit, of a job that has ended."""
        service = service_of(request)
        job = await service.ended(owner_of(request), job_id)
        if query.series is None or query.view:
            picture = await service.report(_draw_plate, job, extension, query.view)
        else:
            picture = await service.report_well(_draw_well, job, query.series, extension)
        return Response(picture, headers=_INERT, media_type=_as_accepted(request, media_type))

    _add_route("plot", extension, media_type, get_picture)


for _table in _TABLES.items():
    _add_table(*_table)
for _picture in _PICTURES.items():
    _add_picture(*_picture)
