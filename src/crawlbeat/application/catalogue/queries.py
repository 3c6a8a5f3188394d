"""Lists items and changes. `since` is a time, its ISO text, or an age such as "6h"."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any, cast, get_args

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.catalogue.ports import ChangeFilter, ItemFilter
from crawlbeat.application.catalogue.views import (
    ChangePage,
    CorrectionView,
    HistoryPoint,
    ItemHistory,
    ItemView,
)
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.ports import Projection
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.catalogue.item import Availability, ChangeView
from crawlbeat.domain.common.text import checked_choice
from crawlbeat.domain.common.time import in_zone, iso, parse_moment, shown_time
from crawlbeat.domain.workflows.model import ChangeKind

MAX_HISTORY = 5000
MAX_CHOICES = 500
# One call searches at most this many rows, so a rare filter can give a short or empty page.
WINDOW = 20_000
_CORRECTION = ("field", "old", "new", "reason")

Since = datetime | str | None


def item_filter(
    tx: Transaction,
    user: User,
    seller: str | None = None,
    since: Since = None,
    search: str | None = None,
    availability: str | None = None,
    removed: bool | None = False,
) -> ItemFilter:
    """Builds a filter within the user's scope.

    `since` keeps items that were first seen or changed since then. With `removed=None`, both
    removed and live items match.
    """
    return ItemFilter(
        access.scope_of(user),
        access.seller(tx, user, seller).id if seller else None,
        _moment(tx, since),
        pagination.search_text(search),
        checked_choice(availability, "availability", tuple(Availability)) if availability else None,
        removed,
    )


def change_filter(
    tx: Transaction,
    user: User,
    seller: str | None = None,
    since: Since = None,
    kinds: Collection[str] = (),
    run: str | None = None,
    item: str | None = None,
) -> ChangeFilter:
    return ChangeFilter(
        access.scope_of(user),
        access.seller(tx, user, seller).id if seller else None,
        access.run(tx, user, run).id if run else None,
        access.item(tx, user, item)["id"] if item else None,
        {checked_choice(kind, "kind", get_args(ChangeKind)) for kind in kinds},
        _moment(tx, since),
    )


def list_items(
    tx: Transaction,
    user: User,
    /,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
    **filters: Any,
) -> ResultPage[ItemView]:
    """Lists one page of items. `filters` go to `item_filter`."""
    wanted = item_filter(tx, user, **filters)
    horizon = tx.item_queries.item_horizon(wanted, pagination.after_id(cursor), WINDOW)
    page = item_page(tx, replace(wanted, up_to_id=horizon), limit, cursor)
    return {"items": page["items"], "next_cursor": page["next_cursor"] or _cursor(horizon)}


def list_changes(
    tx: Transaction,
    user: User,
    /,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
    newest_first: bool = False,
    **filters: Any,
) -> ChangePage:
    """Lists one page of changes. `filters` go to `change_filter`."""
    wanted = change_filter(tx, user, **filters)
    horizon = tx.item_queries.change_horizon(
        wanted, pagination.after_id(cursor), WINDOW, newest_first
    )
    near = replace(wanted, down_to_id=horizon) if newest_first else replace(wanted, last_id=horizon)
    page = change_page(tx, near, limit, cursor, newest_first)
    if horizon and not page["next_cursor"]:
        page["next_cursor"] = pagination.cursor_at(horizon)
        # Move past the window, or a poll that finds nothing would search it again for ever.
        resume_id = max(horizon, pagination.after_id(page["resume_cursor"]))
        page["resume_cursor"] = pagination.cursor_at(resume_id)
    return page


def count_changes_since(
    tx: Transaction, user: User, since: datetime
) -> tuple[dict[str, int], bool]:
    """Returns the counts by kind, and whether there may be more changes than it counted."""
    wanted = change_filter(tx, user, since=since)
    horizon = tx.item_queries.change_horizon(wanted, 0, WINDOW)
    counts = tx.item_queries.count_changes(replace(wanted, down_to_id=horizon))
    return counts, sum(counts.values()) >= WINDOW


def seller_names(tx: Transaction, user: User, including: str | None = None) -> dict[str, str]:
    """Returns a few hundred sellers for a drop-down list, as names by id, sorted by name."""
    found = tx.seller_queries.matching(access.scope_of(user), MAX_CHOICES)
    found += [access.seller(tx, user, including)] if including else []
    return {each.uuid: each.name for each in sorted(found, key=lambda each: each.name.casefold())}


def read_item(tx: Transaction, user: User, ref: str) -> ItemView:
    return _item_views(tx, [access.item(tx, user, ref)])[0]


def item_history(tx: Transaction, user: User, ref: str) -> ItemHistory:
    """Returns an item's price and stock over time, by undoing its changes from the newest back."""
    item = access.item(tx, user, ref)
    wanted = ChangeFilter(
        access.scope_of(user), item_id=item["id"], kinds=("new", "price", "availability", "removed")
    )
    changes = tx.item_queries.changes(wanted, 0, MAX_HISTORY, True)
    corrections = tx.catalogue_queries.corrections(item["id"], MAX_HISTORY)
    state = {name: item[name] for name in ("price", "availability")}
    state["removed"] = item["removed_at"] is not None
    corrected = [{**each, "kind": each["field"]} for each in corrections if each["field"] in state]
    points: dict[datetime, dict[str, Any]] = {}
    # At equal times the change comes after the correction, since it starts from the corrected
    # value.
    for change in sorted([*changes, *corrected], key=lambda each: each["at"], reverse=True):
        if change["kind"] == "removed":
            state["price"] = change["price"]
        points.setdefault(change["at"], dict(state))
        if change["kind"] in state and change["kind"] != "removed":
            state[change["kind"]] = change["old"]
        else:
            state["removed"] = change["kind"] == "new"
    if len(changes) < MAX_HISTORY and not state["removed"]:
        points.setdefault(item["first_seen_at"], state)
    return {
        "item": _item_views(tx, [item])[0],
        "points": [cast(HistoryPoint, {"at": iso(at), **points[at]}) for at in sorted(points)],
        "corrections": [
            cast(CorrectionView, {"at": iso(each["at"])} | {n: each[n] for n in _CORRECTION})
            for each in reversed(corrections)
        ],
    }


