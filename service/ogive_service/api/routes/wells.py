"""A job's readings as they were read, and one well's fitted curve."""

from dataclasses import replace
from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field

from ogive.numerics.arrays import nullable
from ogive.readers.preview import listed
from ogive.reports import lookup, plots
from ogive.schemas.files import FileSeries
from ogive.schemas.results import Curve, Output
from ogive_service.api.access import owner_of
from ogive_service.api.backend import Backend
from ogive_service.api.documents import job_fields, job_url
from ogive_service.api.problems import documented
from ogive_service.api.routes.common import QueryInput, job_router
from ogive_service.api.service import service_of
from ogive_worker.store.jobs import StoredWell
from ogive_worker.store.records import JobRecord

router = job_router(404, 422, 503)


class InputQuery(QueryInput):
    page: int = Field(1, ge=1)
    """Counted from 1."""
    subtracted: bool = False
    """The readings as they were analysed, less any blank."""


class CurveQuery(QueryInput):
    series: str
    """The id of the well."""


class InputSeries(FileSeries):
    x: list[float | None] | None  # type: ignore[assignment]  # a request's may have gaps
    sigma: list[float | None] | None = None


class InputPage(Output):
    """The series of a job, as a request takes them."""

    series: list[InputSeries]
    next: str | None
    """The URL of the next page, or null on the last."""


class WellCurve(Output):
    """One well's readings as they were analysed, with any blank subtracted, and its curve."""

    id: str
    x: list[float | None]
    y: list[float | None]
    model: str | None
    curve: Curve | None
    """The fit and its band, the forecast, or the CDF with the density as its slope."""


def _input_page(backend: Backend, job: JobRecord, query: InputQuery, following: str) -> bytes:
    series = []
    chunks, has_more = backend.store.read_input(job, query.page)
    for wells in chunks:
        for place, one in enumerate(
            listed(replace(wells, as_read=None) if query.subtracted else wells)
        ):
            sigma = wells.sigma[wells.points(place)]
            given = None if (sigma == 1).all() else nullable(sigma)
            series.append(InputSeries.model_construct(**vars(one), sigma=given))
    document = InputPage.model_construct(series=series, next=following if has_more else None)
    return document.model_dump_json().encode()


@router.get("/{job_id}/input", response_model=InputPage)
async def get_input(
    request: Request, job_id: str, query: Annotated[InputQuery, Query()]
) -> Response:
    """A page of the readings as they were read, whether or not the job has ended."""
    service = service_of(request)
    job = await service.call(owner_of(request), service.store.read, job_id)
    following = f"{job_url(request, job)}/input?page={query.page + 1}"
    following += "&subtracted=true" * query.subtracted
    json = await service.report(_input_page, job, query, following)
    return Response(json, media_type="application/json")


def _curve(job: JobRecord, found: StoredWell) -> bytes:
    well, result, fit = found
    document = WellCurve(
        id=well.ids[0],
        x=nullable(well.placed("optional").x if job.header.operation == "forecast" else well.x),
        y=nullable(well.y),
        model=lookup(result, "fit.model"),
        curve=plots.curve_of(job_fields(job), result, well, fit),
    )
    return document.model_dump_json().encode()


@router.get("/{job_id}/curve", response_model=WellCurve, responses=documented(409))
async def get_curve(
    request: Request, job_id: str, query: Annotated[CurveQuery, Query()]
) -> Response:
    """One well's readings, fitted curve and band, from the fit that was stored."""
    service = service_of(request)
    job = await service.ended(owner_of(request), job_id)
    json = await service.report_well(_curve, job, query.series)
    return Response(json, media_type="application/json")
