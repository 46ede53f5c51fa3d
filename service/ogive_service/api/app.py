"""Assembles the FastAPI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from ogive import __version__
from ogive.operations import OPERATIONS
from ogive_service.api.problems import Problem, handle_errors
from ogive_service.api.routes import health, jobs, models, operations, page, reports
from ogive_service.api.service import Service


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as tasks:
            listening = tasks.create_task(service.endings.listen(service.url))
            yield
            listening.cancel()

    app = FastAPIOffline(
        title="Ogive",
        summary="Categorize and fit laboratory curves, a plate or a whole screen at a time.",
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
    for feature in (operations, models, jobs, reports, health, page):
        app.include_router(feature.router)
    _describe_bodies(app)
    return app


def _describe_bodies(app: FastAPI) -> None:
    """Add to OpenAPI the schemas that routes refer to only by name."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        models: list[type[BaseModel]] = [Problem, *(each.request for each in OPERATIONS.values())]
        _, schemas = models_json_schema(
            [(model, "validation") for model in models],
            ref_template="#/components/schemas/{model}",
        )
        document = generate()
        document["components"]["schemas"].update(schemas["$defs"])
        return document

    app.openapi = openapi  # type: ignore[method-assign]  # as FastAPI documents
