"""What the routes do with the store. Its client blocks, so each use runs in a worker thread."""

import asyncio
import hashlib
from contextlib import suppress
from uuid import uuid4

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from redis import RedisError

from ogive.operations import Operation
from ogive_service.api.bodies import parse_body, read_body
from ogive_service.api.endings import Ending, Endings
from ogive_worker.settings import Settings
from ogive_worker.store.connection import connect
from ogive_worker.store.jobs import JobStore
from ogive_worker.store.queue import ChunkQueue
from ogive_worker.store.records import JobRecord, Snapshot
from ogive_worker.submission import prepare_job


class Service:
    def __init__(self, settings: Settings, url: str) -> None:
        self.url = url
        self.endings = Endings()
        self._settings = settings
        redis = connect(url)
        self.store = JobStore(redis)
        self.queue = ChunkQueue(redis)

    async def submit(self, operation: Operation, request: Request, seconds: float) -> Snapshot:
        """Make a job of a request's body, and wait up to `seconds` for it to end."""
        job_id = uuid4().hex
        with self.endings.watch(job_id) as ending:
            body = await read_body(request, self._settings.max_body_size)
            job = await run_in_threadpool(self._create, job_id, operation, body)
            del body  # it may be large, and the wait long
            return await self._wait(Snapshot(job, []), ending, seconds)

    async def poll(self, job_id: str, seconds: float = 0) -> Snapshot:
        with self.endings.watch(job_id) as ending:
            return await self._wait(await run_in_threadpool(self._read, job_id), ending, seconds)

    async def _wait(self, latest: Snapshot, ending: Ending, seconds: float) -> Snapshot:
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        while not latest.job.ended and not self.endings.closing and clock() < deadline:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await ending.wait()
            ending.clear()
            if ending.news and ending.news.whole:
                return ending.news.snapshot()
            # The job is stored. An error now would only make the client submit it again.
            with suppress(RedisError):
                latest = await run_in_threadpool(self.store.read_page, latest.job, 1)
        return latest

    def _create(self, job_id: str, operation: Operation, body: bytes) -> JobRecord:
        digest = hashlib.sha256(body).hexdigest()
        request = parse_body(body, operation.request)
        job = prepare_job(job_id, operation, request, digest, self._settings)
        return self.store.create(job, self.queue)

    def _read(self, job_id: str) -> Snapshot:
        job = self.store.read(job_id)
        return self.store.read_page(job, 1) if job.ended else Snapshot(job, [])


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
