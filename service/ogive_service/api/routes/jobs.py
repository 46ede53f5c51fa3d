"""List, poll, read, cancel and delete jobs."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import reduce
from operator import or_
from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import AfterValidator, Field
from pydantic_core import from_json, to_json

from ogive.operations import OPERATIONS
from ogive.schemas.results import Output
from ogive_service.api import prefer, stored_wells
from ogive_service.api.access import owner_of
from ogive_service.api.backend import Backend
from ogive_service.api.documents import (
    JobAndPlate,
    JobList,
    JobState,
    job_response,
    page_response,
    with_results,
)
from ogive_service.api.problems import documented, malformed
from ogive_service.api.routes.common import QueryInput, job_router
from ogive_service.api.service import service_of
from ogive_worker.store.listing import read_newest
from ogive_worker.store.records import EPOCH, JobRecord, Snapshot, Status

_ANY_RESULT = reduce(or_, (operation.result for operation in OPERATIONS.values()))
_JOB = with_results("Job", JobAndPlate, _ANY_RESULT)
_PAGE = with_results("ResultPage", Output, _ANY_RESULT)

router = job_router(422, 503)


def _check_operation(name: str) -> str:
    if name not in OPERATIONS:
        raise ValueError(f"must be one of {', '.join(OPERATIONS)}")
    return name


class ListQuery(QueryInput):
    limit: int = Field(100, ge=1, le=1_000)
    """The most jobs on a page."""
    before: int | None = Field(None, ge=0, lt=2**53)
    """Where the page starts. `next` sets it."""
    status: list[Status] = Field(default_factory=list)
    """Only jobs with one of these."""
    operation: list[Annotated[str, AfterValidator(_check_operation)]] = Field(default_factory=list)
    """Only jobs of one of these."""
    created_after: datetime | None = None
    """In UTC, unless it has an offset."""
    created_before: datetime | None = None
    metadata: str | None = None
    """A JSON object. Only jobs whose metadata has all its fields, with the same values."""


class PageQuery(QueryInput):
    page: int = Field(1, ge=1)
    """Counted from 1."""
    series: str | None = None
    """The id of the one series whose result is wanted."""


def _microseconds(time: datetime) -> int:
    return (time.replace(tzinfo=time.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)


def _fields_of(text: str | None) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(fields := from_json(text or "{}"), dict):
            return fields
    raise malformed(422, "metadata", 'Must be a JSON object, such as {"run": "R-204"}')


@router.get("", response_model=JobList)
async def list_jobs(request: Request, query: Annotated[ListQuery, Query()]) -> Response:
    """This key's jobs, newest first, without their results. A page may be short, or even empty."""
    service, owner, fields = service_of(request), owner_of(request), _fields_of(query.metadata)
    after = _microseconds(query.created_after or EPOCH)
    ends = query.before, _microseconds(query.created_before) if query.created_before else None
    end = min((each for each in ends if each is not None), default=None)

    def is_wanted(job: JobRecord) -> bool:
        return (
            (not query.status or job.status in query.status)
            and (not query.operation or job.header.operation in query.operation)
            and fields.items() <= job.header.metadata.items()
        )

    def page() -> str:
        jobs, before = read_newest(service.redis, owner, query.limit, end, after, is_wanted)
        following = None if before is None else str(request.url.include_query_params(before=before))
        return JobList(jobs=list(map(JobState.of, jobs)), next=following).model_dump_json()

    return Response(await service.call(owner, page), media_type="application/json")


@router.get(
    "/{job_id}",
    response_model=_JOB,
    responses=documented(404),
    openapi_extra={"parameters": [prefer.PARAMETER]},
)
async def get_job(request: Request, job_id: str) -> Response:
    """A job and, once it has ended, its first page of results. Waits only if asked to."""
    seconds = prefer.seconds_to_wait(request, default=0)
    return job_response(request, await service_of(request).poll(owner_of(request), job_id, seconds))


@router.get(
    "/{job_id}/status", responses=documented(404), openapi_extra={"parameters": [prefer.PARAMETER]}
)
async def get_status(request: Request, job_id: str) -> JobState:
    """A job without its results or its plate. Waits only if asked to."""
    service, seconds = service_of(request), prefer.seconds_to_wait(request, default=0)
    snapshot = await service.poll(owner_of(request), job_id, seconds, with_results=False)
    return JobState.of(snapshot.job)


def _one_result(backend: Backend, job: JobRecord, series: str) -> Snapshot:
    return Snapshot(job, [to_json(stored_wells.find(backend, job, series).result)])


@router.get("/{job_id}/results", response_model=_PAGE, responses=documented(404, 409))
async def get_results(
    request: Request, job_id: str, query: Annotated[PageQuery, Query()]
) -> Response:
    """A page of the results of a job that has ended."""
    service, owner = service_of(request), owner_of(request)
    if query.series is None:
        snapshot = await service.page(owner, job_id, query.page)
    else:
        job = await service.ended(owner, job_id)
        snapshot = await service.report(_one_result, job, query.series)
    return page_response(request, snapshot, query.page)


@router.post("/{job_id}/cancel", response_model=_JOB, responses=documented(404))
async def cancel_job(request: Request, job_id: str) -> Response:
    """Stop a job, keeping the results that it has. A job that has ended is left as it is."""
    service, owner = service_of(request), owner_of(request)
    await service.call(owner, service.store.cancel, job_id)
    await service.call(owner, service.intake.flush)
    return job_response(request, await service.poll(owner, job_id))


@router.delete("/{job_id}", status_code=204, responses=documented(404))
async def delete_job(request: Request, job_id: str) -> None:
    """Stop a job and remove it, with its input and results."""
    service, owner = service_of(request), owner_of(request)
    await service.call(owner, service.store.delete, job_id)
    await service.call(owner, service.intake.flush)
