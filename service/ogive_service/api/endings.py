"""Wakes the requests that wait for jobs. All of them share one subscription and use no thread."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError

from ogive_worker.store.connection import ended_jobs
from ogive_worker.store.records import News

_RECONNECT_SECONDS = 0.25


class Ending(asyncio.Event):
    """Is set when a job may have ended."""

    news: News | None = None


class Endings:
    def __init__(self) -> None:
        self.closing = False
        self._events: dict[str, set[Ending]] = {}

    @contextmanager
    def watch(self, job_id: str) -> Iterator[Ending]:
        """Watch first, then read the job."""
        event = Ending()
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
                async for news in ended_jobs(url):
                    self._wake(news)
            await asyncio.sleep(_RECONNECT_SECONDS)

    def close(self) -> None:
        """Have every waiting request answer now, with its job so far."""
        self.closing = True
        self._wake(None)

    def _wake(self, news: News | None) -> None:
        for name in self._events if news is None else [news.job_id]:
            for event in self._events.get(name, ()):
                event.news = news
                event.set()
