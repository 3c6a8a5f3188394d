from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.catalogue.mappers import (
    CATALOGUE_COLUMNS,
    catalogue_from,
    catalogue_row,
    item_row,
)
from crawlbeat.adapters.sql.catalogue.tables import (
    catalogues,
    changes,
    corrections,
    items,
    pages,
    sellers,
)
from crawlbeat.adapters.sql.core.mappers import names_of, row_of
from crawlbeat.adapters.sql.core.records import SqlRecords, containing, given
from crawlbeat.adapters.sql.core.session import Adapter, among, locked
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.adapters.sql.schedules.tables import schedules
from crawlbeat.adapters.sql.service.tables import counters
from crawlbeat.application.catalogue.ports import SellerFacts
from crawlbeat.domain.catalogue.item import Catalogue, Change, Correction, Item
from crawlbeat.domain.catalogue.seller import OwnedSeller
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.common.text import is_storable, is_uuid
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.crawling.visit import CachedPage
from crawlbeat.domain.execution.run import Status

_PAGE = [name for name in names_of(pages) if name != "fetched_at"]


class SqlCatalogueCommands(Adapter):
    def lock(self, seller_id: int, name: str) -> Catalogue:
        identity = {"seller_id": seller_id, "name": name}
        select = locked(sa.select(*CATALOGUE_COLUMNS).filter_by(**identity))
        if not (rows := self.sql.all(select)):
            self.sql.upsert(catalogues, [identity], ["seller_id", "name"], {})
            rows = self.sql.all(select)
        return catalogue_from(rows[0])

    def save(self, catalogue: Catalogue) -> None:
        self.sql.update(catalogues, [catalogue_row(catalogue)])

    def save_items(self, batch: Sequence[Item]) -> None:
        self.sql.update(items, [item_row(item) | {"id": item.id} for item in batch if item.id])
        new = [item for item in batch if not item.id]
        ids = self.sql.insert_for_ids(items, [item_row(item) for item in new])
        for item, id_ in zip(new, ids, strict=True):
            item.id = id_

    def mark_seen(self, seen: Collection[tuple[int, datetime]]) -> None:
        self.sql.update(items, [{"id": id_, "seen_at": at} for id_, at in seen])

    def add_changes(self, run_id: int, batch: Sequence[Change]) -> None:
        if not batch:
            return
        # This row stays locked until the commit, and so puts the writers in a line.
        count = {"name": "changes", "value": len(batch)}
        self.sql.upsert(counters, [count], ["name"], {"value": "{old} + {new}"})
        shared = {"run_id": run_id, "at": self.sql.now}
        rows = [
            {"uuid": new_uuid(), "item_id": change.item.id}
            | shared
            | row_of(change.item, ("seller_id", "user_id"))
            | row_of(change, ("kind", "field", "old", "new"))
            | {n: change.item.fields.get(n) for n in ("sku", "name", "price", "currency", "url")}
            for change in batch
        ]
        self.sql.insert(changes, rows)

    def add_corrections(self, batch: Sequence[Correction]) -> None:
        rows = [
            {"item_id": each.item.id, "seller_id": each.item.seller_id, "at": self.sql.now}
            | row_of(each, ("field", "old", "new", "reason"))
            for each in batch
        ]
        self.sql.insert(corrections, rows)

    def remember_pages(self, batch: Collection[CachedPage]) -> None:
        by_key = {page.key: row_of(page, _PAGE) | {"fetched_at": self.sql.now} for page in batch}
        rows = [by_key[key] for key in sorted(by_key)]
        self.sql.upsert(pages, rows, ["key"], dict.fromkeys(names_of(pages), "{new}"))


def _of_seller(table: sa.Table, value: Any, *wanted: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(value).where(table.c.seller_id == sellers.c.id, *wanted)


_LIVE = schedules.c.deleted_at.is_(None)
_STARTED = runs.c.status.not_in([Status.PENDING, Status.SKIPPED, Status.MISSED])
_METADATA = sa.select(
    sellers.c.id,
    *(
        select.scalar_subquery()
        for select in (
            _of_seller(catalogues, sa.func.sum(catalogues.c.item_count)),
            _of_seller(catalogues, sa.func.sum(catalogues.c.read_count)),
            _of_seller(catalogues, sa.func.sum(catalogues.c.unread_count)),
            _of_seller(runs, runs.c.id, _STARTED).order_by(runs.c.id.desc()).limit(1),
            _of_seller(catalogues, sa.func.max(catalogues.c.observed_at)),
            _of_seller(schedules, sa.func.min(schedules.c.next_run_at), _LIVE),
            _of_seller(schedules, sa.func.min(schedules.c.paused_reason), _LIVE),
        )
    ),
).where(among(sellers.c.id))


class SqlSellers(SqlRecords[OwnedSeller]):
    table, record = sellers, OwnedSeller

    def page(
        self, user_id: int | None, search: str | None, after_id: int, limit: int, troubled: bool
    ) -> list[OwnedSeller]:
        select = self._select().filter_by(**given({"user_id": user_id}))
        if troubled:
            last = _of_seller(runs, runs.c.status, _STARTED).order_by(runs.c.id.desc()).limit(1)
            select = select.where(last.scalar_subquery().in_([Status.FAILED, Status.PARTIAL]))
        if search:
            select = select.where(containing(search, sellers.c.name, sellers.c.url))
        return self._all(select.where(sellers.c.id > after_id).limit(limit))

    def named(self, user_id: int, names: Collection[str]) -> list[OwnedSeller]:
        select = self._select().filter_by(user_id=user_id).order_by(None)
        return self._all(select.where(sellers.c.name.in_(names)))

    def referred_to(self, user_id: int, refs: Collection[str]) -> dict[str, OwnedSeller]:
        named = self.named(user_id, [ref for ref in refs if is_storable(ref) and not is_uuid(ref)])
        with_id = self._all(self._select().where(sellers.c.uuid.in_(list(filter(is_uuid, refs)))))
        return {s.name: s for s in named} | {s.uuid: s for s in with_id if s.user_id == user_id}

    def at(self, user_id: int, urls: Collection[str]) -> list[OwnedSeller]:
        wanted = (sellers.c.host.in_({host_of(url) for url in urls}), sellers.c.url.in_(urls))
        is_theirs = sellers.c.user_id + 0 == user_id  # the sum keeps SQLite on the index of hosts
        return self._all(self._select().where(is_theirs, *wanted)) if urls else []

    def facts(self, ids: Collection[int]) -> dict[int, SellerFacts]:
        rows = self.sql.all(_METADATA, ids=list(ids))
        return {
            id_: SellerFacts(int(count or 0), int(read or 0), int(unread or 0), *rest)
            for id_, count, read, unread, *rest in rows
        }

    def has_items(self, seller_id: int) -> bool:
        return bool(self.sql.first(sa.select(items.c.id).filter_by(seller_id=seller_id).limit(1)))

    def purge(self, seller_id: int, limit: int) -> bool:
        its = sa.select(catalogues.c.id).filter_by(seller_id=seller_id)
        for table, wanted in (
            (pages, pages.c.catalogue_id.in_(its)),
            (changes, changes.c.seller_id == seller_id),
            (corrections, corrections.c.seller_id == seller_id),
            (items, items.c.seller_id == seller_id),
            (catalogues, catalogues.c.seller_id == seller_id),
        ):
            if ids := self.sql.column(sa.select(table.c.id).where(wanted).limit(limit)):
                self.sql.run(table.delete().where(table.c.id.in_(ids)))
            if not (limit := limit - len(ids)):
                return False
        return True
