"""What the routes do. Whatever blocks runs within the share of the key that asked for it."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar
from uuid import uuid4

from anyio import to_thread
from fastapi import Request
from redis import RedisError

from ogive_service.api import stored_wells, uploads
from ogive_service.api.access import owner_of
from ogive_service.api.backend import Backend
from ogive_service.api.endings import Ending, Endings
from ogive_service.api.problems import ProblemError, malformed
from ogive_service.api.receiving import limited_stream
from ogive_service.api.shares import Budget, Share
from ogive_service.api.subprocesses import Subprocesses
from ogive_worker import logs
from ogive_worker.settings import Settings
from ogive_worker.store.records import JobRecord, Snapshot
from ogive_worker.upkeep import Upkeep
from ogive_worker.webhooks import Webhooks

T = TypeVar("T")

LONGEST_IDEMPOTENCY_KEY = 255

_REFIT_WAIT_SECONDS = 60
_RETRY_SECONDS = 0.5
_LIGHT_BYTES = 200_000  # a body that is read in milliseconds
_LARGE_BYTES = 32_000_000
_PACKING = 20  # about how much larger a workbook's cells are than the workbook
_REPORTS_AT_ONCE = 4  # for all keys together


class Service(Backend):
    def __init__(self, settings: Settings, url: str) -> None:
        super().__init__(settings, url)
        self.endings, self.subprocesses = Endings(), Subprocesses(self)
        self.webhooks, self.upkeep = Webhooks(self.redis, settings), Upkeep(self.redis, settings)
        self.shares: dict[str, Share] = defaultdict(Share)
        self._reports = asyncio.Semaphore(_REPORTS_AT_ONCE)
        # Room for the largest body, and for a smaller one of another key beside it.
        self._least_weight = settings.max_body_size // 4
        self._bodies = Budget(settings.max_body_size + self._least_weight)

    async def call(self, owner: str, function: Callable[..., T], *arguments: Any) -> T:
        """For brief work, in a thread."""
        return await to_thread.run_sync(function, *arguments, limiter=self.shares[owner].threads)

    async def report(
        self, function: Callable[..., T], job: JobRecord, *rest: Any, file: IO[bytes] | None = None
    ) -> T:
        """For work that grows with a job: `function(backend, job, *rest)`, in a subprocess."""
        async with self.shares[job.owner].reports, self._reports:
            return await self.subprocesses.run(function, job, *rest, file=file)

    async def digest(self, request: Request, function: Callable[..., T], *arguments: Any) -> T:
        """`function(backend, *arguments, body)`. A long body waits on disk until there is room."""
        owner, head = owner_of(request), bytearray()
        stream = limited_stream(request, self.settings.max_body_size)
        async for part in stream:
            head += part
            if len(head) > _LIGHT_BYTES:
                break
        is_packed = b"\0" in head  # as every archive is, whatever it holds
        if len(head) <= _LIGHT_BYTES and not is_packed:
            return await self.call(owner, function, self, *arguments, BytesIO(head))
        async with self.shares[owner].transfers:
            with TemporaryFile() as file:
                file.write(head)
                async for part in stream:
                    file.write(part)
                size = file.tell() * (_PACKING if is_packed else 1)
                file.seek(0)
                weight = min(max(size, self._least_weight), self.settings.max_body_size)
                async with self.shares[owner].uploads, self._bodies.take(weight):
                    return await self.subprocesses.run(
                        function, *arguments, file=file, is_large=size > _LARGE_BYTES
                    )

    async def submit(
        self, request: Request, operation: str, form_type: str | None, seconds: float
    ) -> Snapshot:
        """Make a job of a request's body, and wait up to `seconds` for it to end."""
        job_id, owner = uuid4().hex, owner_of(request)
        envelope = uploads.Envelope(job_id, owner, operation, _idempotency_key(request), form_type)
        with self.endings.watch(job_id) as ending:
            job = await self.digest(request, uploads.submit, envelope)
            logs.context.get().setdefault("job_id", job.id)
            if job.id == job_id:
                return await self._wait(Snapshot(job, []), ending, seconds, self.store.read_page)
        return await self.poll(owner, job.id, seconds)

    async def poll(
        self, owner: str, job_id: str, seconds: float = 0, *, with_results: bool = True
    ) -> Snapshot:
        def read(job_id: str) -> Snapshot:
            if with_results:
                return self.store.read_page(job_id)
            return Snapshot(self.store.read(job_id), [])

        with self.endings.watch(job_id) as ending:
            return await self._wait(await self.call(owner, read, job_id), ending, seconds, read)

    async def page(self, owner: str, job_id: str, page: int) -> Snapshot:
        """Of a job that has ended."""
        snapshot = await self.call(owner, self.store.read_page, job_id, page)
        _check_ended(snapshot.job)
        return snapshot

    async def ended(self, owner: str, job_id: str) -> JobRecord:
        job = await self.call(owner, self.store.read, job_id)
        _check_ended(job)
        return job

    async def report_well(
        self, function: Callable[..., T], job: JobRecord, series: str, *rest: Any
    ) -> T:
        """`function(job, well, *rest)`. Format 1 kept no fits, so there a worker makes it again."""
        again = await self.report(stored_wells.refit, job, series) if job.format == 1 else None
        try:
            if again:
                await self.poll(job.owner, again.id, _REFIT_WAIT_SECONDS, with_results=False)
            return await self.report(stored_wells.use, job, series, again, function, rest)
        finally:
            if again:
                await self.call(job.owner, self.store.delete, again.id)

    async def _wait(
        self, latest: Snapshot, ending: Ending, seconds: float, read: Callable[[str], Snapshot]
    ) -> Snapshot:
        clock = asyncio.get_running_loop().time
        deadline = look_again = clock() + seconds
        while not latest.job.ended and not self.endings.closing and clock() < deadline:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(min(look_again, deadline)):
                    await ending.wait()
            ending.clear()
            if ending.news and ending.news.whole:
                return ending.news.snapshot()
            try:
                latest = await self.call(latest.job.owner, read, latest.job.id)
                look_again = deadline
            except RedisError:
                # The job is stored, so an error would only make the client submit it again. If it
                # has ended, no more news will come.
                look_again = clock() + _RETRY_SECONDS
        return latest


def _check_ended(job: JobRecord) -> None:
    if not job.ended:
        raise ProblemError(409, "The job has not ended. Poll it, with Prefer: wait=N, until then.")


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


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
