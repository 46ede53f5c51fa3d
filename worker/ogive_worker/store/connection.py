"""Connections to the store."""

import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import redis.asyncio
from redis import Redis
from redis.backoff import ConstantBackoff
from redis.exceptions import (
    AuthenticationError,
    BusyLoadingError,
    OutOfMemoryError,
    RedisError,
    ResponseError,
)
from redis.retry import Retry

from ogive_worker.errors import StartupError
from ogive_worker.settings import Settings
from ogive_worker.store import fitness, keys
from ogive_worker.store.records import News

logger = logging.getLogger(__name__)

# Longer than RQ blocks on an empty queue, and than the store takes to write the largest job.
_REPLY_SECONDS = 15
_CONNECT_SECONDS = 3
_RETRY_SECONDS = 0.5


class _RetryWhileFull(Retry):
    """A worker that gave up on a full store or disk would lose its results, and be blamed."""

    def call_with_retry(self, *arguments: Any, **options: Any) -> Any:
        has_waited = False
        while True:
            try:
                return super().call_with_retry(*arguments, **options)
            except ResponseError as error:
                if not (isinstance(error, OutOfMemoryError) or "MISCONF" in str(error)):
                    raise
            if not has_waited:
                logger.warning("The store or its disk is full. Waiting for room.")
            has_waited = True
            time.sleep(_RETRY_SECONDS)


def connect(url: str, *, patience_seconds: float = 0) -> Redis:
    """With patience, a command is repeated for that long while the store is away, and for as
    long as it is full.
    """
    retry = _RetryWhileFull if patience_seconds else Retry
    return Redis.from_url(
        url,
        socket_timeout=_REPLY_SECONDS,
        socket_connect_timeout=_CONNECT_SECONDS,
        retry=retry(ConstantBackoff(_RETRY_SECONDS), int(patience_seconds / _RETRY_SECONDS)),
    )


def microseconds(client: Redis) -> int:
    """The time on the store's clock."""
    seconds, rest = client.time()
    return seconds * 10**6 + rest


def answers(url: str) -> bool:
    with suppress(RedisError), connect(url) as client:
        return bool(client.ping())
    return False


def checked_url(settings: Settings, *, may_upgrade: bool = True) -> str:
    """OGIVE_REDIS_URL, once a server that is fit for this release has answered there."""
    if settings.redis_url is None:
        raise StartupError(
            "Set OGIVE_REDIS_URL to the store, such as redis://localhost:6379/0, "
            "or run `ogive serve`, which starts its own."
        )
    url = settings.redis_url.get_secret_value()
    # The client's own messages can quote parts of a badly escaped password, so none is passed on.
    address = url.rpartition("@")[2].partition("?")[0] if "password=" not in url else "its address"
    if settings.ca_file and url.startswith("rediss:") and "ssl_ca_certs=" not in url:
        url += ("&" if "?" in url else "?") + urlencode({"ssl_ca_certs": settings.ca_file})
    try:
        with connect(url) as client:
            fitness.check_server(client)
            fitness.check_format(client, may_upgrade=may_upgrade)
    except (ValueError, TypeError):
        raise StartupError(
            "OGIVE_REDIS_URL must look like redis://:password@host:6379/0, rediss://... or "
            "unix:///path, with the password percent-encoded."
        ) from None
    except AuthenticationError:
        raise StartupError("The store refused the user or password in OGIVE_REDIS_URL.") from None
    except BusyLoadingError:
        raise StartupError("The store is still loading its data. Try again shortly.") from None
    except RedisError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise StartupError(
                f"The certificate of the store at {address} is not trusted for that name. "
                "If it is from an authority of your own, set OGIVE_CA_FILE."
            ) from None
        raise StartupError(
            f"Cannot use the store at {address}. Check OGIVE_REDIS_URL and that Redis is running."
        ) from None
    return url


async def ended_jobs(url: str) -> AsyncIterator[News | None]:
    """Each job as it ends or is deleted; None on connecting, when any may have."""
    client = redis.asyncio.Redis.from_url(url, socket_connect_timeout=_CONNECT_SECONDS)
    async with client, client.pubsub() as subscription:
        await subscription.subscribe(keys.ENDED_CHANNEL)
        async for message in subscription.listen():
            yield News.parse(message["data"]) if message["type"] == "message" else None
