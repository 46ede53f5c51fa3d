"""A job's readings as they were read, and one well's fitted curve."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from ogive.numerics.arrays import nullable
from ogive.readers.preview import listed
from ogive.reports import lookup, plots
from ogive.schemas.fields import Input
from ogive.schemas.files import FileSeries
from ogive.schemas.results import Curve, Output
from ogive_service.api.documents import check_page, job_fields, job_url
from ogive_service.api.problems import documented
from ogive_service.api.service import check_owner, service_of

router = APIRouter(
    prefix="/v1/jobs",
    tags=["jobs"],
    dependencies=[Depends(check_owner)],
    responses=documented(404, 422, 503),
)


class InputQuery(Input):
    page: int = Field(1, ge=1)
    """Counted from 1. The pages are those of the results."""


class CurveQuery(Input):
    series: str
    """The id of the well."""


class InputSeries(FileSeries):
    x: list[float | None] | None  # type: ignore[assignment]  # a request's may have gaps
    sigma: list[float | None] | None = None


class InputPage(Output):
    """The series of a job, as a request takes them, before any blank was subtracted."""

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


@router.get("/{job_id}/input", response_model=InputPage)
def get_input(request: Request, job_id: str, query: Annotated[InputQuery, Query()]) -> Response:
    """A page of the readings as they were read, whether or not the job has ended."""
    store = service_of(request).store
    job = store.read(job_id)
    check_page(job, query.page)
    series = []
    for wells in store.read_input(job, query.page):
        for place, one in enumerate(listed(wells)):
            sigma = wells.sigma[wells.points(place)]
            given = None if (sigma == 1).all() else nullable(sigma)
            series.append(InputSeries.model_construct(**vars(one), sigma=given))
    following = f"{job_url(request, job)}/input?page={query.page + 1}"
    page = InputPage.model_construct(
        series=series, next=following if query.page < job.pages else None
    )
    return Response(page.model_dump_json(), media_type="application/json")


@router.get("/{job_id}/curve", responses=documented(409))
async def get_curve(
    request: Request, job_id: str, query: Annotated[CurveQuery, Query()]
) -> WellCurve:
    """One well's readings, fitted curve and band, from the fit that was stored."""
    service = service_of(request)
    job = await run_in_threadpool(service.ended, job_id)
    well, result, fit = await service.fitted(job, query.series)
    return WellCurve(
        id=query.series,
        x=nullable(well.placed("optional").x if job.header.operation == "forecast" else well.x),
        y=nullable(well.y),
        model=lookup(result, "fit.model"),
        curve=await run_in_threadpool(plots.curve_of, job_fields(job), result, well, fit),
    )
