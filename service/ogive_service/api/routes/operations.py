"""POST /v1/{operation}, for each operation in the registry."""

from fastapi import APIRouter, Request, Response

from ogive.operations import OPERATIONS, Operation
from ogive_service.api import prefer
from ogive_service.api.documents import JobState, job_response, job_url, with_results
from ogive_service.api.problems import documented
from ogive_service.api.service import service_of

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

router = APIRouter(prefix="/v1", tags=["operations"])


def _add_route(operation: Operation) -> None:
    async def submit(request: Request) -> Response:
        seconds = prefer.seconds_to_wait(request, _DEFAULT_WAIT_SECONDS)
        job, results = await service_of(request).submit(operation, request, seconds)
        response = job_response(request, job, results)
        if not job.ended:
            response.status_code = 202
            response.headers["Location"] = job_url(request, job)
        return response

    reply = with_results(f"{operation.name.title()}Job", JobState, operation.result)
    schema = {"$ref": f"#/components/schemas/{operation.request.__name__}"}
    example = _OWN_EXAMPLES.get(operation.name, _EXAMPLE)
    router.add_api_route(
        f"/{operation.name}",
        submit,
        methods=["POST"],
        name=operation.name,
        description=f"{operation.description} Waits up to {_DEFAULT_WAIT_SECONDS} s for the end.",
        response_model=reply,
        response_description="The job has ended",
        responses={
            202: {
                "model": reply,
                "description": "The job is under way",
                "headers": {"Location": {"description": "Its URL", "schema": {"type": "string"}}},
            },
            **documented(400, 404, 413, 415, 422, 503),
        },
        openapi_extra={
            "parameters": [prefer.PARAMETER],
            "requestBody": {
                "required": True,
                "content": {"application/json": {"schema": schema, "example": example}},
            },
        },
    )


for _operation in OPERATIONS.values():
    _add_route(_operation)
