"""What every request passes through: it gets an id, is checked for access, and is logged."""

import logging
import re
import time
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from fastapi import Request
from pydantic import HttpUrl
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ogive_service.api.access import Access
from ogive_service.api.problems import ProblemError, respond
from ogive_worker import logs

logger = logging.getLogger(__name__)

_USABLE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_JOB_ID = re.compile(r"[0-9a-f]{32}")
_PROBES = ("/healthz", "/readyz", "/metrics")  # too frequent to log


class Entrance:
    def __init__(self, app: ASGIApp, access: Access, public_url: HttpUrl | None) -> None:
        self._app, self._access, self._public = app, access, urlsplit(str(public_url or ""))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        prefix, path = self._public.path.rstrip("/"), scope["path"]
        if f"{path}/".startswith(f"{prefix}/"):  # a proxy may pass the prefix on, or take it off
            path = path.removeprefix(prefix)
        request, start, status = Request(scope), time.perf_counter(), 500
        given = request.headers.get("x-request-id", "")
        fields: dict[str, Any] = {
            "request_id": given if _USABLE_ID.fullmatch(given) else uuid4().hex
        }
        logs.context.set(fields)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                identity = (b"x-request-id", fields["request_id"].encode())
                message["headers"] = [*message.get("headers", ()), identity]
            await send(message)

        app = self._app
        try:
            request.state.owner = self._access.owner(request, path)
        except ProblemError as refusal:
            app = await respond(request, refusal)
        if self._public.netloc:  # every URL in a reply is made from these
            scope.update(scheme=self._public.scheme, root_path=prefix, path=prefix + path)
            MutableHeaders(scope=scope)["host"] = self._public.netloc
        try:
            await app(scope, receive, send_with_id)
        finally:
            if path not in _PROBES:
                _log(scope, status, time.perf_counter() - start)


def _log(scope: Scope, status: int, seconds: float) -> None:
    """The route's pattern and not the path, in which a client might have put anything."""
    fields = {"method": scope["method"], "route": getattr(scope.get("route"), "path", None)}
    if _JOB_ID.fullmatch(job_id := scope.get("path_params", {}).get("job_id", "")):
        fields["job_id"] = job_id
    logger.info(
        "Answered.", extra=fields | {"status": status, "milliseconds": round(1e3 * seconds)}
    )
