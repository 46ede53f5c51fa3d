"""Tells a client that its job has ended, signed as the Standard Webhooks specification says."""

import base64
import hmac
import logging
import threading
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

import httpx
from pydantic_core import to_json
from redis import Redis, RedisError
from standardwebhooks.webhooks import Webhook

from ogive_worker.settings import Settings
from ogive_worker.store.jobs import JobStore, NoSuchJobError
from ogive_worker.store.outbox import Outbox
from ogive_worker.store.records import JobRecord, WebhookStatus

logger = logging.getLogger(__name__)

# Between attempts. They add up to over a day.
RETRY_SECONDS = (1, 2, 5, 15, 60, 300, 1800, 7200, 18_000, 36_000, 36_000)
_TIMEOUT_SECONDS = 10
_LEASE_SECONDS = 45  # longer than an attempt's connecting, sending and waiting
_POLL_SECONDS = 0.5
_AT_ONCE = 8  # for each owner
_DEFAULT_PORTS = {"http": 80, "https": 443}


def objection(url: str, settings: Settings) -> str | None:
    """Why nothing may be sent to this URL, if so. It is parsed by the client that would send."""
    try:
        parsed = httpx.URL(url)
        host = parsed.raw_host.decode()
    except (httpx.InvalidURL, ValueError):
        return "Must be a valid URL"
    if parsed.scheme not in _DEFAULT_PORTS or not host or parsed.userinfo:
        return "Must be an http or https URL, without a user or password"
    name = f"[{host}]" if ":" in host else host
    port = parsed.port or _DEFAULT_PORTS[parsed.scheme]
    if not {name, f"{name}:{port}"} & {allowed.lower() for allowed in settings.webhook_hosts}:
        return "Its host is not in this server's OGIVE_WEBHOOK_HOSTS; ask the operator to add it"
    return None


class Webhooks:
    """Delivers from threads of its own, so a slow receiver holds up only its key's webhooks."""

    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._settings, self._store, self._outbox = settings, JobStore(redis), Outbox(redis)
        self._stopping = threading.Event()

    def secret(self, owner: str) -> str:
        """Unless the operator has set one for all, no owner can sign as the service to another."""
        if self._settings.webhook_secret is not None:
            return self._settings.webhook_secret.get_secret_value()
        derived = hmac.digest(self._outbox.secret(), owner.encode(), "sha256")
        return "whsec_" + base64.b64encode(derived).decode()

    def start(self) -> None:
        if self._settings.webhook_hosts:
            threading.Thread(target=self._run, name="webhooks", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _run(self) -> None:
        trusted = httpx.create_ssl_context()
        if self._settings.ca_file:
            trusted.load_verify_locations(self._settings.ca_file)
        client = httpx.Client(
            timeout=_TIMEOUT_SECONDS,
            follow_redirects=False,  # which could lead off the allowed hosts
            verify=trusted,
            limits=httpx.Limits(max_connections=None),
        )
        busy: dict[str, set[str]] = defaultdict(set)
        while not self._stopping.wait(_POLL_SECONDS / (1 + 20 * any(busy.values()))):
            with suppress(RedisError):
                for owner in self._outbox.senders():
                    spare = _AT_ONCE - len(busy[owner])
                    for job_id in self._outbox.take_due(owner, spare, _LEASE_SECONDS):
                        busy[owner].add(job_id)
                        arguments = client, owner, job_id, busy[owner]
                        threading.Thread(target=self._attempt, args=arguments, daemon=False).start()

    def _attempt(self, client: httpx.Client, owner: str, job_id: str, busy: set[str]) -> None:
        try:
            self._outbox.note(owner, job_id, *self._deliver(client, job_id))
        except Exception:
            logger.exception("A webhook is left for another attempt.", extra={"job_id": job_id})
        finally:
            busy.discard(job_id)

    def _deliver(self, client: httpx.Client, job_id: str) -> tuple[WebhookStatus, float]:
        """Its status afterwards, and the seconds until any next attempt."""
        try:
            job = self._store.read(job_id)
        except NoSuchJobError:
            return "failed", 0
        failure = self._send(client, job)
        if failure is None:
            return "delivered", 0
        logger.warning("A webhook was not delivered: %s.", failure, extra={"job_id": job_id})
        if job.webhook_attempts < len(RETRY_SECONDS):
            return "pending", RETRY_SECONDS[job.webhook_attempts]
        return "failed", 0

    def _send(self, client: httpx.Client, job: JobRecord) -> str | None:
        """Returns what went wrong, without the URL, which may hold a token."""
        url = job.header.webhook_url or ""
        if objection(url, self._settings):
            return "its host is no longer allowed"
        data = {"id": job.id, "operation": job.header.operation, "status": job.status}
        facts = {**data, "summary": job.counts, "metadata": job.header.metadata}
        body = to_json({"type": f"job.{job.status}", "timestamp": job.finished_at, "data": facts})
        message_id, now = f"msg_{job.id}", datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(self.secret(job.owner)).sign(
                message_id, now, body.decode()
            ),
        }
        try:
            # Streamed, so that the receiver's body is never read.
            with client.stream("POST", url, content=body, headers=headers) as response:
                return None if response.is_success else f"status {response.status_code}"
        except httpx.HTTPError as error:
            return type(error).__name__
