"""Assembles the FastAPI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from ogive import __version__
from ogive.operations import OPERATIONS
from ogive_service.api.access import Access
from ogive_service.api.entrance import Entrance
from ogive_service.api.problems import Problem, documented, handle_errors
from ogive_service.api.routes import (
    health,
    jobs,
    metrics,
    models,
    operations,
    page,
    reports,
    webhooks,
    wells,
)
from ogive_service.api.service import Service


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as tasks:
            listening = tasks.create_task(service.endings.listen(service.url))
            service.webhooks.start()
            yield
            service.webhooks.stop()
            listening.cancel()

    app = FastAPIOffline(
        title="Ogive",
        summary="Categorize, fit and forecast laboratory curves, a plate or a screen at a time.",
        version=__version__,
        lifespan=lifespan,
        redoc_url=None,
        # Swagger UI would otherwise send the document's address to its maker's validator.
        swagger_ui_parameters={"validatorUrl": None},
        # Generated clients name their methods after these ids, so a route's name is public.
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    handle_errors(app)
    app.add_middleware(Entrance, access=Access(service.settings))
    for feature in (operations, models, jobs, wells, reports, webhooks, health, metrics, page):
        app.include_router(feature.router)
    _describe_bodies(app)
    return app


def _describe_bodies(app: FastAPI) -> None:
    """Add to OpenAPI the schemas that routes refer to only by name, and the access rules."""
    generate = app.openapi

    @cache
    def openapi() -> dict[str, Any]:
        models: list[type[BaseModel]] = [Problem, *(each.request for each in OPERATIONS.values())]
        _, schemas = models_json_schema(
            [(model, "validation") for model in models],
            ref_template="#/components/schemas/{model}",
        )
        document = generate()
        document["components"]["schemas"].update(schemas["$defs"])
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for path, routes in document["paths"].items():
            for route in routes.values():
                route["responses"] |= {
                    str(code): each for code, each in documented(401, 403).items()
                }
                if path.startswith("/v1"):  # a server without keys asks for none
                    route["security"] = [{"key": []}, {}]
        _link_jobs(document["paths"])
        return document

    app.openapi = openapi  # type: ignore[method-assign]  # as FastAPI documents


def _link_jobs(paths: dict[str, Any]) -> None:
    """Say that the id which a submission returns is the one that the routes of a job take."""
    names = [r["operationId"] for path in paths if "{job_id}" in path for r in paths[path].values()]
    links = {n: {"operationId": n, "parameters": {"job_id": "$response.body#/id"}} for n in names}
    for routes in paths.values():
        responses = routes.get("post", {}).get("responses", {})
        if "202" in responses:
            responses["200"]["links"] = responses["202"]["links"] = links
