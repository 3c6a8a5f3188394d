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
def list_products(visit: DashboardRequest) -> Response:
    found = visit.read(queries.list_items, **visit.paging(), **_item_filters(visit))
    names = visit.read(queries.seller_names, visit.query("seller"))
    return visit.page("products.html", items=found, sellers=names)


@pages.get("/products/export")
def export_products(visit: DashboardRequest) -> Response:
    wanted, format = visit.read(queries.item_filter, **_item_filters(visit)), _format(visit)
    columns = [] if format == "jsonl" else exports.item_columns(visit.store, wanted)
    return download("products", exports.item_rows(visit.store, wanted), columns, format)


@pages.get("/products/{ref}")
def show_product(visit: DashboardRequest, ref: str) -> Response:
    history = visit.read(queries.item_history, ref)
    item, days = history["item"], RANGES.get(visit.query("range") or "")
    since = visit.now - timedelta(days) if days else None
    return visit.page(
        "product.html",
        item=item,
        extra={k: v for k, v in item.items() if k not in ItemView.__annotations__},
        chart=chart_of(history["points"], visit.now, visit.zone, since),
        corrections=history["corrections"][:-11:-1],
        ranges=RANGES,
        changes=visit.read(queries.list_changes, 10, newest_first=True, item=ref),
    )


@pages.get("/changes")
def list_changes(visit: DashboardRequest) -> Response:
    found = visit.read(
        queries.list_changes, newest_first=True, **visit.paging(), **_change_filters(visit)
    )
    names = visit.read(queries.seller_names, visit.query("seller"))
    return visit.page("changes.html", changes=found, sellers=names)


@pages.get("/changes/export")
def export_changes(visit: DashboardRequest) -> Response:
    wanted = visit.read(queries.change_filter, **_change_filters(visit))
    rows = exports.change_rows(visit.store, wanted, newest_first=True)
    return download("changes", rows, exports.CHANGE_COLUMNS, _format(visit))


def _item_filters(visit: DashboardRequest) -> dict[str, Any]:
    stock = visit.query("stock")
    return {
        "seller": visit.query("seller"),
        "search": visit.query("search"),
        "availability": None if stock == "removed" else stock,
        "removed": stock == "removed",
    }


def _change_filters(visit: DashboardRequest) -> dict[str, Any]:
    kind = visit.query("kind")
    filters = {name: visit.query(name) for name in ("seller", "since", "run", "item")}
    return {**filters, "kinds": [kind] if kind else []}


def _format(visit: DashboardRequest) -> TableFormat:
    return cast(TableFormat, checked_choice(visit.query("format"), "format", tuple(MEDIA_TYPES)))
