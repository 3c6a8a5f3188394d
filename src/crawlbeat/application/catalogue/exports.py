"""Streams items or changes as table rows. Each page is read in its own transaction.

Filters come from `queries.item_filter` and `queries.change_filter`, which check permissions. Prices
are decimals and times are datetimes, so that a spreadsheet gets numbers and dates.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from crawlbeat.application.catalogue.ports import ChangeFilter, ItemFilter
from crawlbeat.application.catalogue.queries import change_page, item_page
from crawlbeat.application.catalogue.views import ItemView
from crawlbeat.application.pagination import MAX_LIMIT
from crawlbeat.application.unit_of_work import Store

ITEM_COLUMNS = ("seller", "sku", "name", "price", "currency", "availability", "url")
CHANGE_COLUMNS = (
    "seller", "sku", "name", "kind", "old", "new", "url", "at", "field", "percent", "currency",
)  # fmt: skip
_LAST_ITEM_COLUMNS = ("stale", "first_seen_at", "seen_at")
_MAX_EXTRA_COLUMNS = 500

Row = dict[str, Any]


def item_rows(store: Store, wanted: ItemFilter) -> Iterator[Row]:
    for item in _all(store, item_page, wanted):
        yield _typed(item, ("price", "list_price"), ("first_seen_at", "seen_at", "removed_at"))


def item_columns(store: Store, wanted: ItemFilter) -> list[str]:
    """Returns the column names. It reads all the items once to find their extra fields."""
    extra: dict[str, None] = {}
    for item in _all(store, item_page, wanted):
        if len(extra) < _MAX_EXTRA_COLUMNS:
            extra.update((name, None) for name in item if name not in ItemView.__annotations__)
    removed = () if wanted.removed is False else ("removed_at",)
    return [*ITEM_COLUMNS, *extra, *_LAST_ITEM_COLUMNS, *removed, "id"]


def change_rows(store: Store, wanted: ChangeFilter, newest_first: bool = False) -> Iterator[Row]:
    for change in _all(store, change_page, wanted, newest_first):
        yield _typed(change, ("price", "old", "new") if change["kind"] == "price" else (), ("at",))


def _all(store: Store, read: Callable[..., Any], wanted: object, *more: object) -> Iterator[Row]:
    cursor = None
    while True:
        page = store.read(read, wanted, MAX_LIMIT, cursor, *more)
        yield from page["items"]
        if not (cursor := page["next_cursor"]):
            return


def _typed(view: Mapping[str, Any], numbers: tuple[str, ...], times: tuple[str, ...]) -> Row:
    row = dict(view)
    for name in numbers:
        if row.get(name):
            with suppress(InvalidOperation):
                row[name] = Decimal(row[name])
    for name in times:
        row[name] = row[name] and datetime.fromisoformat(row[name])
    return row
