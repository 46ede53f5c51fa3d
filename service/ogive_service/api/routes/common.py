"""What the routes of a job share."""

from fastapi import APIRouter, Depends, Request
from pydantic import ConfigDict

from ogive.schemas.fields import Input
from ogive_service.api.access import owner_of
from ogive_service.api.problems import documented
from ogive_service.api.service import service_of
from ogive_worker.store.jobs import NoSuchJobError


class QueryInput(Input):
    """The parameters of a URL."""

    # Built later, outside FastAPI's filter, it would print one of pydantic's warnings into the log.
    model_config = ConfigDict(defer_build=False)


def job_router(*refusals: int) -> APIRouter:
    return APIRouter(
        prefix="/v1/jobs",
        tags=["jobs"],
        dependencies=[Depends(_check_owner)],
        responses=documented(*refusals),
    )


async def _check_owner(request: Request) -> None:
    """Another key's job is as good as absent."""
    job_id = request.path_params.get("job_id")
    service, owner = service_of(request), owner_of(request)
    if job_id is not None and await service.call(owner, service.store.owner, job_id) != owner:
        raise NoSuchJobError
