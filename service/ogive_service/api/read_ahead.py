"""Fetches and unpacks a job's next page while its client is still receiving the one before."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ogive_worker.store.records import Snapshot

_KEPT_SECONDS = 1.0


class ReadAhead:
    """Of one key. It holds one page at most, so that a key's memory stays bounded."""

    def __init__(self) -> None:
        self._place: tuple[str, int] | None = None  # the job and the page
        self._reading: asyncio.Task[Snapshot | None] | None = None

    def begin(self, job_id: str, page: int, read: Callable[[], Awaitable[Snapshot]]) -> None:
        async def attempt() -> Snapshot | None:
            with suppress(Exception):  # whoever asks for the page meets the fault, and is told
                return await read()
            return None

        if self._reading is None:
            self._place, self._reading = (job_id, page), asyncio.create_task(attempt())
            asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._forget, self._place)

    async def take(self, job_id: str, page: int) -> Snapshot | None:
        if self._reading is None or self._place != (job_id, page):
            return None
        reading, self._reading = self._reading, None
        return await reading

    def _forget(self, place: tuple[str, int]) -> None:
        if self._place is place:
            self._reading = None
