from dataclasses import replace
from uuid import uuid4

import pytest

from ogive.operations import CATEGORIZE
from ogive.submission import Submission
from ogive_service.api.access import ANYONE
from ogive_worker.settings import Settings
from ogive_worker.store.chunks import ChunkStore
from ogive_worker.store.connection import connect
from ogive_worker.store.intake import Intake
from ogive_worker.store.queue import ChunkQueue
from ogive_worker.submission import prepare_job


@pytest.fixture
def redis(redis_url):
    with connect(redis_url) as client:
        yield client


@pytest.fixture
def store(redis):
    return ChunkStore(redis)


@pytest.fixture
def queue(redis):
    return ChunkQueue(redis)


@pytest.fixture
def create(redis):
    """Stores a request as a job. Keywords replace fields of its ticket."""

    def create(request, retention_seconds=3600, **fields):
        checked = CATEGORIZE.request.model_validate(request)
        settings = Settings(retention_seconds=retention_seconds)
        submission = Submission.of_request(CATEGORIZE, checked, "0" * 64)
        job = prepare_job(uuid4().hex, ANYONE, submission, settings)
        job = replace(job, ticket=job.ticket._replace(**fields))
        Intake(redis, settings).admit(job)
        return job

    return create
