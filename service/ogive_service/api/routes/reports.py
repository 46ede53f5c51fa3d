"""A job's results as a table or a picture."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from ogive import pictures
from ogive.schemas.fields import Input
from ogive_service.api.documents import job_fields
from ogive_service.api.problems import documented
from ogive_service.api.service import check_owner, service_of

_TABLES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_PICTURES: dict[pictures.Format, str] = {"svg": "image/svg+xml", "png": "image/png"}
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
        from ogive.reports import tables

        service = service_of(request)
        job = service.ended(job_id)
        results = [result for _, some in service.store.read_chunks(job.job) for result in some]
        write = tables.to_csv if extension == "csv" else tables.to_xlsx
        headers = {"Content-Disposition": f'attachment; filename="ogive-{job.job.id}.{extension}"'}
        return Response(write(job_fields(job), results), headers=headers, media_type=media_type)

    _add_route("results", extension, media_type, get_table)


def _add_picture(extension: pictures.Format, media_type: str) -> None:
    async def get_picture(
        request: Request, job_id: str, query: Annotated[PlotQuery, Query()]
    ) -> Response:
        """The whole plate, or one series with its fit, of a job that has ended."""
        service = service_of(request)
        job = await run_in_threadpool(service.ended, job_id)
        fields = job_fields(job)
        if query.series is None:

            def draw() -> bytes:
                return pictures.draw_plate(fields, service.store.read_chunks(job.job), extension)

            picture = await run_in_threadpool(draw)
        else:
            one, result = await run_in_threadpool(service.find, job.job, query.series)
            if options := pictures.options_for_curve(fields, result, one):
                result["fit"]["curve"] = (await service.repeat(job.job, one, options))["fit"][
                    "curve"
                ]
            picture = await run_in_threadpool(pictures.draw_series, fields, result, one, extension)
        return Response(picture, headers=_INERT, media_type=media_type)

    _add_route("plot", extension, media_type, get_picture)


for _table in _TABLES.items():
    _add_table(*_table)
for _picture in _PICTURES.items():
    _add_picture(*_picture)
