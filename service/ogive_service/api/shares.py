"""How much of the API one key may use at once. A request beyond that waits its turn."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio import CapacityLimiter


class Share:
    """Of one key."""

    def __init__(self) -> None:
        self.threads = CapacityLimiter(2)
        self.reports = asyncio.Semaphore(2)  # tables and pictures that are being made
        self.uploads = asyncio.Semaphore(1)  # large bodies that are being read
        self.transfers = asyncio.Semaphore(16)  # temporary files, on their way in or out


class Budget:
    """Bytes that all keys share."""

    def __init__(self, size: int) -> None:
        self._free = size
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def take(self, size: int) -> AsyncIterator[None]:
        while size > self._free:
            self._freed.clear()
            await self._freed.wait()
        self._free -= size
        try:
            yield
        finally:
            self._free += size
            self._freed.set()
