"""What FastAPI cannot work out of the OpenAPI document by itself."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from ogive.operations import OPERATIONS
from ogive_service.api.problems import Problem, documented


def complete(document: dict[str, Any]) -> dict[str, Any]:
    """Add the schemas that routes refer to only by name, and the access rules."""
    models: list[type[BaseModel]] = [Problem, *(each.request for each in OPERATIONS.values())]
    _, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )
    document["components"]["schemas"].update(schemas["$defs"])
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, routes in document["paths"].items():
        for route in routes.values():
            route["responses"] |= {str(code): each for code, each in documented(401, 403).items()}
            if path.startswith("/v1"):  # a server without keys asks for none
                route["security"] = [{"key": []}, {}]
    _link_jobs(document["paths"])
    _tell_results_apart(document["components"]["schemas"])
    return document


def _link_jobs(paths: dict[str, Any]) -> None:
    """Say that the id which a submission returns is the one that the routes of a job take."""
    names = [r["operationId"] for path in paths if "{job_id}" in path for r in paths[path].values()]
    links = {n: {"operationId": n, "parameters": {"job_id": "$response.body#/id"}} for n in names}
    for routes in paths.values():
        responses = routes.get("post", {}).get("responses", {})
        if "202" in responses:
            responses["200"]["links"] = responses["202"]["links"] = links


def _tell_results_apart(schemas: dict[str, Any]) -> None:
    """A generated client takes the first kind of result that fits, so each requires a field that
    no other has. A result always has all its fields, if only as null.
    """
    kinds = [operation.result for operation in OPERATIONS.values()]
    for kind in kinds:
        others = {name for other in kinds if other is not kind for name in other.model_fields}
        own = [name for name in kind.model_fields if name not in others]
        schemas[kind.__name__]["required"] += own[:1]
