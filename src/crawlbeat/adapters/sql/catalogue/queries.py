"""Reads catalogues for a crawl, and lists sellers, items and changes for users."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.catalogue.mappers import (
    ITEM_COLUMNS,
    ITEM_FIELD_COLUMNS,
    cached_page_from,
    item_from,
)
from crawlbeat.adapters.sql.catalogue.tables import (
    catalogues,
    changes,
    corrections,
    items,
    pages,
    sellers,
)
from crawlbeat.adapters.sql.core.filters import containing, in_scope
from crawlbeat.adapters.sql.core.mappers import columns_of, row_of
from crawlbeat.adapters.sql.core.records import SqlRecordQueries
from crawlbeat.adapters.sql.core.session import Adapter, among
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.adapters.sql.schedules.tables import IS_LIVE, schedules
from crawlbeat.application.catalogue.ports import ChangeFilter, ItemFilter, SellerSummary
from crawlbeat.application.ports import Projection, given
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.item import Item
from crawlbeat.domain.catalogue.seller import OwnedSeller
from crawlbeat.domain.common.codec import decode
from crawlbeat.domain.common.text import is_storable, is_uuid
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.crawling.visit import CachedPage
from crawlbeat.domain.execution.run import Status

_ITEMS = sa.select(*ITEM_COLUMNS)
# The reading comes as text, so that one row of broken JSON fails alone.
_PAGES = sa.select(
    *(
        sa.type_coerce(column, sa.Text).label("reading") if column is pages.c.reading else column
        for column in columns_of(CachedPage, pages)
    )
).where(among(pages.c.key, "keys"))


class SqlCatalogueQueries(Adapter):
    def page_of_items(self, catalogue_id: int, after_key: int | None, limit: int) -> list[Item]:
        select = _ITEMS.where(items.c.catalogue_id == catalogue_id)
        if after_key is not None:
            select = select.where(items.c.key > after_key)
        return list(map(item_from, self.sql.all(select.order_by(items.c.key).limit(limit))))

    def items(self, ids: Collection[int]) -> dict[int, Item]:
        rows = self.sql.all(_ITEMS.where(items.c.id.in_(ids))) if ids else ()
        return {row.id: item_from(row) for row in rows}

    def coverages(self, seller_id: int) -> list[Coverage]:
        select = sa.select(catalogues.c.coverage).filter_by(seller_id=seller_id)
        return [decode(Coverage, each) for each in self.sql.column(select) if each]

    def corrections(self, item_id: int, limit: int) -> list[Projection]:
        select = corrections.select().filter_by(item_id=item_id).order_by(corrections.c.id.desc())
        return [row._mapping for row in self.sql.all(select.limit(limit))]

    def count_live(self, catalogue_id: int) -> int:
        live = (items.c.catalogue_id == catalogue_id, items.c.removed_at.is_(None))
        return int(self.sql.scalar(sa.select(sa.func.count()).where(*live)))

    def count_changes(self, run_id: int, catalogue_id: int) -> dict[str, int]:
        catalogue = sa.select(items.c.catalogue_id).where(items.c.id == changes.c.item_id)
        select = (
            sa.select(changes.c.kind, sa.func.count())
            .where(changes.c.run_id == run_id, catalogue.scalar_subquery() == catalogue_id)
            .group_by(changes.c.kind)
        )
        return {row[0]: row[1] for row in self.sql.all(select)}

    def cached_pages(self, keys: Collection[int]) -> dict[int, CachedPage]:
        found = map(cached_page_from, self.sql.all(_PAGES, keys=list(keys)))
        return {page.key: page for page in found if page}


# These use subqueries instead of joins, so the planner stays on the index that gives the order.
_CATALOGUE = sa.select(catalogues.c.name).where(catalogues.c.id == items.c.catalogue_id)
_ITEM_UUID = sa.select(items.c.uuid).where(items.c.id == changes.c.item_id)
_SHOWN_ITEMS = sa.select(
    *items.c["id", "uuid", "user_id", "seller_id", *ITEM_FIELD_COLUMNS, "extra", "sources"],
    *items.c["is_stale", "first_seen_at", "seen_at", "removed_at"],
    _CATALOGUE.scalar_subquery().label("catalogue"),
)
_CHANGES = sa.select(changes, _ITEM_UUID.scalar_subquery().label("item_uuid"))
# Ids and times disagree on order by at most one transaction's length, which is far less than this.
_ID_TIME_SKEW = timedelta(hours=1)


class SqlItemQueries(Adapter):
    def item(self, uuid: str) -> Projection | None:
        row = self.sql.first(_SHOWN_ITEMS.where(items.c.uuid == uuid))
        return row._mapping if row else None

    def items(self, wanted: ItemFilter, after_id: int, limit: int) -> list[Projection]:
        select = _SHOWN_ITEMS.where(items.c.id > after_id, *_narrowest(items, wanted, "seller_id"))
        if wanted.up_to_id:
            select = select.where(items.c.id <= wanted.up_to_id)
        if wanted.availability:
            select = select.where(items.c.availability == wanted.availability)
        if wanted.removed is not None:
            removed = items.c.removed_at.is_not(None)
            select = select.where(removed if wanted.removed else ~removed)
        if wanted.search:
            select = select.where(containing(wanted.search, items.c.name, items.c.sku))
        if wanted.since:
            newest = sa.select(changes.c.at).where(changes.c.item_id == items.c.id)
            changed_at = newest.order_by(changes.c.id.desc()).limit(1).scalar_subquery()
            select = select.where(
                sa.or_(items.c.first_seen_at >= wanted.since, changed_at >= wanted.since)
            )
        return [row._mapping for row in self.sql.all(select.order_by(items.c.id).limit(limit))]

    def changes(
        self, wanted: ChangeFilter, past_id: int, limit: int, newest_first: bool
    ) -> list[Projection]:
        select = _CHANGES.where(*self._changes(wanted, 0 if newest_first else past_id))
        if newest_first and past_id:
            select = select.where(changes.c.id < past_id)
        select = select.order_by(changes.c.id.desc() if newest_first else changes.c.id)
        return [row._mapping for row in self.sql.all(select.limit(limit))]

    def count_changes(self, wanted: ChangeFilter) -> dict[str, int]:
        select = sa.select(changes.c.kind, sa.func.count()).where(*self._changes(wanted, 0))
        return {row[0]: row[1] for row in self.sql.all(select.group_by(changes.c.kind))}

    def last_change_id(self, **of: int) -> int:
        select = sa.select(sa.func.max(changes.c.id)).select_from(changes).filter_by(**of)
        return self.sql.scalar(select) or 0

    def item_horizon(self, wanted: ItemFilter, after_id: int, rows: int) -> int | None:
        indexed = _narrowest(items, wanted, "seller_id")[:1]
        select = sa.select(items.c.id).where(items.c.id > after_id, *indexed).order_by(items.c.id)
        return self.sql.scalar(select.offset(rows - 1).limit(1)) or None

    def change_horizon(
        self, wanted: ChangeFilter, past_id: int, rows: int, newest_first: bool = True
    ) -> int | None:
        indexed = _narrowest(changes, wanted, "item_id", "run_id", "seller_id")[:1]
        after_id = max(self._floor(wanted), 0 if newest_first else past_id)
        select = sa.select(changes.c.id).where(changes.c.id > after_id, *indexed)
        if newest_first and past_id:
            select = select.where(changes.c.id < past_id)
        select = select.order_by(changes.c.id.desc() if newest_first else changes.c.id)
        return self.sql.scalar(select.offset(rows - 1).limit(1)) or None

    def _floor(self, wanted: ChangeFilter) -> int:
        """Returns an id at or below which every change is older than `wanted.since`."""
        if not wanted.since:
            return 0
        before = sa.select(changes.c.id).where(changes.c.at < wanted.since - _ID_TIME_SKEW)
        return self.sql.scalar(before.order_by(changes.c.at.desc()).limit(1)) or 0

    def _changes(self, wanted: ChangeFilter, after_id: int) -> list[Any]:
        after_id = max(after_id, self._floor(wanted), (wanted.down_to_id or 0) - 1)
        conditions = _narrowest(changes, wanted, "item_id", "run_id", "seller_id")
        if wanted.last_id:
            conditions.append(changes.c.id <= wanted.last_id)
        if wanted.kinds:
            conditions.append(changes.c.kind.in_(wanted.kinds))
        if wanted.since:
            # COALESCE hides the index on time. Using that index would sort the whole range.
            conditions.append(sa.func.coalesce(changes.c.at, changes.c.at) >= wanted.since)
        return [*conditions, changes.c.id > after_id]


def _narrowest(table: sa.Table, wanted: ItemFilter | ChangeFilter, *names: str) -> list[Any]:
    """Filters by each id that is set, and by the scope.

    `names` go from the most selective to the least. Only the first condition may use its index.
    """
    ids = given(**row_of(wanted, names))
    equal = [
        (table.c[name] + 0 if position else table.c[name]) == id_
        for position, (name, id_) in enumerate(ids.items())
    ]
    return [*equal, *in_scope(wanted.scope, table.c.user_id, use_index=not ids)]


def _of_seller(table: sa.Table, value: Any, *wanted: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(value).where(table.c.seller_id == sellers.c.id, *wanted)


_STARTED = runs.c.status.not_in([Status.PENDING, Status.SKIPPED, Status.MISSED])

_SUMMARIES = sa.select(
    sellers.c.id,
    *(
        select.scalar_subquery()
        for select in (
            _of_seller(catalogues, sa.func.sum(catalogues.c.item_count)),
            _of_seller(catalogues, sa.func.sum(catalogues.c.read_count)),
            _of_seller(catalogues, sa.func.sum(catalogues.c.unread_count)),
            _of_seller(runs, runs.c.id, _STARTED).order_by(runs.c.id.desc()).limit(1),
            _of_seller(catalogues, sa.func.max(catalogues.c.observed_at)),
            _of_seller(schedules, sa.func.min(schedules.c.next_run_at), IS_LIVE),
            _of_seller(schedules, sa.func.min(schedules.c.paused_reason), IS_LIVE),
        )
    ),
).where(among(sellers.c.id))


class SqlSellerQueries(SqlRecordQueries[OwnedSeller]):
    table, record = sellers, OwnedSeller

    def page(
        self, scope: OwnerScope, search: str | None, after_id: int, limit: int, only_failing: bool
    ) -> list[OwnedSeller]:
        select = self._select().where(*in_scope(scope, sellers.c.user_id))
        if only_failing:
            last = _of_seller(runs, runs.c.status, _STARTED).order_by(runs.c.id.desc()).limit(1)
            select = select.where(last.scalar_subquery().in_([Status.FAILED, Status.PARTIAL]))
        if search:
            select = select.where(containing(search, sellers.c.name, sellers.c.url))
        return self._all(select.where(sellers.c.id > after_id).limit(limit))

    def named(self, user_id: int, names: Collection[str]) -> list[OwnedSeller]:
        select = self._select().filter_by(user_id=user_id).order_by(None)
        return self._all(select.where(sellers.c.name.in_(names)))

    def with_refs(self, user_id: int, refs: Collection[str]) -> dict[str, OwnedSeller]:
        named = self.named(user_id, [ref for ref in refs if is_storable(ref) and not is_uuid(ref)])
        with_id = self._all(self._select().where(sellers.c.uuid.in_(list(filter(is_uuid, refs)))))
        return {s.name: s for s in named} | {s.uuid: s for s in with_id if s.user_id == user_id}

    def with_urls(self, user_id: int, urls: Collection[str]) -> list[OwnedSeller]:
        wanted = (sellers.c.host.in_({host_of(url) for url in urls}), sellers.c.url.in_(urls))
        is_theirs = sellers.c.user_id + 0 == user_id  # "+ 0" keeps SQLite on the host index
        return self._all(self._select().where(is_theirs, *wanted)) if urls else []

    def summaries(self, ids: Collection[int]) -> dict[int, SellerSummary]:
        rows = self.sql.all(_SUMMARIES, ids=list(ids))
        return {
            id_: SellerSummary(int(count or 0), int(read or 0), int(unread or 0), *rest)
            for id_, count, read, unread, *rest in rows
        }

    def has_items(self, seller_id: int) -> bool:
        return bool(self.sql.first(sa.select(items.c.id).filter_by(seller_id=seller_id).limit(1)))
