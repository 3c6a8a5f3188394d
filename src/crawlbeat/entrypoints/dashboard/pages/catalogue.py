"""Pages for products and changes."""

from datetime import timedelta
from typing import Any, cast

from starlette.responses import Response

from crawlbeat.adapters.files.tables import MEDIA_TYPES, TableFormat
from crawlbeat.application.catalogue import exports, queries
from crawlbeat.application.catalogue.views import ItemView
from crawlbeat.domain.common.text import checked_choice
from crawlbeat.entrypoints.api.catalogue import download
from crawlbeat.entrypoints.dashboard.chart import chart_of
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()

RANGES = {"1d": 1, "7d": 7, "30d": 30, "90d": 90}


@pages.get("/products")
def list_products(request: DashboardRequest) -> Response:
    found = request.read(queries.list_items, **request.paging(), **_item_filters(request))
    names = request.read(queries.seller_names, request.query("seller"))
    return request.render("products.html", items=found, sellers=names)


@pages.get("/products/export")
def export_products(request: DashboardRequest) -> Response:
    wanted, format = request.read(queries.item_filter, **_item_filters(request)), _format(request)
    columns = [] if format == "jsonl" else exports.item_columns(request.store, wanted)
    return download("products", exports.item_rows(request.store, wanted), columns, format)


@pages.get("/products/{ref}")
def show_product(request: DashboardRequest, ref: str) -> Response:
    history = request.read(queries.item_history, ref)
    item, days = history["item"], RANGES.get(request.query("range") or "")
    since = request.now - timedelta(days) if days else None
    return request.render(
        "product.html",
        item=item,
        extra={k: v for k, v in item.items() if k not in ItemView.__annotations__},
        chart=chart_of(history["points"], request.now, request.zone, since),
        corrections=history["corrections"][:-11:-1],
        ranges=RANGES,
        changes=request.read(queries.list_changes, 10, newest_first=True, item=ref),
    )


@pages.get("/changes")
def list_changes(request: DashboardRequest) -> Response:
    found = request.read(
        queries.list_changes, newest_first=True, **request.paging(), **_change_filters(request)
    )
    names = request.read(queries.seller_names, request.query("seller"))
    return request.render("changes.html", changes=found, sellers=names)


@pages.get("/changes/export")
def export_changes(request: DashboardRequest) -> Response:
    wanted = request.read(queries.change_filter, **_change_filters(request))
    rows = exports.change_rows(request.store, wanted, newest_first=True)
    return download("changes", rows, exports.CHANGE_COLUMNS, _format(request))


def _item_filters(request: DashboardRequest) -> dict[str, Any]:
    stock = request.query("stock")
    return {
        "seller": request.query("seller"),
        "search": request.query("search"),
        "availability": None if stock == "removed" else stock,
        "removed": stock == "removed",
    }


def _change_filters(request: DashboardRequest) -> dict[str, Any]:
    kind = request.query("kind")
    filters = {name: request.query(name) for name in ("seller", "since", "run", "item")}
    return {**filters, "kinds": [kind] if kind else []}


def _format(request: DashboardRequest) -> TableFormat:
    return cast(TableFormat, checked_choice(request.query("format"), "format", tuple(MEDIA_TYPES)))
