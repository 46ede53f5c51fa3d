"""A job's results as a table or a picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from ogive.experiment.wells import Wells
from ogive.reports import Document, Format, plots, tables
from ogive.reports.columns import results_table
from ogive.schemas.fields import Input
from ogive_service.api.documents import job_fields
from ogive_service.api.problems import documented
from ogive_service.api.service import check_owner, service_of
from ogive_worker.store.jobs import JobStore
from ogive_worker.store.records import JobRecord

_TABLES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_PICTURES: dict[Format, str] = {"svg": "image/svg+xml", "png": "image/png"}
# A picture holds users' text. Even opened as a page of its own, it may run and fetch nothing.
_INERT = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
}

router = APIRouter(
    prefix="/v1/jobs",
    tags=["jobs"],
    dependencies=[Depends(check_owner)],
    responses=documented(404, 409, 413, 422, 503),
)


class PlotQuery(Input):
    series: str | None = None
    """The id of one series to draw, in place of the whole plate."""


@dataclass(frozen=True)
class _Results:
    """A job's results, fetched a chunk at a time whenever they are gone through."""

    store: JobStore
    job: JobRecord

    def __iter__(self) -> Iterator[Document]:
        for _, results in self.store.read_chunks(self.job):
            yield from results


def _add_route(stem: str, extension: str, media_type: str, endpoint: Any) -> None:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    router.add_api_route(
        f"/{{job_id}}/{stem}.{extension}",
        endpoint,
        name=f"get_{stem}_{extension}",
        response_class=Response,
        responses={200: {"content": content}},
    )


def _add_table(extension: str, media_type: str) -> None:
    def get_table(request: Request, job_id: str) -> Response:
        """One row for each series of a job that has ended."""
        service = service_of(request)
        job = service.ended(job_id)
        plate = service.store.read_plate(job) if extension == "xlsx" else None
        fields, results = job_fields(job, plate), _Results(service.store, job)
        headers = {"Content-Disposition": f'attachment; filename="ogive-{job.id}.{extension}"'}
        if extension == "xlsx":
            return Response(tables.to_xlsx(fields, results), headers=headers, media_type=media_type)
        blocks = tables.csv_blocks(results_table(fields, results))
        return StreamingResponse(blocks, headers=headers, media_type=media_type)

    _add_route("results", extension, media_type, get_table)


def _draw_plate(store: JobStore, job: JobRecord, fields: Document, format: Format) -> bytes:
    plots.check_count(job.total)
    chunks, results = zip(*store.read_chunks(job), strict=True)
    return plots.plate(fields, list(chain(*results)), Wells.join(chunks), format)


def _add_picture(extension: Format, media_type: str) -> None:
    async def get_picture(
        request: Request, job_id: str, query: Annotated[PlotQuery, Query()]
    ) -> Response:
        """The whole plate, or one series with its fit, of a job that has ended."""
        service = service_of(request)
        job = await run_in_threadpool(service.ended, job_id)
        fields = job_fields(job)
        if query.series is None:
            picture = await run_in_threadpool(_draw_plate, service.store, job, fields, extension)
        else:
            well, result, fit = await service.fitted(job, query.series)
            picture = await run_in_threadpool(plots.series, fields, result, well, fit, extension)
        return Response(picture, headers=_INERT, media_type=media_type)

    _add_route("plot", extension, media_type, get_picture)


for _table in _TABLES.items():
    _add_table(*_table)
for _picture in _PICTURES.items():
    _add_picture(*_picture)