def item_page(
    tx: Transaction, wanted: ItemFilter, limit: int, cursor: str | None
) -> ResultPage[ItemView]:
    return pagination.page(
        limit,
        lambda most: tx.item_queries.items(wanted, pagination.after_id(cursor), most),
        lambda found: _item_views(tx, found),
        lambda item: (item["id"],),
    )


def change_page(
    tx: Transaction,
    wanted: ChangeFilter,
    limit: int,
    cursor: str | None,
    newest_first: bool = False,
) -> ChangePage:
    past_id = pagination.after_id(cursor)
    seen = [0 if newest_first else past_id]

    def show(found: Sequence[Projection]) -> list[ChangeView]:
        seen.extend(change["id"] for change in found)
        return _change_views(tx, found)

    page = pagination.page(
        limit,
        lambda most: tx.item_queries.changes(wanted, past_id, most, newest_first),
        show,
        lambda change: (change["id"],),
    )
    return {**page, "resume_cursor": pagination.cursor_at(max(seen))}


def _moment(tx: Transaction, since: Since) -> datetime | None:
    if isinstance(since, datetime):
        return in_zone(since, "UTC", "since")
    return parse_moment(since, tx.now) if since else None


def _item_views(tx: Transaction, found: Sequence[Projection]) -> list[ItemView]:
    sellers = tx.directory.labels(sellers=[item["seller_id"] for item in found])["sellers"]
    views = []
    for item in found:
        if not (seller := sellers.get(item["seller_id"])):  # deleted a moment ago
            continue
        first = {"seller": seller.name} | {
            name: item[name] for name in ("sku", "name", "price", "currency", "availability", "url")
        }
        last = {
            "sources": item["sources"],
            "stale": item["is_stale"],
            "id": item["uuid"],
            "seller_id": seller.uuid,
            "catalogue": item["catalogue"],
            "first_seen_at": iso(item["first_seen_at"]),
            "seen_at": iso(item["seen_at"]),
            "removed_at": shown_time(item["removed_at"]),
        }
        # A recipe's field gets a prefix if its name clashes with one of ours.
        extra = {
            f"item_{name}" if name in first or name in last else name: value
            for name, value in item["extra"].items()
        }
        views.append(cast(ItemView, first | extra | last))
    return views


def _change_views(tx: Transaction, found: Sequence[Projection]) -> list[ChangeView]:
    labels = tx.directory.labels(
        sellers=[change["seller_id"] for change in found],
        runs=[change["run_id"] for change in found],
    )
    return [
        {
            "seller": seller.name,
            "sku": change["sku"],
            "name": change["name"],
            "kind": change["kind"],
            "old": change["old"],
            "new": change["new"],
            "url": change["url"],
            "at": iso(change["at"]),
            "field": change["field"],
            "percent": _percent(change["old"], change["new"])
            if change["kind"] == "price"
            else None,
            "price": change["price"],
            "currency": change["currency"],
            "id": change["uuid"],
            "item_id": change["item_uuid"],
            "seller_id": seller.uuid,
            "run_id": run.uuid if (run := labels["runs"].get(change["run_id"])) else None,
        }
        for change in found
        if (seller := labels["sellers"].get(change["seller_id"]))
    ]


def _percent(old: str | None, new: str | None) -> float | None:
    try:
        return round(float((Decimal(new or "") / Decimal(old or "") - 1) * 100), 2)
    except ArithmeticError:  # a value is not a number, or the old one is zero
        return None


def _cursor(horizon: int | None) -> str | None:
    return pagination.cursor_at(horizon) if horizon else None
