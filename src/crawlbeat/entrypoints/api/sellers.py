"""Routes for sellers."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

from crawlbeat.adapters.files.sellers.reader import read_sellers
from crawlbeat.adapters.files.sellers.rows import MAX_FILE_BYTES
from crawlbeat.application.catalogue import coverage, imports, sellers
from crawlbeat.application.catalogue.views import CoverageView, Imported, SellerView
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.domain.common.text import checked_text
from crawlbeat.domain.scheduling.spec import typed_timing
from crawlbeat.entrypoints.api.dependencies import Body, Caller, Cursor, Limit, examples

router = APIRouter(prefix="/sellers", tags=["sellers"])

_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class SellerEdit(Body):
    """Fields that are left out stay as they are."""

    model_config = examples({"vars": {"code": "00732"}})
    shown = SellerView.__annotations__.keys()

    url: str | None = None
    name: str | None = None
    vars: dict[str, str] | None = None


class NewSeller(SellerEdit):
    """Without a name, it goes by its URL."""

    model_config = examples(
        {"name": "Acme", "url": "https://shop.example/", "vars": {"code": "007"}}
    )

    url: str


@router.post("", status_code=201)
async def create_seller(caller: Caller, body: NewSeller) -> SellerView:
    return await caller.write(sellers.create_seller, body.url, body.name, body.vars)


@router.get("")
async def list_sellers(
    caller: Caller, search: str | None = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> ResultPage[SellerView]:
    return await caller.read(sellers.list_sellers, search, limit, cursor)


@router.post(
    "/import",
    max_body_size=MAX_FILE_BYTES,
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
)
async def import_sellers(
    caller: Caller,
    request: Request,
    every: Annotated[str | None, Query(examples=["6h"])] = None,
    cron: str | None = None,
    timezone: str | None = None,
    workflow_id: str | None = None,
    encoding: str | None = None,
    dry_run: bool = False,
) -> Imported:
    """The body is a CSV, TSV or XLSX file, or a list of URLs. `every` or `cron` schedules them."""
    await caller.user()
    timing = typed_timing(every, cron, timezone) if every or cron else None
    encoding = encoding and checked_text(encoding, "encoding", 40)
    listed = await run_in_threadpool(read_sellers, await request.body(), "", encoding)
    rate = caller.services.settings.host_rate
    return await caller.call(
        imports.import_sellers, listed, timing, workflow_id, dry_run, host_rate=rate
    )


@router.get("/{id}")
async def read_seller(caller: Caller, id: str) -> SellerView:
    return await caller.read(sellers.read_seller, id)


@router.get("/{id}/coverage")
async def seller_coverage(caller: Caller, id: str) -> CoverageView:
    """How many product pages its last crawl found and read, and the unread ones with the reason."""
    return await caller.read(coverage.seller_coverage, id)


@router.put("/{id}")
async def update_seller(caller: Caller, id: str, body: SellerEdit) -> SellerView:
    return await caller.write(sellers.update_seller, id, body.url, body.name, body.vars)


@router.delete("/{id}", status_code=204)
async def delete_seller(caller: Caller, id: str, purge: bool = False) -> None:
    """Deletes its schedules and cancels its runs. If it has items, they go too, with `purge`."""
    await caller.call(sellers.delete_seller, id, purge)
