"""Assembles the FastAPI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from ogive import __version__
from ogive_service.api.access import Access
from ogive_service.api.entrance import Entrance
from ogive_service.api.openapi import complete
from ogive_service.api.problems import handle_errors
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
            service.subprocesses.keep_one_ready()
            service.upkeep.start()
            service.webhooks.start()
            yield
            service.subprocesses.close()
            service.upkeep.stop()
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
    app.add_middleware(
        Entrance, access=Access(service.settings), public_url=service.settings.public_url
    )
    for feature in (operations, models, jobs, wells, reports, webhooks, health, metrics, page):
        app.include_router(feature.router)
    generate = app.openapi
    app.openapi = cache(lambda: complete(generate()))  # type: ignore[method-assign]  # as documented
    return app
