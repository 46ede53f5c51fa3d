"""Whether the API is alive, and whether a job would be run."""

from typing import Literal

from fastapi import APIRouter, Request

from ogive.schemas.results import Output
from ogive_service.api.problems import documented, unavailable
from ogive_service.api.service import service_of
from ogive_worker.store import fitness, keys
from ogive_worker.store.queue import ChunkQueue

router = APIRouter(tags=["health"])


class Health(Output):
    status: Literal["ok"]


class Readiness(Output):
    status: Literal["ready"]
    workers: int
    express_workers: int
    warnings: list[str]
    """What the operator should put right, such as a store that does not persist."""


@router.get("/healthz")
async def get_health() -> Health:
    """The API process answers."""
    return Health(status="ok")


@router.get("/readyz", responses=documented(503))
def get_readiness(request: Request) -> Readiness:
    """The store answers and has room, and a worker with its kernels loaded is alive."""
    service = service_of(request)
    service.intake.check_room()
    queue, warnings = ChunkQueue(service.redis), fitness.warnings(service.redis)
    workers, express = queue.count_workers(), queue.count_workers(keys.EXPRESS_PREFIX)
    if not workers:
        detail = "No worker is ready. Jobs are accepted, and wait until one is."
        raise unavailable(" ".join([detail, *warnings]))
    return Readiness(status="ready", workers=workers, express_workers=express, warnings=warnings)
