"""The secret with which a client checks its webhooks."""

from fastapi import APIRouter, Request, Response

from ogive.schemas.results import Output
from ogive_service.api.access import owner_of
from ogive_service.api.problems import documented
from ogive_service.api.service import service_of

router = APIRouter(prefix="/v1", tags=["jobs"])


class WebhookSecret(Output):
    secret: str
    """For a Standard Webhooks library."""


@router.get("/webhook-secret", responses=documented(503))
async def get_webhook_secret(request: Request, response: Response) -> WebhookSecret:
    """The secret that signs the webhooks of this API key's jobs."""
    response.headers["Cache-Control"] = "no-store"
    service, owner = service_of(request), owner_of(request)
    return WebhookSecret(secret=await service.call(owner, service.webhooks.secret, owner))
