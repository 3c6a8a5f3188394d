"""Routes for items and changes."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from crawlbeat.adapters.files.tables import MEDIA_TYPES, Rows, TableFormat, stream_table
from crawlbeat.application.catalogue import exports, queries
from crawlbeat.application.catalogue.views import ChangePage, ItemHistory, ItemView
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.domain.workflows.model import ChangeKind
from crawlbeat.entrypoints.api.dependencies import Caller, Cursor, Limit

router = APIRouter(tags=["catalogue"])

Format = Annotated[
    Literal["json", "csv", "jsonl", "xlsx"],
    Query(description="Any but `json` gives all that matches as one file, without paging."),
]
Since = Annotated[str | None, Query(description="A time, or how long ago.", examples=["6h"])]
Seller = Annotated[str | None, Query(description="The same as `seller_id`.")]

FILES: dict[int | str, dict[str, Any]] = {
    200: {"content": {media.partition(";")[0]: {} for media in MEDIA_TYPES.values()}}
}
_REMOVED = {"exclude": False, "include": None, "only": True}


@router.get("/items", response_model=ResultPage[ItemView], responses=FILES)
async def list_items(
    caller: Caller,
    seller_id: str | None = None,
    seller: Seller = None,
    since: Since = None,
    search: str | None = None,
    availability: Literal["in_stock", "out_of_stock", "preorder"] | None = None,
    removed: Literal["exclude", "include", "only"] = "exclude",
    format: Format = "json",
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Any:
    """`since` keeps those first seen or changed since. `search` looks in names and SKUs."""
    filters: dict[str, Any] = {"seller": seller_id or seller, "since": since, "search": search}
    filters |= {"availability": availability, "removed": _REMOVED[removed]}
    if format == "json":
        return await caller.read(queries.list_items, limit, cursor, **filters)
    store, wanted = caller.services.store, await caller.read(queries.item_filter, **filters)
    columns = []
    if format != "jsonl":
        columns = await run_in_threadpool(exports.item_columns, store, wanted)
    return download("items", exports.item_rows(store, wanted), columns, format)


@router.get("/items/{id}")
async def read_item(caller: Caller, id: str) -> ItemView:
    return await caller.read(queries.read_item, id)


@router.get("/items/{id}/history")
async def item_history(caller: Caller, id: str) -> ItemHistory:
    """Its price and stock over time."""
    return await caller.read(queries.item_history, id)


@router.get("/changes", response_model=ChangePage, responses=FILES)
async def list_changes(
    caller: Caller,
    seller_id: str | None = None,
    seller: Seller = None,
    since: Since = None,
    kind: Annotated[list[ChangeKind] | None, Query()] = None,
    run_id: str | None = None,
    item_id: str | None = None,
    order: Literal["oldest", "newest"] = "oldest",
    format: Format = "json",
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Any:
    """To poll, send the last `resume_cursor` as `cursor`: no change is skipped or repeated."""
    filters: dict[str, Any] = {"seller": seller_id or seller, "since": since, "kinds": kind or ()}
    filters |= {"run": run_id, "item": item_id}
    if format == "json":
        return await caller.read(queries.list_changes, limit, cursor, order == "newest", **filters)
    wanted = await caller.read(queries.change_filter, **filters)
    rows = exports.change_rows(caller.services.store, wanted, order == "newest")
    return download("changes", rows, exports.CHANGE_COLUMNS, format)


def download(
    name: str, rows: Rows, columns: Sequence[str], format: TableFormat
) -> StreamingResponse:
    return StreamingResponse(
        stream_table(rows, columns, format),
        media_type=MEDIA_TYPES[format],
        headers={"Content-Disposition": f'attachment; filename="{name}.{format}"'},
    )
