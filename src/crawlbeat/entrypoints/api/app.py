"""Builds the FastAPI application from the routers."""

import json
from collections.abc import Callable, Collection
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter
from starlette.types import ASGIApp
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from crawlbeat.adapters.credentials import Argon2Passwords, JwtSigner
from crawlbeat.application.accounts.users import check_secret_key
from crawlbeat.application.unit_of_work import Store
from crawlbeat.entrypoints.api import (
    accounts,
    catalogue,
    channels,
    exports,
    probes,
    problems,
    runs,
    schedules,
    secrets,
    sellers,
    service,
    workflows,
)
from crawlbeat.entrypoints.api.dependencies import PREFIX, Services
from crawlbeat.settings import Settings

MAX_BODY_BYTES = 4 * 1024 * 1024

ROUTERS = (
    schedules.router,
    runs.router,
    workflows.router,
    sellers.router,
    catalogue.router,
    exports.router,
    channels.router,
    secrets.router,
    accounts.router,
    service.router,
)


class _Api(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        return problems.too_large_as_problem(super().build_middleware_stack())

    def openapi(self) -> dict[str, Any]:
        # Generated clients know a ResultPage by its published name, such as Page_RunView_.
        document: dict[str, Any] = json.loads(
            json.dumps(super().openapi()).replace("ResultPage_", "Page_")
        )
        schemas = document["components"]["schemas"]
        problem = TypeAdapter(problems.Problem).json_schema(ref_template=problems.SCHEMA_REF)
        schemas |= {**problem.pop("$defs"), "Problem": problem}
        for name, schema in schemas.items():
            # Client generators name classes by title, which is the same for every kind of page.
            if name.startswith("Page_"):
                schema["title"] = name.split("_")[1].removesuffix("View") + "Page"
        return document


def create_app(
    store: Store,
    settings: Settings,
    known_functions: Collection[str] = (),
    is_alive: Callable[[], bool] = lambda: True,
) -> FastAPI:
    """Serve it with uvicorn's `proxy_headers` off, so only the settings decide whom to trust."""
    store.write(check_secret_key, settings.secret())
    app = _Api(
        title="crawlbeat",
        version=version("crawlbeat"),
        summary="Durable schedules that crawl shops and report what changed.",
        description="Wherever an id of a workflow, seller or schedule goes, its name will do.",
        docs_url=None,  # both pages load their scripts from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        max_body_size=MAX_BODY_BYTES,
    )
    app.state.services = Services(
        store, settings, JwtSigner(settings.secret()), Argon2Passwords(), known_functions, is_alive
    )
    for router in ROUTERS:
        app.include_router(router, prefix=PREFIX, responses=problems.RESPONSES)
    app.include_router(probes.router, responses=problems.RESPONSES)
    problems.install(app)
    if proxies := [str(network) for network in settings.trusted_proxies]:
        app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=proxies)
    return app
