"""Sends a file while a subprocess writes it, so that neither holds it nor waits for the other."""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import aclosing
from tempfile import TemporaryFile
from typing import IO, Any

from anyio import CancelScope
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

_BLOCK_BYTES = 2**18
_POLL_SECONDS = 0.02

Writer = Callable[[IO[bytes]], Coroutine[Any, Any, None]]


async def blocks_of(
    write: Writer, transfers: asyncio.Semaphore, *, is_appended: bool
) -> AsyncGenerator[bytes, None]:
    """A file that is not just `is_appended` to is sent only once it is whole."""
    async with transfers:
        with TemporaryFile() as file:  # it has no name, and so cannot be left behind
            writing, sent = asyncio.create_task(write(file)), 0
            try:
                while True:
                    if is_whole := writing.done():
                        writing.result()
                    size = _BLOCK_BYTES * (is_whole or is_appended)
                    if block := os.pread(file.fileno(), size, sent):
                        sent += len(block)
                        yield block
                    elif is_whole:
                        return
                    else:
                        await asyncio.wait([writing], timeout=_POLL_SECONDS)
            finally:
                # If the client has gone, its share is still in use until the subprocess is done.
                with CancelScope(shield=True):
                    await asyncio.gather(writing, return_exceptions=True)


class Download(StreamingResponse):
    """Its first block is taken beforehand, so that a refusal can still have a status."""

    def __init__(self, first: bytes, rest: AsyncGenerator[bytes, None], **options: Any) -> None:
        async def blocks() -> AsyncGenerator[bytes, None]:
            yield first
            async for block in rest:
                yield block

        super().__init__(blocks(), **options)
        self._rest = rest

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._rest):
            await super().__call__(scope, receive, send)
