"""From a request's body to a job or a preview. All of this blocks, in a thread or a subprocess."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import IO, NamedTuple

from ogive.assays import choose
from ogive.operations import OPERATIONS, Operation
from ogive.readers.preview import preview_of
from ogive.schemas.requests import XMode
from ogive.submission import Submission
from ogive_service.api.backend import Backend
from ogive_service.api.bodies import parse_body
from ogive_service.api.forms import parse_form
from ogive_service.api.problems import malformed, refusing_faults
from ogive_worker.store.intake import NewJob
from ogive_worker.store.records import JobRecord
from ogive_worker.submission import prepare_job
from ogive_worker.webhooks import objection

_BLOCK_BYTES = 2**20


class Envelope(NamedTuple):
    """What is known of a job before its body is read."""

    job_id: str
    owner: str
    operation: str
    idempotency_key: str
    form_type: str | None  # the Content-Type of a form; None for JSON


def submit(backend: Backend, envelope: Envelope, body: IO[bytes]) -> JobRecord:
    return backend.intake.admit(_prepare(backend, envelope, body), envelope.idempotency_key)


def preview(_: Backend, form_type: str, x_mode: XMode | None, body: IO[bytes]) -> bytes:
    channels = parse_form(form_type, body).upload.channels(x_mode)
    found = preview_of(channels)
    for channel, experiment in zip(found.channels, channels, strict=True):
        channel.assay = choose("auto", experiment).name
    return found.model_dump_json().encode()


def _prepare(backend: Backend, envelope: Envelope, body: IO[bytes]) -> NewJob:
    submission = _read(OPERATIONS[envelope.operation], envelope.form_type, body)
    url = submission.order.webhook_url
    if url is not None and (reason := objection(url, backend.settings)):
        raise malformed(422, "webhook_url", reason)
    return prepare_job(envelope.job_id, envelope.owner, submission, backend.settings)


def _read(operation: Operation, form_type: str | None, body: IO[bytes]) -> Submission:
    if form_type:
        upload, fields = parse_form(form_type, body)
        with refusing_faults():
            return Submission.of_upload(operation, upload, fields)
    if isinstance(body, BytesIO):
        request, wells = parse_body(body, operation.request)
        digest = hashlib.sha256(body.getvalue()).hexdigest()
    else:
        with ThreadPoolExecutor(1) as thread:  # hashing lets go of the interpreter's lock
            hashing = thread.submit(_digest_of, body.fileno())
            request, wells = parse_body(body, operation.request)
        digest = hashing.result()
    return Submission.of_request(operation, request, digest, wells)


def _digest_of(descriptor: int) -> str:
    """Without moving the file's position, which the parser is using."""
    digest = hashlib.sha256()
    for start in range(0, os.fstat(descriptor).st_size, _BLOCK_BYTES):
        digest.update(os.pread(descriptor, _BLOCK_BYTES, start))
    return digest.hexdigest()
