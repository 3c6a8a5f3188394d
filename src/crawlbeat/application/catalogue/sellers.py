"""Creates, lists, edits and deletes sellers, and describes each one's state."""

from collections.abc import Mapping, Sequence
from typing import Any

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.catalogue import coverage
from crawlbeat.application.catalogue.ports import SellerSummary
from crawlbeat.application.catalogue.views import SellerView
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.schedules.deletion import cancel_open_runs, mark_deleted
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.seller import OwnedSeller, checked_seller
from crawlbeat.domain.common.errors import Conflict
from crawlbeat.domain.common.text import counted
from crawlbeat.domain.common.time import iso, shown_time
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.execution.run import Run, Status

_ROWS_PER_PURGE = 3000


def create_seller(
    tx: Transaction,
    user: User,
    url: str,
    name: str | None = None,
    vars: Mapping[str, str] | None = None,
) -> SellerView:
    return seller_views(tx, [_add(tx, user.id, checked_seller(url, name, vars))])[0]


def list_sellers(
    tx: Transaction,
    user: User,
    search: str | None = None,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
    only_failing: bool = False,
) -> ResultPage[SellerView]:
    after, text = pagination.after_id(cursor), pagination.search_text(search)
    return pagination.page(
        limit,
        lambda most: tx.seller_queries.page(access.scope_of(user), text, after, most, only_failing),
        lambda found: seller_views(tx, found),
    )


def read_seller(tx: Transaction, user: User, ref: str) -> SellerView:
    return seller_views(tx, [access.seller(tx, user, ref)])[0]


def update_seller(
    tx: Transaction,
    user: User,
    ref: str,
    url: str | None = None,
    name: str | None = None,
    vars: Mapping[str, str] | None = None,
) -> SellerView:
    """Changes the fields that are not None."""
    seller = _lock(tx, user, ref)
    new = checked_seller(
        seller.url if url is None else url,
        seller.name if name is None else name,
        seller.vars if vars is None else vars,
    )
    if new.name != seller.name:
        _refuse_taken_name(tx, seller.user_id, new.name)
    seller.name, seller.url, seller.host = new.name, new.url, host_of(new.url)
    seller.vars, seller.updated_at = dict(new.vars), tx.now
    tx.sellers.save([seller])
    return seller_views(tx, [seller])[0]


def delete_seller(store: Store, user: User, ref: str, purge: bool = False) -> None:
    """Deletes a seller and its schedules, and cancels its runs. If it has items, it needs `purge`.

    A large catalogue is deleted in several transactions, so that it does not block other writers.
    The seller goes last, so calling it again finishes an interrupted deletion.
    """
    while not store.write(_delete_some, user, ref, purge):
        store.yield_write_lock()


def seller_at(tx: Transaction, user_id: int, url: str, name: str | None = None) -> OwnedSeller:
    """Returns the user's seller at this URL, with this name if one is given, or creates it."""
    seller = checked_seller(url, name)
    tx.users.lock([user_id])
    for found in tx.seller_queries.with_urls(user_id, [seller.url]):
        if name is None or found.name == seller.name:
            return found
    return _add(tx, user_id, seller)


def owned_seller(tx: Transaction, user_id: int, seller: Seller) -> OwnedSeller:
    host = host_of(seller.url)
    return OwnedSeller(user_id, seller.name, seller.url, host, dict(seller.vars), tx.now, tx.now)


def seller_views(tx: Transaction, found: Sequence[OwnedSeller]) -> list[SellerView]:
    summaries = tx.seller_queries.summaries([each.id for each in found])
    run_ids = [each.last_run_id for each in summaries.values() if each.last_run_id]
    last_runs = {run.seller_id: run for run in tx.run_queries.find(run_ids)}
    users = tx.directory.labels(users=[each.user_id for each in found])["users"]
    views: list[SellerView] = []
    for seller in found:
        if not (summary := summaries.get(seller.id)):  # deleted a moment ago
            summary = SellerSummary(0, 0, 0, None, None, None, None)
        run = last_runs.get(seller.id)
        pages = Coverage(summary.read_count, summary.unread_count)
        state, status = _status(summary, run)
        views.append(
            {
                "id": seller.uuid,
                "user_id": users[seller.user_id].uuid,
                "name": seller.name,
                "url": seller.url,
                "vars": seller.vars,
                "state": state,
                "status": status,
                "item_count": summary.item_count,
                "coverage": coverage.counts([pages] if pages.found else []),
                "last_run_id": run.uuid if run else None,
                "last_crawl_at": shown_time(run.started_at if run else summary.observed_at),
                "next_crawl_at": shown_time(summary.next_run_at),
                "created_at": iso(seller.created_at),
                "updated_at": iso(seller.updated_at),
            }
        )
    return views


def _status(summary: SellerSummary, run: Run | None) -> tuple[Any, str]:
    if run and run.status == Status.RUNNING:
        return "crawling", "A crawl is under way."
    if summary.paused_reason and not summary.next_run_at:
        return "paused", f"Paused: {summary.paused_reason}."
    if run and run.status == Status.FAILED:
        return "failed", f"The last run failed: {(run.error or 'no reason given').rstrip('.')}."
    if run and run.status == Status.PARTIAL:
        return (
            "partial",
            f"The last crawl was partial: {(run.error or 'pages failed').rstrip('.')}.",
        )
    if not summary.observed_at:
        return "new", "Not crawled yet."
    if run and run.status == Status.CANCELLED:
        return "ok", "The last run was cancelled."
    changes = f", {counted(run.total('changes'), 'change')} in the last run" if run else ""
    unread = f" {counted(summary.unread_count, 'product page')} went unread." * bool(
        summary.unread_count
    )
    return "ok", f"{counted(summary.item_count, 'item')}{changes}.{unread}"


def _add(tx: Transaction, user_id: int, seller: Seller) -> OwnedSeller:
    _refuse_taken_name(tx, user_id, seller.name)
    owned = owned_seller(tx, user_id, seller)
    tx.sellers.add([owned])
    return owned


def _refuse_taken_name(tx: Transaction, user_id: int, name: str) -> None:
    if tx.seller_queries.named(user_id, [name]):
        raise Conflict(f'a seller is named "{name}" already', code="ALREADY_EXISTS", field="name")


def _lock(tx: Transaction, user: User, ref: str) -> OwnedSeller:
    found = access.seller(tx, user, ref)
    tx.users.lock([found.user_id])
    return access.only(tx.sellers.lock([found.id]), "seller", ref)


def _delete_some(tx: Transaction, user: User, ref: str, purge: bool) -> bool:
    seller = _lock(tx, user, ref)
    for schedule in tx.schedules.lock([s.id for s in tx.schedule_queries.of_sellers([seller.id])]):
        mark_deleted(tx, schedule)
    cancel_open_runs(tx, OwnerScope(seller.user_id), "its seller was deleted", seller_id=seller.id)
    # Check for items only now that no run can add any. The error rolls back the steps above.
    if not purge and tx.seller_queries.has_items(seller.id):
        raise Conflict(
            "its items and their history would be lost for good; export them, then delete it "
            "with purge",
            code="SELLER_HAS_ITEMS",
        )
    return tx.sellers.purge(seller.id, _ROWS_PER_PURGE) and tx.sellers.delete(seller.id)
