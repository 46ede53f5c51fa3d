"""Errors as RFC 9457 problem documents."""

import errno
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from redis import RedisError
from starlette.exceptions import HTTPException

from ogive.reports import TooLargeError
from ogive.schemas.errors import InputError
from ogive.schemas.results import Output
from ogive_service.faults import Fault, fault_of
from ogive_worker.store.intake import (
    JobTooLargeError,
    KeyReusedError,
    StoreFullError,
    TooMuchQueuedError,
)
from ogive_worker.store.jobs import NoSuchJobError, NoSuchPageError
from ogive_worker.store.records import UnknownFormatError

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"

_MOST_FAULTS = 10
# Lists stop at their first fault, so only unknown fields come in such numbers.
_MOST_FAULTS_TO_READ = 100_000


class Problem(Output):
    """Why a request was refused, and what to do about it (RFC 9457)."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[Fault]
    """The first few faults, if the request was malformed."""


class ProblemError(Exception):
    def __init__(
        self,
        status: int,
        detail: str,
        faults: Sequence[Fault] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        title = HTTPStatus(status).phrase
        self.problem = Problem(title=title, status=status, detail=detail, errors=list(faults))
        self.headers = headers


def malformed(status: int, field: str, message: str) -> ProblemError:
    return ProblemError(status, f"{field}: {message}.", [Fault(field=field, message=message)])


def unavailable(detail: str, retry_seconds: int = 2) -> ProblemError:
    return ProblemError(503, detail, headers={"Retry-After": str(retry_seconds)})


def invalid(errors: Sequence[Mapping[str, Any]]) -> ProblemError:
    """From pydantic's errors. Their input is left out: it may be huge, or not valid JSON."""
    faults = [fault_of(error) for error in errors[:_MOST_FAULTS]]
    more = f" There are {len(errors):,} faults in all." if len(errors) > 1 else ""
    return ProblemError(422, f"{faults[0].field}: {faults[0].message}.{more}", faults)


@contextmanager
def refusing_faults(first_series: int = 0) -> Iterator[None]:
    """For the validation of what a user sent, whose failure is a 422 and not our own fault."""
    try:
        yield
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS_TO_READ:
            message = f"Has over {_MOST_FAULTS_TO_READ:,} unknown fields; /docs lists the known"
            raise malformed(422, "body", message) from None
        faults = error.errors(include_url=False, include_input=False)
        for fault in faults:
            match fault["loc"]:
                case ("series", int(place), *rest):
                    fault["loc"] = ("series", first_series + place, *rest)
        raise invalid(faults) from None


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route, for OpenAPI."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {code: {"description": HTTPStatus(code).phrase, "content": content} for code in statuses}


def _explain(error: Exception) -> ProblemError:
    match error:
        case ProblemError():
            return error
        case RequestValidationError():
            # The first part of each location is only "query", "path" or "header".
            return invalid([{**fault, "loc": fault["loc"][1:]} for fault in error.errors()])
        case HTTPException():
            detail = "There is no such route, or it takes another method. /docs lists the routes."
            return ProblemError(error.status_code, detail, headers=error.headers)
        case InputError():
            fault = Fault(field=error.field, message=error.message, choices=error.choices)
            return ProblemError(422, f"{error.field}: {error.message}.", [fault])
        case TooLargeError():
            return ProblemError(413, str(error))
        case NoSuchJobError():
            return ProblemError(404, "No job has this id. It may have expired or been deleted.")
        case NoSuchPageError():
            return malformed(404, "page", "Is beyond the last page of this job")
        case KeyReusedError():
            return malformed(
                422, "Idempotency-Key", "It was used for another request; use a new one"
            )
        case TooMuchQueuedError():
            detail = "This key has too much unfinished work. Wait for its jobs, or cancel some."
            return ProblemError(429, detail, headers={"Retry-After": "5"})
        case JobTooLargeError():
            return malformed(413, "series", "The results would not fit in the store; send fewer")
        case StoreFullError():
            detail = "The store is nearly full. Delete jobs that you have read, or try again later."
            return unavailable(detail, retry_seconds=30)
        case UnknownFormatError():
            return unavailable(f"{error} Upgrade this server to read it.", retry_seconds=60)
        case RedisError():
            logger.warning("The store failed: %s.", type(error).__name__)
            return unavailable("The store is away, or it or its disk is full. Try again shortly.")
        case OSError(errno=errno.ENOSPC | errno.EFBIG | errno.EDQUOT):
            logger.warning("There is no room for a temporary file.")
            return unavailable("The server's disk is full. Try again later.", retry_seconds=30)
    return ProblemError(500, "Ogive failed. Please report this, with the server's log.")


async def respond(request: Request, error: Exception) -> Response:
    explained = _explain(error)
    problem = explained.problem
    return Response(problem.model_dump_json(), problem.status, explained.headers, MEDIA_TYPE)


EXPECTED = (
    ProblemError,
    RequestValidationError,
    HTTPException,
    InputError,
    TooLargeError,
    NoSuchJobError,
    NoSuchPageError,
    KeyReusedError,
    TooMuchQueuedError,
    JobTooLargeError,
    StoreFullError,
    UnknownFormatError,
    RedisError,
)


def handle_errors(app: FastAPI) -> None:
    # Starlette treats the handler of Exception as a last resort, and logs what reaches it.
    for kind in (*EXPECTED, Exception):
        app.add_exception_handler(kind, respond)
