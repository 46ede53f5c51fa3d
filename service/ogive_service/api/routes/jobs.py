"""List, poll, read, cancel and delete jobs."""

from functools import reduce
from operator import or_
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field
from pydantic_core import to_json

from ogive.operations import OPERATIONS
from ogive.schemas.fields import Input
from ogive.schemas.results import Output
from ogive_service.api import prefer
from ogive_service.api.access import owner_of
from ogive_service.api.documents import (
    JobAndPlate,
    JobList,
    JobState,
    check_page,
    job_response,
    page_response,
    with_results,
)
from ogive_service.api.problems import documented
from ogive_service.api.service import check_owner, service_of

_ANY_RESULT = reduce(or_, (operation.result for operation in OPERATIONS.values()))
_JOB = with_results("Job", JobAndPlate, _ANY_RESULT)
_PAGE = with_results("ResultPage", Output, _ANY_RESULT)

router = APIRouter(
    prefix="/v1/jobs",
    tags=["jobs"],
    dependencies=[Depends(check_owner)],
    responses=documented(422, 503),
)


class ListQuery(Input):
    limit: int = Field(100, ge=1, le=1_000)
    """The most jobs on a page."""
    before: int | None = Field(None, ge=0, lt=2**53)
    """Where the page starts. `next` sets it."""


class PageQuery(Input):
    page: int = Field(1, ge=1)
    """Counted from 1."""
    series: str | None = None
    """The id of the one series whose result is wanted."""


@router.get("")
def list_jobs(request: Request, query: Annotated[ListQuery, Query()]) -> JobList:
    """This key's jobs, newest first, without their results."""
    jobs, before = service_of(request).store.read_newest(
        owner_of(request), query.limit, query.before
    )
    following = None if before is None else str(request.url.include_query_params(before=before))
    return JobList(jobs=[JobState.of(job) for job in jobs], next=following)


@router.get(
    "/{job_id}",
    response_model=_JOB,
    responses=documented(400, 404),
    openapi_extra={"parameters": [prefer.PARAMETER]},
)
async def get_job(request: Request, job_id: str) -> Response:
    """A job and, once it has ended, its first page of results. Waits only if asked to."""
    seconds = prefer.seconds_to_wait(request, default=0)
    return job_response(request, await service_of(request).poll(job_id, seconds))


@router.get("/{job_id}/results", response_model=_PAGE, responses=documented(404, 409))
def get_results(request: Request, job_id: str, query: Annotated[PageQuery, Query()]) -> Response:
    """A page of the results of a job that has ended."""
    service = service_of(request)
    job = service.ended(job_id)
    if query.series is not None:
        result = service.find(job, query.series).result
        return page_response(request, job, job.pages, [to_json(result)])
    check_page(job, query.page)
    return page_response(request, job, query.page, service.store.read_page(job, query.page).results)


@router.post("/{job_id}/cancel", response_model=_JOB, responses=documented(404))
async def cancel_job(request: Request, job_id: str) -> Response:
    """Stop a job, keeping the results that it has. A job that has ended is left as it is."""
    service = service_of(request)
    await run_in_threadpool(service.store.cancel, job_id)
    await run_in_threadpool(service.intake.flush)
    return job_response(request, await service.poll(job_id))


@router.delete("/{job_id}", status_code=204, responses=documented(404))
def delete_job(request: Request, job_id: str) -> None:
    """Stop a job and remove it, with its input and results."""
    service_of(request).store.delete(job_id)
    service_of(request).intake.flush()
