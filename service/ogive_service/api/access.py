"""Who may send a request, and whose jobs it sees."""

import hashlib
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from fastapi import Request

from ogive_service.api.problems import ProblemError
from ogive_worker.settings import Settings

ANYONE = "anyone"  # the owner of every job on a server without keys
_GUARDED = "/v1"  # the other routes show nothing of any job


def _owner(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:32]


class Access:
    def __init__(self, settings: Settings) -> None:
        # Looking up a digest tells an eavesdropper's stopwatch nothing of the keys themselves.
        self._owners = {_owner(key.get_secret_value().encode()) for key in settings.api_keys}

    def owner(self, request: Request, path: str) -> str | None:
        """Raises `ProblemError` for a request that may not go on. `path` has no prefix."""
        if not self._owners:
            _check_local(request)
            return ANYONE
        if not path.startswith(_GUARDED):
            return None
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        owner = _owner(key.strip().encode("latin-1"))
        if scheme.lower() != "bearer" or owner not in self._owners:
            detail = "Send one of this server's API keys, as Authorization: Bearer KEY."
            raise ProblemError(401, detail, headers={"WWW-Authenticate": "Bearer"})
        return owner


def owner_of(request: Request) -> str:
    owner: str | None = request.state.owner
    assert owner is not None, "a route outside /v1 has no owner"
    return owner


def _check_local(request: Request) -> None:
    """Any web page can make its visitor's browser send to loopback, under its own name or ours."""
    host, remedy = request.headers.get("host", ""), "Set OGIVE_API_KEYS to serve others."
    if not _is_loopback(host):
        raise ProblemError(403, f"Host: Must be localhost or a loopback address. {remedy}")
    origin = request.headers.get("origin")
    if origin is not None and origin.lower() != f"http://{host.lower()}":
        raise ProblemError(403, f"Origin: Only this server's own page may send to it. {remedy}")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return "@" not in host and (name == "localhost" or ipaddress.ip_address(name).is_loopback)
    return False
