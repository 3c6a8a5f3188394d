"""Writes sellers and their catalogues."""

from collections.abc import Collection, Sequence
from datetime import datetime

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
from crawlbeat.adapters.sql.core.records import SqlRecordCommands
from crawlbeat.adapters.sql.core.session import Adapter, locked
from crawlbeat.adapters.sql.service.tables import counters
from crawlbeat.domain.catalogue.item import Catalogue, Change, Correction, Item
from crawlbeat.domain.catalogue.seller import OwnedSeller
from crawlbeat.domain.common.codec import encode
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.crawling.visit import CachedPage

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
        # The counter's row stays locked until the commit, so changes commit in id order.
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

    def cache_pages(self, batch: Collection[CachedPage]) -> None:
        by_key = {
            page.key: row_of(page, _PAGE)
            | {"reading": encode(page.reading), "fetched_at": self.sql.now}
            for page in batch
        }
        rows = [by_key[key] for key in sorted(by_key)]
        self.sql.upsert(pages, rows, ["key"], dict.fromkeys(names_of(pages), "{new}"))


class SqlSellerCommands(SqlRecordCommands[OwnedSeller]):
    table, record = sellers, OwnedSeller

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
