"""The webhooks that are still to be delivered. Several APIs may share them."""

import secrets
from typing import Any

from redis import Redis

from ogive_worker.store import keys
from ogive_worker.store.connection import microseconds
from ogive_worker.store.records import WebhookStatus
from ogive_worker.store.script import change

_LOOKED_AT = 64  # more than several APIs are delivering for one owner


class Outbox:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def senders(self) -> list[str]:
        """The owners that may have webhooks due, once the new ones are sorted by owner."""
        ended: Any = self._redis.zrange(keys.OUTBOX, 0, -1)
        for job_id in ended:
            change(self._redis, "sort_webhook", job_id.decode(), keys.SENDERS)
        owners: Any = self._redis.smembers(keys.SENDERS)
        return [owner.decode() for owner in owners]

    def take_due(self, owner: str, most: int, lease_seconds: int) -> list[str]:
        """The ids of jobs that nobody else will take until they are noted or the lease ends."""
        now, outbox = microseconds(self._redis), keys.outbox_of(owner)
        due: Any = self._redis.zrangebyscore(outbox, 0, now, start=0, num=_LOOKED_AT)
        taken: list[str] = []
        for job_id in map(bytes.decode, due):
            lock = keys.delivery_lock(job_id)
            if len(taken) < most and self._redis.set(lock, 1, nx=True, ex=lease_seconds):
                # Another may have delivered it between the list and the lock.
                if (self._redis.zscore(outbox, job_id) or now + 1) <= now:
                    taken.append(job_id)
                else:
                    self._redis.delete(lock)
        return taken

    def note(self, owner: str, job_id: str, status: WebhookStatus, delay: float = 0) -> None:
        with self._redis.pipeline() as transaction:
            change(transaction, "note_webhook", job_id, owner, status, delay)
            transaction.delete(keys.delivery_lock(job_id))
            transaction.execute()

    def secret(self) -> bytes:
        """Made on first use, and kept for good."""
        self._redis.set(keys.WEBHOOK_SECRET, secrets.token_bytes(32), nx=True)
        secret: Any = self._redis.get(keys.WEBHOOK_SECRET)
        return bytes(secret)
