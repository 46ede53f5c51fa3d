"""What the routes do with the store. Its client blocks, so each use runs in a worker thread."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from redis import RedisError

from ogive.operations import Operation
from ogive.submission import Submission
from ogive_service.api.access import owner_of
from ogive_service.api.bodies import parse_body, read_body, refusing_faults
from ogive_service.api.endings import Ending, Endings
from ogive_service.api.forms import read_form
from ogive_service.api.problems import ProblemError, malformed, unavailable
from ogive_worker import logs
from ogive_worker.settings import Settings
from ogive_worker.store.connection import connect
from ogive_worker.store.intake import Intake, NewJob
from ogive_worker.store.jobs import JobStore, NoSuchJobError, StoredWell
from ogive_worker.store.queue import ChunkQueue
from ogive_worker.store.records import JobRecord, Snapshot
from ogive_worker.submission import prepare_job, prepare_refit
from ogive_worker.webhooks import Webhooks, objection

_REFIT_WAIT_SECONDS = 60
LONGEST_IDEMPOTENCY_KEY = 255


class Service:
    def __init__(self, settings: Settings, url: str) -> None:
        self.url = url
        self.endings = Endings()
        self.settings = settings
        self.redis = connect(url)
        self.store, self.queue = JobStore(self.redis), ChunkQueue(self.redis)
        self.intake = Intake(self.redis, settings)
        self.webhooks = Webhooks(self.redis, settings)

    async def submit_json(self, operation: Operation, request: Request, seconds: float) -> Snapshot:
        """Make a job of a request's body, and wait up to `seconds` for it to end."""
        # In a list from which it is taken, since it may be large and the wait long.
        held = [await read_body(request, self.settings.max_body_size)]

        def prepare(job_id: str) -> NewJob:
            digest = hashlib.sha256(held[0]).hexdigest()
            submission = Submission.of_request(
                operation, parse_body(held.pop(), operation.request), digest
            )
            return self._prepare(job_id, submission)

        return await self._run(prepare, seconds, owner_of(request), _idempotency_key(request))

    async def submit_file(self, operation: Operation, request: Request, seconds: float) -> Snapshot:
        held = [await read_form(request, self.settings.max_body_size)]

        def prepare(job_id: str) -> NewJob:
            upload, fields = held.pop()
            with refusing_faults():
                submission = Submission.of_upload(operation, upload, fields)
            return self._prepare(job_id, submission)

        return await self._run(prepare, seconds, owner_of(request), _idempotency_key(request))

    async def fitted(self, job: JobRecord, series: str) -> StoredWell:
        """One well with its fit. Format 1 kept none, so there a worker makes it again."""
        found = await run_in_threadpool(self.find, job, series)
        if found.fit or not found.result.get("fit") or found.result.get("distribution"):
            return found

        def prepare(job_id: str) -> NewJob:
            return prepare_refit(job_id, job.header, found.well, self.settings)

        again = (await self._run(prepare, _REFIT_WAIT_SECONDS, job.owner)).job
        refit = await run_in_threadpool(self.store.find, again, series)
        await run_in_threadpool(self.store.delete, again.id)
        if refit is None:
            raise unavailable("No worker was free to work out the curve. Try again in a moment.")
        return found._replace(fit=refit.fit)

    def ended(self, job_id: str) -> JobRecord:
        job = self.store.read(job_id)
        if not job.ended:
            raise ProblemError(
                409, "The job has not ended. Poll it, with Prefer: wait=N, until then."
            )
        return job

    def find(self, job: JobRecord, series: str) -> StoredWell:
        if found := self.store.find(job, series):
            return found
        raise malformed(404, "series", "The job has no result with this id")

    def _prepare(self, job_id: str, submission: Submission) -> NewJob:
        url = submission.order.webhook_url
        if url is not None and (reason := objection(url, self.settings)):
            raise malformed(422, "webhook_url", reason)
        return prepare_job(job_id, submission, self.settings)

    async def _run(
        self, prepare: Callable[[str], NewJob], seconds: float, owner: str, key: str = ""
    ) -> Snapshot:
        job_id = uuid4().hex
        with self.endings.watch(job_id) as ending:
            job = await run_in_threadpool(lambda: self.intake.admit(prepare(job_id), owner, key))
            logs.context.get().setdefault("job_id", job.id)
            if job.id == job_id:
                return await self._wait(Snapshot(job, []), ending, seconds)
        return await self.poll(job.id, seconds)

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


def _idempotency_key(request: Request) -> str:
    """Its digest, or empty if there is none."""
    key = request.headers.get("idempotency-key")
    if key is None:
        return ""
    if not 0 < len(key) <= LONGEST_IDEMPOTENCY_KEY:
        raise malformed(
            400, "Idempotency-Key", f"Must be 1 to {LONGEST_IDEMPOTENCY_KEY} characters"
        )
    return hashlib.sha256(key.encode()).hexdigest()


def check_owner(request: Request) -> None:
    """For every route with a job's id. Another key's job is as good as absent."""
    job_id = request.path_params.get("job_id")
    if job_id is not None and service_of(request).store.owner(job_id) != owner_of(request):
        raise NoSuchJobError


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
