"""The job and its pages, as clients see them.

Results stay the bytes that a worker wrote and are spliced into the reply. The models that hold
results therefore only describe replies for OpenAPI.
"""

from datetime import datetime
from typing import Any, Self

from fastapi import Request, Response
from pydantic import create_model
from pydantic_core import from_json, to_json

from ogive.schemas.jobs import Description
from ogive.schemas.plates import JointFit, PlateSummary
from ogive.schemas.results import Output, absent
from ogive_worker.store.records import JobRecord, Snapshot, Status, WebhookStatus


class Progress(Output):
    """How many series have a result."""

    done: int
    total: int


class Delivery(Output):
    """How far the job's webhook has got."""

    status: WebhookStatus
    attempts: int


class _Standing(Output):
    id: str
    status: Status
    progress: Progress
    created_at: datetime
    finished_at: datetime | None
    expires_at: datetime
    """When the job and its results will be removed. Set anew when the job ends."""
    summary: dict[str, int]
    """How many series so far have each outcome, `error` among them. Zero counts are left out."""
    webhook: Delivery | None


class JobState(Description, _Standing):
    """A job without its results."""

    @classmethod
    def of(cls, job: JobRecord) -> Self:
        return cls(
            id=job.id,
            **{name: getattr(job.header, name) for name in Description.model_fields},
            status=job.status,
            progress=Progress(done=job.done, total=job.total),
            created_at=job.created_at,
            finished_at=job.finished_at,
            expires_at=job.expires_at,
            summary=job.counts,
            webhook=job.webhook_status
            and Delivery(status=job.webhook_status, attempts=job.webhook_attempts),
        )


class JobAndPlate(JobState):
    plate: PlateSummary | None
    """Blanks, groups and dose responses, once a job whose series have a plate map has ended."""
    joint_fit: JointFit | None = absent()
    """Given the option `share`."""


class JobList(Output):
    """Jobs, newest first."""

    jobs: list[JobState]
    next: str | None
    """The URL of the next page, or null on the last."""


def with_results(name: str, base: type[Output], result: Any) -> type[Output]:
    """A model of `base` followed by a page of results of the given type."""
    return create_model(
        name,
        __base__=base,
        __doc__="`results` are in input order, and empty until the job ends. "
        "`next` is the URL of their next page, or null on the last.",
        results=list[result],
        next=str | None,
    )


def job_url(request: Request, job: JobRecord) -> str:
    return f"{request.base_url}v1/jobs/{job.id}"


def job_fields(job: JobRecord, plate: bytes | None = None) -> dict[str, Any]:
    """The job without its results, as its JSON has it."""
    state = JobState.of(job).model_dump(mode="json")
    return state | {"plate": from_json(plate or b"null")}


def job_response(request: Request, snapshot: Snapshot) -> Response:
    job, results, plate, _ = snapshot
    opening = b'%b,"plate":%b,' % (to_json(JobState.of(job))[:-1], plate or b"null")
    if plate and job.header.provenance.options.get("share"):
        opening += b'"joint_fit":%b,' % to_json(from_json(plate).get("joint_fit"))
    return _splice(opening, results, _next_url(request, snapshot, 1))


def page_response(request: Request, snapshot: Snapshot, page: int) -> Response:
    return _splice(b"{", snapshot.results, _next_url(request, snapshot, page))


def _next_url(request: Request, snapshot: Snapshot, page: int) -> str | None:
    url = f"{job_url(request, snapshot.job)}/results?page={page + 1}"
    return url if snapshot.has_more else None


def _splice(opening: bytes, results: list[bytes], next_url: str | None) -> Response:
    runs = [part for run in results for part in (b",", run)][1:]  # megabytes, copied only once
    parts = (opening, b'"results":[', *runs, b'],"next":', to_json(next_url), b"}")
    return Response(b"".join(parts), media_type="application/json")
