"""Whether the API is alive, and whether a job would be run."""

from typing import Literal

from fastapi import APIRouter, Request

from ogive.schemas.results import Output
from ogive_service.api.problems import documented, unavailable
from ogive_service.api.service import service_of

router = APIRouter(tags=["health"])


class Health(Output):
    status: Literal["ok"]


class Readiness(Output):
    status: Literal["ready"]
    workers: int


@router.get("/healthz")
async def get_health() -> Health:
    """The API process answers."""
    return Health(status="ok")


@router.get("/readyz", responses=documented(503))
def get_readiness(request: Request) -> Readiness:
    """The store answers, and a worker with its kernels loaded is alive."""
    workers = service_of(request).queue.count_workers()
    if not workers:
        raise unavailable("No worker is ready. Jobs are accepted, and wait until one is.")
    return Readiness(status="ready", workers=workers)
