"""Whether the API is alive, and whether a job would be run."""

from typing import Literal

from fastapi import APIRouter, Request

from ogive.schemas.results import Output
from ogive_service.api.problems import documented, unavailable
from ogive_service.api.service import service_of
from ogive_worker.store import keys

router = APIRouter(tags=["health"])


class Health(Output):
    status: Literal["ok"]


class Readiness(Output):
    status: Literal["ready"]
    workers: int
    express_workers: int


@router.get("/healthz")
async def get_health() -> Health:
    """The API process answers."""
    return Health(status="ok")


@router.get("/readyz", responses=documented(503))
def get_readiness(request: Request) -> Readiness:
    """The store answers and has room, and a worker with its kernels loaded is alive."""
    queue = service_of(request).queue
    workers, express = queue.count_workers(), queue.count_workers(keys.EXPRESS_PREFIX)
    service_of(request).intake.check_room()
    if not workers:
        raise unavailable("No worker is ready. Jobs are accepted, and wait until one is.")
    return Readiness(status="ready", workers=workers, express_workers=express)
