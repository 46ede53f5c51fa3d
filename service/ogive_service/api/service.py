"""What the routes do with the store. Its client blocks, so each use runs in a worker thread."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic_core import from_json
from redis import RedisError

from ogive.batch import Batch
from ogive.operations import OPERATIONS, Operation
from ogive.uploads import Submission
from ogive_service.api.bodies import parse_body, read_body, refusing_faults
from ogive_service.api.endings import Ending, Endings
from ogive_service.api.forms import read_form
from ogive_service.api.problems import ProblemError, malformed, unavailable
from ogive_worker.settings import Settings
from ogive_worker.store.connection import connect
from ogive_worker.store.jobs import JobStore, NewJob
from ogive_worker.store.queue import ChunkQueue
from ogive_worker.store.records import JobRecord, Snapshot
from ogive_worker.submission import prepare_job, prepare_repeat

_REPEAT_WAIT_SECONDS = 60


class Service:
    def __init__(self, settings: Settings, url: str) -> None:
        self.url = url
        self.endings = Endings()
        self.settings = settings
        redis = connect(url)
        self.store = JobStore(redis)
        self.queue = ChunkQueue(redis)

    async def submit_json(self, operation: Operation, request: Request, seconds: float) -> Snapshot:
        """Make a job of a request's body, and wait up to `seconds` for it to end."""
        # In a list from which it is taken, since it may be large and the wait long.
        held = [await read_body(request, self.settings.max_body_size)]

        def prepare(job_id: str) -> NewJob:
            digest = hashlib.sha256(held[0]).hexdigest()
            submission = Submission(parse_body(held.pop(), operation.request), digest)
            return prepare_job(job_id, operation, submission, self.settings)

        return await self._run(prepare, seconds)

    async def submit_file(self, operation: Operation, request: Request, seconds: float) -> Snapshot:
        held = [await read_form(request, self.settings.max_body_size)]

        def prepare(job_id: str) -> NewJob:
            upload, fields = held.pop()
            with refusing_faults():
                submission = upload.submission(operation, fields)
            return prepare_job(job_id, operation, submission, self.settings)

        return await self._run(prepare, seconds)

    async def repeat(self, job: JobRecord, one: Batch, options: dict[str, Any]) -> dict[str, Any]:
        """The result of one of a job's series under other options. Only workers fit."""
        checked = OPERATIONS[job.header.operation].options.model_validate(options)

        def prepare(job_id: str) -> NewJob:
            return prepare_repeat(job_id, job.header, one, checked, self.settings)

        again = await self._run(prepare, _REPEAT_WAIT_SECONDS)
        await run_in_threadpool(self.store.delete, again.job.id)
        if again.job.status != "finished":
            raise unavailable("No worker was free to work out the curve. Try again in a moment.")
        result: dict[str, Any] = from_json(again.results[0])
        return result

    def ended(self, job_id: str) -> Snapshot:
        """A job that has ended, with its plate but no results."""
        job = self.store.read(job_id)
        if not job.ended:
            raise ProblemError(
                409, "The job has not ended. Poll it, with Prefer: wait=N, until then."
            )
        return Snapshot(job, [], self.store.read_plate(job))

    def find(self, job: JobRecord, series: str) -> tuple[Batch, dict[str, Any]]:
        """One series as it was analysed, and its result."""
        for batch, results in self.store.read_chunks(job):
            if results and series in batch.ids:
                place = batch.ids.index(series)
                return batch.slice(place, place + 1), results[place]
        raise malformed(404, "series", "The job has no result with this id")

    async def _run(self, prepare: Callable[[str], NewJob], seconds: float) -> Snapshot:
        job_id = uuid4().hex
        with self.endings.watch(job_id) as ending:
            job = await run_in_threadpool(lambda: self.store.create(prepare(job_id), self.queue))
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

    def _read(self, job_id: str) -> Snapshot:
        job = self.store.read(job_id)
        return self.store.read_page(job, 1) if job.ended else Snapshot(job, [])


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
