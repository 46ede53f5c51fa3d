"""Wakes the requests that wait for jobs. All of them share one subscription and use no thread."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError

from ogive_worker.store.connection import ended_jobs

_RECONNECT_SECONDS = 0.25


class Endings:
    def __init__(self) -> None:
        self.closing = False
        self._events: dict[str, set[asyncio.Event]] = {}

    @contextmanager
    def watch(self, job_id: str) -> Iterator[asyncio.Event]:
        """An event that is set when the job may have ended. Watch first, then read the job."""
        event = asyncio.Event()
        events = self._events.setdefault(job_id, set())
        events.add(event)
        try:
            yield event
        finally:
            events.remove(event)
            if not events:
                del self._events[job_id]

    async def listen(self, url: str) -> None:
        while True:
            with suppress(RedisError, OSError):
                async for job_id in ended_jobs(url):
                    self._wake(job_id)
            await asyncio.sleep(_RECONNECT_SECONDS)

    def close(self) -> None:
        """Have every waiting request answer now, with its job so far."""
        self.closing = True
        self._wake(None)

    def _wake(self, job_id: str | None) -> None:
        for name in self._events if job_id is None else [job_id]:
            for event in self._events.get(name, ()):
                event.set()
