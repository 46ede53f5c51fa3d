"""Finds one well of a job, which means going through its chunks."""

from collections.abc import Callable
from typing import Any, TypeVar
from uuid import uuid4

from ogive_service.api.backend import Backend
from ogive_service.api.problems import malformed, unavailable
from ogive_worker.store.jobs import StoredWell
from ogive_worker.store.records import JobRecord
from ogive_worker.submission import prepare_refit

T = TypeVar("T")


def find(backend: Backend, job: JobRecord, series: str) -> StoredWell:
    if found := backend.store.find(job, series):
        return found
    raise malformed(404, "series", "The job has no result with this id")


def refit(backend: Backend, job: JobRecord, series: str) -> JobRecord | None:
    """A new job for the well, if it has a fit that was not stored."""
    well, result, fit = find(backend, job, series)
    if fit or not result.get("fit") or result.get("distribution"):
        return None
    return backend.intake.admit(prepare_refit(uuid4().hex, job, well, backend.settings))


def use(
    backend: Backend,
    job: JobRecord,
    series: str,
    refitted: JobRecord | None,
    function: Callable[..., T],
    arguments: tuple[Any, ...],
) -> T:
    found = find(backend, job, series)
    if refitted:
        if (again := backend.store.find(refitted, series)) is None:
            raise unavailable("No worker was free to work out the curve. Try again in a moment.")
        found = found._replace(fit=again.fit)
    return function(job, found, *arguments)
