"""Routes for load balancers and Prometheus, served outside /api/v1."""

from typing import TypedDict

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import PlainTextResponse
from starlette.concurrency import run_in_threadpool

from crawlbeat.adapters.metrics import MEDIA_TYPE, metrics_text
from crawlbeat.application.accounts.access import require_admin
from crawlbeat.application.accounts.tokens import authenticate
from crawlbeat.entrypoints.api.dependencies import Caller, services_of

router = APIRouter(tags=["service"])


class Probe(TypedDict):
    status: str


@router.get("/healthz")
async def healthz(request: Request) -> Probe:
    """The process and its loops are alive. A database that is down is no reason to restart it."""
    if not services_of(request).is_alive():
        raise HTTPException(503, "a loop of this process has stopped")
    return {"status": "ok"}


@router.get("/readyz")
async def readyz(request: Request) -> Probe:
    """The loops are alive, and the database answers."""
    store = services_of(request).store
    await run_in_threadpool(store.read, lambda tx: tx.status.counter("changes"))
    return await healthz(request)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(caller: Caller) -> PlainTextResponse:
    """For an admin's token or a metrics-only one."""
    store = caller.services.store
    require_admin(store.read(authenticate, caller.services.signer, caller.token, "metrics"))
    return PlainTextResponse(store.read(metrics_text), media_type=MEDIA_TYPE)
