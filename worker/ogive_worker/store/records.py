"""What the store remembers of a job, apart from its series and results."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple, Self

from pydantic_core import from_json

from ogive.assays import ASSAYS
from ogive.assays.general import GENERAL
from ogive.operations import OPERATIONS
from ogive.pipeline import Plan
from ogive.schemas.jobs import Description

# Covers the record, the packed input and the results. Raise it when a released one changes, and
# have the earlier ones open: see format_1.py.
FORMAT = 2

Status = Literal["queued", "running", "finished", "failed", "canceled"]
WebhookStatus = Literal["pending", "delivered", "failed"]

_COUNT_PREFIX = "count:"
EPOCH = datetime.fromtimestamp(0, UTC)


class UnknownFormatError(Exception):
    """A job was stored by a release whose format this one cannot read."""


class Header(Description):
    """The part of a record that never changes."""

    has_plate: bool = False
    """Whether the job ends with a summary of its plate."""
    page_edges: list[int]
    """The chunks at which a page must begin, and then the number of chunks."""
    webhook_url: str | None = None

    def plan(self) -> Plan:
        operation = OPERATIONS[self.operation]
        options = operation.options.model_validate(
            self.provenance.options, context={"stored": True}
        )
        return Plan(operation, options, ASSAYS[self.assay.name] if self.assay else GENERAL)

    def has_same_request(self, other: Self) -> bool:
        """A form's options and metadata lie outside the file whose digest is kept."""

        def request(header: Header) -> tuple[object, ...]:
            provenance = header.provenance
            # A later release may have added options. For a body, the digest says all.
            options = [provenance.options.get(name) for name in self.provenance.options]
            form = provenance.source and (provenance.source, options, header.metadata)
            return header.operation, provenance.input_sha256, header.webhook_url, form

        return request(self) == request(other)


@dataclass(frozen=True)
class JobRecord:
    id: str
    format: int
    owner: str
    header: Header
    status: Status
    done: int
    total: int
    counts: dict[str, int]
    created_at: datetime
    finished_at: datetime | None
    expires_at: datetime
    webhook_status: WebhookStatus | None
    webhook_attempts: int
    strikes: dict[tuple[int, int], int]  # deaths of workers, by chunk and series in it

    @classmethod
    def parse(cls, job_id: str, stored: dict[bytes, bytes]) -> Self:
        fields: dict[str, Any] = {name.decode(): value.decode() for name, value in stored.items()}
        if not 1 <= int(fields["format"]) <= FORMAT:
            raise UnknownFormatError(f"Job {job_id} is stored in format {fields['format']}.")
        return cls(
            id=job_id,
            format=int(fields["format"]),
            owner=fields["owner"],
            header=Header.model_validate_json(fields["header"]),
            status=fields["status"],
            done=int(fields["done"]),
            total=int(fields["total"]),
            counts={
                name.removeprefix(_COUNT_PREFIX): int(fields[name])
                for name in sorted(fields)
                if name.startswith(_COUNT_PREFIX)
            },
            created_at=_time(fields["created_at"]),
            finished_at=_time(fields["finished_at"]) if "finished_at" in fields else None,
            expires_at=_time(fields["expires_at"]),
            webhook_status=fields.get("webhook"),
            webhook_attempts=int(fields.get("webhook_attempts", 0)),
            strikes={
                (int(name.split(":")[1]), int(name.split(":")[2])): int(count)
                for name, count in fields.items()
                if name.startswith("strikes:")
            },
        )

    @classmethod
    def parse_pairs(cls, job_id: str, pairs: list[bytes]) -> Self:
        """From names and values in turn, as a script returns a hash."""
        return cls.parse(job_id, dict(zip(pairs[::2], pairs[1::2], strict=True)))

    @property
    def ended(self) -> bool:
        return self.finished_at is not None

    @property
    def chunks(self) -> int:
        return self.header.page_edges[-1]


class Snapshot(NamedTuple):
    """A job and, if it has ended, a page of its results as runs of JSON objects."""

    job: JobRecord
    results: list[bytes]
    plate: bytes | None = None  # as JSON
    has_more: bool = False  # pages


class News(NamedTuple):
    """That a job has ended or been deleted."""

    job_id: str
    whole: bytes  # the record and results of a short job; otherwise empty

    @classmethod
    def parse(cls, message: bytes) -> Self:
        job_id, _, whole = message.partition(b"\n")
        return cls(job_id.decode(), whole)

    def snapshot(self) -> Snapshot:
        record, _, results = self.whole.partition(b"\n")
        pairs = [part.encode() for part in from_json(record)]
        return Snapshot(JobRecord.parse_pairs(self.job_id, pairs), [results])


def _time(microseconds: str) -> datetime:
    return EPOCH + timedelta(microseconds=int(microseconds))
