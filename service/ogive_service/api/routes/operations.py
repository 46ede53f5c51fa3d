"""POST /v1/{operation} and its /file, for each operation in the registry, and /v1/preview."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from ogive.operations import OPERATIONS, Operation
from ogive.schemas.files import Preview
from ogive_service.api import forms, prefer, receiving, uploads
from ogive_service.api.documents import JobAndPlate, job_response, job_url, with_results
from ogive_service.api.problems import documented, malformed
from ogive_service.api.service import LONGEST_IDEMPOTENCY_KEY, service_of

_DEFAULT_WAIT_SECONDS = 10

_EXAMPLE = {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
    "series": [
        {
            "id": "A1",
            "y": [0.05, 0.06, 0.07, 0.13, 0.29, 0.56, 0.81, None, 1.03, 1.04, 1.06, 1.05],
            "metadata": {"sample": "S-17"},
        },
        {"id": "A2", "y": [0.05, 0.06, 0.04, 0.05, 0.06, 0.05, 0.04, 0.06, 0.05, 0.04, 0.06, 0.05]},
    ],
    "metadata": {"run": "R-204"},
}
_SAMPLE = [5.1, 4.9, 4.7, 4.6, 5.0, 5.4, 4.6, 5.0, 4.4, 4.9, 5.4, 4.8, 4.8, 4.3, 5.8, 5.7, 5.4, 5.1]
_RUNNING = [0.05, 0.05, 0.06, 0.06, 0.07, 0.09, 0.12, 0.17, 0.24, 0.35, 0.48, 0.62, 0.75]
_OWN_EXAMPLES = {
    "distribution": {"series": [{"id": "lengths", "y": _SAMPLE}]},
    "forecast": {
        "series": [{"id": "A1", "y": _RUNNING}],
        "options": {"horizon": 8, "threshold": 0.9},
    },
}

_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "The same request with the same key gives the same job, as long as that exists.",
    "schema": {"type": "string", "minLength": 1, "maxLength": LONGEST_IDEMPOTENCY_KEY},
}

router = APIRouter(prefix="/v1", tags=["operations"])


def _add_routes(operation: Operation) -> None:
    reply = with_results(f"{operation.name.title()}Job", JobAndPlate, operation.result)
    schema = {"$ref": f"#/components/schemas/{operation.request.__name__}"}
    example = _OWN_EXAMPLES.get(operation.name, _EXAMPLE)
    body = {
        "required": True,
        "content": {"application/json": {"schema": schema, "example": example}},
    }
    _add_route(operation, body, reply, is_form=False)
    _add_route(operation, forms.REQUEST_BODY, reply, is_form=True)


def _add_route(operation: Operation, body: dict[str, Any], reply: type, *, is_form: bool) -> None:
    path = operation.name + "/file" * is_form

    async def endpoint(request: Request) -> Response:
        if not is_form:
            receiving.check_json(request)
        form_type = receiving.form_type(request) if is_form else None
        seconds = prefer.seconds_to_wait(request, _DEFAULT_WAIT_SECONDS)
        snapshot = await service_of(request).submit(request, operation.name, form_type, seconds)
        response = job_response(request, snapshot)
        if not snapshot.job.ended:
            response.status_code = 202
            response.headers["Location"] = job_url(request, snapshot.job)
        return response

    router.add_api_route(
        f"/{path}",
        endpoint,
        methods=["POST"],
        name=path.replace("/", "_"),
        description=f"{operation.description} Waits up to {_DEFAULT_WAIT_SECONDS} s for the end.",
        response_model=reply,
        response_description="The job has ended",
        responses={
            202: {
                "model": reply,
                "description": "The job is under way",
                "headers": {"Location": {"description": "Its URL", "schema": {"type": "string"}}},
            },
            **documented(400, 404, 413, 415, 422, 429, 503),
        },
        openapi_extra={"parameters": [prefer.PARAMETER, _IDEMPOTENCY_KEY], "requestBody": body},
    )


for _operation in OPERATIONS.values():
    _add_routes(_operation)


@router.post(
    "/preview",
    response_model=Preview,
    responses=documented(400, 413, 415, 422, 503),
    openapi_extra={"requestBody": forms.REQUEST_BODY},
)
async def preview(
    request: Request,
    operation: Annotated[str | None, Query(description="Read as this operation would")] = None,
) -> Response:
    """What Ogive reads in the files, and in their plate map. It makes no job."""
    if operation is not None and operation not in OPERATIONS:
        raise malformed(422, "operation", f"Must be one of {', '.join(OPERATIONS)}")
    x_mode = OPERATIONS[operation].x_mode if operation else None
    form_type = receiving.form_type(request)
    json = await service_of(request).digest(request, uploads.preview, form_type, x_mode)
    return Response(json, media_type="application/json")
