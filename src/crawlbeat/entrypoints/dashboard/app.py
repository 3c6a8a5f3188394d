"""Adds the pages to the API's application. They are plain routes, so OpenAPI does not list them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from crawlbeat.adapters.http.client import HttpClient
from crawlbeat.adapters.http.fetcher import PoliteFetcher
from crawlbeat.application.crawling.preview import Sampler
from crawlbeat.bootstrap import host_limits
from crawlbeat.entrypoints.api.dependencies import PREFIX, Services
from crawlbeat.entrypoints.dashboard.pages import (
    accounts,
    catalogue,
    channels,
    hosts,
    importing,
    overview,
    runs,
    schedules,
    sellers,
    sign_in,
    workflows,
)
from crawlbeat.entrypoints.dashboard.rendering import STATIC
from crawlbeat.entrypoints.dashboard.routing import NO_SUCH_PAGE
from crawlbeat.extraction.plans import plan_for, read_page

ROUTES = [
    route
    for subject in (
        overview,
        sign_in,
        importing,
        sellers,
        catalogue,
        schedules,
        runs,
        workflows,
        channels,
        accounts,
        hosts,
    )
    for route in subject.pages.routes
]


def add_dashboard(app: FastAPI) -> None:
    services: Services = app.state.services
    settings = services.settings
    client = HttpClient(settings.allow_networks, settings.proxy_url)
    fetcher = PoliteFetcher(client, settings.chromium)
    app.state.sampler = Sampler(services.store, fetcher, plan_for, read_page, host_limits(settings))
    app.router.routes.extend(ROUTES)
    app.mount("/static", StaticFiles(directory=STATIC))
    lifespan, api_not_found = app.router.lifespan_context, app.router.default

    @asynccontextmanager
    async def closing(app: FastAPI) -> AsyncIterator[Any]:
        try:
            async with lifespan(app) as state:
                yield state
        finally:
            await fetcher.close()
            await client.close()

    async def not_found(scope: Scope, receive: Receive, send: Send) -> None:
        is_page = "text/html" in Headers(scope=scope).get("accept", "")
        answer = NO_SUCH_PAGE if is_page and not scope["path"].startswith(PREFIX) else api_not_found
        await answer(scope, receive, send)

    app.router.lifespan_context, app.router.default = closing, not_found
